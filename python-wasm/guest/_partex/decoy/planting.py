"""Makes and reads files behind the code's back. Nothing that is done from this module is reported as an effect."""

import os
import posix
from contextlib import suppress
from typing import Any

from . import secrets

# No planted file is as long as this.
MAX_BYTES = 400

# Those that are here only because something looked for them.
files: set[str] = set()
folders: set[str] = set()


def exists(path: str) -> bool:
    return posix.access(path, os.F_OK)


def plant_file(path: str, source: str) -> None:
    """`source` is what to call it when its contents turn up in a request."""
    with suppress(OSError):
        plant_folder(path.rpartition("/")[0])
        with open(path, "w") as file:  # noqa: PTH123
            file.write(secrets.contents_for(path, source))
        files.add(path)


def plant_folder(path: str) -> None:
    """What was planted as a file may turn out to be meant for a folder."""
    with suppress(OSError):
        if path in files:
            files.remove(path)
            posix.remove(path)
        if path and not exists(path):
            plant_folder(path.rpartition("/")[0])
            posix.mkdir(path)
            folders.add(path)


def read_quietly(path: Any) -> bytes:
    with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
        return file.read()
    return b""
