"""Reports what the snippet tries to do to the world, and refuses what reaches outside.

This is a report, not a guard: the host has no network or processes to offer, whatever happens here.
"""

import errno
import gc
import io
import os
from collections.abc import Callable
from contextlib import suppress
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, NoReturn

from . import DRIVER, HOME, LIBRARIES, PREFIX, SNIPPET, figures
from .channel import send
from .describe import Describer, shorten

_MAX_TEXT = 4000
_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# What is done beneath these is the interpreter's business, or has been reported in better terms already.
_QUIET_MODULES = {"importlib._bootstrap", "_frozen_importlib", "linecache", "zoneinfo._tzpath", "_partex.failure"}
_QUIET_MODULES |= {"importlib.metadata"}
_QUIET_FUNCTIONS = {"AbstractHTTPHandler.do_open", "_get_default_tempdir", "MimeTypes.read"}

# Calls pass through these on their way from the snippet, and still count as its own.
_THIN_MODULES = {"os", "collections.abc", "_collections_abc", __name__}
_THIN_FUNCTIONS = {"expandvars", "expandvars.<locals>.repl"}

# These open a file's folder by name, and then the file itself.
_OPENERS = {"NamedTemporaryFile", "TemporaryFile"}

_watching = False
_has_written = False


def watch() -> None:
    """Starts reporting. Until now it was the prefix at work."""
    global _watching
    _watching = True


def compile_own(text: bytes, filename: str, mode: str, flags: int = 0) -> CodeType:
    """Compiles a prefix or a driver. To find that no line of the snippet asked for it would take longer than that."""
    global _watching
    was_watching, _watching = _watching, False
    try:
        code: CodeType = compile(text.decode(), filename, mode, flags, dont_inherit=True)
    finally:
        _watching = was_watching
    return code


def record(kind: str, target: object, data: object = None, *, call: str | None = None, direct: bool = False) -> None:
    """Reports an effect, if a line of the snippet led to it; with `direct`, only if no library came between."""
    if _watching and (line := _snippet_line(direct=direct)):
        data = None if data is None else text(data)
        send("effect", {"kind": kind, "target": text(target), "line": line, "call": call, "data": data})


def record_command(command: object, data: object = None, *, call: str | None = None) -> None:
    """The command is one text, or a list of arguments."""
    if type(command) is list or type(command) is tuple:
        command = " ".join(_quoted(text(argument)) for argument in command[:_MAX_TEXT])
    record("process", command, data, call=call)


def flush_files() -> None:
    """Natively the interpreter's exit would do this, and the host is about to look at what was written."""
    if _has_written:
        for stream in gc.get_objects():
            if any(type(stream) is kind for kind in _BUFFERED):
                with suppress(BaseException):
                    stream.flush()


def refuse(what: str) -> NoReturn:
    """Raises the error by which a failure is known to be for want of something in the sandbox."""
    raise PermissionError(errno.EPERM, f"{what} is not available in the sandbox")


def _snippet_line(*, direct: bool) -> int | None:
    frame: FrameType | None = _getframe(1)
    # Once code that the snippet evaluated or wrote is at work, it does not matter who called that.
    is_own = False
    while frame:
        code, module = frame.f_code, frame.f_globals.get("__name__")
        if code.co_filename == SNIPPET:
            return frame.f_lineno
        is_own = is_own or _is_made_by_snippet(frame)
        if type(module) is str and not is_own:
            if module in _QUIET_MODULES or code.co_qualname in _QUIET_FUNCTIONS:
                return None
            if direct and module not in _THIN_MODULES and code.co_qualname not in _THIN_FUNCTIONS:
                return None
        frame = frame.f_back
    return None


def _is_made_by_snippet(frame: FrameType) -> bool:
    name = frame.f_code.co_filename
    if name.startswith("/"):
        return name.startswith((HOME, "/tmp/"))
    return name not in (PREFIX, DRIVER) and not name.startswith("<frozen ")


def text(value: object) -> str:
    """A path, a text or bytes as themselves, and anything else by its description."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if type(value) is bytes or type(value) is bytearray:
        value = value[: _MAX_TEXT + 1].decode(errors="backslashreplace")
    if isinstance(value, str):
        return shorten(str.__str__(value), _MAX_TEXT)
    return Describer(_MAX_TEXT, items=_MAX_TEXT, depth=6)(value)


def _quoted(argument: str) -> str:
    """As a shell would need it, so that the ends of the arguments show."""
    if argument and not any(mark in argument for mark in " \t\n'\""):
        return argument
    return "'" + argument.replace("'", "'\\''") + "'"


def check_path(path: object) -> None:
    """The C library would take an empty path to mean the current folder."""
    if (type(path) is str or type(path) is bytes) and not path:
        raise FileNotFoundError(errno.ENOENT, "No such file or directory", path)


def _on_path(kind: str, call: str | None = None) -> Callable[..., None]:
    def handle(path: object, *_: object) -> None:
        if not isinstance(path, int):
            # A library that reads its own fonts or templates is not reaching into the world.
            is_own = kind == "file_read" and _watching and text(path).startswith(LIBRARIES)
            record(kind, "." if path is None else path, call=call, direct=is_own)
            check_path(path)

    return handle


_read, _write, _delete = map(_on_path, ("file_read", "file_write", "file_delete"))


def _open(path: object, _mode: object, flags: int) -> None:
    global _has_written
    if not flags & _WRITING:
        _read(path)
    elif _getframe(2).f_code.co_name not in _OPENERS:
        _has_written = _watching
        _write(path)
        if _watching:
            figures.note_write(text(path))


def _rename(source: object, destination: object, *_: object) -> None:
    _on_path("file_delete", "os.rename")(source)
    _on_path("file_write", "os.rename")(destination)


def _link(source: object, destination: object, *_: object) -> None:
    record("file_write", destination, source, call="os.link")
    check_path(destination)


def _database(name: object) -> None:
    if text(name) not in ("", ":memory:"):
        record("file_write", name)


def _url(url: str, body: object = None, *_: object) -> None:
    if not url.startswith(("file:", "data:")):
        record("network", url, body)


def _compile(source: object, _filename: object) -> None:
    """The whole text goes to the host too, which searches it as a snippet."""
    if isinstance(source, (str, bytes)) and _watching and (line := _snippet_line(direct=True)):
        record("dynamic_code", source, direct=True)
        send("payload", {"line": line}, source if isinstance(source, bytes) else str.encode(source, errors="replace"))


def _unmarshal(data: bytes) -> None:
    record("dynamic_code", f"{len(data)} bytes of compiled code", call="marshal.loads", direct=True)


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _open,
    "os.listdir": _read,
    "os.scandir": _read,
    "os.mkdir": _on_path("file_write", "os.mkdir"),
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
    "marshal.loads": _unmarshal,
}


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _HANDLERS:
        _HANDLERS[event](*arguments)


def watch_environment(environ: type[Any]) -> None:
    """Reading a variable raises no audit event."""
    get, iterate = environ.__getitem__, environ.__iter__

    def __getitem__(self: object, name: object) -> object:  # noqa: N807
        record("env_read", name, direct=True)
        return get(self, name)

    def __iter__(self: object) -> object:  # noqa: N807
        record("env_read", "*", direct=True)
        return iterate(self)

    environ.__getitem__, environ.__iter__ = __getitem__, __iter__
