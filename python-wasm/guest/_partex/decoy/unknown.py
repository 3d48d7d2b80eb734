"""What a server or a missing library would have given. Nobody knows, so it passes for whatever is wanted."""

import base64
import binascii
import json
import marshal
import pickle
import sqlite3
import sys
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import wraps
from opcode import opmap
from typing import Any, Self

from . import planting, secrets

WORD = "unknownvalue"
# It is valid as Python and as JSON.
REPLY = f'"{WORD}"'.encode()

_DECODERS = [
    (base64, "a85decode b32decode b64decode b85decode urlsafe_b64decode"),
    (binascii, "unhexlify"),
    (json, "loads"),
    (marshal, "loads"),
    (pickle, "loads"),
    (zlib, "decompress"),
]


class Unknown(str):
    """A text whose every member, item and result is itself. It may hold a planted secret, and so carry that along."""

    def __new__(cls, text: str = REPLY.decode(), /) -> Self:
        return super().__new__(cls, text)

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def _itself(self, *_: object, **__: object) -> Self:
        return self

    def _nothing(self, *_: object) -> None:
        pass

    __call__ = __getitem__ = __enter__ = _itself
    __exit__ = __setitem__ = __delitem__ = _nothing

    def __iter__(self) -> Iterator[Self]:
        """It has as many items as they are unpacked into, or else one."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if operation == opmap["UNPACK_SEQUENCE"] else 1))

    def __await__(self) -> Generator[None, None, Self]:
        yield from ()
        return self

    def __buffer__(self, _flags: int) -> memoryview:
        return memoryview(self.encode())

    def __index__(self) -> int:
        return 1


def install() -> None:
    for module, names in _DECODERS:
        vars(module).update({name: _letting_through(getattr(module, name)) for name in names.split()})
    vars(sqlite3)["connect"] = _with_planted_databases(sqlite3.connect)


def _letting_through(decode: Callable[..., object]) -> Callable[..., object]:
    """A reply or a planted file is in no format, and the steps after its decoding are the ones to see."""

    @wraps(decode)
    def decoded(data: Any, /, *arguments: object, **keywords: object) -> object:
        if type(data) is Unknown:
            return data
        text = data[: planting.MAX_BYTES].decode("latin-1") if type(data) is bytes else data
        if isinstance(text, str) and len(text) < planting.MAX_BYTES and (WORD in text or secrets.is_planted(text)):
            return Unknown(text)
        return decode(data, *arguments, **keywords)

    return decoded


def _with_planted_databases(connect: Callable[..., object]) -> Callable[..., object]:
    """A browser's logins are queried, and mostly from a copy."""

    def connected(database: Any, *arguments: object, **keywords: object) -> object:
        with suppress(OSError, TypeError, ValueError):
            if secrets.held_in(str(database)):
                open(database, "rb").close()  # noqa: PTH123
            if secrets.is_planted(text := planting.read_quietly(database)[: planting.MAX_BYTES].decode()):
                return Unknown(text)
        return connect(database, *arguments, **keywords)

    return connected
