"""The code under test. It is *adopted* just before it runs, and forced where the run's steps say.

Each function, class and module in it gets a name that is the same in every run.
"""

import gc
import sys
from dataclasses import dataclass, field
from inspect import CO_OPTIMIZED
from itertools import count
from types import CodeType, FunctionType
from typing import Any

from .. import PROJECT, SNIPPET, failure
from . import bytecode, leads
from .planting import read_quietly

# An id that `sys.monitoring` has not set aside for any kind of tool.
MONITOR = 3


@dataclass(slots=True)
class Adopted:
    name: str
    # As it was before any forcing.
    original: CodeType
    code: CodeType
    parent: "Adopted | None"
    scope: dict[str, Any]
    # The file of the package that it is from, and the text of any other code that has one.
    file: str | None
    source: str | None
    # The ways that are forced, by the offsets of the jumps, and of the instructions that raise for a handler.
    inverted: dict[int, str] = field(default_factory=dict)
    raising: dict[int, str] = field(default_factory=dict)
    # The same for the lines that are passed over.
    skipped: dict[int, str] = field(default_factory=dict)
    began_late: bool = False
    lines: set[int] = field(default_factory=set)
    passes: dict[tuple[int, bool], int] = field(default_factory=dict)


# By the ids of their code. What has been replaced is kept, so that its id stays its own.
_adopted: dict[int, Adopted] = {}
_replaced: list[CodeType] = []
# Those of this run, by name. The rest were loaded into the snapshot, and it is too late to force them.
forceable: dict[str, Adopted] = {}


def start_afresh() -> None:
    forceable.clear()


def is_adopted(code: CodeType) -> bool:
    return id(code) in _adopted


def of(code: CodeType) -> Adopted:
    return _adopted[id(code)]


def if_forceable(code: CodeType) -> Adopted | None:
    adopted = _adopted.get(id(code))
    return adopted if adopted and forceable.get(adopted.name) is adopted else None


def adopt(
    code: CodeType,
    scope: dict[str, Any],
    *,
    file: str | None = None,
    source: str | None = None,
    watches_the_top: bool = True,
) -> CodeType:
    """Gives the code to run in its place, as forced and watched. All that is not in a function is its top."""
    if is_adopted(code):
        return code
    unit, numbers = f"{hash((file or code.co_filename == SNIPPET) or code) & 0xFFFFFFFF:x}", count()

    def visit(part: CodeType, parent: Adopted | None) -> Adopted:
        adopted = _adopted[id(part)] = Adopted(f"{unit}.{next(numbers)}", part, part, parent, scope, file, source)
        if watches_the_top or part.co_flags & CO_OPTIMIZED:
            sys.monitoring.set_local_events(MONITOR, part, sys.monitoring.events.PY_START)
            forceable[adopted.name] = adopted
        for constant in part.co_consts:
            if type(constant) is CodeType:
                visit(constant, adopted)
        return adopted

    whole = visit(code, None)
    for way in leads.forcings:
        if f" {unit}." in way:
            _force(way)
    return whole.code


def force_late(way: str) -> None:
    """For functions that are defined already. All such runs can start from one checkpoint."""
    for old, new in _force(way):
        for function in gc.get_referrers(old) if old.co_flags & CO_OPTIMIZED else ():
            if type(function) is FunctionType:
                function.__code__ = new


def _force(way: str) -> list[tuple[CodeType, CodeType]]:
    """Gives each part that it had to replace: the one with the way in it, and those that this is a constant of."""
    adopted, replaced = forceable.get(way.split()[1]), []
    new = adopted and _forced(adopted.code, adopted, way.split())
    while adopted and new and new is not adopted.code:
        old, adopted.code, _adopted[id(new)] = adopted.code, new, adopted
        replaced.append((old, new))
        _replaced.append(old)
        if adopted.name in forceable:
            sys.monitoring.set_local_events(MONITOR, new, sys.monitoring.events.PY_START)
        if adopted := adopted.parent:
            new = adopted.code.replace(co_consts=tuple(new if it is old else it for it in adopted.code.co_consts))
    return replaced


def _forced(code: CodeType, adopted: Adopted, way: list[str]) -> CodeType:
    match way:
        case ["branch", _, offset, _]:
            adopted.inverted[int(offset)] = " ".join(way)
            return bytecode.inverted(code, int(offset))
        case ["handler", _, offset]:
            clause = next(it for it in bytecode.clauses(adopted.original) if it.offset == int(offset))
            adopted.raising[clause.start] = " ".join(way)
            return code.replace() if clause.jump is None else bytecode.never_jumping(code, clause.jump)
        case ["failure", _, line, *_]:
            adopted.skipped[int(line)] = " ".join(way)
    return code


def text_at(adopted: Adopted, at: bytecode.Position) -> str:
    """Nothing, for code without a source."""
    source = failure.source if adopted.original.co_filename == SNIPPET else (adopted.source or "").encode()
    if not source and str(adopted.file).endswith(".py"):
        source = read_quietly(f"{PROJECT}/{adopted.file}")
    lines = source.splitlines()[at.line - 1 : at.end_line] if at.line else []
    text = b" ".join([*lines[:-1], b"".join(lines[-1:])[: at.end_column]])[at.column :]
    return " ".join(text.decode(errors="replace").split())
