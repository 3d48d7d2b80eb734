"""Tells the host how a phase went wrong."""

import errno
import sys
from contextlib import suppress
from itertools import islice
from opcode import opmap
from posix import _exit
from types import CodeType, FrameType, TracebackType
from typing import NoReturn

from . import DRIVER, PREFIX, PROJECT, SNIPPET, counters, seen
from .channel import send
from .describe import describe, shorten
from .effects import refuse

# Set by the harness.
phase = "prefix"
source = b""
# Set by an autopsy, which knows them better.
operands: list[seen.Seen] | None = None

_MAX_MESSAGE = 2000
_FRAMES_AT_EACH_END = 16
_MAX_CAUSES = 8
# An id that `sys.monitoring` has not set aside for any kind of tool.
_MONITOR = 4

_UNSEEN = (__file__.rpartition("/")[0], "<frozen importlib.")
_SECTIONS = {PREFIX: "prefix", SNIPPET: "snippet", DRIVER: "driver"}
_RAISE = opmap["RAISE_VARARGS"]
_OPERATORS = (opmap["BINARY_OP"], opmap["COMPARE_OP"])
# From Python 3.14 on, a subscript is an operator like the others.
_SUBSCRIPTS = (opmap.get("BINARY_SUBSCR", opmap["BINARY_OP"]), opmap["DELETE_SUBSCR"])
_OF_THE_MACHINE = (MemoryError, OverflowError, RecursionError)

# A frame, its code, and the offset of the instruction that it was on.
type _Step = tuple[FrameType, CodeType, int]


def report(error: BaseException) -> None:
    steps = _steps(error)
    # Asking an exception about itself can run the snippet's code.
    with counters.Muted():
        if isinstance(error, SystemExit):
            _exited(error, steps)
        else:
            send("failed", _failure(error, steps))


def report_each_raise() -> None:
    """Also reports the exceptions that pass through the snippet and are caught, by it or by anything else."""
    known: set[tuple[CodeType, int, type]] = set()

    def raised(code: CodeType, offset: int, error: BaseException) -> None:
        # The scheduler unwinds a thread with an exception, and natively there would be none.
        is_ours = str(type(error).__module__).startswith("_partex") and not isinstance(error, Exception)
        if code.co_filename == SNIPPET and not is_ours and (code, offset, type(error)) not in known:
            known.add((code, offset, type(error)))
            with suppress(RecursionError, MemoryError):
                send("raised", _failure(error, _steps(error)))

    sys.monitoring.use_tool_id(_MONITOR, "partex")
    sys.monitoring.register_callback(_MONITOR, sys.monitoring.events.RAISE, raised)
    sys.monitoring.set_events(_MONITOR, sys.monitoring.events.RAISE)


class Deadlock(RuntimeError):  # noqa: N818 (the name is reported)
    pass


def deadlock() -> NoReturn:
    """Ends the run where it stands. Natively the wait would never return, so no handler may run either."""
    steps: list[_Step] = []
    frame: FrameType | None = sys._getframe()
    while frame:
        steps.append((frame, frame.f_code, frame.f_lasti))
        frame = frame.f_back
    error = Deadlock("waits for something that nothing in the sandbox can bring about")
    send("failed", _failure(error, steps[::-1]))
    _exit(1)


def ending(error: BaseException) -> dict[str, object] | None:
    """How a call ended that raised this. `None` if that tells only of the sandbox, or of its 32 bits."""
    steps = [step for step in _steps(error) if not step[1].co_filename.startswith(_UNSEEN)]
    lines = [_position(step)["line"] for step in steps if step[1].co_filename == SNIPPET]
    if not steps or any(_is_unsupported(it) or isinstance(it, _OF_THE_MACHINE) for it in _chain(error)):
        return None
    _, code, offset = steps[-1]
    is_raised = _is_raised_in(SNIPPET, steps) or _is_raised_in(PROJECT, steps)
    # `return NotImplemented` is how an operator refuses.
    is_declined = code.co_filename == DRIVER and code.co_code[offset] in _OPERATORS and isinstance(error, TypeError)
    # And a `KeyError` or an `IndexError` is how a container does, whatever raised it.
    _, outermost, start = steps[0]
    is_absent = outermost.co_code[start] in _SUBSCRIPTS and isinstance(error, LookupError)
    is_meant = (is_raised and type(error) is not AssertionError) or isinstance(error, SystemExit)
    details = {"kind": shorten(type(error).__name__), "message": shorten(_message(error), 200), "lines": lines[:32]}
    return {"refused" if is_meant or is_declined or is_absent else "crashed": details}


def print_traceback(error: BaseException) -> None:
    """Prints what `python` would, without the frames of the harness and the import system."""
    for link in _chain(error):
        shown = None
        for frame, code, offset in reversed(_steps(link)):
            if not code.co_filename.startswith(_UNSEEN):
                shown = TracebackType(shown, frame, offset, _position((frame, code, offset))["line"])
        link.with_traceback(shown)
    try:
        sys.excepthook(type(error), error, error.__traceback__)
    except BaseException:
        sys.__excepthook__(type(error), error, error.__traceback__)


def _chain(error: BaseException) -> list[BaseException]:
    """The error, and the first few that led to it."""
    chain = [error]
    while len(chain) < _MAX_CAUSES:
        last = chain[-1]
        if (cause := last.__context__ if last.__cause__ is None else last.__cause__) is None:
            break
        chain.append(cause)
    return chain


def _steps(error: BaseException) -> list[_Step]:
    steps = []
    traceback: TracebackType | None = vars(BaseException)["__traceback__"].__get__(error)
    while traceback:
        frame = traceback.tb_frame
        steps.append((frame, frame.f_code, traceback.tb_lasti))
        traceback = traceback.tb_next
    return steps


def _position(step: _Step) -> dict[str, int]:
    _, code, offset = step
    line, end_line, column, end_column = next(islice(code.co_positions(), max(offset, 0) // 2, None))
    line = line or code.co_firstlineno
    return {"line": line, "column": column or 0, "end_line": end_line or line, "end_column": end_column or 0}


def _exited(error: SystemExit, steps: list[_Step]) -> None:
    code = error.code
    if code is None or isinstance(code, int):
        status = int.__and__(code or 0, 0xFF)
    else:
        status = 1
        with suppress(BaseException):
            print(code, file=sys.stderr)
    own = [step for step in steps if step[1].co_filename == SNIPPET]
    send("exited", {"status": status, "line": _position(own[-1])["line"] if own else None})


def _failure(error: BaseException, steps: list[_Step]) -> dict[str, object]:
    bases = [shorten(base.__name__) for base in type(error).__mro__[:32]]
    innermost = next((step for step in reversed(steps) if step[1].co_filename == SNIPPET), None)
    lines, expression = _source_of(innermost) if innermost else (b"", b"")
    return {
        "phase": phase,
        "kind": bases[0],
        "bases": bases,
        "message": _message(error),
        "frames": _frames(error, steps),
        "subject": _subject(error),
        "deliberate": _is_deliberate(error, steps),
        "refused_by_the_project": _is_raised_in(PROJECT, steps),
        "staged": _is_raised_in(PREFIX, steps) or _is_raised_in(DRIVER, steps),
        "unsupported": any(map(_is_unsupported, _chain(error))),
        "variables": seen.variables(innermost[0], lines) if innermost else [],
        "operands": operands or _operands(error, innermost and innermost[0], expression),
    }


def _frames(error: BaseException, steps: list[_Step]) -> list[dict[str, object]]:
    """Of a deep recursion only the two ends are kept, and no library's frames crowd out the snippet's."""
    own = [at for at, step in enumerate(steps) if step[1].co_filename == SNIPPET]
    others = [at for at, step in enumerate(steps) if not step[1].co_filename.startswith((SNIPPET, *_UNSEEN))]
    del own[_FRAMES_AT_EACH_END:-_FRAMES_AT_EACH_END], others[_FRAMES_AT_EACH_END:-_FRAMES_AT_EACH_END]
    frames = [_frame(steps[at]) for at in sorted(own + others)]
    # Text that does not compile has no frame, but its error says where it is wrong.
    if not frames and isinstance(error, SyntaxError) and type(line := error.lineno) is int and line > 0:
        position = {"line": line, "column": 0, "end_line": line, "end_column": 0}
        return [{_SECTIONS[file]: position}] if (file := str(error.filename)) in _SECTIONS else []
    return frames


def _frame(step: _Step) -> dict[str, object]:
    frame, code, _ = step
    if section := _SECTIONS.get(code.co_filename):
        return {section: _position(step)}
    module = name if type(name := frame.f_globals.get("__name__")) is str else ""
    return {"library": {"function": shorten(f"{module}.{code.co_qualname}", 200), "line": _position(step)["line"]}}


def _source_of(step: _Step) -> tuple[bytes, bytes]:
    """The lines that a frame of the snippet was on, and the expression that it was evaluating."""
    at = _position(step)
    lines = source.splitlines()[at["line"] - 1 : at["end_line"]]
    return b" ".join(lines), b" ".join([*lines[:-1], b"".join(lines[-1:])[: at["end_column"]]])[at["column"] :]


def _operands(error: BaseException, frame: FrameType | None, expression: bytes) -> list[seen.Seen]:
    # One that names no attribute has no object either, though `obj` is then `None` like any other.
    if isinstance(error, AttributeError) and error.name is not None:
        return [seen.value_of("", error.obj)]
    if isinstance(error, ImportError) and error.name_from and type(error.name) is str:
        return [seen.value_of("", sys.modules.get(error.name))]
    return seen.operands(frame, expression) if frame and isinstance(error, (TypeError, AttributeError)) else []


def _message(error: BaseException) -> str:
    try:
        return shorten(str(error), _MAX_MESSAGE)
    except BaseException:
        return "<exception str() failed>"


def _subject(error: BaseException) -> str | None:
    subject: object = None
    if isinstance(error, ImportError):
        subject = error.name_from or error.name
    elif isinstance(error, (NameError, AttributeError)):
        subject = error.name
    elif isinstance(error, OSError):
        subject = error.filename or _refused(error)
    elif isinstance(error, KeyError) and error.args:
        return describe(error.args[0], _MAX_MESSAGE)
    if type(subject) is bytes:
        subject = subject.decode(errors="replace")
    return shorten(subject, _MAX_MESSAGE) if type(subject) is str else None


def _is_deliberate(error: BaseException, steps: list[_Step]) -> bool:
    """An id alone could be that of an exception since freed, and `assert` uses the same instruction."""
    return id(error) in counters.started and _is_raised_in(SNIPPET, steps)


def _is_raised_in(place: str, steps: list[_Step]) -> bool:
    return any(code.co_filename.startswith(place) and code.co_code[at] == _RAISE for _, code, at in steps[-1:])


def _refused(error: BaseException) -> object:
    """What the sandbox refused to do, if this is the error that says so."""
    steps = _steps(error) if isinstance(error, PermissionError) else []
    return next((frame.f_locals.get("what", "") for frame, code, _ in steps if code is refuse.__code__), None)


def _is_unsupported(error: BaseException) -> bool:
    return (
        isinstance(error, Deadlock)
        or _refused(error) is not None
        or (isinstance(error, OSError) and error.errno in (errno.ENOTSUP, errno.ENOSYS))
        or (isinstance(error, ModuleNotFoundError) and _subject(error) in sys.stdlib_module_names)
    )
