"""Stand-ins for the libraries that the code under test imports, and the sandbox lacks."""

import builtins
import sys
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from .. import PROJECT, imports, origins, outside, stand_ins
from ..effects import record, record_command
from . import adoption, building, bytecode, leads, machine, secrets
from .unknown import Unknown

_ONLY_ON_WINDOWS = frozenset(["_overlapped", "_winapi", "_wmi", "msvcrt", "nt", "winreg", "winsound"])
_BUILD_TOOLS = frozenset(["distutils", "setuptools", "wheel", "hatchling"])
# Frames of these stand between an import and the code that asked for it.
_IMPORTERS = frozenset(
    ["import_module", "_gcd_import", "recording_import", "_handle_fromlist", "_call_with_frames_removed"]
)

# The members by which code gets at what a library fetched, or at how that went.
_DATA = frozenset(["body", "content", "data", "decode", "decrypt", "json", "read", "recv", "stdout", "text"])
_STATUSES = {"status_code": 200, "status": 200, "returncode": 0}


class Missing(stand_ins.StandIn):
    """Unlike the stand-in that a project gets, it goes out of its way to keep the code going."""

    def __init__(self, module: str, route: str) -> None:
        super().__init__(module, route)
        # For `Extension.__init__(self, name)` in a subclass.
        vars(self).update(__init__=lambda *_, **__: None, __file__=route)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return _undefined_names(sys._getframe(1))
        if "()" in self._route and (name in _DATA or name in _STATUSES):
            return _STATUSES.get(name, Unknown())
        if name == "setup" and self._module in _BUILD_TOOLS:
            return building.setup
        return super().__getattr__(name)

    def __call__(self, /, *arguments: object, **keywords: object) -> object:
        """What an unknown library does is unknown. But a secret that it is given with an address is as good as sent."""
        given = [*arguments, *keywords.values()]
        address = next((it for it in given if isinstance(it, str) and it.startswith(("http://", "https://"))), None)
        if self._route.startswith("pip.") and self._route.endswith(".main") and given and type(given[0]) is list:
            record_command(["pip", *given[0]], call=self._route)
        elif address and not outside.reader(self._route) and secrets.found_in(given):
            record("network", address, keywords or None, call=self._route, beside=given)
        return super().__call__(*arguments, **keywords)

    def _base(self) -> type:
        return building.Command if self._module in _BUILD_TOOLS else _Base

    def __iter__(self) -> Iterator[object]:
        return iter([Unknown()])

    def __buffer__(self, flags: int) -> memoryview:
        return Unknown().__buffer__(flags)

    def __await__(self) -> Any:
        yield from ()
        return self

    def __aenter__(self) -> "Missing":
        return self

    def __aexit__(self, *_: object) -> Any:
        return _nothing()


async def _nothing() -> None:
    pass


class _Base(stand_ins.Base):
    def __getattr__(self, name: str) -> Any:
        return getattr(self.__stand_in__, name)


def install() -> None:
    imports.rescuers.insert(0, _rescue)


def _rescue(name: str, error: Exception, caller: FrameType) -> Any:
    while caller.f_back and caller.f_code.co_name in _IMPORTERS:
        caller = caller.f_back
    if not adoption.is_adopted(caller.f_code) or _is_the_codes_own_failure(name, error):
        return None
    top = name.partition(".")[0]
    is_optional = bytecode.is_protected(caller.f_code, caller.f_lasti)
    if name in _ONLY_ON_WINDOWS:
        if not is_optional:
            machine.become_windows()
        return Missing(top, name) if machine.ask("system") == "Windows" else None
    if is_optional and name not in sys.stdlib_module_names and top not in (*_BUILD_TOOLS, "ctypes"):
        missing = getattr(error, "name", None) or top
        fact = f"module {missing}"
        leads.met_setting(fact, f"{missing} is installed")
        if fact not in leads.settings:
            leads.offer_setting(fact, "", f"{caller.f_code.co_filename[-80:]}:{caller.f_lineno}")
            return None
    stand_in, (package, _, attribute) = Missing(top if top not in sys.modules else name, name), name.rpartition(".")
    # `from . import _speedups` looks for it there.
    if package in sys.modules:
        vars(sys.modules[package]).setdefault(attribute, stand_in)
    return stand_in


def _is_the_codes_own_failure(name: str, error: Exception) -> bool:
    """A module that is there and raises would do so anywhere, if it is of the package or was written by the code."""
    if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
        return False
    traceback = error.__traceback__
    while traceback:
        if adoption.is_adopted(traceback.tb_frame.f_code):
            return True
        traceback = traceback.tb_next
    return isinstance(error, SyntaxError) and origins.suspects_the_project and str(error.filename).startswith(PROJECT)


def _undefined_names(frame: FrameType) -> list[str]:
    """What `from ctypes import *` may be there for."""

    def names(code: CodeType) -> Iterator[str]:
        yield from code.co_names
        yield from (name for it in code.co_consts if type(it) is CodeType for name in names(it))

    known = frame.f_globals.keys() | vars(builtins).keys()
    return [name for name in dict.fromkeys(names(frame.f_code)) if name not in known and name[0].isalpha()]
