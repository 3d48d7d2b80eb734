"""Puts threads, locks, queues and the event loop on the scheduler."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .. import scheduler


class Lock:
    """Waiting for a real lock would spin for ever, with nobody to release it."""

    __slots__ = ("__weakref__", "_held")

    def __init__(self) -> None:
        self._held = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._held and not (blocking and scheduler.wait(lambda: not self._held, None if timeout < 0 else timeout)):
            return False
        self._held = True
        return True

    def release(self) -> None:
        if not self._held:
            raise RuntimeError("release unlocked lock")
        self._held = False

    def locked(self) -> bool:
        return self._held

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()

    def _at_fork_reinit(self) -> None:
        self._held = False

    def __reduce__(self) -> str:
        raise TypeError("cannot pickle '_thread.lock' object")


def adapt_thread(module: ModuleType) -> None:
    def start_new_thread(function: Callable[..., object], args: Any, kwargs: Any = None, /) -> int:
        def body() -> None:
            try:
                function(*args, **(kwargs or {}))
            except SystemExit:
                pass
            except Exception as error:
                sys.excepthook(type(error), error, error.__traceback__)

        return scheduler.Task(body, daemon=True).ident

    vars(module).update(start_new_thread=start_new_thread, start_new=start_new_thread)


def adapt_threading(module: ModuleType) -> None:
    def start(thread: Any) -> None:
        if not thread._initialized:
            raise RuntimeError("thread.__init__() not called")
        if thread._started.is_set():
            raise RuntimeError("threads can only be started once")
        # `Thread.run` deletes these as it ends, and a thread that is set aside needs them again.
        work = {name: getattr(thread, name) for name in ("_target", "_args", "_kwargs")}

        def body() -> None:
            vars(thread).update(work)
            try:
                thread.run()
            except scheduler.SetAside:
                raise
            except BaseException:
                thread._invoke_excepthook(thread)
            del module._active[thread._ident]

        # Python 3.14 renamed it.
        thread._handle = thread._os_thread_handle = scheduler.Task(body, daemon=thread.daemon)
        thread._ident = thread._native_id = thread._handle.ident
        module._active[thread._ident] = thread
        thread._started.set()

    module.Thread.start = start
    vars(module).update(Lock=Lock, _allocate_lock=Lock, get_ident=scheduler.current_ident)
    vars(module).setdefault("get_native_id", scheduler.current_ident)

    # The one in C knows only the real thread.
    from _threading_local import local

    vars(module).update(local=local)


def adapt_queue(module: ModuleType) -> None:
    vars(module).update(SimpleQueue=module._PySimpleQueue)


def adapt_event_loop(module: ModuleType) -> None:
    """The loop has no sockets: it waits on the clock, or until another thread wakes it."""

    class Selector(module.selectors._BaseSelectorImpl):  # type: ignore[misc, name-defined]
        woken = False

        def select(self, timeout: float | None = None) -> list[object]:
            if timeout is None or timeout > 0:
                scheduler.wait(lambda: self.woken, timeout)
            self.woken = False
            return []

    def make_self_pipe(loop: Any) -> None:
        loop._selector = Selector()

    def write_to_self(loop: Any) -> None:
        if loop._selector is not None:
            loop._selector.woken = True

    loop = module.BaseSelectorEventLoop
    loop._make_self_pipe = make_self_pipe
    loop._write_to_self = write_to_self
    loop._close_self_pipe = lambda _loop: None


def adapt_unix_event_loop(module: ModuleType) -> None:
    """No signal ever arrives, and the loop has no descriptor for one to wake it through."""
    module._UnixSelectorEventLoop.add_signal_handler = lambda loop, signal, _callback, *_: loop._check_signal(signal)
