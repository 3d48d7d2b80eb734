"""Threads without a second stack.

A thread is deferred, and runs on top of whichever code next waits, or when the program ends. One that then waits for
the code beneath it cannot be suspended. It is *set aside*: unwound, with coverage off, and later run again from its
start. That is right for the usual worker, whose state is in its queue. The host is told of any other.
"""

import sys
from _thread import get_ident
from collections import deque
from collections.abc import Callable
from contextvars import Context
from itertools import count
from time import monotonic
from time import sleep as advance_clock
from types import FrameType

from . import counters, failure, hazards
from .channel import send

# How many timed waits a thread may make, while others could go on, before it is taken to be polling.
_PATIENCE = 100
# Threads share the recursion limit with everything beneath them.
_MAX_NESTING = 16
# Waits that will end anyway are not worth many repeats of a thread's work. A harmless restart repeats none.
_RESTARTS_FOR_TIMED_WAITS = 3

_idents = count(get_ident() + 1)


class SetAside(BaseException):
    """Unwinds a thread."""


class Task:
    """A thread's work. It also serves `threading` as the thread's handle."""

    def __init__(self, body: Callable[[], object], *, daemon: bool) -> None:
        self.body = body
        self.daemon = daemon
        self.ident = next(_idents)
        self.done = False
        self.starts = 0
        self.polls = 0
        self.context = Context()
        self.unwinding: counters.Muted | None = None
        self.hazards = hazards.NONE
        _pending.append(self)

    def is_done(self) -> bool:
        return self.done

    def join(self, timeout: float | None = None) -> None:
        wait(self.is_done, timeout)

    def is_worth_a_timed_wait(self) -> bool:
        return self.starts <= _RESTARTS_FOR_TIMED_WAITS or self.hazards.are_absent()


_pending: deque[Task] = deque()
_running: list[Task] = []
_set_aside: list[Task] = []
# For each wait in progress, outermost first: whether it could end now.
_waits: list[Callable[[], bool]] = []
_reports: list[dict[str, str | int | None]] = []


def current_ident() -> int:
    return _running[-1].ident if _running else get_ident()


def sleep(seconds: float, /) -> None:
    if not (_running or _pending or _set_aside):
        advance_clock(seconds)
    elif _running and _running[-1].polls < _PATIENCE:
        # A thread that is left to finish cannot get in another's way, as it would by sleeping with a lock held.
        _running[-1].polls += 1
        advance_clock(seconds)
    else:
        advance_clock(min(seconds, 0))  # Refuses what is not a duration.
        wait(lambda: False, seconds)


def wait(ready: Callable[[], bool], timeout: float | None = None) -> bool:
    """Runs other threads until `ready()` or the timeout, and says whether it is ready."""
    deadline = None if timeout is None else monotonic() + timeout
    _waits.append(lambda: ready() or (deadline is not None and monotonic() >= deadline))
    try:
        _run_others(ready, timed=deadline is not None)
    finally:
        _waits.pop()
    if ready():
        return True
    if _running:
        task = _running[-1]
        task.polls += 1
        if deadline is None or task.unwinding or (task.polls > _PATIENCE and any(over() for over in _waits)):
            _unwind(task, is_polling=deadline is not None)
    if deadline is None:
        failure.deadlock()
    advance_clock(max(deadline - monotonic(), 0))
    return False


def finish() -> None:
    """Gives each thread its turn at the end of the program, which does not wait for daemons."""
    _waits.append(lambda: all(task.daemon for task in _running))
    # An earlier wait may have recalled a daemon, and then ended without it.
    for task in [task for task in _pending if task.daemon and task.starts]:
        _pending.remove(task)
        _set_aside.append(task)
    _recall(lambda task: not task.daemon)
    _run_pending()
    # One that is left may have been waiting for a daemon, or for a thread beneath it that has ended since.
    stuck: set[Task] = set()
    while (waiting := {task for task in _set_aside if not task.daemon}) and waiting != stuck:
        stuck = waiting
        _recall(lambda _: True)
        _run_pending()


def forget() -> None:
    """Drops the threads that have yet to run."""
    if threading := sys.modules.get("threading"):
        for task in (*_pending, *_set_aside):
            threading._active.pop(task.ident, None)
    _pending.clear()
    _set_aside.clear()


def repeat_reports() -> None:
    """What a thread did as a snapshot was made, in a project's import, holds for each run from that snapshot."""
    for report in _reports:
        send("thread_hazard", report)


def _run_others(ready: Callable[[], bool], *, timed: bool) -> None:
    if ready() or (_running and (_running[-1].unwinding or len(_running) >= _MAX_NESTING)):
        return
    if not _running:
        # Only the main thread restarts others, and each once a wait, so that this ends.
        _recall(lambda task: not timed or task.is_worth_a_timed_wait())
    _run_pending(until=ready)


def _recall(is_due: Callable[[Task], bool]) -> None:
    for task in [task for task in _set_aside if is_due(task)]:
        _set_aside.remove(task)
        _pending.append(task)


def _run_pending(until: Callable[[], bool] = lambda: False) -> None:
    while _pending and not until():
        _run(_pending.popleft())


def _run(task: Task) -> None:
    # The running event loop is kept by the real thread, which all of these share.
    events = sys.modules.get("asyncio.events")
    loop = events and events._get_running_loop()
    if events:
        events._set_running_loop(None)
    _report(task, task.hazards.on_restart)
    task.starts += 1
    task.polls = 0
    _running.append(task)
    try:
        task.context.run(task.body)
        task.done = True
        if task.unwinding:
            # It caught what was to unwind it.
            _report(task, "cleaned_up")
    except SetAside:
        _set_aside.append(task)
    finally:
        _running.pop()
        if task.unwinding:
            task.unwinding.__exit__()
            task.unwinding = None
        if events:
            events._set_running_loop(loop)


def _unwind(task: Task, *, is_polling: bool) -> None:
    if not task.unwinding:
        task.hazards = hazards.assess(_stack_from(sys._getframe(1)), is_polling=is_polling)
        _report(task, task.hazards.on_unwinding)
        task.unwinding = counters.Muted()
        task.unwinding.__enter__()
    raise SetAside


def _stack_from(innermost: FrameType) -> list[FrameType]:
    """The frames of the running thread, outermost first."""
    stack = [innermost]
    while (caller := stack[-1].f_back) and caller.f_code is not _run.__code__:
        stack.append(caller)
    return stack[::-1]


def _report(task: Task, hazard: str | None) -> None:
    if hazard and (report := {"line": task.hazards.line, "kind": hazard}) not in _reports:
        _reports.append(report)
        send("thread_hazard", report)
