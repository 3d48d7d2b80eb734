"""Whose doing an effect is: which line of the snippet, or of a package, led to the call that is under way."""

from collections.abc import Callable
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, NamedTuple

from . import DRIVER, LIBRARIES, PREFIX, PROJECT, SNIPPET, WHEELS

# What is done beneath these is the interpreter's business, or has been reported in better terms already.
_QUIET_MODULES = {"importlib._bootstrap", "_frozen_importlib", "linecache", "zoneinfo._tzpath", "_partex.failure"}
_QUIET_MODULES |= {"importlib.metadata", "_partex.decoy.planting"}
_QUIET_FUNCTIONS = {"become_windows", "AbstractHTTPHandler.do_open", "_get_default_tempdir", "MimeTypes.read"}

# Calls pass through these on their way from the snippet, and still count as its own.
_THIN_MODULES = ("os", "collections.abc", "_collections_abc", "_partex.effects", __name__)
_THIN_PACKAGE = "_partex.decoy."
_THIN_FUNCTIONS = {"expandvars", "expandvars.<locals>.repl", "Thread.run"}

_PACKAGES = (f"{PROJECT}/", f"{WHEELS}/")

# Whether all of the project is under suspicion, and not only the snippet.
suspects_the_project = False


class Origin(NamedTuple):
    # The innermost line of the snippet, or 0 if it had no part.
    line: int
    # The innermost file and line of a package that is under suspicion, or is being imported.
    within: tuple[str, int] | None
    # The outermost function of either.
    entry: str


def find(*, direct: bool = False) -> Origin | None:
    """`None` if the code under test did not bring it about. With `direct`, no library may have come between."""
    frame: FrameType | None = _getframe(1)
    line, within, entry, library = 0, None, "", None
    # Once code that the snippet evaluated, wrote or is importing is at work, it does not matter who called that.
    is_own = False
    while frame:
        code = frame.f_code
        if code.co_filename == SNIPPET:
            line, entry, is_own = line or frame.f_lineno, code.co_qualname, True
            if not suspects_the_project:
                break
        elif code is _ON_BEHALF and not entry:
            origin: Origin | None = frame.f_locals["origin"]
            return origin
        elif code.co_filename.startswith(_PACKAGES):
            library = library or frame
            is_suspect = suspects_the_project and code.co_filename.startswith(PROJECT)
            if is_suspect or (code.co_name == "<module>" and not suspects_the_project):
                within = within or (None if line else _place(frame if is_suspect else library))
                entry, is_own = code.co_qualname, True
        is_own = is_own or is_made_by_snippet(code.co_filename)
        if not is_own and _ends_the_search(frame, direct=direct):
            return None
        frame = frame.f_back
    return Origin(line, within, entry) if entry else None


def snippet_line() -> int | None:
    frame: FrameType | None = _getframe(1)
    while frame and frame.f_code.co_filename != SNIPPET:
        frame = frame.f_back
    return frame.f_lineno if frame else None


def on_behalf(function: Callable[..., object]) -> Callable[..., object]:
    """For a call that is put off. In `Thread(target=os.system)` nothing of the caller's is left when that runs."""
    origin = find()

    def call(*arguments: Any, **keywords: Any) -> object:
        _ = origin
        return function(*arguments, **keywords)

    return call


[_ON_BEHALF] = (it for it in on_behalf.__code__.co_consts if isinstance(it, CodeType) and it.co_name == "call")


def is_made_by_snippet(filename: str) -> bool:
    """Whether code of this name is from a text that was evaluated, or from a file that was written."""
    if filename.startswith("/"):
        return not filename.startswith(LIBRARIES)
    return filename not in (PREFIX, DRIVER) and not filename.startswith("<frozen ")


def _ends_the_search(frame: FrameType, *, direct: bool) -> bool:
    module, function = frame.f_globals.get("__name__"), frame.f_code.co_qualname
    if type(module) is not str:
        return False
    is_thin = module in _THIN_MODULES or module.startswith(_THIN_PACKAGE) or function in _THIN_FUNCTIONS
    return module in _QUIET_MODULES or function in _QUIET_FUNCTIONS or (direct and not is_thin)


def _place(frame: FrameType) -> tuple[str, int]:
    path = frame.f_code.co_filename
    return path.removeprefix(_PACKAGES[0]).removeprefix(_PACKAGES[1]), frame.f_lineno or 1
