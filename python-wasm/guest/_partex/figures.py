"""The pictures that a run shows, leaves open or saves. Drawing is slow, so only a recording run sends them."""

import io
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from . import counters
from .channel import send

_EXTENSIONS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".svg")
_MAX_BYTES = 2 << 20
# As many as the host keeps.
_MOST = 8

_wanted = False
_numbers = count(1)
_saved: dict[str, None] = {}


def want() -> None:
    global _wanted
    _wanted = True


def is_picture(path: str) -> bool:
    return path.lower().endswith(_EXTENSIONS)


def note_write(path: str) -> None:
    if _wanted and is_picture(path):
        _saved[path] = None


def show(save: Callable[..., object]) -> None:
    """Takes a `savefig` or a `save`. A picture that cannot be drawn is no concern of the snippet's."""
    if _wanted and (number := next(_numbers)) <= _MOST:
        with counters.Muted(), suppress(Exception):
            save(picture := io.BytesIO(), format="png")
            _send(f"figure {number}", picture.getvalue())


def show_open_figures() -> None:
    if _wanted and (helpers := sys.modules.get("matplotlib._pylab_helpers")):
        with suppress(Exception):
            managers: list[Any] = sorted(helpers.Gcf.get_all_fig_managers(), key=lambda manager: manager.num)
            for figure in (manager.canvas.figure for manager in managers):
                if figure.axes and not vars(figure).get("<saved>"):
                    show(figure.savefig)


def show_saved_files() -> None:
    for path in list(_saved)[:_MOST]:
        with suppress(OSError), io.FileIO(path) as file:
            _send(path, file.read(_MAX_BYTES + 1))


def _send(name: str, picture: bytes) -> None:
    if len(picture) <= _MAX_BYTES:
        send("figure", {"name": name}, picture)
