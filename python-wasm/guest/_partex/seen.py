"""The values around a failure: the variables on its line, and what the operation that failed was applied to."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any

from . import DRIVER, PREFIX, tables
from .describe import Describer, describe, name_of, shorten

_MAX_VALUES = 12
_MAX_ELEMENTS = 12
_CO_OPTIMIZED = 1

# What turns source into its names, or into its dotted names, with spaces between.
_NAMES = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else ord(" ") for byte in range(256))
_DOTTED_NAMES = _NAMES[: ord(".")] + b"." + _NAMES[ord(".") + 1 :]

type Seen = dict[str, object]


def variables(frame: FrameType, lines: bytes) -> list[Seen]:
    names = dict.fromkeys(lines.translate(_NAMES).decode().split())
    found = (value_of(name, scope[name]) for name in names if (scope := _scope(frame, name)) is not None)
    return list(islice(found, _MAX_VALUES))


def operands(frame: FrameType, expression: bytes) -> list[Seen]:
    """Each dotted name in the expression, as far as it can be followed without running any code."""
    return list(islice(_operands(frame, expression), _MAX_VALUES))


def _operands(frame: FrameType, expression: bytes) -> Iterator[Seen]:
    for dotted in dict.fromkeys(expression.translate(_DOTTED_NAMES).split()):
        path, *attributes = dotted.decode(errors="replace").split(".")
        if (scope := _scope(frame, path)) is None:
            continue
        value = scope[path]
        for attribute in attributes:
            if (namespace := _namespace(value, attribute)) is None:
                break
            path, value = f"{path}.{attribute}", namespace[attribute]
        # In `size() + 1` the operand is a result. In `size(1)` it is the function.
        _, call, arguments = expression.partition(dotted + b"(")
        is_result = call and not (expression.startswith(call) and _closes_at_the_end(arguments))
        yield value_of(path + "()" if is_result else path, value)


def _closes_at_the_end(arguments: bytes) -> bool:
    depth = 1
    for byte in arguments[:-1]:
        depth += (byte == ord("(")) - (byte == ord(")"))
        if not depth:
            return False
    return True


def _scope(frame: FrameType, name: str) -> Mapping[str, object] | None:
    code = frame.f_code
    if name not in code.co_names + code.co_varnames + code.co_cellvars + code.co_freevars:
        return None
    # A class body's namespace may be any mapping at all, so only a function's is read.
    scopes = (frame.f_locals, frame.f_globals) if code.co_flags & _CO_OPTIMIZED else (frame.f_globals,)
    return next((scope for scope in scopes if name in scope), None)


def _namespace(owner: object, attribute: str) -> Mapping[str, object] | None:
    """Where an attribute that Python code set is stored. The methods of builtin classes do not count."""
    classes = vars(type)["__mro__"].__get__(owner if issubclass(type(owner), type) else type(owner))
    for holder in (owner, *classes):
        with suppress(Exception):
            namespace: Mapping[str, object] = object.__getattribute__(holder, "__dict__")
            if not hasattr(type(namespace[attribute]), "__objclass__"):
                return namespace
    return None


def value_of(name: str, value: Any) -> Seen:
    seen: Seen = {"name": shorten(name), "text": describe(value), "class": _class_of(value)}
    if type(value) is list or type(value) is tuple or type(value) is set or type(value) is dict:
        elements = islice(value.values() if type(value) is dict else value, 4)
        seen["holds"] = [_class_of(element) for element in elements]
    with suppress(Exception):
        if tables.is_table(value):
            elements_text = Describer(400, items=_MAX_ELEMENTS, depth=3)(tables.contents(value, _MAX_ELEMENTS + 1))
            seen["text"] = f"<{name_of(type(value))} {'x'.join(map(str, value.shape))}: {elements_text}>"
            seen["table"] = {"extents": list(value.shape), "elements": elements_text}
    return seen


def _class_of(value: Any) -> dict[str, object]:
    kind = type(value)
    if kind is FunctionType:
        return {"function": {"is_contexts": value.__code__.co_filename in (PREFIX, DRIVER)}}
    if kind is ModuleType and type(name := vars(value).get("__name__")) is str:
        return {"module": shorten(name)}
    if issubclass(kind, type):
        return {"class": shorten(name_of(value))}
    return {"instance": shorten(name_of(kind))}
