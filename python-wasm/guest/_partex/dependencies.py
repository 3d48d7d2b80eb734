"""Keeps a project's modules real when something that they import is missing or broken.

The import statement gets a stand-in, unless the project has a fallback of its own for it. A stand-in is never put in
`sys.modules`, so that one statement can get it while another still takes its fallback.
"""

import sys
from importlib import _bootstrap
from opcode import opmap
from types import FrameType, ModuleType
from typing import Any

from . import imports, stand_ins
from .describe import shorten

# Each module that has a stand-in, with the error that it raised, or with `None` if it is not there at all.
replaced: dict[str, str | None] = {}

# For each module of the project, the first and last lines of each block that handles a failed import.
_fallbacks: dict[str, list[tuple[int, int]]] = {}

_IMPORT = opmap["IMPORT_NAME"]
_HANDLE_FROMLIST = vars(_bootstrap)["_handle_fromlist"].__code__


def install(fallbacks: dict[str, list[tuple[int, int]]]) -> None:
    _fallbacks.update(fallbacks)
    imports.rescuers.append(_rescue)
    imports.adapters["importlib.metadata"] = _adapt_metadata


def reason(error: BaseException) -> str:
    """A long explanation of a failed import has its cause chained to it."""
    while error.__cause__:
        error = error.__cause__
    return shorten(f"{type(error).__name__}: {' '.join(str(error).split())}", 160)


def _rescue(name: str, error: Exception, caller: FrameType) -> Any:
    statement = _import_statement(caller)
    if not statement or not _cannot_go_on(statement):
        return None
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    if missing and f"{name}.".startswith(f"{missing}."):
        module, replaced[missing] = missing, None
    else:
        module, replaced[name] = name, reason(error)
    stand_in = stand_ins.StandIn(module, name)
    package, _, attribute = name.rpartition(".")
    if package in sys.modules:
        vars(sys.modules[package]).setdefault(attribute, stand_in)
    return stand_in


def _import_statement(frame: FrameType | None) -> FrameType | None:
    """The frame that asked for just this module, and not for one inside it, by a statement."""
    if frame and frame.f_back and frame.f_back.f_code is _HANDLE_FROMLIST:
        frame = frame.f_back.f_back
    if frame and frame.f_code is imports.recording_import.__code__:
        frame = frame.f_back
    return frame if frame and frame.f_code.co_code[frame.f_lasti] == _IMPORT else None


def _cannot_go_on(frame: FrameType) -> bool:
    """Whether this is the project's code, and none of the project's code that led here would handle the failure."""
    outer: FrameType | None = frame
    while outer:
        if any(first <= outer.f_lineno <= last for first, last in _fallbacks.get(_module_of(outer), ())):
            return False
        outer = outer.f_back
    return _module_of(frame) in _fallbacks


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _adapt_metadata(metadata: ModuleType) -> None:
    """A project that has not been installed has no metadata, and many read their own version from there."""
    real = metadata.distribution

    def distribution(distribution_name: str) -> object:
        try:
            return real(distribution_name)
        except metadata.PackageNotFoundError:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals is vars(metadata):
                frame = frame.f_back
            if not _cannot_go_on(frame):
                raise
        label = f"the metadata of {distribution_name}"
        replaced[label] = None
        stand_ins.report(label)
        made_up = metadata.PathDistribution(None)
        made_up.read_text = {"METADATA": f"Name: {distribution_name}\nVersion: {stand_ins.VERSION}\n"}.get
        return made_up

    vars(metadata).update(distribution=distribution, metadata=lambda name: metadata.distribution(name).metadata)
