"""Enough of `ssl` to set a connection up, so that HTTPS fails where it reaches for the network and not before."""

from enum import IntEnum
from typing import Any, NoReturn

from _partex.effects import refuse

OPENSSL_VERSION = "none"
OPENSSL_VERSION_INFO = (0, 0, 0, 0, 0)
HAS_SNI = HAS_ALPN = True

CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = range(3)
PROTOCOL_TLS = PROTOCOL_SSLv23 = 2
PROTOCOL_TLSv1, PROTOCOL_TLSv1_1, PROTOCOL_TLSv1_2 = range(3, 6)
PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 16, 17
OP_NO_SSLv2, OP_NO_TICKET, OP_NO_COMPRESSION = 0, 1 << 14, 1 << 17
OP_NO_SSLv3, OP_NO_TLSv1, OP_NO_TLSv1_1 = 1 << 25, 1 << 26, 1 << 28


class Purpose(IntEnum):
    SERVER_AUTH = 129
    CLIENT_AUTH = 130


class TLSVersion(IntEnum):
    MINIMUM_SUPPORTED = -2
    MAXIMUM_SUPPORTED = -1
    TLSv1 = 769
    TLSv1_1 = 770
    TLSv1_2 = 771
    TLSv1_3 = 772


class SSLError(OSError): ...


class SSLEOFError(SSLError): ...


class SSLSyscallError(SSLError): ...


class SSLWantReadError(SSLError): ...


class SSLWantWriteError(SSLError): ...


class SSLZeroReturnError(SSLError): ...


class SSLCertVerificationError(SSLError, ValueError): ...


CertificateError = SSLCertVerificationError


class SSLSocket: ...


class SSLContext:
    def __init__(self, protocol: int = PROTOCOL_TLS) -> None:
        self.protocol = protocol
        self.check_hostname = protocol == PROTOCOL_TLS_CLIENT
        self.verify_mode = CERT_REQUIRED if self.check_hostname else CERT_NONE
        self.options = self.verify_flags = 0
        self.post_handshake_auth = False

    def _accept_setting(self, *_: object, **__: object) -> None:
        pass

    set_alpn_protocols = set_ciphers = load_default_certs = set_default_verify_paths = _accept_setting

    def load_cert_chain(self, *_: object, **__: object) -> NoReturn:
        refuse("reading a certificate")

    load_verify_locations = load_cert_chain

    def wrap_socket[T](self, sock: T, *_: object, **__: object) -> T:
        """No socket here is ever connected, so there is no handshake to make."""
        return sock


def create_default_context(purpose: Purpose = Purpose.SERVER_AUTH, **_: object) -> SSLContext:
    return SSLContext(PROTOCOL_TLS_CLIENT if purpose == Purpose.SERVER_AUTH else PROTOCOL_TLS_SERVER)


def _create_unverified_context(*_: object, **__: object) -> SSLContext:
    return SSLContext()


def get_server_certificate(addr: Any, *_: object, **__: object) -> NoReturn:
    import socket

    socket.create_connection(addr)
    refuse("TLS")


_create_default_https_context = create_default_context
_create_stdlib_context = _create_unverified_context
