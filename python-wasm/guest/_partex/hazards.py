"""Decides whether a waiting thread can be unwound, and later run again from its start, with nobody the wiser.

It can if that is the same as a pause at the head of its innermost loop, or at its start if it is in no loop. Any
thread may be paused there natively. So nothing may run as it is unwound, the way from its start to that point must
come out the same each time, the way on to the wait may only ask, and no round may leave anything for the next.
"""

import dis
from contextvars import Context
from functools import partial
from itertools import pairwise
from types import BuiltinFunctionType, FrameType, MethodDescriptorType
from typing import NamedTuple

from . import SNIPPET
from .routes import Route, cleans_up, route

# CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR.
_SUSPENDS = 0x20 | 0x80 | 0x200

# By module, the functions that start a thread's work or wait for it, and that leave no trace when they are unwound.
_RESTARTABLE = {
    "_partex.adapters.concurrency": {"acquire", "body"},
    "_partex.adapters.pools": {"<lambda>", "_run", "wait", "work"},
    "_partex.scheduler": {"join", "sleep", "wait"},
    "concurrent.futures._base": {"exception", "result"},
    "logging.handlers": {"_monitor", "dequeue"},
    "multiprocessing.process": {"join", "run"},
    "queue": {"get", "join", "put"},
    "threading": {"_enter", "_wait", "acquire", "join", "run", "wait", "wait_for"},
}


class Hazards(NamedTuple):
    """They are named as in `ThreadHazardKind`, in `src/schema/threads.rs`."""

    line: int | None
    on_unwinding: str | None
    on_restart: str | None

    def are_absent(self) -> bool:
        return not (self.on_unwinding or self.on_restart)


NONE = Hazards(None, None, None)


def assess(stack: list[FrameType], *, is_polling: bool) -> Hazards:
    """`stack` is the thread's own frames, outermost first. The last is the scheduler's wait."""
    own = [(frame, callee) for frame, callee in pairwise(stack) if frame.f_code.co_filename == SNIPPET]
    found = {frame: route(frame.f_code, frame.f_lasti, callee.f_code) for frame, callee in own}
    routes = [it for it in found.values() if it]
    unread = [frame for frame in stack if not found.get(frame) and not _is_restartable(frame)]
    unread += [frame for frame in stack if _is_restartable(frame) and _is_builtin(_target(frame))]

    # A queue that is polled gives each item once, however often it is asked. Any other loop has run ahead of the clock.
    is_paced_by_the_clock = is_polling and not any(frame.f_globals.get("__name__") == "queue" for frame in stack)
    if any(_cleans_up(frame) for frame in stack if not _is_restartable(frame)):
        on_unwinding = "cleaned_up"
    elif is_paced_by_the_clock and (unread or not all(it.is_idle for it in routes)):
        on_unwinding = "ran_ahead"
    else:
        on_unwinding = None

    if any(it.carries_state for it in routes) or any(frame.f_code.co_flags & _SUSPENDS for frame in stack):
        on_restart = "lost_state"
    elif unread or not _is_a_pause(routes):
        on_restart = "repeated_work"
    else:
        on_restart = None
    return Hazards(own[-1][0].f_lineno if own else None, on_unwinding, on_restart)


def _is_a_pause(routes: list[Route]) -> bool:
    innermost_loop = max((at for at, it in enumerate(routes) if it.has_a_loop), default=None)
    return all(it.is_steady_but_for_tests if at == innermost_loop else it.is_steady for at, it in enumerate(routes))


def _is_restartable(frame: FrameType) -> bool:
    return frame.f_code.co_name in _RESTARTABLE.get(frame.f_globals.get("__name__", ""), ())


def _target(frame: FrameType) -> object:
    """The work that this frame starts, if it starts any."""
    variables = frame.f_locals
    return variables.get("function") or getattr(variables.get("self"), "_target", None)


def _is_builtin(function: object) -> bool:
    """Such a one has no frame to show what it is in the middle of: `executor.submit(sum, iter(jobs.get, None))`."""
    while isinstance(function, partial):
        # This is how `asyncio.to_thread` wraps it.
        is_in_a_context = isinstance(getattr(function.func, "__self__", None), Context)
        function = function.args[0] if is_in_a_context else function.func
    return isinstance(function, (BuiltinFunctionType, MethodDescriptorType, type))


def _cleans_up(frame: FrameType) -> bool:
    code, offset = frame.f_code, frame.f_lasti
    if code.co_filename == SNIPPET:
        return cleans_up(code, offset)
    # With no source to read, any handler counts, but for the one that every generator has.
    entries = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    handlers = [code.co_code[entry.target] for entry in entries if entry.start <= offset < entry.end]
    return any(handler != dis.opmap["CALL_INTRINSIC_1"] for handler in handlers)
