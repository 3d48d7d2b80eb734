"""The keyword arguments of each operation. They are its flags, which `partex COMMAND --help` describes."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

from .records import When

StrPath: TypeAlias = str | os.PathLike[str]

#: Those that are not named as their flags are. The flags are given once for each item.
FLAGS = {"files": "file"}


class Limits(TypedDict, total=False):
    fuel: int
    memory: int
    timeout: float
    max_size: int
    wheels: StrPath
    site: StrPath


class Libraries(Limits, total=False):
    runtime: Literal["auto", "core", "science"]
    project: StrPath
    no_settings: bool


class Budget(TypedDict, total=False):
    seed: int
    max_runs: int
    max_fuel: int
    max_seconds: float


class Search(Budget, Libraries, total=False):
    model: StrPath
    max_calls: int
    max_tokens: int
    temperature: float


class DiffOptions(Search, total=False):
    no_project: bool
    details: bool


class RunOptions(Search, total=False):
    no_project: bool
    given: str | Sequence[str]
    files: StrPath | Sequence[StrPath]
    policy: Literal["rules", "model", "both"]
    no_driver: bool
    trace: bool


class CheckOptions(Search, total=False):
    all: bool
    exclude: str | Sequence[str]
    jobs: int


class InspectOptions(Budget, Limits, total=False):
    when: When | Sequence[When]
    jobs: int


def as_flags(function: str, options: Mapping[str, object], known: type) -> Iterator[str]:
    for name, value in options.items():
        if name not in known.__annotations__:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
        flag = "--" + FLAGS.get(name, name).replace("_", "-")
        kind = known.__annotations__[name]
        for item in value if isinstance(value, list | tuple) else [value]:
            match item:
                case None | False:
                    pass
                case True if kind is bool:
                    yield flag
                case int() | float() if kind in (int, float):
                    yield f"{flag}={item}".removesuffix(".0")
                case str() | os.PathLike():
                    yield f"{flag}={os.fspath(item)}"
                case _:
                    raise TypeError(f"{function}() cannot take {item!r} for {name}: see {flag} in its command's help")
