"""Evaluates the parts of an expression again, at the moment when it raises. That may change what the run does."""

import sys
from collections.abc import Collection
from contextlib import suppress
from types import CodeType, FunctionType, MethodType

from . import SNIPPET, failure, seen

# An id that `sys.monitoring` has not set aside for any kind of tool.
_MONITOR = 3


def ask(line: int, kind: str, expressions: list[str], made_up: list[str]) -> None:
    """`made_up` names the classes that the context makes up, or makes an instance of without its constructor."""

    def raised(code: CodeType, _offset: int, error: BaseException) -> None:
        frame = sys._getframe(1)
        # Each caller raises it again, and in a recursion on the same line.
        is_new = not latest or latest[-1] is not error
        if code.co_filename == SNIPPET and frame.f_lineno == line and type(error).__name__ == kind and is_new:
            latest[:], failure.operands = [error], []
            for expression in expressions:
                with suppress(BaseException):
                    value = eval(f"({expression}\n)", {**frame.f_globals, **frame.f_locals})
                    failure.operands.append(_seen(expression, value, made_up))

    latest: list[BaseException] = []
    sys.monitoring.use_tool_id(_MONITOR, "partex")
    sys.monitoring.register_callback(_MONITOR, sys.monitoring.events.RAISE, raised)
    sys.monitoring.set_events(_MONITOR, sys.monitoring.events.RAISE)


def _seen(expression: str, value: object, made_up: Collection[str]) -> seen.Seen:
    if isinstance(value, MethodType):
        value = value.__func__
    # Some of the system's functions are the harness's here.
    if isinstance(value, FunctionType) and value.__code__.co_filename.startswith(__file__.rpartition("/")[0]):
        value = len
    answer = seen.value_of("", value) | {"name": expression}
    if isinstance(value, (str, bytes, bytearray, list, tuple, set, frozenset, dict, range)):
        answer["length"] = len(value)
    classes = (value if isinstance(value, type) else type(value)).__mro__
    if any(it.__name__ in made_up or _is_of_a_missing_module(it) for it in classes):
        answer["class"] = "stand_in"
    return answer


def _is_of_a_missing_module(kind: type) -> bool:
    return kind.__module__ == "_partex.stand_ins" or "__stand_in__" in vars(kind)
