"""The calls that were made to stand-ins, with what each answered. `src/compare/calls` judges them."""

import sys
from collections.abc import Callable
from itertools import islice
from types import FrameType, GeneratorType
from typing import Any

from .. import DRIVER, PREFIX, SNIPPET
from .given import give
from .likeness import bounded, checksum, labels, show

_MOST = 150
# The longest label for an answer.
_LABEL = 80
_HARNESS = __file__.rsplit("/", 2)[0]

type _Call = dict[str, object]

# `None` unless calls are being logged.
_calls: list[_Call] | None = None
# The text of the calls that there was no room for.
_rest: set[str] = set()


def start() -> None:
    global _calls
    _calls = []


def stop() -> list[_Call]:
    global _calls
    calls, _calls = _calls or [], None
    if _rest:
        calls.append(_entry("further calls", [f"checksum {checksum(''.join(sorted(_rest)))}"], {}, None))
    return calls


def watched(label: str) -> Callable[[Callable[..., object]], Callable[..., object]]:
    """A decorator for a made-up function. `Class.name` is the label of a method."""
    owner, _, name = label.rpartition(".")

    def watch(function: Callable[..., object]) -> Callable[..., object]:
        def logged(*arguments: object, **keywords: object) -> object:
            callee, shown = label, arguments
            if arguments and any(kind.__name__ == owner for kind in type(arguments[0]).__mro__):
                is_new = name == "__init__"
                callee = type(arguments[0]).__name__ if is_new else f"{_name_of(arguments[0], owner)}.{name}"
                shown = arguments[1:]
            return log(callee, shown, keywords, lambda: function(*arguments, **keywords))

        logged.__name__ = function.__name__
        labels[id(logged)] = logged, label
        return logged

    return watch


class Manager:
    """A `nullcontext` that logs both ends of its block."""

    def __init__(self, label: str, made_up: Any) -> None:
        self.label, self.enter_result = label, made_up.enter_result
        labels[id(self)] = self, label

    def __enter__(self) -> object:
        log(f"{self.label}.__enter__", (), {}, lambda: None)
        return self.enter_result

    def __exit__(self, *_: object) -> None:
        log(f"{self.label}.__exit__", (), {}, lambda: None)

    async def __aenter__(self) -> object:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()


def log[T](callee: str, arguments: tuple[object, ...], keywords: dict[str, object], call: Callable[[], T]) -> T:
    """Makes a call to a stand-in, and logs it unless it is the context's own."""
    if _calls is None or (caller := _caller()).f_code.co_filename in (PREFIX, DRIVER):
        return call()
    listed = [bounded(show(argument, drain=_is_inline(argument))) for argument in arguments]
    named = {key: bounded(show(keywords[key])) for key in sorted(keywords)}
    text = f"{callee}({', '.join(listed + [f'{key}={value}' for key, value in named.items()])})"
    entry = _entry(callee, listed, named, caller)
    if len(_calls) < _MOST:
        _calls.append(entry)
    else:
        _rest.add(text)
    # `d.get(k)` and `d[k]` are one question, so what they give has one name.
    owner, _, name = callee.rpartition(".")
    label = f"{owner}[{listed[0]}]" if listed and name in ("get", "__getitem__") else text
    answer = give(bounded(label, _LABEL), call())
    entry["answer"] = bounded(show(answer))
    return answer


def _entry(callee: str, arguments: list[str], keywords: dict[str, str], caller: FrameType | None) -> _Call:
    """It has no answer if the stand-in raises."""
    end = None
    if caller and caller.f_code.co_filename == SNIPPET:
        _, line, _, column = next(islice(caller.f_code.co_positions(), caller.f_lasti // 2, None))
        end = line or 0, column or 0
    return {"callee": callee, "arguments": arguments, "keywords": keywords, "end": end}


def _caller() -> FrameType:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_HARNESS):
        frame = frame.f_back
    return frame


def _name_of(instance: object, class_name: str) -> str:
    return known[1] if (known := labels.get(id(instance))) else class_name


def _is_inline(value: object) -> bool:
    """Whether it is an iterator that was written for this call, which the real function would have used up."""
    return type(value) in (map, filter, zip) or (type(value) is GeneratorType and value.__name__ == "<genexpr>")
