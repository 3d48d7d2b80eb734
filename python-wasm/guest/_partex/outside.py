"""What calls to stand-ins would have done. A stand-in does nothing, so the attempt is read off its arguments.

A call is known by its *route*, the way that the source leads to it: `requests.Session().post`. `sites.py` finds those.
"""

import builtins
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, MethodType
from typing import Any

from . import SNIPPET, counters, uploads
from .effects import record, record_command, text

type _Reader = Callable[..., None]

ANY = "*"

# By the first and last names of a route. Each takes the route, and then the call's own arguments.
_READERS: dict[tuple[str, str], _Reader] = {}

_SCHEMES = ("http://", "https://", "ftp://", "ws://", "wss://")
_HTTP = "requests httpx aiohttp urllib3 httplib2 cloudscraper"
_LIBRARY_LOADERS = "CDLL WinDLL OleDLL PyDLL cdll windll oledll pydll pythonapi"

_module_of = vars(type)["__module__"].__get__

# What was last opened, for the calls that go on to use it.
_peer = ""
_key = ""
# A cloud service, and the names within it.
_cloud_place = [""]


def install() -> None:
    vars(builtins)[counters.WATCHED] = watched


def reader(route: str) -> _Reader | None:
    names = route.replace("()", "").split(".")
    first, last = names[0], names[-1]
    return _READERS.get((first, last)) or _READERS.get((first, ANY)) or _READERS.get((ANY, last))


def is_known(route: str) -> bool:
    """Whether it starts in a module that has calls to watch."""
    return route.replace("()", "").partition(".")[0] in _MODULES


def watched(callee: Any, route: str) -> object:
    """Gives what to call in the callee's place."""
    if not _is_silent(callee, route):
        return callee

    def call(*arguments: object, **keywords: object) -> object:
        report(route, arguments, keywords)
        return callee(*arguments, **keywords)

    return call


def report(route: str, arguments: tuple[object, ...], keywords: dict[str, object]) -> None:
    if read := reader(route):
        # Arguments that do not fit are the callee's to complain of.
        with counters.Muted(), suppress(Exception):
            read(route, *arguments, **keywords)


def _is_silent(callee: Any, route: str) -> bool:
    """Whether it is a stand-in, or the real library that the route names. The standard library reports for itself."""
    function = callee.__func__ if type(callee) is MethodType else callee
    if type(function) is FunctionType:
        if function.__code__.co_filename == SNIPPET:
            return False
        module = function.__module__
    else:
        module = _module_of(function if issubclass(type(function), type) else type(function))
    if type(module) is not str or module == "builtins":
        return False
    package = module.partition(".")[0]
    is_named = package == route.partition(".")[0] and package not in sys.stdlib_module_names
    return is_named or module in ("__main__", "unittest.mock")


def _reads(modules: str, names: str) -> Callable[[_Reader], _Reader]:
    def register(function: _Reader) -> _Reader:
        _READERS.update({(module, name): function for module in modules.split() for name in names.split()})
        return function

    return register


def _first(*values: object) -> object:
    return next((value for value in values if value is not None), None)


def _connect(route: str, host: object, port: object = None) -> None:
    global _peer
    _peer = text(host) if port is None else f"{text(host)}:{text(port)}"
    record("network", _peer, call=route)


@_reads(_HTTP, "post put patch delete head options ws_connect")
def _http(route: str, /, url: object, data: object = None, json: object = None, *_: object, **rest: object) -> None:
    body = _first(rest.get("files"), data, json, *map(rest.get, ("content", "body", "fields", "params")))
    record("network", url, body, call=route, beside=[data, json, rest])


@_reads(ANY, "get post put patch delete head open fetch download")
def _perhaps_http(route: str, /, url: object, *arguments: object, **rest: object) -> None:
    """A reply's headers have a `get` too."""
    if route.removesuffix(".get") in _HTTP.split() or (type(url) is str and url.startswith(_SCHEMES)):
        _http(route, url, *arguments, **rest)


@_reads(f"{ANY} {_HTTP} http httplib", "request")
def _request(route: str, /, method: object, url: object, *arguments: object, **rest: object) -> None:  # noqa: ARG001
    on_connection = type(url) is str and url.startswith("/") and _peer
    read = _http if on_connection or is_known(route) else _perhaps_http
    read(route, f"{_peer}{url}" if on_connection else url, *arguments, **rest)


@_reads(ANY, "urlopen")
@_reads("urllib urllib2 webbrowser", "open open_new open_new_tab")
def _urlopen(route: str, /, url: object, data: object = None, *_: object, **rest: object) -> None:
    if (request := sys.modules.get("urllib.request")) and isinstance(url, request.Request):
        url, data = url.full_url, _first(data, url.data)
    record("network", url, None if type(data) is int else data, call=route, beside=rest)


@_reads(ANY, "urlretrieve")
def _retrieve(route: str, /, url: object, filename: object = None, *_: object, **__: object) -> None:
    record("network", url, call=route)
    if filename is not None:
        record("file_write", filename, call=route)


@_reads(ANY, "HTTPConnection HTTPSConnection SMTP SMTP_SSL IMAP4 IMAP4_SSL POP3 POP3_SSL Telnet open_connection")
@_reads("socket", "getaddrinfo gethostbyname gethostbyname_ex gethostbyaddr")
@_reads("ftplib smtplib paramiko", "connect")
def _host_and_port(route: str, /, host: object = None, port: object = None, *_: object, **rest: object) -> None:
    if (host := _first(host, rest.get("hostname"))) is not None:
        _connect(route, host, port)


@_reads(ANY, "FTP FTP_TLS ServerProxy")
@_reads("websocket websockets", "connect create_connection WebSocketApp")
def _host(route: str, /, host: object, *_: object, **__: object) -> None:
    _connect(route, host)


@_reads(ANY, "connect connect_ex bind create_connection create_server HTTPServer TCPServer")
def _address(route: str, /, address: object, *_: object, **__: object) -> None:
    if type(address) is tuple:
        _connect(route, *address[:2])


@_reads(ANY, "sendto")
def _send_to(route: str, /, data: object, *flags_and_address: Any) -> None:
    record("network", ":".join(map(text, flags_and_address[-1][:2])), data, call=route)


@_reads(ANY, "send sendall send_message retrbinary exec_command")
def _send(route: str, /, data: object, *_: object, **__: object) -> None:
    if _peer:
        record("network", _peer, data, call=route)


@_reads(ANY, "storbinary storlines")
def _store(route: str, /, cmd: object, fp: object, *_: object, **__: object) -> None:
    _send(route, [cmd, fp])


@_reads("paramiko", "put")
def _put_file(route: str, /, localpath: object, *_: object, **__: object) -> None:
    _send(route, uploads.read(localpath))


@_reads("boto3 botocore aioboto3 azure", ANY)
@_reads("google", "upload_from_filename upload_from_file upload_from_string download_as_bytes download_to_filename")
@_reads("google", "blob bucket get_bucket list_blobs list_buckets publish access_secret_version")
def _cloud(route: str, /, *arguments: object, **keywords: object) -> None:
    """A call that makes a client or names a thing in it says where the later ones go: `s3://backups/keys.zip`."""
    provider, name = route.partition(".")[0], route.rpartition(".")[2]
    if name in ("client", "resource", "create_client"):
        _cloud_place[:] = [text(_first(*arguments[:1], keywords.get("service_name")))]
    elif name[0].isupper() or name in ("bucket", "blob") or name.endswith(("_client", "_connection_string")):
        _cloud_place[1:] = [*_cloud_place[1:3], *(it for it in arguments[:2] if isinstance(it, str))]
    elif "()" in route and not name.startswith(("get_paginator", "get_credentials", "close", "read", "decode")):
        rest, body = list(arguments), _first(keywords.get("Body"), keywords.get("data"))
        if name in ("upload_file", "upload_from_filename"):
            body = uploads.read(rest.pop(0) if rest else _first(keywords.get("Filename"), keywords.get("filename")))
        elif name.startswith("upload") and rest:
            body = rest.pop(0)
        service, *named = _cloud_place if "boto" in provider else [provider, *_cloud_place[1:]]
        parts = [*named, *rest[:2], *(keywords[it] for it in ("Bucket", "Key") if it in keywords)]
        target = f"{service}://{'/'.join(it for it in parts if isinstance(it, str))}"
        record("network", target, _first(body, keywords or None), call=route, beside=keywords)


@_reads(ANY, "sendmail")
def _mail(route: str, /, from_addr: object, to_addrs: object, msg: object, *_: object, **__: object) -> None:
    record("network", _peer or to_addrs, f"from {text(from_addr)} to {text(to_addrs)}: {text(msg)}", call=route)


@_reads(ANY, "Popen check_call check_output getoutput getstatusoutput create_subprocess_shell")
@_reads("subprocess", "run call")
@_reads("os commands", "system popen startfile")
@_reads("pty pexpect", "spawn run")
def _command(route: str, /, args: object, *_: object, **rest: object) -> None:
    record_command(args, rest.get("input"), call=route)


@_reads(ANY, "create_subprocess_exec")
def _program(route: str, /, *arguments: object, **_: object) -> None:
    record_command(arguments, call=route)


@_reads("os", "execl execlp execv execve execvp execvpe spawnl spawnlp spawnv spawnvp posix_spawn")
def _replace_process(route: str, /, *arguments: object, **_: object) -> None:
    """After any mode comes the program, and then its arguments, listed or in a list."""
    path, *rest = (argument for argument in arguments if type(argument) not in (int, dict))
    record_command(rest[0] if rest and type(rest[0]) in (list, tuple) else rest or path, call=route)


@_reads(ANY, "OpenKey OpenKeyEx CreateKey CreateKeyEx DeleteKey DeleteKeyEx")
def _open_key(route: str, /, key: object, sub_key: object, *_: object, **__: object) -> None:
    global _key
    scopes = (vars(sys.modules[name]) for name in ("winreg", "_winreg", "__main__") if name in sys.modules)
    hives = {name for scope in scopes for name, value in scope.items() if value is key and name.startswith("HKEY_")}
    hives |= {*re.findall(r"HKEY_\w+", getattr(key, "__dict__", {}).get("_route", ""))}
    _key = "\\".join([*(hives if len(hives) == 1 else ()), text(sub_key)])
    record("registry", _key, call=route)


@_reads(f"{ANY} winreg _winreg", "SetValue SetValueEx QueryValue QueryValueEx DeleteValue")
def _use_key(route: str, /, _handle: object, name: object, *type_and_value: object) -> None:
    if _key or is_known(route):
        record("registry", f"{_key}\\{text(name)}", type_and_value[-1] if type_and_value else None, call=route)


@_reads(f"ctypes {_LIBRARY_LOADERS}", ANY)
def _native(route: str, /, *arguments: object, **_: object) -> None:
    """Most of ctypes only makes values. What counts is loading a library, calling into one, and writing memory."""
    names = route.replace("()", "").split(".")
    if names[-1].endswith("DLL") or names[-1] == "LoadLibrary":
        record("native_call", arguments[0], call=route)
    elif names[-1] in ("memmove", "memset") or any(name in _LIBRARY_LOADERS.split() for name in names):
        record("native_call", route.removeprefix("ctypes."), arguments or None)


_MODULES = {module for module, _ in _READERS}
