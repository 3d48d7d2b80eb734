"""What the machine says of itself. Each answer to the code under test comes with leads to other answers."""

import getpass
import locale
import os
import platform
import pwd
import socket
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple, Self

from .. import origins
from . import adoption, leads, secrets
from .constants import members_of_sets
from .secrets import HOME


class _Fact(NamedTuple):
    words: str
    usual: str
    others: tuple[str, ...] = ()


_FACTS = {
    "host": _Fact("the host name", secrets.marker_for("the host name")),
    "user": _Fact("the user", secrets.marker_for("the user's name")),
    "system": _Fact("the platform", "Linux", ("Windows", "Darwin")),
    "release": _Fact("the system's release", "6.1.0"),
    "machine": _Fact("the processor", "x86_64"),
    "locale": _Fact("the locale", "en_US"),
    "processors": _Fact("the number of processors", "8", ("1", "64")),
    "uid": _Fact("the user's id", "1000", ("0",)),
}
_PLATFORMS = {"Linux": ("linux", "posix"), "Windows": ("win32", "nt"), "Darwin": ("darwin", "posix")}

_VARIABLES = {"HOME": HOME, "PATH": os.defpath, "SHELL": "/bin/bash", "LANG": "en_US.UTF-8"}
_OF_WINDOWS = {"USERPROFILE": HOME, "APPDATA": f"{HOME}/AppData/Roaming", "LOCALAPPDATA": f"{HOME}/AppData/Local"}
_OF_WINDOWS |= {"TEMP": "/tmp", "TMP": "/tmp", "PROGRAMDATA": "/ProgramData", "SYSTEMROOT": "/Windows"}
_VARIABLE = "variable "

_MAX_WISHES = 3
_HARDWARE_ADDRESS = 0x02_00_5E_10_20_30


class Spy(str):
    """The answer about a fact. Whatever the code compares it with would be another answer to give."""

    fact = ""

    @classmethod
    def of(cls, fact: str, value: str) -> Self:
        spy = cls(value)
        spy.fact = fact
        return spy

    def _wish(self, wanted: object) -> None:
        if adoption.is_adopted(sys._getframe(2).f_code):
            for value in islice(wanted if type(wanted) is tuple else [wanted], _MAX_WISHES):
                if type(value) is str and value and value != str.__str__(self):
                    leads.offer_setting(self.fact, value, leads.site_of(2))

    def __hash__(self) -> int:
        """`name in {"a", "b"}` compares nothing."""
        caller = sys._getframe(1)
        if adoption.is_adopted(caller.f_code):
            sets = members_of_sets(caller.f_code, caller.f_globals)
            self._wish(tuple(it for it in sets if type(it) is str))
        return str.__hash__(self)

    def split(self, *arguments: Any, **keywords: Any) -> list[str]:
        return [Spy.of(self.fact, part) for part in str.split(self, *arguments, **keywords)]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, (str.__str__(self),)


def _comparing(name: str) -> Callable[..., object]:
    def compare(self: Spy, other: object, *rest: object) -> object:
        self._wish(other)
        return getattr(str, name)(self, other, *rest)

    return compare


def _tidying(name: str) -> Callable[..., Spy]:
    return lambda self, *arguments: Spy.of(self.fact, getattr(str, name)(self, *arguments))


for _name in ("__eq__", "__ne__", "__contains__", "startswith", "endswith", "find"):
    setattr(Spy, _name, _comparing(_name))
for _name in ("lower", "upper", "casefold", "strip"):
    setattr(Spy, _name, _tidying(_name))


def value(fact: str) -> str:
    return leads.settings.get(fact, _FACTS[fact].usual)


def ask(fact: str) -> str:
    answer = value(fact)
    if origin := origins.find():
        leads.met_setting(fact, f"{_FACTS[fact].words} is {answer}")
        for other in _FACTS[fact].others if fact not in leads.settings else ():
            leads.offer_setting(fact, other, str(origin.within or origin.line))
    return answer if _FACTS[fact].others else Spy.of(fact, answer)


def install() -> None:
    def uname() -> list[str]:
        return [ask("system"), ask("host"), ask("release"), "#1 SMP", ask("machine")]

    def user() -> pwd.struct_passwd:
        return pwd.struct_passwd(ask("user"), "x", 1000, 1000, "", HOME, "/bin/bash")  # type: ignore[call-arg, arg-type]

    _answer(socket, "gethostname getfqdn", lambda: ask("host"))
    _answer(platform, "node", lambda: ask("host"))
    _answer(platform, "system", lambda: ask("system"))
    _answer(platform, "release", lambda: ask("release"))
    _answer(platform, "machine processor", lambda: ask("machine"))
    _answer(platform, "platform", lambda: f"{ask('system')}-{value('release')}-{value('machine')}")
    _answer(platform, "architecture", lambda: ("64bit", "ELF"))
    _answer(platform, "uname", lambda: platform.uname_result(*uname()))
    _answer(os, "uname", lambda: os.uname_result(uname()))
    _answer(os, "getlogin", lambda: ask("user"))
    _answer(getpass, "getuser", lambda: ask("user"))
    _answer(pwd, "getpwuid getpwnam", user)
    _answer(os, "getuid geteuid", lambda: int(ask("uid")))
    _answer(os, "cpu_count process_cpu_count", lambda: int(ask("processors")))
    _answer(locale, "getlocale getdefaultlocale", lambda: (ask("locale"), "UTF-8"))
    _answer(uuid, "getnode", lambda: _HARDWARE_ADDRESS)
    setattr(platform.uname_result, "processor", property(lambda _: ask("machine")))  # noqa: B010
    _vary(sys, "platform", 0)
    _vary(os, "name", 1)
    _watch_variables(type(os.environ))
    os.environ.update(_VARIABLES | {name: _secret(name) for name in secrets.VARIABLES})
    os.environ["USER"] = value("user")


def settle() -> None:
    """Applies the settings. A prefix's own secrets would not be recognisable."""
    os.environ.update({name: _secret(name) for name in os.environ if secrets.is_secret_name(name)}, HOME=HOME)
    os.environ.update(_OF_WINDOWS if value("system") == "Windows" else {})
    for fact, setting in leads.settings.items():
        if (name := fact.removeprefix(_VARIABLE)) != fact:
            with suppress(ValueError, OSError):
                os.environ[name] = setting or _secret(name)


def become_windows() -> None:
    """For code that could not get any further elsewhere."""
    leads.settings["system"] = "Windows"
    os.environ.update(_OF_WINDOWS)


def _answer(module: ModuleType, names: str, answer: Callable[[], object]) -> None:
    vars(module).update(dict.fromkeys(names.split(), lambda *_, **__: answer()))


def _vary(module: ModuleType, name: str, column: int) -> None:
    """Only the code under test is told that this is Windows. The standard library would stop working."""

    def get(_: object) -> object:
        is_asked = adoption.is_adopted(sys._getframe(1).f_code) and vars(module)[name] == _PLATFORMS["Linux"][column]
        return _PLATFORMS[ask("system")][column] if is_asked else vars(module)[name]

    member = property(get, lambda _, new: vars(module).update({name: new}))
    module.__class__ = type("module", (ModuleType,), {name: member})


def _secret(variable: str) -> str:
    return secrets.marker_for(f"${variable}")


def _watch_variables(environ: type[Any]) -> None:
    get = environ.__getitem__

    def __getitem__(self: Any, name: object) -> object:  # noqa: N807
        if self is not os.environ or type(name) is not str or not (origin := origins.find(direct=True)):
            return get(self, name)
        fact = _VARIABLE + name
        leads.met_setting(fact, f"${name} is {leads.settings.get(fact) or 'set'}")
        try:
            if name.upper() in _OF_WINDOWS and value("system") == "Windows":
                ask("system")
                name = name.upper()
            return Spy.of(fact, get(self, name))
        except KeyError:
            if secrets.is_secret_name(name):
                return Spy.of(fact, _secret(name))
            other = ("system", "Windows") if name.upper() in _OF_WINDOWS else (fact, "")
            leads.offer_setting(*other, str(origin.within or origin.line))
            raise

    environ.__getitem__ = __getitem__
