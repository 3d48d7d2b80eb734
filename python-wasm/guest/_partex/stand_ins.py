"""What a project gets in place of a module that does not import: enough for its own definitions to be made."""

import sys
from abc import ABCMeta
from collections.abc import Iterator
from functools import cached_property, update_wrapper
from importlib import import_module
from types import FunctionType
from typing import Any

from . import PROJECT, imports, outside
from .behaviour import call_log
from .channel import send

# High, since code that looks at a version mostly wants a recent one.
VERSION = "99.0.0"
_VERSIONS = {"__version__": VERSION, "__version_info__": (99, 0, 0), "__version_tuple__": (99, 0, 0)}
# The same, as a generated `_version` names them.
_GENERATED = {"version": VERSION, "VERSION": VERSION, "version_tuple": (99, 0, 0)}

# What Python will only take as a real class, by the end of its name.
_RAISABLE = {"Error": Exception, "Exception": Exception, "Warning": Warning}

# Packages that only bring part of the standard library to older versions, with the modules that have it here.
_BACKPORTS = {
    "typing_extensions": ("typing", "warnings", "collections.abc"),
    "importlib_metadata": ("importlib.metadata",),
    "importlib_resources": ("importlib.resources",),
    "backports.zoneinfo": ("zoneinfo",),
    "exceptiongroup": ("builtins",),
    "tomli": ("tomllib",),
}

_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "and", "or", "xor", "lshift", "rshift")

_classes: dict[str, type] = {}
_reported: set[str] = set()


def report(module: str) -> None:
    """Tells the host that a run has relied on a stand-in. What the project did with one as it loaded is in a note."""
    if not imports.is_preloading() and module not in _reported:
        _reported.add(module)
        send("stood_in", module)


class StandIn:
    """The module `_module`, or what the dotted `_route` leads to from there."""

    # `copy` looks into an instance before that has any of its own.
    _module = _route = ""

    def __init__(self, module: str, route: str) -> None:
        self._module, self._route = module, route

    def __repr__(self) -> str:
        return f"<stand-in for {self._route}>"

    def __getattr__(self, name: str) -> Any:
        for home in _BACKPORTS.get(self._route, ()):
            if hasattr(real := import_module(home), name) and not name.startswith("__"):
                return getattr(real, name)
        versions = _VERSIONS | _GENERATED if "version" in self._route else _VERSIONS
        if name == "__name__":
            return self._route.rpartition(".")[2]
        # Libraries recognise their own objects by such names.
        if name not in versions and name.startswith("_") and name.endswith("_"):
            raise AttributeError(name)
        report(self._module)
        member = type(self)(self._module, f"{self._route}.{name}")
        raisable = next((base for end, base in _RAISABLE.items() if name.endswith(end)), None)
        return versions.get(name) or (member._as_class(raisable) if raisable else member)

    def __call__(self, /, *arguments: object, **keywords: object) -> object:
        """As a decorator, it leaves what the definition does as it is."""
        outside.report(self._route, arguments, keywords)
        result = self._giving(type(self)(self._module, f"{self._route}()"))
        call_log.log(self._route, arguments, keywords, lambda: result)
        match arguments:
            case [FunctionType() as function] if self._route.endswith(".cached_property"):
                return cached_property(function)
            case [FunctionType() as function] if not keywords:
                return _Decorated(function, result)
            case [type() | classmethod() | staticmethod() | property() | _Decorated() as definition] if not keywords:
                return definition
        return result

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type, ...]:
        """One made-up base is enough for any class, and would not mix with a protocol or an enumeration."""
        first = next(base for base in bases if isinstance(base, StandIn))
        classes = (kind for base in bases if isinstance(kind := getattr(base, "__origin__", base), type))
        mixes = all(type(kind) in (type, ABCMeta, _BaseType) for kind in classes)
        return (self._as_class(self._base()),) if first is self and mixes else ()

    def _base(self) -> type:
        return Base

    def _as_class(self, base: type) -> type:
        if self._route not in _classes:
            _classes[self._route] = type(self.__name__, (base,), {"__module__": self._module, "__stand_in__": self})
        return _classes[self._route]

    def _giving[T](self, result: T) -> T:
        report(self._module)
        return result

    def _itself(self, *_: object) -> "StandIn":
        return self._giving(self)

    def _nothing(self, *_: object) -> None:
        self._giving(None)

    def _no(self, *_: object) -> bool:
        return self._giving(False)

    def _yes(self, *_: object) -> bool:
        return self._giving(True)

    __getitem__ = __enter__ = __neg__ = __invert__ = _itself
    __setitem__ = __delitem__ = __exit__ = _nothing
    __contains__ = __lt__ = __le__ = _no
    __bool__ = __gt__ = __ge__ = _yes

    def __instancecheck__(self, value: object) -> bool:
        return self.__subclasscheck__(type(value))

    def __subclasscheck__(self, kind: type) -> bool:
        return self._giving(issubclass(kind, _classes.get(self._route, ())))

    def __iter__(self) -> Iterator[object]:
        return self._giving(iter(()))

    def __index__(self) -> int:
        return self._giving(1)

    def __str__(self) -> str:
        return self._giving(self._route)

    __fspath__ = __str__

    def __format__(self, _: str) -> str:
        return str(self)


for _operator in _OPERATORS:
    setattr(StandIn, f"__{_operator}__", StandIn._itself)
    setattr(StandIn, f"__r{_operator}__", StandIn._itself)


class _Decorated:
    """A function that can also be used as `@group.command()` uses what `@click.group()` made."""

    def __init__(self, function: FunctionType, stand_in: StandIn) -> None:
        self.__function, self.__stand_in = function, stand_in
        update_wrapper(self, function)

    def __call__(self, /, *arguments: object, **keywords: object) -> object:
        return self.__function(*arguments, **keywords)

    def __get__(self, instance: object, owner: type | None = None) -> object:
        return self.__function.__get__(instance, owner)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__function if name.startswith("_") else self.__stand_in, name)


def _inherited(owner: Any, name: str) -> Any:
    """A module must get through `Order.model_rebuild()`. What is lacking later is left for the search to supply."""
    if imports.is_preloading() and sys._getframe(2).f_code.co_filename.startswith(PROJECT):
        return getattr(owner.__stand_in__, name)
    raise AttributeError(f"{name!r} would be inherited from {owner.__stand_in__!r}", name=name, obj=owner)


class _BaseType(ABCMeta):
    def __getattr__(cls, name: str) -> Any:
        return _inherited(cls, name)


class Base(metaclass=_BaseType):
    """Takes the place of a base class from a stand-in, and keeps the keywords that it is given."""

    __stand_in__ = StandIn("", "")

    def __init__(self, /, *arguments: object, **fields: object) -> None:
        report(self.__stand_in__._module)
        call_log.log(self.__stand_in__._route, arguments, fields, lambda: vars(self).update(fields))

    def __init_subclass__(cls, /, **_: object) -> None:
        super().__init_subclass__()

    def __class_getitem__(cls, _: object) -> type:
        return cls

    def __getattr__(self, name: str) -> Any:
        return _inherited(self, name)
