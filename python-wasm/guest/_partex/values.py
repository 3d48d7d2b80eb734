"""What a recording run calls, to report the values of its lines and, in a trace, its every step."""

import builtins
import sys
from types import CodeType, FrameType, ModuleType

from . import SNIPPET, counters
from .channel import send
from .portray import MISSING, attribute, portray

VALUE = "<value>"
RESULT = "<result>"
STORED = "<stored>"
LINE = "<line>"
CALL = "<call>"
ENTERED = "<entered>"

# One more than a result lists, which tells the host that there were more.
_SAMPLES = 4
_MAX_STEPS = 10_000
# The first calls of a function each have samples of their own, until a line has run this many times in all.
_SAMPLED_CALLS = 8
_SAMPLED_PASSES = 200
# Beyond so many, a function's calls are not told apart.
_NUMBERED_CALLS = 1000

# The line of a function, and which of its calls this is, from 1.
type _Call = tuple[int, int]

_counts: dict[tuple[int, str], int] = {}
_counts_by_call: dict[tuple[int, str, _Call], int] = {}
_calls_by_line: dict[int, int] = {}
# By the id of each frame, since holding that would keep its variables alive.
_calls_by_frame: dict[int, tuple[CodeType, _Call]] = {}
_steps = 0


def install() -> None:
    vars(builtins).update(
        {VALUE: _value, RESULT: _result, STORED: _stored, LINE: _line, CALL: _call, ENTERED: _entered}
    )


def finish(scope: dict[str, object], returned: object) -> None:
    """Reports what the snippet left in the variables that it set or changed, and what it returned as a function."""
    names = dict.fromkeys(name.partition(".")[0] for _, name in _counts)
    for name, value in [*((name, scope.get(name, MISSING)) for name in names), ("return", returned)]:
        if value is not MISSING and _counts:
            send("left", {"name": name, "value": _portray(value)})


def _portray(value: object) -> str:
    try:
        return portray(value)
    except Exception:
        return "<unknown>"


def _is_wanted(line: int, name: str) -> bool:
    count = _counts[line, name] = _counts.get((line, name), 0) + 1
    is_early_in_its_call = count <= _SAMPLED_PASSES and _count_in_call(line, name)
    return count <= _SAMPLES or is_early_in_its_call or 0 < _steps <= _MAX_STEPS


def _count_in_call(line: int, name: str) -> bool:
    if (call := _current_call()) is None or call[1] > _SAMPLED_CALLS:
        return False
    count = _counts_by_call[line, name, call] = _counts_by_call.get((line, name, call), 0) + 1
    return count <= _SAMPLES


def _entered(line: int) -> None:
    number = _calls_by_line[line] = _calls_by_line.get(line, 0) + 1
    if number <= _NUMBERED_CALLS:
        frame = sys._getframe(1)
        _calls_by_frame[id(frame)] = frame.f_code, (line, number)


def _current_call() -> _Call | None:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    code, call = _calls_by_frame.get(id(frame), (None, None))
    # The id may be that of a frame which is gone.
    return call if call and code is frame.f_code and _calls_by_line[call[0]] <= _NUMBERED_CALLS else None


def _send(event: str, line: int, **fields: str) -> None:
    global _steps
    depth = 0
    if 0 < _steps <= _MAX_STEPS or (event == "line" and not _steps):
        _steps += 1
        frame: FrameType | None = sys._getframe()
        while frame:
            depth += frame.f_code.co_filename == SNIPPET and frame.f_code.co_name not in ("<module>", counters.BODY)
            frame = frame.f_back
        if _steps > _MAX_STEPS:
            send("step", {"event": "cut", "line": line, "depth": depth})
    send("step", {"event": event, "line": line, "depth": depth, "call": _current_call(), **fields})


def _value[T](line: int, name: str, value: T) -> T:
    if _is_wanted(line, name):
        _send("value", line, name=name, value=_portray(value))
    return value


def _result(line: int, value: object) -> None:
    if value is not None:
        _value(line, "_", value)


def _stored(line: int, path: str, value: object) -> None:
    """Reports `a.b.c`, given `a`, if it can be read without running anything."""
    if _is_wanted(line, path):
        for name in path.split(".")[1:]:
            value = attribute(value, name)
        if value is not MISSING and type(value) is not ModuleType:
            _send("value", line, name=path, value=_portray(value))


def _line(line: int) -> None:
    if _steps <= _MAX_STEPS:
        _send("line", line)


def _call[T](line: int, name: str, last: T) -> T:
    """Takes the last thing that is evaluated before a call."""
    if 0 < _steps <= _MAX_STEPS:
        _send("call", line, name=name)
    return last
