"""The world around a call that may become a test: as pytest would leave it, and what the call does with it."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from itertools import islice
from pathlib import Path, PurePath
from posix import access
from typing import Any

from . import HOME, LIBRARIES, PROJECT, SNIPPET
from .checks import Check, Checker

_MAX_FILES = 20
_OF_NAMES = ("utf-8", "surrogateescape")


class Captured(io.StringIO):
    """Takes the place of a standard stream. pytest has other classes for that, so no test may say what it is."""


class Seen:
    def __init__(self) -> None:
        self.stdout, self.stderr = Captured(), Captured()
        # Those that were asked about, which is no effect.
        self.paths: list[str] = []
        self.has_read_arguments = False

    def first_outside(self) -> str | None:
        """The folders on the way to the working one are asked about whenever a path is resolved."""
        for path in self.paths:
            whole = PurePath(os.path.normpath(PurePath(HOME, path)))
            if not (whole.is_relative_to(HOME) or whole in PurePath(HOME).parents):
                return path.removeprefix(f"{PROJECT}/")
        return None

    def noting(self, ask: Callable[..., object]) -> Callable[..., object]:
        def noted(path: Any, *arguments: object, **options: object) -> object:
            with suppress(Exception):
                text = f"/dev/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
                # The project's files are on every machine. One that is missing here may well be there.
                is_code = text.startswith((LIBRARIES, SNIPPET)) and access(text, os.F_OK)
                self.paths += [] if is_code else [text]
            return ask(path, *arguments, **options)

        return noted

    def noting_arguments(self) -> list[str]:
        def noted(name: str) -> Callable[..., object]:
            def read(*arguments: object) -> object:
                self.has_read_arguments = True
                return getattr(list, name)(*arguments)

            return read

        readers = {name: noted(name) for name in ("__contains__", "__getitem__", "__iter__", "__len__")}
        arguments: list[str] = type("list", (list,), readers)(sys.argv)
        return arguments


@contextmanager
def as_under_pytest() -> Iterator[Seen]:
    """Output is captured, there is nothing to read, and logging prints nothing."""
    seen, real, arguments = Seen(), {name: vars(os)[name] for name in ("access", "lstat", "stat")}, sys.argv
    # It was preloaded, and so is out of `sys.modules`, where the interpreter looks for the filters.
    __import__("warnings")
    if sys.stdin is sys.__stdin__:
        sys.stdin = Captured()
        sys.stdin.close()
    if (logging := sys.modules.get("logging")) and not logging.root.handlers:
        logging.root.addHandler(logging.NullHandler())
    vars(os).update({name: seen.noting(ask) for name, ask in real.items()})
    sys.argv = seen.noting_arguments()
    try:
        with redirect_stdout(seen.stdout), redirect_stderr(seen.stderr):
            yield seen
    finally:
        vars(os).update(real)
        sys.argv = arguments


class World:
    """The variables of the environment and the files of the working folder, as they are before a call."""

    def __init__(self) -> None:
        self.variables, self.files = _variables(), _files()

    def has_other_variables(self) -> bool:
        return _variables() != self.variables

    def has_other_files(self) -> bool:
        return _files() != self.files

    def changes(self, checker: Checker) -> list[Check]:
        found, variables = [], _variables()
        for name in sorted({*self.variables, *variables}):
            if variables.get(name) != self.variables.get(name):
                found += checker.of(f"{checker.speller.module('os')}.environ.get({name!r})", variables.get(name))
        for name, text in _files().items():
            if self.files.get(name) != text:
                path = f"{checker.speller.module('pathlib')}.Path({name!r})"
                found += checker.of(f"{path}.read_text()", text) if text.isascii() else []
        return found

    def restore(self) -> None:
        if self.has_other_variables():
            os.environ.clear()
            os.environ.update(self.variables)


def _variables() -> dict[str, str]:
    """To read them through `os.environ`, which reports each, would take longer than most calls."""
    encoded: dict[bytes, bytes] = vars(os.environb)["_data"]
    return {name.decode(*_OF_NAMES): value.decode(*_OF_NAMES) for name, value in encoded.items()}


def _files() -> dict[str, str]:
    """They are read without `os.stat`, so that this is not taken for the call's doing."""
    entries = (it for it in os.scandir() if it.name != SNIPPET and it.is_file(follow_symlinks=False))
    return {it.name: Path(it.name).read_text(errors="replace") for it in islice(entries, _MAX_FILES)}
