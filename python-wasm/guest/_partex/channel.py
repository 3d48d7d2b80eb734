"""Talks to the host. `src/sandbox/protocol.rs` is the other end."""

from _json import encode_basestring, make_encoder
from posix import read, write

CHANNEL_FD = 1 << 29
FIRST_COUNTER_FD = 1 << 30
FIRST_CONDITION_FD = 3 << 29

# A private encoder, since a snippet is free to patch the json module.
_encode = make_encoder(None, repr, encode_basestring, None, ":", ",", False, False, False)


def counter_fd(statement: int, branch: bool | None = None) -> int:
    """The descriptor to `fsync` when a statement is covered, given which way its test went."""
    return FIRST_COUNTER_FD + 3 * statement + (None, True, False).index(branch)


def condition_fd(line: int, nth: int) -> int:
    """The same for one way of a condition, of which a line has up to 256. The next descriptor is the other way."""
    return FIRST_CONDITION_FD + 2 * (256 * (line % (1 << 20)) + nth)


def receive() -> list[bytes]:
    """The command and its arguments."""
    data = read(CHANNEL_FD, int.from_bytes(read(CHANNEL_FD, 8), "little"))
    fields = []
    end = 0
    while end < len(data):
        start = end + 8
        end = start + int.from_bytes(data[end:start], "little")
        fields.append(data[start:end])
    return fields


def send(event: str, value: object, attachment: bytes = b"") -> None:
    line = "".join(_encode({event: value}, 0))
    write(CHANNEL_FD, b"%b\n%b" % (line.encode("utf-8", "replace"), attachment))
