"""A watched run: reports all that a caller could see of the snippet, in a form that two runs can be compared by.

The host marks the prefix and the driver with the functions that `start` installs. See `src/context/watch.rs`.
"""

import builtins
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from .. import counters
from ..channel import send
from . import call_log, given, notices, sharing
from .likeness import bounded, fields, show

_is_on = False
_results: list[tuple[str, object]] = []
# The dotted name of each, by what to call it.
_variables: dict[str, str] = {}


def start() -> None:
    global _is_on
    _is_on = True
    vars(builtins).update(
        __watched__=call_log.watched,
        __manager__=call_log.Manager,
        __given__=given.give,
        __result__=result,
        __variables__=_variables.update,
    )
    call_log.start()
    notices.start()


def result[T](subject: str, value: T) -> T:
    if _is_on:
        _report("result", subject, show(value, drain=True))
        _results.append((f"the result of {subject}" if "(" in subject else "the result", value))
    return value


def raised(error: BaseException) -> None:
    """Reports what a handler could learn of an exception, beyond its class and its message."""
    if not _is_on:
        return
    with counters.Muted():
        if error.__cause__ is not None:
            _report("exception", "its cause", type(error.__cause__).__name__)
        elif error.__suppress_context__ and error.__context__ is not None:
            _report("exception", "its cause", "hidden by `from None`")
        for name, part in fields(error).items():
            _report("exception", f"its {name}", show(part))


def finish(scope: dict[str, object]) -> None:
    for call in call_log.stop():
        send("observed", {"called": call})
    for subject, text in notices.stop():
        _report("output", subject, text)
    with counters.Muted():
        variables = list(_values_of_variables(scope))
        for subject, text in sharing.among(given.roots(), [*_results, *variables]):
            _report("sharing", subject, text)
        for path, text in given.changes():
            _report("state", path, text)
        for subject, value in variables:
            _report("variable", subject, show(value))


def _values_of_variables(scope: dict[str, object]) -> Iterator[tuple[str, object]]:
    for subject, dotted in _variables.items():
        name, *attributes = dotted.split(".")
        with suppress(Exception):
            yield subject, reduce(getattr, attributes, scope[name])


def _report(kind: str, subject: str, value: str) -> None:
    send("observed", {"did": {"kind": kind, "subject": subject, "value": bounded(value)}})
