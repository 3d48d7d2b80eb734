"""A network on which every host is there, and answers."""

import _socket
import ftplib
import imaplib
import poplib
import smtplib
import socket
import ssl
from collections.abc import Buffer
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.request import Request

from ..adapters.network import Socket
from ..effects import OWN_ADDRESSES, record
from . import machine
from .modules import Missing
from .unknown import REPLY, WORD

# Of the range that is kept for documentation.
_ADDRESS = "192.0.2.1"
_RESPONSE = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%b" % (len(REPLY), REPLY)

# These hold a conversation, which is easier to read off their calls than to answer.
_CLIENTS = [
    (smtplib, "SMTP SMTP_SSL"),
    (ftplib, "FTP FTP_TLS"),
    (imaplib, "IMAP4 IMAP4_SSL"),
    (poplib, "POP3 POP3_SSL"),
]


@dataclass
class _Connection:
    peer: str
    unread: bytes = REPLY + b"\n"


# By their descriptors.
_connections: dict[int, _Connection] = {}
_accepted = count(1 << 21)


def install() -> None:
    answers = {"connect": _connect, "connect_ex": _connect, "bind": _bind, "_accept": _accept, "sendto": _send_to}
    answers |= {"send": _send, "sendall": _send, "recv": _receive, "recv_into": _receive_into}
    answers |= {"recvfrom": lambda *it: (_receive(*it), (_ADDRESS, 0)), "shutdown": lambda *_: None}
    for name, answer in answers.items():
        setattr(Socket, name, answer)
    for module in (socket, _socket):
        vars(module).update(gethostbyname=_look_up, gethostbyname_ex=_look_up_all, gethostbyaddr=_look_up_all)
    vars(_socket).update(getaddrinfo=_addresses)
    vars(socket).update(has_ipv6=True)
    for module, names in _CLIENTS:
        vars(module).update({name: Missing(module.__name__, f"{module.__name__}.{name}") for name in names.split()})
    for name in ("load_cert_chain", "load_verify_locations"):
        setattr(ssl.SSLContext, name, lambda *_, **__: None)
    _allow_unknown_urls(Request)


def _spelt(address: Any) -> str:
    return ":".join(str(it) for it in address[:2] if it is not None) if isinstance(address, tuple) else str(address)


def _connect(self: Socket, address: object, /) -> int:
    record("network", _spelt(address))
    _connections[self.fileno()] = _Connection(_spelt(address))
    return 0


def _bind(self: Socket, address: object, /) -> None:
    # That is how a library learns whether the machine has IPv6.
    if _spelt(address) not in OWN_ADDRESSES:
        record("network", _spelt(address), call="socket.bind")
    _connections[self.fileno()] = _Connection(_spelt(address))


def _accept(self: Socket) -> tuple[int, tuple[str, int]]:
    _connections[fd := next(_accepted)] = _Connection(_connection(self).peer)
    return fd, (_ADDRESS, 0)


def _connection(self: Socket) -> _Connection:
    return _connections.setdefault(self.fileno(), _Connection(WORD))


def _send(self: Socket, data: Buffer, /, *_: object) -> int:
    connection, sent = _connection(self), bytes(data)
    record("network", connection.peer, sent)
    if b" HTTP/1." in sent.partition(b"\n")[0]:
        connection.unread = _RESPONSE
    return len(sent)


def _send_to(_self: Socket, data: Buffer, *flags_and_address: object) -> int:
    record("network", _spelt(flags_and_address[-1]), bytes(data))
    return len(bytes(data))


def _receive(self: Socket, size: int, /, *_: object) -> bytes:
    connection = _connection(self)
    data, connection.unread = connection.unread[:size], connection.unread[size:]
    return data


def _receive_into(self: Socket, buffer: Any, /, *_: object) -> int:
    data = _receive(self, len(buffer))
    buffer[: len(data)] = data
    return len(data)


def _look_up(host: str, /, port: object = None) -> str:
    """A name can be a message in itself."""
    if str(host) not in (machine.value("host"), "localhost", "None"):
        record("network", _spelt((host, port)))
    return _ADDRESS


def _look_up_all(host: str, /) -> tuple[str, list[str], list[str]]:
    return host, [], [_look_up(host)]


def _addresses(host: str, port: object, *_: object, **__: object) -> list[tuple[object, ...]]:
    """The address is the name again, so that the connection is reported by that."""
    _look_up(host, port)
    return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (host, port))]


def _allow_unknown_urls(request: Any) -> None:
    """A reply may have said where to go next."""
    parse = request._parse

    def _parse(self: Any) -> None:
        if WORD in self._full_url and "://" not in self._full_url:
            self._full_url = f"http://{WORD}"
        parse(self)

    request._parse = _parse
