"""What a test can assert about a value: all of it if it can be written down, and otherwise what it shows a caller."""

import io
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType
from typing import Any

from .spelling import Speller, UnwritableError

# An expression, how it relates to what is expected, and that.
type Check = tuple[str, str, str]

_MAX_ITEMS = 20
# Of a list of objects, so many are looked into.
_MAX_INSPECTED = 4
_MAX_DEPTH = 2
# A longer `repr` lists every attribute, and those are better asserted one by one.
_MAX_SHOWN = 160
_UNIQUE = (bool, Enum, type, FunctionType, BuiltinFunctionType)
_BLANK = ("None", "False", "0", "''", "[]", "{}", "()", "set()")


class Checker:
    def __init__(self, speller: Speller) -> None:
        self.speller = speller

    def of(self, subject: str, value: Any, depth: int = _MAX_DEPTH) -> list[Check]:
        """The most telling come first."""
        if expected := self.speller.attempt(value):
            return [(subject, "is" if _is_unique(value) else "==", expected)]
        if type(value) is float and math.isnan(value):
            return [(f"{self.speller.module('math')}.isnan({subject})", "is", "True")]
        if type(value) in (io.StringIO, io.BytesIO) and not value.closed:
            return self.of(f"{subject}.getvalue()", value.getvalue())
        if isinstance(value, PurePath):
            return self.of(f"{subject}.name", value.name)
        if type(value) in (str, bytes):
            return (
                self.of(f"{subject}[:60]", value[:60]) + self.of(f"len({subject})", len(value))
                if len(value) > 200
                else []
            )
        return self.parts(subject, value, depth)

    def parts(self, subject: str, value: object, depth: int = _MAX_DEPTH) -> list[Check]:
        if not depth:
            return self.shown(subject, value)
        return (
            self.shown(subject, value)
            + self.contents(subject, value, depth - 1)
            + self.members(subject, value, depth - 1)
        )

    def class_of(self, subject: str, value: object) -> list[Check]:
        for kind in type(value).__mro__[:-1]:
            with suppress(UnwritableError):
                return [(subject, "isinstance", self.speller.name_of(kind))]
        return [(f"callable({subject})", "is", "True")] if callable(value) else []

    def shown(self, subject: str, value: object) -> list[Check]:
        for show in (str, repr):
            owner = next(kind for kind in type(value).__mro__ if f"__{show.__name__}__" in vars(kind))
            with suppress(Exception):
                if (owner.__module__ != "builtins" or owner is BaseException) and (
                    text := self.speller.attempt(show(value))
                ):
                    return [(f"{show.__name__}({subject})", "==", text)] if len(text) <= _MAX_SHOWN else []
        return []

    def contents(self, subject: str, value: Any, depth: int) -> list[Check]:
        if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            items = list(islice(value, _MAX_ITEMS + 1))
            expected = self.speller.attempt(items) if len(items) <= _MAX_ITEMS else None
            return [(f"list({subject})", "==", expected)] if expected else []
        if not (hasattr(value, "__len__") and hasattr(value, "__iter__")):
            return []
        whole = dict(value) if isinstance(value, Mapping) else list(value)
        if not isinstance(value, (set, frozenset)) and (expected := self.speller.attempt(whole)):
            return [(f"{type(whole).__name__}({subject})", "==", expected)]
        return [*self.items(subject, value, depth), (f"len({subject})", "==", str(len(whole)))]

    def items(self, subject: str, value: Any, depth: int) -> list[Check]:
        """The first few, if it can be indexed."""
        if not isinstance(value, (Mapping, list, tuple)):
            return []
        keys = islice(value if isinstance(value, Mapping) else range(len(value)), _MAX_INSPECTED)
        spelled = [(text, key) for key in keys if (text := self.speller.attempt(key))]
        return [check for text, key in spelled for check in self.of(f"{subject}[{text}]", value[key], depth)[:2]]

    def members(self, subject: str, value: object, depth: int, *, private: bool = False) -> list[Check]:
        """Its attributes, then its properties. Those that are long, or have nothing in them, say least."""
        if type(value).__module__ == "builtins":
            return []
        own = [vars(kind) for kind in type(value).__mro__ if kind.__module__ not in ("builtins", "typing")]
        slots = [name for members in own for name, it in members.items() if type(it).__name__ == "member_descriptor"]
        properties = [
            name for members in own for name, it in members.items() if isinstance(it, (property, cached_property))
        ]
        found = []
        for name in dict.fromkeys([*getattr(value, "__dict__", ()), *slots, *properties]):
            if name.isidentifier() and name.startswith("_") == private and not name.startswith("__"):
                with suppress(Exception):
                    member = getattr(value, name)
                    found += [] if isinstance(member, Iterator) else self.of(f"{subject}.{name}", member, depth)[:2]
        return sorted(
            found, key=lambda check: (len(check[2]) > _MAX_SHOWN / 2, check[2] in _BLANK, check[0].count("."))
        )


def _is_unique(value: object) -> bool:
    return value is None or value is NotImplemented or isinstance(value, _UNIQUE)
