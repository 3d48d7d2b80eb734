"""Carries out the host's request."""

import atexit
import gc
import marshal
import sys
from _ast import PyCF_ALLOW_TOP_LEVEL_AWAIT
from collections.abc import Callable
from contextlib import suppress
from types import AsyncGeneratorType, CodeType, CoroutineType, GeneratorType
from typing import Any

from . import (
    DRIVER,
    PREFIX,
    SNIPPET,
    autopsy,  # noqa: F401 (a prefix asks for it, and loaded now it is a part of the snapshot)
    behaviour,
    calls,
    conditions,
    counters,
    effects,
    failure,
    figures,
    libraries,
    observe,
    recording,
    scheduler,
    subject,
    values,
)
from .channel import receive, send
from .instrument import instrument
from .portray import MISSING

# CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR.
_SUSPENDS = 0x20 | 0x80 | 0x200

# Enough for CPython to specialise the bytecode, which writes to it.
_REHEARSALS = 20

_scope = vars(sys.modules["__main__"])

# What `_begin` was asked to report, and whether it got as far as the snippet.
_wish = b""
_has_begun = False

# What the snippet returned, if it ran as a function.
_returned = MISSING

# Given up when memory runs out, so that there is room to say so. One arena of small objects alone takes 256 KiB.
_reserve = [bytes(1 << 20)]


def serve() -> None:
    command, *arguments = receive()
    scheduler.repeat_reports()
    _COMMANDS[command](*arguments)


def _compile(source: bytes, purpose: bytes) -> None:
    # CPython's own limits on nesting should be the ones that apply.
    sys.setrecursionlimit(20_000)
    try:
        if purpose == b"coverage":
            code, lines = instrument(source.decode())
        elif purpose == b"conditions":
            code, lines = instrument(source.decode(), conditions.add_counters)
        elif purpose == b"truths":
            code, lines = instrument(source.decode(), conditions.add_truth_counters)
        elif purpose == b"comparisons":
            code, lines = instrument(source.decode(), observe.log_comparisons)
        elif purpose == b"elsewhere":
            from .other_machine import turn_sets

            code, lines = instrument(source.decode(), turn_sets)
        else:
            code, lines = recording.instrument(source.decode(), trace=purpose == b"trace"), []
        send("compiled", {"lines": lines}, marshal.dumps(code))
    except SyntaxError as error:
        column = error.offset if (error.offset or 0) > 0 else None
        send("invalid", {"message": error.msg, "line": error.lineno or None, "column": column})
    except ValueError as error:
        send("invalid", {"message": str(error)})
    except (RecursionError, MemoryError):
        send("invalid", {"message": "too large or too deeply nested"})


def _begin(source: bytes, code: bytes, prefix: bytes, wish: bytes) -> None:
    """Runs the prefix, and the snippet if the prefix lets it. One with no code is the module that is loaded already.

    The drivers come in a request of their own, so that the host can start many runs from the state in between.
    """
    global _has_begun, _wish
    failure.source, _wish = source, wish
    if wish:
        _WISHES[wish]()
    if prefix and _attempt("prefix", lambda: _execute(_parse(prefix, PREFIX))) is not None:
        return
    snippet = marshal.loads(code) if code else None
    if snippet and wish == b"decoy":
        snippet = _decoy().receive(snippet)
    effects.watch()
    _attempt("snippet", lambda: _execute(snippet) if snippet else subject.enter(_scope))
    _has_begun = True


def _drive(driver: bytes) -> None:
    if _has_begun and _wish == b"decoy":
        _decoy().drive(lambda: driver and _attempt("driver", lambda: _execute(_parse(driver, DRIVER))), _shut_down)
    elif _has_begun:
        if driver:
            _attempt("driver", lambda: _execute(_parse(driver, DRIVER)))
        values.finish(_scope, _returned)
        # matplotlib closes them at exit.
        figures.show_open_figures()
        _shut_down()
    _flush()
    figures.show_saved_files()
    if _wish == b"behaviour":
        behaviour.finish(_scope)


def _call_each(wish: bytes, *drivers: bytes) -> None:
    if _has_begun:
        pairs = zip(drivers[::2], drivers[1::2], strict=True)
        _attempt("driver", lambda: calls.make_each(pairs, _scope, wish))
    _flush()


def _script(source: bytes) -> None:
    failure.source = source
    effects.watch()
    error = _attempt("snippet", lambda: _execute(_parse(source, SNIPPET)))
    if error is not None and not isinstance(error, SystemExit):
        failure.print_traceback(error)
    _shut_down()
    _flush()


def _decoy() -> Any:
    """It needs much of the standard library, and so is loaded only with the second snapshot."""
    return sys.modules["_partex.decoy"]


# What a run reports only on request.
_WISHES: dict[bytes, Callable[[], None]] = {
    b"behaviour": behaviour.start,
    b"decoy": lambda: _decoy().start(),
    b"figures": figures.want,
    b"observations": observe.install,
    b"raises": failure.report_each_raise,
}

_COMMANDS: dict[bytes, Callable[..., None]] = {
    b"compile": _compile,
    b"begin": _begin,
    b"drive": _drive,
    b"call_each": _call_each,
    b"script": _script,
    b"bytecode": libraries.bytecode,
    b"introspect": libraries.introspect,
}


def _parse(text: bytes, filename: str) -> CodeType:
    return effects.compile_own(text, filename, "exec", PyCF_ALLOW_TOP_LEVEL_AWAIT)


def _attempt(phase: str, action: Callable[[], object]) -> BaseException | None:
    """Runs one phase, tells the host how it ended, and gives the exception that ended it."""
    failure.phase = phase
    send("began", phase)
    try:
        action()
    except BaseException as error:
        if isinstance(error, MemoryError):
            _reserve.clear()
        if isinstance(error, SystemExit):
            behaviour.result("exit", error.code)
        else:
            behaviour.raised(error)
        failure.report(error)
        return error
    return None


def _execute(code: CodeType) -> None:
    global _returned
    _complete(eval(code, _scope))
    if body := _scope.pop(counters.BODY, None):
        result = body()
        # What a plain function returns is the snippet's own value, and is left alone.
        if body.__code__.co_flags & _SUSPENDS:
            _complete(result)
        elif result is not None:
            _returned = behaviour.result("return", result)


def _complete(result: object) -> None:
    """Drives code that awaits or yields at its top level to its end."""
    if isinstance(result, GeneratorType):
        for item in result:
            behaviour.result("yield", item)
    elif isinstance(result, AsyncGeneratorType):
        _complete(_drain(result))
    elif isinstance(result, CoroutineType):
        from asyncio import run

        behaviour.result("return", run(result))


async def _drain(generator: "AsyncGeneratorType[object, None]") -> None:
    async for item in generator:
        behaviour.result("yield", item)


def _shut_down() -> None:
    scheduler.finish()
    atexit._run_exitfuncs()


def _flush() -> None:
    """The original streams have no buffer, but the code may have put others in their place."""
    with counters.Muted():
        for name in ("stdout", "stderr"):
            with suppress(BaseException):
                getattr(sys, name).flush()
        effects.flush_files()


def settle() -> None:
    """Prepares for a snapshot: whatever is done once here is saved in every run."""
    for _ in range(_REHEARSALS):
        _rehearse()
    # Leaves the allocator with room, so that a small run need not grow the memory.
    bytes(4 << 20)
    gc.collect()
    gc.freeze()


def _rehearse() -> None:
    """Goes through the common path of a run, leaving nothing behind."""
    failure.source = b"[item for item in (1, 'a', [2.0], {3: None}) if missing]"
    try:
        eval(marshal.loads(marshal.dumps(_parse(failure.source, SNIPPET))), {})
    except NameError as error:
        failure.report(error)
    send("began", "prefix")
    _flush()
