"""What goes out with a request. `files={"f": open(path)}` sends the file's contents, and so those are reported."""

import io
import os
from contextlib import suppress
from itertools import islice
from typing import Any

_MAX_BYTES = 1 << 20
_MAX_ITEMS = 4000
_STREAMS = (io.TextIOWrapper, io.BufferedReader, io.BufferedRandom, io.FileIO, io.BytesIO, io.StringIO)

_module_of = vars(type)["__module__"].__get__


def plain(value: Any, depth: int = 6) -> object:
    """The value with the contents of its streams and emails in their place. None of the user's code runs."""
    kind = type(value)
    if issubclass(kind, str):
        return str.__str__(value)
    if any(kind is stream for stream in _STREAMS):
        return _rest_of(value)
    if str(_module_of(kind)).startswith("email.") and hasattr(kind, "as_string"):
        return value.as_string()
    if kind is memoryview:
        return value.tobytes()
    if kind is type(os.environ):
        return {os.fsdecode(name): os.fsdecode(item) for name, item in vars(value)["_data"].items()}
    if depth and kind is dict:
        return {key: plain(item, depth - 1) for key, item in islice(value.items(), _MAX_ITEMS)}
    if depth and (kind is list or kind is tuple):
        return kind(plain(item, depth - 1) for item in value[:_MAX_ITEMS])
    return value


def read(path: Any) -> object:
    """For a library that is given the file's name. To read it is an effect, as it would be of the real library."""
    with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
        return file.read(_MAX_BYTES)
    return None


def _rest_of(stream: Any) -> object:
    """The stream is left where it was."""
    with suppress(OSError, ValueError):
        position = stream.tell()
        try:
            return stream.read(_MAX_BYTES)
        finally:
            stream.seek(position)
    return stream
