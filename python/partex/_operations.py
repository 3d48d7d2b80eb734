from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from ._errors import Error, InputError
from ._options import CheckOptions, DiffOptions, InspectOptions, Libraries, RunOptions, StrPath, as_flags
from ._process import SERVER
from ._result import Result, plain
from .records import Check, Comparison, Execution, Inspection, Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

R = TypeVar("R", bound=Result)
#: A `str` is code, and a `Path` is a file or `FILE::NAME`.
Code: TypeAlias = str | os.PathLike[str]
#: The first and the last, counted from 1.
Lines: TypeAlias = tuple[int, int]

FILE_NAME = re.compile(r"[\w./\\:~-]+\.(py|ipynb|md|rst)(::[\w.]+)?")
#: The kinds of error that no input is to blame for.
FAILURES = ("internal", "stopped")


def run(code: Code, *, name: str | None = None, lines: Lines | None = None, **options: Unpack[RunOptions]) -> Report:
    """Finds prefixes that make some code run, or only its function or class of that `name`, or only those `lines`."""
    return ask(Report, "run", [as_input(code, "<code>", name, lines)], as_flags("run", options, RunOptions))


def exec(code: Code, **options: Unpack[Libraries]) -> Execution:  # noqa: A001
    """Runs a complete program once, adding nothing."""
    return ask(Execution, "exec", [as_input(code, "<code>")], as_flags("exec", options, Libraries))


def diff(old: Code, new: Code, *, name: str | None = None, **options: Unpack[DiffOptions]) -> Comparison:
    """Looks for a context in which two versions behave differently, or only their definitions of that `name`."""
    inputs = [as_input(old, "<old>", name), as_input(new, "<new>", name)]
    return ask(Comparison, "diff", inputs, as_flags("diff", options, DiffOptions))


def check(code: Code, *more: Code, name: str | None = None, **options: Unpack[CheckOptions]) -> Check:
    """Finds the crashes that functions bring on themselves, in code, files or folders.

    A `str` of one line with no `def` in it would have nothing to check, and so is taken for a path.
    """
    codes = [Path(it) if isinstance(it, str) and not re.search(r"\n|\bdef\s|^$", it) else it for it in (code, *more)]
    return ask(Check, "check", [as_input(it, "<code>", name) for it in codes], as_flags("check", options, CheckOptions))


def inspect(package: StrPath, **options: Unpack[InspectOptions]) -> Inspection:
    """Shows what a wheel, an sdist, a zip file or a folder would do to a machine."""
    return ask(Inspection, "inspect", [os.fspath(package)], as_flags("inspect", options, InspectOptions))


def as_input(code: Code, label: str, name: str | None = None, lines: Lines | None = None) -> dict[str, object]:
    if not isinstance(code, str | os.PathLike):
        raise TypeError(f"expected code as a str, or a file as a Path, not {type(code).__name__}")
    if not isinstance(name, str | None):
        raise TypeError(f"name must be a str, not {type(name).__name__}")
    # `cart.py` is valid Python, and would be covered in full. To read the file would let a snippet choose one.
    if isinstance(code, str) and FILE_NAME.fullmatch(code):
        raise InputError(f"a str is taken for code: for the file, pass pathlib.Path({code!r})", "bad_arguments")
    match lines:
        case None:
            span = None
        case (int(first), int(last)) if not isinstance(lines, range) and 1 <= first <= last < 2**32:
            span = {"start": first, "end": last}
        case _:
            raise InputError(f"lines must be a first and a last, such as (10, 25), not {lines!r}", "bad_arguments")
    whole = {"id": label, "text": code} if isinstance(code, str) else {"id": os.fspath(code)}
    return {**whole, "name": name, "lines": span}


def ask(result: type[R], command: str, inputs: Iterable[object], flags: Iterable[str]) -> R:
    request = {"command": command, "inputs": list(inputs), "flags": list(flags), "folder": str(Path.cwd())}
    try:
        line = json.dumps(request, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object[error.start]!r} is a lone surrogate, and no text", "encoding") from None
    reply = SERVER.ask(line)
    if problem := reply.get("error"):
        message = plain(reply["view"]).removeprefix("error: ").rstrip()
        raise (Error if problem["kind"] in FAILURES else InputError)(message, **problem)
    return result._of(reply["record"], reply["view"])
