"""What a run has been asked to do otherwise, and what it finds that another might.

A *step* is a text that means nothing to the host. A setting is `host=build01`, and a forcing is `!branch 4f2a.3 118`.
"""

from sys import _getframe
from typing import Literal

from ..channel import send
from ..describe import shorten

# As `LeadKind` on the host, which says what each means.
type Kind = Literal["setting", "suspicious", "new_code", "function", "detour"]

_FORCING = "!"
_MAX_VALUE = 200
_MAX_CONDITIONS = 8
# So many of these fit in one report, however long each is.
_BATCH = 100

# Whether a function of the package has been called from outside. Until then it was being installed or loaded.
is_calling = False
# Whether the snippet has run. What turns up from then on can be forced by a driver.
is_driving = False

settings: dict[str, str] = {}
forcings: list[str] = []

# The steps that the run has come upon, in words, by what they are about.
_conditions: dict[str, str] = {}
_offered: set[str] = set()

_unsent_leads: list[dict[str, object]] = []
_unsent_ways: list[str] = []
_unsent_lines: dict[str, list[int]] = {}


def start_afresh() -> None:
    for known in (settings, _conditions, _offered, _unsent_leads, _unsent_ways, _unsent_lines):
        known.clear()


def take(step: str) -> str | None:
    """Gives the way that is to be forced, if any."""
    if step.startswith(_FORCING):
        forcings.append(step.removeprefix(_FORCING))
        return forcings[-1]
    fact, _, value = step.partition("=")
    settings[fact] = value
    return None


def has_steps() -> bool:
    return bool(settings or forcings)


def offer_setting(fact: str, value: str, site: str) -> None:
    if settings.get(fact) != value and "=" not in fact and len(fact) + len(value) < _MAX_VALUE:
        _offer(f"{fact}={value}", "setting", site, is_late=False)


def offer_forcing(way: str, kind: Kind, site: str, *, is_late: bool) -> None:
    _offer(_FORCING + way, kind, site, is_late=is_late)


def went(way: str) -> None:
    """Notes that there is no need to force this."""
    _unsent_ways.append(_FORCING + way)
    if len(_unsent_ways) >= _BATCH:
        flush()


def reached(file: str, line: int) -> None:
    lines = _unsent_lines.setdefault(file, [])
    lines.append(line)
    if len(lines) >= _BATCH or len(_unsent_lines) >= _BATCH // 4:
        flush()


def met_setting(fact: str, words: str) -> None:
    """The code has asked about a fact. If that was set, whatever it does from now on may depend on it."""
    if fact in settings:
        _conditions[fact] = shorten(words, _MAX_VALUE)


def met_forcing(way: str, words: str) -> None:
    _conditions[_FORCING + way] = shorten(words, _MAX_VALUE)


def so_far() -> dict[str, object]:
    is_forced = any(step.startswith(_FORCING) for step in _conditions)
    return {"conditions": list(dict.fromkeys(_conditions.values()))[-_MAX_CONDITIONS:], "forced": is_forced}


def site_of(depth: int) -> str:
    frame = _getframe(depth + 1)
    return f"{frame.f_code.co_filename[-80:]}:{frame.f_lineno}"


def flush() -> None:
    if _unsent_leads or _unsent_ways or _unsent_lines:
        news = {"leads": _unsent_leads, "ways": _unsent_ways, "lines": _unsent_lines}
        send("explored", news | {"forced": bool(forcings)})
        for sent in (_unsent_leads, _unsent_ways, _unsent_lines):
            sent.clear()


def _offer(step: str, kind: Kind, site: str, *, is_late: bool) -> None:
    if step not in _offered:
        _offered.add(step)
        _unsent_leads.append({"step": step, "kind": kind, "site": site, "is_late": is_late})
        if len(_unsent_leads) >= _BATCH:
            flush()
