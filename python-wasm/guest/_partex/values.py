"""What a recording run calls, to report the values of its lines and, in a trace, its every step."""

import builtins
import sys
from types import FrameType, ModuleType

from . import SNIPPET, counters
from .channel import send
from .portray import MISSING, attribute, portray

VALUE = "<value>"
RESULT = "<result>"
STORED = "<stored>"
LINE = "<line>"
CALL = "<call>"

# One more than a result lists, which tells the host that there were more.
_SAMPLES = 4
_MAX_STEPS = 10_000

_counts: dict[tuple[int, str], int] = {}
_steps = 0


def install() -> None:
    vars(builtins).update({VALUE: _value, RESULT: _result, STORED: _stored, LINE: _line, CALL: _call})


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
    return count <= _SAMPLES or 0 < _steps <= _MAX_STEPS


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
    send("step", {"event": event, "line": line, "depth": depth, **fields})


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
