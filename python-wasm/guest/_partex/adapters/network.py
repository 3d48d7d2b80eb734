"""Sockets that can be made and set up, as on a machine with no network, and that refuse to reach anything."""

import errno
from itertools import count
from types import ModuleType
from typing import NoReturn

from ..effects import record, refuse

_HOST = "sandbox"
_SERVICES = {"ftp": 21, "ssh": 22, "telnet": 23, "smtp": 25, "domain": 53, "http": 80, "https": 443}

# Linux's values, for those that WASI does not define.
_CONSTANTS = {
    "AF_UNIX": 3,
    "AF_PACKET": 17,
    "SOCK_RAW": 3,
    "SO_REUSEADDR": 2,
    "SO_ERROR": 4,
    "SO_BROADCAST": 6,
    "SO_SNDBUF": 7,
    "SO_RCVBUF": 8,
    "SO_KEEPALIVE": 9,
    "SO_LINGER": 13,
    "SO_REUSEPORT": 15,
    "SO_RCVTIMEO": 20,
    "SO_SNDTIMEO": 21,
    "MSG_DONTWAIT": 64,
}

# Clear of the numbers that files get.
_descriptors = count(1 << 20)


def _reach(what: str, address: object) -> NoReturn:
    if isinstance(address, tuple):
        address = ":".join(str(part) for part in address[:2] if part is not None)
    # `getfqdn()` looks up the machine's own name.
    if address != _HOST:
        record("network", address)
    refuse(f"socket.{what}")


class Socket:
    """Takes the place of `_socket.socket`, which `socket.socket` extends."""

    __slots__ = ("_address", "_fd", "_options", "_timeout")

    # The real `_socket`.
    _module: ModuleType

    def __init__(self, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None) -> None:  # noqa: A002
        module = self._module
        self._address = (
            module.AF_INET if family < 0 else family,
            module.SOCK_STREAM if type < 0 else type,
            max(proto, 0),
        )
        self._fd = next(_descriptors) if fileno is None else fileno
        self._options: dict[tuple[int, int], object] = {}
        self._timeout: float | None = module.getdefaulttimeout()

    family = property(lambda self: self._address[0])
    type = property(lambda self: self._address[1])
    proto = property(lambda self: self._address[2])
    timeout = property(lambda self: self._timeout)

    def fileno(self) -> int:
        return self._fd

    def detach(self) -> int:
        fd, self._fd = self._fd, -1
        return fd

    def close(self) -> None:
        self._fd = -1

    def settimeout(self, seconds: float | None, /) -> None:
        if seconds is not None and seconds < 0:
            raise ValueError("Timeout value out of range")
        self._timeout = None if seconds is None else float(seconds)

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, blocking: bool, /) -> None:
        self._timeout = None if blocking else 0.0

    def getblocking(self) -> bool:
        return self._timeout != 0

    def setsockopt(self, level: int, option: int, value: object, /, *_: object) -> None:
        self._options[level, option] = value

    def getsockopt(self, level: int, option: int, /, *_: object) -> object:
        return self._options.get((level, option), 0)

    def getsockname(self) -> tuple[str, int]:
        return "0.0.0.0", 0

    def listen(self, _backlog: int = 0, /) -> None:
        """Linux picks a port for a socket that has none."""

    def bind(self, address: object, /) -> NoReturn:
        _reach("bind", address)

    def connect(self, address: object, /) -> NoReturn:
        _reach("connect", address)

    connect_ex = connect

    def sendto(self, _data: object, *flags_and_address: object) -> NoReturn:
        _reach("sendto", flags_and_address[-1])

    def _accept(self) -> NoReturn:
        refuse("socket.accept")

    def _unconnected(self, *_: object) -> NoReturn:
        raise OSError(errno.ENOTCONN, "Transport endpoint is not connected")

    send = sendall = recv = recv_into = recvfrom = recvfrom_into = getpeername = shutdown = _unconnected


def _getservbyname(name: str, _protocol: str = "tcp", /) -> int:
    if name not in _SERVICES:
        raise OSError("service/proto not found")
    return _SERVICES[name]


def adapt_socket(module: ModuleType) -> None:
    Socket._module = module
    names = vars(module)
    names.update(
        _CONSTANTS | names,
        socket=Socket,
        SocketType=Socket,
        gethostname=lambda: _HOST,
        getservbyname=_getservbyname,
        getaddrinfo=lambda host, port, *_, **__: _reach("getaddrinfo", (host, port)),
        getnameinfo=lambda address, _flags: _reach("getnameinfo", address),
        gethostbyname=lambda host: _reach("gethostbyname", host),
        gethostbyname_ex=lambda host: _reach("gethostbyname", host),
        gethostbyaddr=lambda host: _reach("gethostbyaddr", host),
        socketpair=lambda *_: refuse("socket.socketpair"),
        inet_ntoa=lambda packed: module.inet_ntop(module.AF_INET, packed),
    )
