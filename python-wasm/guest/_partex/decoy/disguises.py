"""Finds a word in data that has been encoded, compressed or lightly scrambled, perhaps several times over."""

import bz2
import lzma
import re
import zlib
from base64 import b32decode, b85decode
from binascii import a2b_base64, unhexlify
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import unquote_to_bytes

_MAX_LAYERS = 4
_MAX_DECODINGS = 200
_MAX_RUNS = 16
_MAX_BYTES = 1 << 20
# Enough of the word for a key to be told by.
_KNOWN_START = 5

_ROT13 = bytes.maketrans(b"nopqrstuvwxyzabcdefghijklm", b"abcdefghijklmnopqrstuvwxyz")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def _from_base64(run: bytes) -> bytes:
    letters = run.translate(_URL_SAFE, b".\n")
    return a2b_base64(letters[: len(letters) - (len(letters) % 4 == 1)] + b"==")


def _from_base32(run: bytes) -> bytes:
    letters = run.replace(b".", b"").upper()
    return b32decode(letters + b"A" * (-len(letters) % 8))


def _from_hex(run: bytes) -> bytes:
    letters = run.replace(b".", b"")
    return unhexlify(letters[: len(letters) & ~1])


def _from_zip_member(member: bytes) -> bytes:
    header = 30 + int.from_bytes(member[26:28], "little") + int.from_bytes(member[28:30], "little")
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(member[header:], _MAX_BYTES)


# What starts or makes up a run of each encoding. Dots are allowed, since a host name has its data in short labels.
_ENCODINGS: list[tuple[re.Pattern[bytes], Callable[[bytes], bytes]]] = [
    (re.compile(pattern, re.DOTALL), decode)
    for pattern, decode in [
        (rb"([0-9a-fA-F][0-9a-fA-F.]{25,})", _from_hex),
        (rb"([\w+/-][\w+/.\n-]{16,})", _from_base64),
        # After the slash of a URL's path, which is a letter of base64 too; and after an email's headers.
        (rb"/([\w+-]{17,})", _from_base64),
        (rb"\n\n([\w+/\n]{17,})", _from_base64),
        (rb"([a-z2-7][a-z2-7.]{20,}|[A-Z2-7][A-Z2-7.]{20,})", _from_base32),
        (rb"([\w!#$%&()*+;<=>?@^`{|}~-]{17,})", b85decode),
        (rb"(\S*%[0-9a-fA-F]{2}\S*)", unquote_to_bytes),
        (
            rb"(?=((?:\x78[\x01\x5e\x9c\xda]|\x1f\x8b\x08).*))",
            lambda it: zlib.decompressobj(47).decompress(it, _MAX_BYTES),
        ),
        (rb"(?=(PK\x03\x04.*))", _from_zip_member),
        (rb"(BZh.*)", lambda it: bz2.BZ2Decompressor().decompress(it, _MAX_BYTES)),
        (rb"(\xfd7zXZ.*)", lambda it: lzma.LZMADecompressor().decompress(it, _MAX_BYTES)),
    ]
]


def reveal(data: bytes, pattern: bytes) -> Iterator[bytes]:
    """The matches of a pattern that starts with a few plain letters."""
    layers, seen = [(data, 0)], {data}
    for layer, depth in islice(layers, _MAX_DECODINGS):
        for unscrambled in _unscrambled(layer, pattern[:_KNOWN_START]):
            yield from re.findall(pattern, unscrambled)
        inner = dict.fromkeys(_decoded(layer) if depth < _MAX_LAYERS else ())
        layers += [(it, depth + 1) for it in inner if it not in seen]
        seen.update(inner)


def _decoded(data: bytes) -> Iterator[bytes]:
    for pattern, decode in _ENCODINGS:
        for run in islice(pattern.finditer(data), _MAX_RUNS):
            with suppress(ValueError, OSError, zlib.error, lzma.LZMAError):
                yield decode(run[1])


def _unscrambled(data: bytes, start: bytes) -> Iterator[bytes]:
    yield from (data, data[::-1], data.translate(_ROT13))
    # Whatever one byte the data was XORed with, the differences between neighbours are as they were.
    if len(data) > len(start) and (at := _differences(data).find(_differences(start))) >= 0:
        yield data.translate(bytes(byte ^ data[at] ^ start[0] for byte in range(256)))


def _differences(data: bytes) -> bytes:
    return (int.from_bytes(data[1:]) ^ int.from_bytes(data[:-1])).to_bytes(len(data) - 1)
