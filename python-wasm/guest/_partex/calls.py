"""Makes many calls in one run, which is far cheaper than a run for each, and says how each ended."""

from collections.abc import Callable, Iterable
from functools import cache
from types import CodeType
from typing import Any

from . import DRIVER, counters, effects, failure
from .behaviour.likeness import checksum, show
from .channel import send

# A longer result is of no use as another call's argument.
_MAX_TEXT = 80
# The result of a context manager is what it gives to its block.
_ENTERS = "as result: pass"


class Call:
    """A driver, with its last statement apart from those that lead up to it."""

    def __init__(self, set_up: bytes, last: bytes, scope: dict[str, Any]) -> None:
        self.scope, self.text = scope, last.decode()
        self.set_up = _statements(set_up) if set_up else None
        expression = _expression(last)
        self.last = expression or _statements(last)
        self.has_result = bool(expression) or self.text.endswith(_ENTERS)

    def prepare(self) -> dict[str, Any]:
        scope = self.scope.copy()
        if self.set_up:
            exec(self.set_up, scope)
        return scope

    def make(self, scope: dict[str, Any]) -> tuple[object, BaseException | None]:
        """The counters that fire from here on are this call's."""
        send("calling", {})
        try:
            result = eval(self.last, scope)
        except BaseException as error:
            return None, error
        return scope.pop("result") if self.text.endswith(_ENTERS) else result, None


# The calls of one run are variations of one another, and to compile one costs more than to make it.
@cache
def _statements(text: bytes) -> CodeType:
    return effects.compile_own(text, DRIVER, "exec")


@cache
def _expression(text: bytes) -> CodeType | None:
    try:
        return effects.compile_own(text, DRIVER, "eval")
    except SyntaxError:
        return None


def make_each(drivers: Iterable[tuple[bytes, bytes]], scope: dict[str, Any], wish: bytes) -> None:
    make: Callable[[Call], dict[str, object]] = _digested if wish == b"digest" else _screened
    if wish == b"describe":
        from .accounts import described

        make = described
    for set_up, last in drivers:
        try:
            report = make(Call(set_up, last, scope))
        except BaseException:
            # The call was never made, or could not be described.
            report = {}
        send("called", report)


def _screened(call: Call) -> dict[str, object]:
    return {"ending": ending(*call.make(call.prepare()))}


def _digested(call: Call) -> dict[str, object]:
    scope = call.prepare()
    result, error = call.make(scope)
    with counters.Muted():
        variables = [value for name, value in scope.items() if name not in call.scope]
        return {"ending": ending(result, error), "digest": checksum(show([result, error, *variables], drain=True))}


def ending(result: object, error: BaseException | None) -> dict[str, object] | None:
    if error is None:
        return {"returned": {"text": result if type(result) is str and len(result) <= _MAX_TEXT else None}}
    with counters.Muted():
        return failure.ending(error)
