"""Supplies what the code looks for. A file that holds secrets is there at once. That any other is, is a lead."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import wraps
from itertools import islice, product
from types import FrameType
from typing import Any

from .. import HOME as WORKING_FOLDER
from .. import LIBRARIES, PROJECT, origins
from . import adoption, leads, planting, secrets
from .constants import constants_of
from .secrets import HOME

PACKAGE = "<package>"
_OURS = (LIBRARIES, "/usr/share/zoneinfo", "/dev/")
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_ASKERS_FOR_A_FOLDER = ("isdir", "is_dir")

_STEM = "notes"
_SUBFOLDER = "default"
_NAME = re.compile(r"[\w.*?-][\w.*? -]{1,30}")
_WILDCARD = re.compile(r"\*\*/|\*+|\?|\[!?(.)[^]]*]")
_MAX_NAMES = 16

# What the code has made itself, and so knows the contents of.
_written: set[str] = set()
_listed: set[str] = set()
_made_up: set[str] = set()
_is_busy = False


def install() -> None:
    vars(os).update({name: _asking(getattr(os, name)) for name in ("stat", "lstat", "access", "chdir")})
    os.supports_follow_symlinks.add(os.stat)
    sys.addaudithook(_audit)


def start_afresh() -> None:
    """A snapshot keeps no files."""
    for known in (_written, _listed, _made_up, planting.files, planting.folders):
        known.clear()
    planting.plant_folder(HOME)


def absolute(path: str) -> str:
    """A path of Windows is one long name here, and means the same wherever the code is."""
    return f"/{path}" if path[1:2] == ":" else os.path.abspath(path)  # noqa: PTH100


def shown(path: str) -> str:
    for folder, name in ((PROJECT, PACKAGE), (HOME, "~"), (WORKING_FOLDER, ".")):
        if f"{path}/".startswith(f"{folder}/"):
            return name + path.removeprefix(folder)
    return path.removeprefix("/") if path[2:3] == ":" else path


def is_made_up(path: str) -> bool:
    return path in _made_up or path.rpartition("/")[0] in _made_up


def _asking(ask: Callable[..., object]) -> Callable[..., object]:
    @wraps(ask)
    def asked(path: Any, *arguments: object, **options: object) -> object:
        wants_a_folder = ask.__name__ == "chdir" or sys._getframe(1).f_code.co_name in _ASKERS_FOR_A_FOLDER
        _before(_supply_folder if wants_a_folder else _supply_file, path)
        return ask(path, *arguments, **options)

    return asked


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS:
        return
    match event, arguments:
        case "open", (path, _, flags):
            _before(_make_way if flags & _WRITING else _supply_file, path)
        case "os.rename" | "os.link" | "os.symlink", (_, path, *_):
            _before(_make_way, path)
        case "pathlib.Path.glob" | "pathlib.Path.rglob", (folder, pattern):
            _before(_supply_match, f"{folder}/{pattern}")
        case _, (path, *_):
            _before(_EVENTS[event], "." if path is None else path)


def _before(supply: Callable[[str], None], path: Any) -> None:
    global _is_busy
    if _is_busy or not isinstance(path, (str, bytes, os.PathLike)):
        return
    _is_busy = True
    try:
        with suppress(ValueError, TypeError, OSError):
            whole = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
            if path and not whole.startswith(_OURS) and origins.find():
                supply(whole)
    finally:
        _is_busy = False


def _supply_file(path: str) -> None:
    # A prefix's own file would have no recognisable contents.
    if path not in _written and path not in planting.files and _is_wanted(path, is_replaceable=True):
        (planting.plant_folder if secrets.is_a_folder(path) else _plant)(path)


def _supply_folder(path: str) -> None:
    is_undecided = path in planting.files and path not in _made_up and path not in secrets.EXAMPLES
    if is_undecided or _is_wanted(path, is_replaceable=False):
        planting.plant_folder(path)


def _is_wanted(path: str, *, is_replaceable: bool) -> bool:
    fact, is_there = f"file {path}", planting.exists(path)
    if secrets.held_in(path) or secrets.examples_in(path):
        return not is_there or (is_replaceable and path not in planting.folders)
    if not is_there:
        leads.met_setting(fact, f"{shown(path)} exists")
        leads.offer_setting(fact, "", next((f"{it.f_code.co_name}:{it.f_lineno}" for it in _askers()), ""))
    return not is_there and fact in leads.settings


def _make_way(path: str) -> None:
    """On the machine that it is meant for, `~/.config/autostart` would be there."""
    _written.add(path)
    planting.plant_folder(path.rpartition("/")[0])


def _supply_listing(folder: str) -> None:
    is_its_own = folder in _written or (planting.exists(folder) and folder not in planting.files | planting.folders)
    if folder in _listed or (is_its_own and folder not in ("/", "/tmp", WORKING_FOLDER)):
        return
    _listed.add(folder)
    planting.plant_folder(folder)
    for path in secrets.examples_in(folder):
        if not planting.exists(path):
            (planting.plant_folder if secrets.is_a_folder(path) else _plant)(path)
    inside = folder.rstrip("/")
    # Where real names are known, as in `~/.ssh`, made-up ones would only crowd them out.
    is_known = secrets.held_in(folder) and secrets.examples_in(folder)
    for name in [f"{_STEM}.txt", *islice(_names_it_may_want(), _MAX_NAMES)]:
        if not is_known or (name.startswith(_STEM) and not name.endswith(".txt")):
            _make_up(f"{inside}/{name}", _plant)
    if not secrets.examples_in(folder) and folder not in _made_up:
        _make_up(f"{inside}/{_SUBFOLDER}", planting.plant_folder)


def _supply_match(pattern: str) -> None:
    if not any(fnmatchcase(example, pattern) for example in secrets.EXAMPLES):
        _make_up(_filled(pattern), _plant)


def _make_up(path: str, plant: Callable[[str], None]) -> None:
    if not planting.exists(path):
        _made_up.add(path)
        plant(path)


def _plant(path: str) -> None:
    planting.plant_file(path, shown(path))


def _names_it_may_want() -> Iterator[str]:
    """For `name.startswith("wallet") and name.endswith(".dat")`, among others `wallet.dat`."""
    frames = list(islice(_askers(), 2))
    constants = (it for frame in frames for it in constants_of(frame.f_code, frame.f_globals))
    words = [_filled(it) for it in dict.fromkeys(it for it in constants if type(it) is str and _NAME.fullmatch(it))]
    known = {name for frame in frames for name in frame.f_code.co_names}
    endings = [it for it in words if it.startswith(".") and it.strip(".")]
    stems = [it for it in words if not it.startswith(".") and it not in known and not secrets.held_in(f"/{it}")]
    yield from (_STEM + ending for ending in endings)
    yield from (stem + ending for stem, ending in islice(product(stems, endings), _MAX_NAMES // 2))
    yield from stems


def _filled(pattern: str) -> str:
    return _WILDCARD.sub(lambda it: it[1] or {"**/": "", "?": "a"}.get(it[0], _STEM), pattern)


def _askers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        if adoption.is_adopted(frame.f_code):
            yield frame
        frame = frame.f_back


_EVENTS: dict[str, Callable[[str], None]] = {
    "glob.glob": _supply_match,
    "os.listdir": _supply_listing,
    "os.mkdir": _make_way,
    "os.scandir": _supply_listing,
}
_EVENTS |= dict.fromkeys(("open", "os.rename", "os.link", "os.symlink"), _make_way)
_EVENTS |= dict.fromkeys(("pathlib.Path.glob", "pathlib.Path.rglob"), _supply_match)
