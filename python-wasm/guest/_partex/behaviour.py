"""A watched run: reports all that a caller could see of the snippet, in a form that two runs can be compared by.

The host marks the prefix and the driver with the functions below. See `src/context/watch.rs`.
"""

import builtins
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from io import BytesIO, StringIO
from itertools import islice
from types import BuiltinFunctionType, CoroutineType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any
from zlib import crc32

from . import DRIVER, PREFIX, counters, tables
from .channel import send

_WIDTH = 1000
_DEPTH = 8
_ITEMS = 200
_CALLS = 100
# Floats that differ only beyond this were computed in another order.
_DIGITS = 12

_SCALARS = (type(None), bool, int, str, bytes, complex)
_CONTAINERS = (list, tuple, set, frozenset, dict, deque, bytearray, StringIO, BytesIO)
_FUNCTIONS = (FunctionType, BuiltinFunctionType, MethodType)

_is_on = False
# By id, with the object itself so that the id stays its own.
_labels: dict[int, tuple[object, str]] = {}
# What the context handed over, and how each part of it looked then.
_given: list[tuple[str, object, dict[str, str]]] = []
_calls: list[str] = []
_variables: dict[str, str] = {}


def start() -> None:
    global _is_on
    _is_on = True
    vars(builtins).update(__watched__=_watched, __given__=_give, __result__=result, __variables__=_variables.update)


def result[T](subject: str, value: T) -> T:
    if _is_on:
        _report("result", subject, _show(value, drain=True))
    return value


def finish(scope: dict[str, object]) -> None:
    with counters.Muted():
        for label, value, before in _given.copy():
            after = _parts(label, value)
            for path in before | after:
                if before.get(path) != after.get(path):
                    _report("state", path, after.get(path, "deleted"))
        for subject, name in _variables.items():
            if name in scope:
                _report("variable", subject, _show(scope[name]))
    for call in _calls[:_CALLS]:
        _report("calls", "", call)
    if rest := _calls[_CALLS:]:
        _report("calls", "", f"{len(rest)} more, with checksum {_checksum(''.join(rest))}")


def _report(kind: str, subject: str, value: str) -> None:
    if len(value) > _WIDTH:
        value = f"{value[:_WIDTH]}... (checksum {_checksum(value)})"
    send("observed", {"did": {"kind": kind, "subject": subject, "value": value}})


def _checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def _watched(label: str, is_method: bool = False) -> Callable[[Callable[..., object]], Callable[..., object]]:
    """Logs the calls that the snippet makes to a stand-in function."""

    def watch(function: Callable[..., object]) -> Callable[..., object]:
        def logged(*arguments: object, **keywords: object) -> object:
            if sys._getframe(1).f_code.co_filename in (PREFIX, DRIVER):
                return function(*arguments, **keywords)
            name, shown = label, arguments
            if is_method and label.endswith(".__init__"):
                name, shown = type(arguments[0]).__name__, arguments[1:]
            listed = [_show(argument, drain=_is_inline(argument)) for argument in shown]
            listed += [f"{key}={_show(keywords[key])}" for key in sorted(keywords)]
            _calls.append(f"{name}({', '.join(listed)})")
            return _give(f"{name}()", function(*arguments, **keywords))

        logged.__name__ = function.__name__
        _labels[id(logged)] = logged, label
        return logged

    return watch


def _is_inline(value: object) -> bool:
    """Whether it is an iterator that was written for this call, which the real function would have used up."""
    return type(value) in (map, filter, zip) or (type(value) is GeneratorType and value.__name__ == "<genexpr>")


def _give[T](label: str, value: T) -> T:
    """Names the objects in a value, and remembers how it looks."""
    if len(_given) < 10 * _ITEMS and not isinstance(value, _SCALARS):
        fresh: list[tuple[str, object]] = [(label, value)] if _is_container(value) else []
        _name(label, value, fresh, _DEPTH)
        _given.extend((path, part, _parts(path, part)) for path, part in fresh)
    return value


def _name(label: str, value: Any, fresh: list[tuple[str, object]], depth: int) -> None:
    if depth == 0 or id(value) in _labels:
        return
    inside: list[tuple[str, object]] = []
    if _is_made_here(value):
        _labels[id(value)] = value, label
        fresh.append((label, value))
        inside = [(f"{label}.{name}", part) for name, part in _fields(value).items()]
    elif type(value) is dict:
        inside = [(f"{label}[{_show(key)}]", part) for key, part in islice(value.items(), _ITEMS)]
    elif type(value) in (list, tuple):
        inside = [(f"{label}[{index}]", part) for index, part in enumerate(value[:_ITEMS])]
    for path, part in inside:
        _name(path, part, fresh, depth - 1)


def _parts(label: str, value: object) -> dict[str, str]:
    if _is_container(value):
        return {label: _show(value)}
    return {f"{label}.{name}": _show(part) for name, part in _fields(value).items()}


def _is_container(value: object) -> bool:
    return isinstance(value, _CONTAINERS) or tables.is_table(value)


def _is_made_here(value: object) -> bool:
    return type(value).__module__ == "__main__" and not isinstance(value, (type, *_SCALARS, *_CONTAINERS))


def _fields(value: object) -> dict[str, object]:
    """Its attributes, in slots or not, without asking its class."""
    state: Any = object.__getstate__(value)
    return {
        name: part for table in (state if type(state) is tuple else [state]) for name, part in (table or {}).items()
    }


def _show(value: Any, depth: int = _DEPTH, drain: bool = False) -> str:
    """Like `repr`, but alike for values that are alike, wherever they are in memory and whatever a local is called."""
    if known := _labels.get(id(value)):
        return known[1]
    try:
        return _unnamed(value, depth, drain) if depth else "..."
    except Exception as error:
        return f"<{type(value).__name__} that raises {type(error).__name__}>"


def _unnamed(value: Any, depth: int, drain: bool) -> str:
    kind = type(value)

    def each(items: Any) -> list[str]:
        # The deeper it is the less is shown, so that a structure that holds itself many times over still ends.
        return [_show(item, depth - 1, drain) for item in islice(items, _ITEMS if depth > _DEPTH - 3 else 4)]

    def tagged(text: str) -> str:
        return text if kind in (list, tuple, set, dict) else f"{kind.__name__}({text})"

    if kind is float:
        return repr(float(f"{value:.{_DIGITS}g}") + 0.0)
    if isinstance(value, dict):
        pairs = [f"{key}: {item}" for key, item in zip(each(dict.keys(value)), each(dict.values(value)), strict=True)]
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
        labels = "".join(f", {_show(axis.tolist(), depth)}" for axis in getattr(value, "axes", ()))
        cells = (value.to_numpy() if labels else value).tolist()
        return tagged(_show(cells, depth) + labels)
    if isinstance(value, _FUNCTIONS):
        return "<function>" if "<" in value.__qualname__ else f"<function {value.__qualname__}>"
    if isinstance(value, (type, ModuleType)):
        return value.__name__
    if isinstance(value, BaseException):
        return f"{kind.__name__}({', '.join(each(value.args))})"
    if isinstance(value, CoroutineType):
        return "<coroutine>"
    if _is_made_here(value) and not hasattr(kind, "__members__"):
        fields = sorted(_fields(value).items())
        return f"{kind.__name__}({', '.join(f'{name}={_show(part, depth - 1)}' for name, part in fields)})"
    if isinstance(value, Iterator) and not hasattr(kind, "read"):
        return f"iter([{', '.join(each(value))}])" if drain else "<iterator>"
    return repr(value)


def _joined(shown: list[str], length: int) -> str:
    return ", ".join(shown + [f"... {length} in all"] * (length > len(shown)))
