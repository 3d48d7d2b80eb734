"""Pools and child processes, all run in this process.

Unlike real children they share the program's globals, and nothing that is passed to them is pickled.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from types import ModuleType, SimpleNamespace
from typing import Any, Self

from .. import scheduler
from ..effects import record

type _Function = Callable[..., Any]
type _Callback = Callable[[Any], object] | None


def adapt_thread_executor(module: ModuleType) -> None:
    """Each piece of work gets a thread that ends with it, so that none is left waiting for more."""

    def start_worker(executor: Any) -> None:
        name = f"{executor._thread_name_prefix}_{len(executor._threads) % executor._max_workers}"
        thread = module.threading.Thread(target=work, args=(executor, []), name=name)
        executor._threads.add(thread)
        thread.start()

    def initialize(executor: Any, context: Any) -> None:
        if not vars(executor).get("_is_initialized"):
            executor._is_initialized = True
            if context:
                context.initialize()
            elif executor._initializer:
                executor._initializer(*executor._initargs)

    def work(executor: Any, taken: list[Any]) -> None:
        """`taken` keeps the item for a thread that is set aside. The item's own `run` would take that for its error."""
        # From Python 3.14 the initializer belongs to a context, and an item holds its call as a tuple.
        context = executor._create_worker_context() if hasattr(executor, "_create_worker_context") else None
        initialize(executor, context)
        if not taken and not executor._work_queue.empty() and (item := executor._work_queue.get_nowait()):
            taken += [item] if item.future.set_running_or_notify_cancel() else []
        if not taken or (item := taken[0]).future.done():
            return
        function, args, kwargs = item.task if context else (item.fn, item.args, item.kwargs)
        try:
            result = function(*args, **kwargs)
        except scheduler.SetAside:
            raise
        except BaseException as error:
            item.future.set_exception(error)
        else:
            item.future.set_result(result)
        taken.clear()

    module.ThreadPoolExecutor._adjust_thread_count = start_worker


def adapt_process_executor(module: ModuleType) -> None:
    from concurrent.futures.thread import ThreadPoolExecutor

    class ProcessPoolExecutor(ThreadPoolExecutor):
        def __init__(
            self,
            max_workers: int | None = None,
            mp_context: object = None,  # noqa: ARG002
            initializer: Any = None,
            initargs: Any = (),
            **_: object,
        ) -> None:
            record("process", "ProcessPoolExecutor")
            super().__init__(max_workers, initializer=initializer, initargs=initargs)

    vars(module).update(ProcessPoolExecutor=ProcessPoolExecutor)


class _Result:
    """An `AsyncResult` that is ready at once."""

    def __init__(self, compute: Callable[[], object], callback: _Callback, error_callback: _Callback) -> None:
        self._error: Exception | None = None
        try:
            self._value = compute()
        except Exception as error:
            self._error = error
        if self._error is None and callback:
            callback(self._value)
        elif self._error is not None and error_callback:
            error_callback(self._error)

    def ready(self) -> bool:
        return True

    def successful(self) -> bool:
        return self._error is None

    def wait(self, timeout: float | None = None) -> None:
        pass

    def get(self, timeout: float | None = None) -> object:  # noqa: ARG002
        if self._error is not None:
            raise self._error
        return self._value


class ThreadPool:
    """Does each piece of work as it is given. The parameters are named as `multiprocessing` names them."""

    def __init__(
        self, processes: int | None = None, initializer: _Function | None = None, initargs: Iterable[object] = ()
    ) -> None:
        if processes is not None and processes < 1:
            raise ValueError("Number of processes must be at least 1")
        self._processes = processes or 2
        self._open = True
        if initializer:
            initializer(*initargs)

    def _submit(self, compute: Callable[[], object], callback: _Callback, error_callback: _Callback) -> _Result:
        if not self._open:
            raise ValueError("Pool not running")
        return _Result(compute, callback, error_callback)

    def apply_async(
        self,
        func: _Function,
        args: Any = (),
        kwds: Any = None,
        callback: _Callback = None,
        error_callback: _Callback = None,
    ) -> _Result:
        return self._submit(lambda: func(*args, **(kwds or {})), callback, error_callback)

    def starmap_async(
        self,
        func: _Function,
        iterable: Iterable[Any],
        chunksize: int | None = None,  # noqa: ARG002
        callback: _Callback = None,
        error_callback: _Callback = None,
    ) -> _Result:
        calls = list(iterable)
        return self._submit(lambda: [func(*arguments) for arguments in calls], callback, error_callback)

    def map_async(self, func: _Function, iterable: Iterable[object], *args: Any, **kwargs: Any) -> _Result:
        return self.starmap_async(func, zip(iterable, strict=True), *args, **kwargs)

    def apply(self, func: _Function, args: Any = (), kwds: Any = None) -> object:
        return self.apply_async(func, args, kwds).get()

    def map(self, func: _Function, iterable: Iterable[object], chunksize: int | None = None) -> object:
        return self.map_async(func, iterable, chunksize).get()

    def starmap(self, func: _Function, iterable: Iterable[object], chunksize: int | None = None) -> object:
        return self.starmap_async(func, iterable, chunksize).get()

    def imap(self, func: _Function, iterable: Iterable[object], chunksize: int = 1) -> Iterator[object]:  # noqa: ARG002
        return map(_Result.get, [self.apply_async(func, (item,)) for item in iterable])

    imap_unordered = imap

    def close(self) -> None:
        self._open = False

    terminate = close

    def join(self) -> None:
        if self._open:
            raise ValueError("Pool is still running")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Pool(ThreadPool):
    def __init__(
        self,
        processes: int | None = None,
        initializer: _Function | None = None,
        initargs: Iterable[object] = (),
        *_: object,
        **__: object,
    ) -> None:
        record("process", "multiprocessing.Pool")
        super().__init__(processes, initializer, initargs)


def adapt_pool(module: ModuleType) -> None:
    vars(module).update(Pool=Pool, ThreadPool=ThreadPool)


class _Child:
    """What `multiprocessing.Process` starts and waits for."""

    def __init__(self, process: Any) -> None:
        record("process", "multiprocessing.Process")
        # `Process.start` deletes these from its own copy.
        work = {name: getattr(process, name) for name in ("_target", "_args", "_kwargs")}
        self.returncode: int | None = None
        self._task = scheduler.Task(lambda: self._run(process, work), daemon=process.daemon)
        self.pid = self.sentinel = self._task.ident

    def _run(self, process: Any, work: dict[str, object]) -> None:
        if self.returncode is None:
            vars(process).update(work)
            try:
                process.run()
                self.returncode = 0
            except SystemExit as error:
                self.returncode = error.code if isinstance(error.code, int) else int(error.code is not None)
            except Exception as error:
                sys.excepthook(type(error), error, error.__traceback__)
                self.returncode = 1

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        scheduler.wait(lambda: self.returncode is not None, timeout)
        return self.returncode

    def terminate(self) -> None:
        if self.returncode is None:
            self.returncode = -15

    kill = terminate

    def close(self) -> None:
        pass


class _Namespace(SimpleNamespace, AbstractContextManager["_Namespace"]):
    def __exit__(self, *_: object) -> None:
        pass


def adapt_multiprocessing(module: ModuleType) -> None:
    import queue
    import threading

    class Queue(queue.Queue[object]):
        def close(self) -> None:
            pass

        join_thread = cancel_join_thread = close

    def value(_typecode: object, value: object = 0, **_: object) -> _Namespace:
        lock = threading.RLock()
        return _Namespace(value=value, get_lock=lambda: lock)

    def array(_typecode: object, contents: int | Iterable[object], **_: object) -> list[object]:
        return [0] * contents if isinstance(contents, int) else list(contents)

    shared: dict[str, Any] = {
        "Queue": Queue,
        "JoinableQueue": Queue,
        "SimpleQueue": Queue,
        "Value": value,
        "Array": array,
    }
    for name in ("Lock", "RLock", "Condition", "Semaphore", "BoundedSemaphore", "Event", "Barrier"):
        shared[name] = getattr(threading, name)
    managed = shared | {"dict": dict, "list": list, "Namespace": SimpleNamespace, "shutdown": lambda: None}
    shared["Manager"] = lambda: _Namespace(**managed)

    vars(module).update(shared)
    context = module.context
    for name, factory in shared.items():
        setattr(context.BaseContext, name, staticmethod(factory))
    for process in (context.Process, context.ForkProcess, context.SpawnProcess, context.ForkServerProcess):
        process._Popen = _Child
