"""Makes preloading invisible, and adapts modules as they load.

A preloaded module is taken out of `sys.modules` and off its package. Importing it puts it back, with all that it
imported when it loaded. So `import urllib` still does not provide `urllib.request`.

This module is loaded before imports are recorded, so it imports next to nothing.
"""

import builtins
import sys
from importlib import _bootstrap
from posix import F_OK, access

from . import HOME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType, ModuleType
    from typing import Any

# What to do to a module when it has loaded, by its name.
adapters: "dict[str, Callable[[ModuleType], None]]" = {}

# Each is given a module's name, the error that it did not load with, and the frame that asked. The first to offer
# something else has its way.
rescuers: "list[Callable[[str, Exception, FrameType], ModuleType | None]]" = []

# Is told of each preloaded module as it is put back.
on_reveal: "Callable[[str], object]" = len

_adapted: "dict[str, ModuleType]" = {}

_preloaded: "dict[str, ModuleType]" = {}
_hidden: set[str] = set()
# The modules that each imported as it loaded; and for packages, the same followed all the way.
_needs: dict[str, set[str]] = {}
_closures: dict[str, list[str]] = {}
# The submodules that were taken off their packages.
_detached: "dict[str, tuple[ModuleType, str]]" = {}

_loading: list[str] = []
_recording = False

_modules = sys.modules
_real_find_and_load: "Callable[[str, object], ModuleType]" = vars(_bootstrap)["_find_and_load"]
_real_import = builtins.__import__


def _find_and_load(name: str, import_: object) -> "ModuleType":
    """Stands where CPython looks for a module that is not in `sys.modules`. A finder would cost far more."""
    if name in _modules:
        return _real_find_and_load(name, import_)
    if name in _hidden and not _is_overridden(name):
        _reveal(name)
        return _modules[name]
    try:
        return _load_recording(name, import_) if _recording else _load(name, import_)
    except Exception as error:
        for rescue in rescuers:
            if (other := rescue(name, error, sys._getframe(1))) is not None:
                return other
        raise


def is_preloading() -> bool:
    return _recording


def is_preloaded(name: str) -> bool:
    return name in _preloaded


def peek(name: str) -> "Any":
    """A top-level module, which stays out of sight if it is."""
    return _preloaded[name] if name in _hidden else _real_import(name)


def now_loading() -> list[str]:
    return _loading


def load_anew(name: str) -> None:
    """Has a preloaded module that is still hidden be loaded again when it is imported."""
    _hidden.discard(name)


def _is_overridden(name: str) -> bool:
    """Whether a file beside the snippet has the module's name, or a stand-in has taken its package's place."""
    package = name.rpartition(".")[0]
    if package in _modules and package in _preloaded:
        return _modules[package] is not _preloaded[package]
    return access(f"{HOME}/{name.partition('.')[0]}.py", F_OK)


def _reveal(wanted: str) -> None:
    for name in _closures.get(wanted) or _closure(wanted):
        if name in _hidden:
            _hidden.remove(name)
            module = _modules.setdefault(name, _preloaded[name])
            if name in _detached:
                package, attribute = _detached[name]
                vars(package).setdefault(attribute, module)
            on_reveal(name)


def _load(name: str, import_: object) -> "ModuleType":
    module = _real_find_and_load(name, import_)
    # A package may import the very submodule that was asked for, and then it has been through here already.
    if name in adapters and _adapted.get(name) is not module:
        _adapted[name] = module
        adapters[name](module)
    return module


# CPython leaves its own machinery out of an `ImportError`'s traceback, by the name of the file. Code tells a module
# that is not there from one that fails to load by whether anything is left.
for _machinery in _find_and_load, _load:
    _machinery.__code__ = _machinery.__code__.replace(co_filename=_real_find_and_load.__code__.co_filename)


def _load_recording(name: str, import_: object) -> "ModuleType":
    package = name.rpartition(".")[0]
    if package and package not in _modules:
        # First, so that the package is not taken to be something that its submodule brought in.
        _real_import(package)
    before = set(_modules)
    needs = _needs.setdefault(name, set())
    needs.add(package)
    _loading.append(name)
    try:
        return _load(name, import_)
    finally:
        _loading.pop()
        for added in _modules.keys() - before:
            needs.add(added)
            # An alias such as `pyexpat.errors` was never loaded, and comes back with the module that made it.
            _needs.setdefault(added, {name})


def recording_import(
    name: str,
    globals: "Any" = None,  # noqa: A002 (the names are `__import__`'s)
    locals: "Any" = None,  # noqa: A002
    fromlist: "Any" = (),
    level: int = 0,
) -> "ModuleType":
    """Notes the imports of modules that are loaded already, which `_find_and_load` never hears of."""
    module = _real_import(name, globals, locals, fromlist, level)
    if _loading:
        target = getattr(module, "__name__", name) if level else name
        _needs[_loading[-1]].update([target], (f"{target}.{item}" for item in fromlist or ()))
    return module


class Preloading:
    """What is imported within this context is hidden at its end."""

    def __enter__(self) -> None:
        global _recording
        _recording = True
        vars(_bootstrap)["_find_and_load"] = _find_and_load
        vars(builtins)["__import__"] = recording_import

    def __exit__(self, *_: object) -> None:
        global _recording
        _recording = False
        vars(builtins)["__import__"] = _real_import
        _hide()


def _hide() -> None:
    loaded = sorted(name for name in _needs.keys() & _modules.keys() if not name.startswith("_partex"))
    for name in loaded:
        _preloaded[name] = _modules.pop(name)
        _hidden.add(name)
    packages = {name.rpartition(".")[0] or name for name in loaded} & _preloaded.keys()
    _closures.update((name, _closure(name)) for name in packages)
    for name in loaded:
        module = _preloaded[name]
        package_name, _, attribute = name.rpartition(".")
        package = _preloaded.get(package_name) or _modules.get(package_name)
        if package and vars(package).get(attribute) is module and name not in _closures.get(package_name, ()):
            del vars(package)[attribute]
            _detached[name] = package, attribute


def _closure(name: str) -> list[str]:
    """A module that is in sight has brought back all that it needs already."""
    found = {name}
    pending = [name]
    while pending:
        new = (_needs[pending.pop()] & _hidden) - found
        found |= new
        pending += new
    return sorted(found)
