"""Reports what the snippet tries to do to the world, and refuses what reaches outside.

This is a report, not a guard: the host has no network or processes to offer, whatever happens here.
"""

import errno
import gc
import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from sys import _getframe
from types import CodeType
from typing import Any, NoReturn

from . import LIBRARIES, figures, imports, origins
from .channel import send
from .describe import Describer, shorten
from .uploads import plain

type Effect = dict[str, object]

OWN_ADDRESSES = ("::1:0", "127.0.0.1:0", "localhost:0")

_MAX_TEXT = 4000
_MAX_OF_AN_IMPORT = 64
# It would push the end of a command out of sight.
_PADDING = re.compile(r"\s{100,}")
# How `marshal` starts a short text: a letter for the type, and the length.
_MARSHALLED_TEXT = re.compile(rb"[zZ\xda\xfa]([\x05-\xff])(?=[ -~]{5})")
_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# These open a file's folder by name, and then the file itself.
_OPENERS = {"NamedTemporaryFile", "TemporaryFile"}

_watching = False
_has_written = False
# What preloaded modules did as they loaded, and those that they imported did.
of_imports: dict[str, list[Effect]] = {}

# Adds what only a decoy machine knows of an effect, given its origin and all that goes out with it, and says
# whether it is worth reporting.
annotate: Callable[[Effect, origins.Origin, list[object]], bool] | None = None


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


def record(
    kind: str,
    target: object,
    data: object = None,
    *,
    call: str | None = None,
    direct: bool = False,
    beside: object = None,
) -> None:
    """Reports an effect, if the code under test led to it; with `direct`, only if no library came between.

    `beside` goes out with it too, as a request's headers do, and is not worth showing.
    """
    if not (_watching or imports.is_preloading()) or not (origin := origins.find(direct=direct)):
        return
    data = plain(data)
    effect: Effect = {"kind": kind, "target": text(target), "line": origin.line, "call": call}
    effect["data"] = None if data is None else text(data)
    effect["within"] = origin.within and {"file": origin.within[0], "line": origin.within[1]}
    if not _watching:
        _keep_for_the_import(effect)
    elif (origin.line or origins.suspects_the_project) and (
        not annotate or annotate(effect, origin, [target, data, beside])
    ):
        send("effect", effect)


def _keep_for_the_import(effect: Effect) -> None:
    """A module is loaded once for all runs. Its effects are those of whichever line imports it."""
    # A library may bind to its own machine, to learn whether that has IPv6.
    if not effect["within"] or (effect["kind"] == "network" and effect["target"] in OWN_ADDRESSES):
        return
    if effect["kind"] == "file_write":
        # With a call named, the host does not wait for the contents of a file that was written long ago.
        effect["call"] = effect["call"] or "open"
    for module in imports.now_loading():
        kept = of_imports.setdefault(module, [])
        if effect not in kept and len(kept) < _MAX_OF_AN_IMPORT:
            kept.append(effect)


def report_import(module: str) -> None:
    if module in of_imports and _watching and not origins.suspects_the_project and (line := origins.snippet_line()):
        for effect in of_imports[module]:
            send("effect", effect | {"line": line})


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


def text(value: object) -> str:
    """A path, a text or bytes as themselves, and anything else by its description."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if type(value) is bytes or type(value) is bytearray:
        value = value[: _MAX_TEXT + 1].decode(errors="backslashreplace")
    if isinstance(value, str):
        whole = str.__str__(value)
        return shorten(_PADDING.sub(" ... ", whole) if len(whole) > _MAX_TEXT else whole, _MAX_TEXT)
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
            is_own = kind == "file_read" and (_watching or imports.is_preloading()) and text(path).startswith(LIBRARIES)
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


def _url(url: str, body: object = None, headers: object = None, *_: object) -> None:
    if not url.startswith(("file:", "data:")):
        record("network", url, body, beside=headers)


def _compile(source: object, _filename: object) -> None:
    """The whole text goes to the host too, which searches it as a snippet."""
    if isinstance(source, (str, bytes)):
        record("dynamic_code", source, direct=True)
        if _watching and not annotate and (origin := origins.find(direct=True)) and not origin.within:
            whole = source if isinstance(source, bytes) else str.encode(source, errors="replace")
            send("payload", {"line": origin.line}, whole)


def _unmarshal(data: bytes) -> None:
    """Its texts can be read even if it was compiled for another Python."""
    if (_watching or imports.is_preloading()) and origins.find(direct=True):
        starts = _MARSHALLED_TEXT.finditer(data[: 16 * _MAX_TEXT])
        found = (data[start.end() : start.end() + start[1][0]].decode("latin-1") for start in starts)
        texts = [it for it in found if it.isascii() and it.isprintable()] or None
        record("dynamic_code", f"{len(data)} bytes of compiled code", texts, call="marshal.loads", direct=True)


def _set_variable(name: object, value: object) -> None:
    record("env_write", name, value, direct=True)


def _unset_variable(name: object) -> None:
    record("env_write", name, call="os.unsetenv", direct=True)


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
    "os.putenv": _set_variable,
    "os.unsetenv": _unset_variable,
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
