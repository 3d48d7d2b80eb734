"""Wheels and projects: compiles them, loads them ahead of the runs, and tells the host what is in them."""

import marshal
import sys
from contextlib import suppress
from importlib._bootstrap_external import MAGIC_NUMBER
from types import ModuleType
from typing import Any

from . import PROJECT, WHEELS, dependencies, imports, scheduler
from .channel import send

_PATHS = [PROJECT, f"{PROJECT}/src", f"{PROJECT}/lib", WHEELS]

# Says that the file is not to be checked against its source, and leaves the source's hash blank.
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)


def bytecode(source: bytes) -> None:
    """Source that does not compile gets no answer, and raises when it is imported."""
    with suppress(Exception):
        code = compile(source, "", "exec", dont_inherit=True)
        send("answered", {}, MAGIC_NUMBER + _UNCHECKED + marshal.dumps(code))


def preload(names: list[str], fallbacks: dict[str, list[tuple[int, int]]]) -> None:
    sys.path += _PATHS
    if fallbacks:
        dependencies.install(fallbacks)
    with imports.Preloading():
        for name in names:
            send("answered", {}, name.encode())
            load(name)
        tidy()


def load(name: str) -> BaseException | None:
    """Imports a module, or gives what stopped that."""
    before = set(sys.modules)
    try:
        __import__(name)
    except BaseException as error:
        # What a broken package got as far as loading must not be importable without it.
        for added in sorted(sys.modules.keys() - before):
            if (package := added.rpartition(".")[0]) and package not in sys.modules:
                del sys.modules[added]
        return error
    return None


def tidy() -> None:
    """Undoes what loading did that every run would otherwise inherit."""
    scheduler.forget()
    for name in ("random", "numpy.random"):
        if name in sys.modules:
            sys.modules[name].seed(0)


def introspect(questions: bytes) -> None:
    from json import dumps, loads

    asked = loads(questions)
    modules: set[str] = set()
    failures = {}
    for name in asked["modules"]:
        parts = name.split(".")
        for module in (".".join(parts[: count + 1]) for count in range(len(parts))):
            if module not in failures and (error := load(module)) is None:
                modules.add(module)
                continue
            if (
                module not in failures
                and error
                and not (isinstance(error, ModuleNotFoundError) and error.name == module)
            ):
                failures[module] = dependencies.reason(error)
            break
    answers: dict[str, object] = {"modules": sorted(modules), "failures": failures, "replaced": dependencies.replaced}
    answers |= _look_into(asked["listed"], asked["routes"])
    send("answered", {}, dumps(answers).encode())


def _look_into(listed: list[str], routes: list[str]) -> dict[str, object]:
    members, missing, parameters = {}, [], {}
    for name in listed:
        with suppress(Exception):
            owner = _follow(name)
            is_module = isinstance(owner, ModuleType)
            members[name] = list(
                getattr(owner, "__all__", [it for it in dir(owner) if not (is_module and it[0] == "_")])
            )
    for route in routes:
        with suppress(Exception):
            owner_route, _, name = route.rpartition(".")
            if isinstance(owner := _follow(owner_route), ModuleType) and not hasattr(owner, name):
                missing.append(route)
            elif names := _parameters(getattr(owner, name)):
                parameters[route] = names
    return {"members": members, "missing": missing, "parameters": parameters}


def _follow(route: str) -> Any:
    """Calls nothing: a class stands for its instances, and the result of anything else is unknown."""
    top, *names = route.split(".")
    found = sys.modules[top]
    for name in names:
        found = getattr(found, name.removesuffix("()"))
        if name.endswith("()") and not isinstance(found, type):
            raise LookupError(route)
    return found


def _parameters(function: Any) -> list[str]:
    from inspect import Parameter, signature

    # One of numpy's functions of single elements takes a number as gladly as an array.
    if not callable(function) or (type(function).__name__ == "ufunc" and not function.signature):
        return []
    positional = [it.name for it in signature(function).parameters.values() if it.kind < Parameter.VAR_POSITIONAL]
    return positional[1:] if positional[:1] == ["self"] else positional
