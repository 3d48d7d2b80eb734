"""What the code logs and warns of, at every level, and how long it sleeps. None of it need reach a stream."""

import sys
import time
from types import FrameType
from typing import Any

from .. import PROJECT, SNIPPET, imports, scheduler

_OWN = (SNIPPET, PROJECT)
# From a library or the interpreter, these are about how the code is written, and not about what it does.
_FOR_THE_AUTHOR = (DeprecationWarning, PendingDeprecationWarning, ResourceWarning, SyntaxWarning)

_logged: list[str] = []
_warned: set[str] = set()
_slept: list[float] = []


def start() -> None:
    logging, warnings = imports.peek("logging"), imports.peek("warnings")
    make_record = logging.getLogRecordFactory()

    def recorded(*arguments: Any, **keywords: Any) -> object:
        record = make_record(*arguments, **keywords)
        if str(record.pathname).startswith(_OWN):
            try:
                _logged.append(f"{record.levelname}: {record.getMessage()}")
            except Exception as error:
                _logged.append(f"{record.levelname}: {record.msg!r}, which raises {type(error).__name__}")
        return record

    logging.setLogRecordFactory(recorded)
    logging.root.setLevel(logging.NOTSET)
    logging.lastResort = logging.NullHandler()
    warnings.simplefilter("always")
    vars(warnings)["showwarning"] = _on_warning
    vars(time)["sleep"] = _sleep


def stop() -> list[tuple[str, str]]:
    texts = {"log": _logged, "warnings": sorted(_warned), "seconds asleep": [f"{sum(_slept):g}"] * any(_slept)}
    return [(subject, "\n".join(lines)) for subject, lines in texts.items() if lines]


def _sleep(seconds: float, /) -> None:
    scheduler.sleep(seconds)
    if sys._getframe(1).f_code.co_filename.startswith(_OWN):
        _slept.append(seconds)


def _on_warning(message: object, category: type[Warning], *_: object) -> None:
    frame: FrameType | None = sys._getframe(1)
    while frame and "warnings" in str(frame.f_globals.get("__name__")):
        frame = frame.f_back
    is_own = frame is not None and frame.f_code.co_filename.startswith(_OWN) and "warn" in frame.f_code.co_names
    if is_own or not issubclass(category, _FOR_THE_AUTHOR):
        _warned.add(f"{category.__name__}: {message}")
