"""A module of the project as the snippet: it is imported by its own name, and has the snippet's counters."""

import marshal
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType
from typing import Any

from . import PROJECT

_name = ""
_code = b""


def install(name: str, code: bytes, *, elsewhere: bool) -> None:
    """Comes before anything of the project's is loaded, so that all of that gets this version of the module."""
    global _name, _code
    _name, _code = name, code
    # Loaded now, they are a part of the snapshot.
    from . import accounts, other_machine  # noqa: F401

    if elsewhere:
        other_machine.install()
    sys.meta_path.insert(0, _Finder())


def module() -> Any:
    __import__(_name)
    return sys.modules[_name]


def enter(scope: dict[str, Any]) -> None:
    """Gives a driver the module's names."""
    scope.update((name, value) for name, value in vars(module()).items() if not name.startswith("__"))


def run_its_imports_again() -> None:
    """Shows the effects of the project's other modules, which had them before anything was reported."""
    subject = module()
    for name, other in list(sys.modules.items()):
        spec = getattr(other, "__spec__", None)
        if (
            other is not subject
            and spec
            and isinstance(spec.loader, SourceFileLoader)
            and str(spec.origin).startswith(PROJECT)
        ):
            # What registers itself may refuse to do so twice.
            with suppress(BaseException):
                exec(spec.loader.get_code(name) or "", vars(other).copy())


class _Finder:
    def find_spec(self, name: str, path: Any = None, _target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _name else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def get_code(self, _name: str) -> CodeType:
        code: CodeType = marshal.loads(_code)
        return code
