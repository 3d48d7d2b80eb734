"""Short descriptions of values, made without running any of the user's code."""

from collections.abc import Iterable
from itertools import islice
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

_WIDTH = 80
_MAX_INT_BITS = 256

# By id, because even hashing a class can run its metaclass's code.
_PLAIN = {id(kind) for kind in (bool, float, complex, range, type(None), type(...))}
_BRACKETS = {id(list): "[]", id(tuple): "()", id(set): "{}", id(dict): "{}"}

name_of = vars(type)["__name__"].__get__


def shorten(text: str, width: int = _WIDTH) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def describe(value: object, width: int = _WIDTH) -> str:
    return Describer(width, items=6, depth=2)(value)


class Describer:
    """Makes one description. Its work is bounded by the width, however large or tangled the value."""

    def __init__(self, width: int, *, items: int, depth: int) -> None:
        self.width = self.room = width
        self.most_items = items
        self.depth = depth

    def __call__(self, value: object) -> str:
        return shorten(self.any(value, self.depth), self.width)

    def any(self, value: Any, depth: int) -> str:
        kind = type(value)
        if id(kind) in _PLAIN or (kind is int and value.bit_length() <= _MAX_INT_BITS):
            return repr(value)
        if kind is str or kind is bytes or kind is bytearray:
            return repr(value[: self.width])
        if brackets := _BRACKETS.get(id(kind)):
            if not value:
                return repr(value)
            inside = self.pairs(value.items(), depth) if kind is dict else self.items(value, depth)
            comma = "," if kind is tuple and len(value) == 1 and depth else ""
            return f"{brackets[0]}{inside}{comma}{brackets[1]}"
        if kind is FunctionType or kind is BuiltinFunctionType:
            return "<lambda>" if value.__name__ == "<lambda>" else f"<function {value.__name__}>"
        if kind is ModuleType and type(name := vars(value).get("__name__")) is str:
            return f"<module {name}>"
        if issubclass(kind, type):
            return f"<class {name_of(value)}>"
        return self.other(value, depth)

    def other(self, value: object, depth: int) -> str:  # noqa: ARG002
        return f"<{name_of(type(value))} object>"

    def items(self, items: Iterable[object], depth: int) -> str:
        return self.join((self.any(item, depth - 1) for item in items), depth)

    def pairs(self, pairs: Iterable[tuple[object, object]], depth: int) -> str:
        return self.join((f"{self.any(key, depth - 1)}: {self.any(item, depth - 1)}" for key, item in pairs), depth)

    def join(self, parts: Iterable[str], depth: int) -> str:
        if depth <= 0:
            return "..."
        kept: list[str] = []
        room = self.room
        for part in islice(parts, self.most_items + 1):
            if len(kept) == self.most_items or room < 0:
                return ", ".join([*kept, "..."])
            kept.append(part)
            self.room = room = room - len(part) - 2
        return ", ".join(kept)
