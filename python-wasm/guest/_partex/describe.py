"""Short descriptions of values, made without running any of the user's code."""

from itertools import islice
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

_WIDTH = 80
_ITEMS = 6
_DEPTH = 2
_MAX_INT_BITS = 256

# By id, because even hashing a class can run its metaclass's code.
_PLAIN = {id(kind) for kind in (bool, float, complex, range, type(None), type(...))}
_BRACKETS = {id(list): "[]", id(tuple): "()", id(set): "{}", id(dict): "{}"}

_name_of = vars(type)["__name__"].__get__


def shorten(text: str, width: int = _WIDTH) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def describe(value: object, width: int = _WIDTH) -> str:
    return shorten(_describe(value, width, _DEPTH), width)


def _describe(value: Any, width: int, depth: int) -> str:
    kind = type(value)
    if id(kind) in _PLAIN or (kind is int and value.bit_length() <= _MAX_INT_BITS):
        return repr(value)
    if kind is str or kind is bytes or kind is bytearray:
        return repr(value[:width])
    if brackets := _BRACKETS.get(id(kind)):
        return f"{brackets[0]}{_items(value, width, depth)}{brackets[1]}" if value else repr(value)
    if kind is FunctionType or kind is BuiltinFunctionType:
        return f"<function {value.__name__}>"
    if kind is ModuleType and type(name := vars(value).get("__name__")) is str:
        return f"<module {name}>"
    if issubclass(kind, type):
        return f"<class {_name_of(value)}>"
    return f"<{_name_of(kind)} object>"


def _items(container: Any, width: int, depth: int) -> str:
    if depth == 0:
        return "..."
    if type(container) is dict:
        pairs = islice(container.items(), _ITEMS)
        parts = [f"{_describe(key, width, depth - 1)}: {_describe(item, width, depth - 1)}" for key, item in pairs]
    else:
        parts = [_describe(item, width, depth - 1) for item in islice(container, _ITEMS)]
    if len(container) > _ITEMS:
        parts.append("...")
    return ", ".join(parts) + ("," if type(container) is tuple and len(parts) == 1 else "")
