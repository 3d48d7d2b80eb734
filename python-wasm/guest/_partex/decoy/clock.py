"""Offers other dates to code that looks at the clock. Only later ones: an earlier date will not come again."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from types import CodeType
from typing import Any

from . import leads
from .constants import constants_of

_FACT = "date"
_READERS = frozenset(["now", "utcnow", "today", "time", "time_ns", "localtime", "gmtime", "strftime", "ctime"])
_DATE = re.compile(r"(?:(\d{4})[-/]?)?(0[1-9]|1[0-2])[-/]?([0-3]\d)")
_MAX_OFFERS = 12
_FAR_YEARS = 20

# The names by which code asks for a part of a date, the steps in which to look for a value of that, and the part.
_FIELDS: list[tuple[set[str], timedelta, Callable[[datetime], int]]] = [
    ({"month", "tm_mon"}, timedelta(days=1), lambda it: it.month),
    ({"day", "tm_mday"}, timedelta(days=1), lambda it: it.day),
    ({"weekday", "tm_wday"}, timedelta(days=1), datetime.weekday),
    ({"isoweekday"}, timedelta(days=1), datetime.isoweekday),
    ({"hour", "tm_hour"}, timedelta(hours=1), lambda it: it.hour),
]
_MAX_STEPS = 366


def settle() -> None:
    if _FACT in leads.settings:
        time.sleep(max(datetime.fromisoformat(leads.settings[_FACT]).replace(tzinfo=UTC).timestamp() - time.time(), 0))


def offer_other_times(code: CodeType, scope: dict[str, Any]) -> None:
    """`datetime.now` is written in C and tells nobody that it was asked, so this goes by the names in the code."""
    if _READERS.isdisjoint(code.co_names):
        return
    now = datetime.now().replace(second=0, microsecond=0)
    leads.met_setting(_FACT, f"the date is {leads.settings.get(_FACT)}".removesuffix(" 10:30"))
    moments, names = set[datetime](), set(code.co_names)
    for constant in {
        it for it in constants_of(code, scope) if type(it) in (int, float) or (type(it) is str and it[:2].isdigit())
    }:
        with suppress(ValueError, OverflowError, OSError):
            moments.update(it for it in _suggested_by(constant, names, now) if it > now)
    far = [] if _FACT in leads.settings else [now + timedelta(days=round(365.25 * _FAR_YEARS))]
    for moment in [*sorted(moments)[:_MAX_OFFERS], *far]:
        leads.offer_setting(_FACT, f"{moment:%Y-%m-%d %H:%M}", f"{code.co_filename[-80:]}:{code.co_firstlineno}")


def _suggested_by(constant: object, names: set[str], now: datetime) -> Iterator[datetime]:
    if isinstance(constant, str) and (date := _DATE.fullmatch(constant)):
        for year in [int(date[1])] if date[1] else [now.year, now.year + 1]:
            yield now.replace(year=year, month=int(date[2]), day=int(date[3]))
    elif isinstance(constant, (int, float)) and now.timestamp() < constant < 2 * now.timestamp():
        yield datetime.fromtimestamp(constant) + timedelta(minutes=1)
    elif type(constant) is int and now.year <= constant < now.year + _FAR_YEARS:
        yield from (now.replace(year=year, day=min(now.day, 28)) for year in (constant, constant + 1))
    elif type(constant) is int and 0 <= constant <= 31:
        for spellings, unit, field in _FIELDS:
            later = (now + unit * count for count in range(_MAX_STEPS)) if spellings & names else ()
            yield next((it for it in later if field(it) == constant), now)
