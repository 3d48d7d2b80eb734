"""Values as text. Like `repr`, but alike for values that are alike, wherever they are in memory."""

import sys
from collections import OrderedDict, deque
from collections.abc import Iterator
from enum import Enum
from io import BytesIO, StringIO
from itertools import islice
from types import BuiltinFunctionType, CoroutineType, FunctionType, MethodType, ModuleType, UnionType
from typing import Any, Union, get_args, get_origin
from zlib import crc32

from .. import PROJECT, tables

DEPTH = 8
ITEMS = 200
SCALARS = (type(None), bool, int, float, str, bytes, complex)

_WIDTH = 1000
# The objects of a framework all lead to one another. So many are opened for one value.
_OBJECTS = 200
# Floats that differ only beyond this were computed in another order.
_DIGITS = 12

_CONTAINERS = (list, tuple, set, frozenset, dict, deque, bytearray, StringIO, BytesIO)
_FUNCTIONS = (FunctionType, BuiltinFunctionType, MethodType)

# What is shown by a name in place of its contents. By id, with the object itself so that the id stays its own.
labels: dict[int, tuple[object, str]] = {}


def show(value: object, *, drain: bool = False) -> str:
    """With `drain`, an iterator is used up for its items."""
    return _Portrait(drain).of(value, DEPTH)


def bounded(text: str, width: int = _WIDTH) -> str:
    return f"{text[:width]}... (checksum {checksum(text)})" if len(text) > width else text


def checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def is_container(value: object) -> bool:
    return isinstance(value, _CONTAINERS) or tables.is_table(value)


def is_own_object(value: object) -> bool:
    """Whether it is an instance of the snippet's, the context's or the project's, which is known by its fields."""
    return is_own_class(type(value)) and not isinstance(value, (type, Enum, *SCALARS, *_CONTAINERS))


def is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    is_the_projects = type(module) is ModuleType and str(vars(module).get("__file__")).startswith(PROJECT)
    return is_the_projects or kind.__module__ == "__main__"


def fields(value: object) -> dict[str, object]:
    """Its attributes, in slots or not, without asking its class."""
    state: Any = object.__getstate__(value)
    return {
        name: part for table in (state if type(state) is tuple else [state]) for name, part in (table or {}).items()
    }


class _Portrait:
    def __init__(self, drain: bool) -> None:
        self.drain = drain
        # The ids of the objects that the one in hand is inside.
        self.around: list[int] = []
        self.objects_left = _OBJECTS

    def of(self, value: object, depth: int) -> str:
        if known := labels.get(id(value)):
            return known[1]
        try:
            return self.unnamed(value, depth) if depth else "..."
        except Exception as error:
            return f"<{type(value).__name__} that raises {type(error).__name__}>"

    def unnamed(self, value: Any, depth: int) -> str:
        kind = type(value)

        def each(items: Any) -> list[str]:
            # The deeper it is the less is shown, so that a structure that holds itself many times over still ends.
            return [self.of(item, depth - 1) for item in islice(items, ITEMS if depth > DEPTH - 3 else 4)]

        def tagged(text: str) -> str:
            return text if kind in (list, tuple, set, dict) else f"{kind.__name__}({text})"

        if kind is float:
            return repr(float(f"{value:.{_DIGITS}g}") + 0.0)
        if kind in SCALARS:
            return repr(value)
        if isinstance(value, dict):
            keys, items = each(dict.keys(value)), each(dict.values(value))
            pairs = [f"{key}: {item}" for key, item in zip(keys, items, strict=True)]
            return tagged(f"{{{_joined(pairs if kind is OrderedDict else sorted(pairs), len(value))}}}")
        if isinstance(value, (set, frozenset)):
            return tagged(f"{{{_joined(sorted(each(value)), len(value))}}}") if value else f"{kind.__name__}()"
        if isinstance(value, tuple):
            return tagged(f"({_joined(each(value), len(value))}{',' * (len(value) == 1)})")
        if isinstance(value, (list, deque)):
            return tagged(f"[{_joined(each(value), len(value))}]")
        if isinstance(value, (StringIO, BytesIO)):
            return tagged("closed" if value.closed else repr(value.getvalue()))
        if tables.is_table(value):
            # Their own `repr` leaves out digits, rows and columns.
            axes = "".join(f", {self.of(axis.tolist(), depth)}" for axis in getattr(value, "axes", ()))
            cells = (value.to_numpy() if axes else value).tolist()
            return tagged(self.of(cells, depth) + axes)
        if isinstance(value, _FUNCTIONS):
            return "<function>" if "<" in value.__qualname__ else f"<function {value.__qualname__}>"
        if isinstance(value, (type, ModuleType)):
            return value.__name__
        if origin := get_origin(value):
            # `Optional[List[int]]` is `list[int] | None`.
            is_a_union = origin in (Union, UnionType)
            arguments = each(get_args(value))
            return " | ".join(sorted(arguments)) if is_a_union else f"{self.of(origin, depth)}[{', '.join(arguments)}]"
        if isinstance(value, BaseException):
            return f"{kind.__name__}({', '.join(each(value.args))})"
        if isinstance(value, CoroutineType):
            return "<coroutine>"
        if is_own_object(value):
            return self.by_fields(value, depth)
        if isinstance(value, Iterator) and not hasattr(kind, "read"):
            return f"iter([{', '.join(each(value))}])" if self.drain else "<iterator>"
        # Such a `repr` has nothing but an address.
        is_mute = id(kind.__repr__) == id(object.__repr__) and hasattr(value, "__dict__")
        return self.by_fields(value, depth) if is_mute else repr(value)

    def by_fields(self, value: object, depth: int) -> str:
        self.objects_left -= 1
        if id(value) in self.around or self.objects_left < 0:
            return f"{type(value).__name__}(...)"
        self.around.append(id(value))
        shown = [f"{name}={self.of(part, depth - 1)}" for name, part in sorted(fields(value).items())]
        self.around.pop()
        return f"{type(value).__name__}({', '.join(shown)})"


def _joined(shown: list[str], length: int) -> str:
    return ", ".join(shown + [f"... {length} in all"] * (length > len(shown)))


def members(label: str, value: Any) -> list[tuple[str, object]]:
    """What is directly in a value, each with the path to it."""
    if is_own_object(value):
        return [(f"{label}.{name}", part) for name, part in fields(value).items()]
    if isinstance(value, dict):
        return [(f"{label}[{show(key)}]", part) for key, part in islice(dict.items(value), ITEMS)]
    if type(value) in (list, tuple, deque):
        return [(f"{label}[{index}]", part) for index, part in enumerate(islice(value, ITEMS))]
    return []
