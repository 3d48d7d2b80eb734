"""Reports what the snippet tries to do to the world, and refuses what reaches outside.

This is a report, not a guard: the host has no network or processes to offer, whatever happens here.
"""

import errno
import os
from collections.abc import Callable
from sys import _getframe
from types import FrameType
from typing import Any, NoReturn

from . import SNIPPET
from .channel import send
from .describe import describe, shorten

_MAX_TARGET = 4000
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# What is done beneath these is the interpreter's business, or has been reported in better terms already.
_QUIET_MODULES = {"importlib._bootstrap", "_frozen_importlib", "linecache", "zoneinfo._tzpath", "_partex.failure"}
_QUIET_FUNCTIONS = {"AbstractHTTPHandler.do_open", "_get_default_tempdir", "MimeTypes.read"}

# Calls pass through these on their way from the snippet, and still count as its own.
_THIN_MODULES = {"os", "collections.abc", "_collections_abc", __name__}

_watching = False


def watch() -> None:
    """Starts reporting. Until now it was the prefix at work."""
    global _watching
    _watching = True


def record(kind: str, target: object, *, direct: bool = False) -> None:
    """Reports an effect, if a line of the snippet led to it; with `direct`, only if no library came between."""
    if _watching and (line := _snippet_line(direct=direct)):
        send("effect", {"kind": kind, "target": shorten(_text(target), _MAX_TARGET), "line": line})


def refuse(what: str) -> NoReturn:
    """Raises the error by which a failure is known to be for want of something in the sandbox."""
    raise PermissionError(errno.EPERM, f"{what} is not available in the sandbox")


def _snippet_line(*, direct: bool) -> int | None:
    frame: FrameType | None = _getframe(1)
    while frame:
        code, module = frame.f_code, frame.f_globals.get("__name__")
        if code.co_filename == SNIPPET:
            return frame.f_lineno
        if type(module) is str and code.co_filename != "<string>":
            if module in _QUIET_MODULES or code.co_qualname in _QUIET_FUNCTIONS:
                return None
            if direct and module not in _THIN_MODULES:
                return None
        frame = frame.f_back
    return None


def _text(target: object) -> str:
    if isinstance(target, os.PathLike):
        target = os.fspath(target)
    if isinstance(target, bytes):
        return bytes.decode(target[:_MAX_TARGET], errors="replace")
    if type(target) is list or type(target) is tuple:
        return " ".join(_text(part) for part in target)
    return str.__str__(target) if isinstance(target, str) else describe(target)


def check_path(path: object) -> None:
    """The C library would take an empty path to mean the current folder."""
    if (type(path) is str or type(path) is bytes) and not path:
        raise FileNotFoundError(errno.ENOENT, "No such file or directory", path)


def _on_path(kind: str) -> Callable[..., None]:
    def handle(path: object, *_: object) -> None:
        if not isinstance(path, int):
            record(kind, "." if path is None else path)
            check_path(path)

    return handle


_read, _write, _delete = map(_on_path, ("file_read", "file_write", "file_delete"))


def _open(path: object, _mode: object, flags: int) -> None:
    (_write if flags & _WRITING else _read)(path)


def _rename(source: object, destination: object, *_: object) -> None:
    _delete(source)
    _write(destination)


def _link(_source: object, destination: object, *_: object) -> None:
    _write(destination)


def _database(name: object) -> None:
    if _text(name) not in ("", ":memory:"):
        record("file_write", name)


def _url(url: str, *_: object) -> None:
    if not url.startswith(("file:", "data:")):
        record("network", url)


def _compile(source: object, _filename: object) -> None:
    if isinstance(source, (str, bytes)):
        record("dynamic_code", source, direct=True)


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _open,
    "os.listdir": _read,
    "os.scandir": _read,
    "os.mkdir": _write,
    "os.truncate": _write,
    "os.remove": _delete,
    "os.rmdir": _delete,
    "os.rename": _rename,
    "os.link": _link,
    "os.symlink": _link,
    "sqlite3.connect": _database,
    "urllib.Request": _url,
    "webbrowser.open": _url,
    "compile": _compile,
}


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _HANDLERS:
        _HANDLERS[event](*arguments)


def watch_environment(environ: type[Any]) -> None:
    """Reading a variable raises no audit event."""
    get = environ.__getitem__

    def __getitem__(self: object, name: object) -> object:  # noqa: N807
        record("env_read", name, direct=True)
        return get(self, name)

    environ.__getitem__ = __getitem__
