"""Values written as the Python that a test would compare them with."""

import dataclasses
import enum
import math
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType
from typing import Any

from . import HOME, LIBRARIES

_MAX_LENGTH = 600
_MAX_ITEMS = 30
_MAX_DEPTH = 5
# A float with more digits than this has been through rounding.
_EXACT_DIGITS = 6

# An address, or a path that only the sandbox has.
_OF_THIS_RUN = re.compile(rf" at 0x[0-9a-f]+|{HOME}|{LIBRARIES}|snippet\.py|driver\.py")

# Classes whose `repr` is a call that makes them, by their module.
_SELF_WRITING = {
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "ipaddress": "IPv4Address IPv4Interface IPv4Network IPv6Address IPv6Interface IPv6Network",
    "uuid": "UUID",
}


class UnwritableError(Exception):
    pass


class Speller:
    """Keeps the imports that what it has written needs. `scope` has the names that a test has already."""

    def __init__(self, scope: dict[str, Any]) -> None:
        self.scope = scope
        self.imports: dict[str, tuple[str, str | None]] = {}

    def attempt(self, value: object) -> str | None:
        try:
            text = self.any(value, _MAX_DEPTH, approximates=True)
        except (UnwritableError, ValueError):
            return None
        return text if len(text) <= _MAX_LENGTH and not _OF_THIS_RUN.search(text) else None

    def module(self, name: str) -> str:
        self.imports[name] = name, None
        return name

    def name_of(self, definition: Any) -> str:
        """A class or a function that can be imported."""
        module, path = definition.__module__, definition.__qualname__
        outermost, *inner = path.split(".")
        found = getattr(sys.modules.get(module), outermost, None)
        for name in inner:
            found = getattr(found, name, None)
        if found is not definition or module == "__main__":
            raise UnwritableError
        if module == "builtins":
            return str(path)
        if module.partition(".")[0] in sys.stdlib_module_names:
            return f"{self.module(self.exporter(module, outermost))}.{path}"
        home = sys.modules[module]
        if self.scope.get(outermost, getattr(home, outermost)) is not getattr(home, outermost):
            return f"{self.module(module)}.{path}"
        self.imports[outermost] = module, outermost
        return str(path)

    def exporter(self, module: str, name: str) -> str:
        """`io` for `_io`, and `pathlib` for `pathlib._local`."""
        public = module.lstrip("_").partition("._")[0]
        if not hasattr(sys.modules.get(public), name):
            raise UnwritableError
        return public

    def any(self, value: Any, depth: int, *, approximates: bool) -> str:
        kind = type(value)
        if value is None or value is NotImplemented or kind in (bool, int, str, bytes, range, bytearray):
            return repr(value)
        if kind is float:
            return self.float(value, approximates=approximates)
        if not depth:
            raise UnwritableError
        if kind.__name__ in _SELF_WRITING.get(kind.__module__, "").split():
            text = repr(value).removeprefix(f"{kind.__module__}.")
            if "<" in text or "zoneinfo" in text or "NaN" in text:
                raise UnwritableError
            return f"{self.module(kind.__module__)}.{text}"
        if isinstance(value, enum.Enum) and value.name in kind.__members__:
            return f"{self.name_of(kind)}.{value.name}"
        if isinstance(value, (type, FunctionType, BuiltinFunctionType)):
            return self.name_of(value)
        if isinstance(value, PurePath):
            return f"{self.module('pathlib')}.Path({str(value)!r})"
        return self.collection(value, depth - 1, approximates=approximates)

    def float(self, value: float, *, approximates: bool) -> str:
        if math.isnan(value):
            raise UnwritableError
        if math.isinf(value):
            return f"float('{value}')"
        if not approximates or float(f"{value:.{_EXACT_DIGITS}g}") == value or value.is_integer():
            return repr(value)
        return f"{self.module('pytest')}.approx({float(f'{value:.9g}')!r})"

    def collection(self, value: Any, depth: int, *, approximates: bool) -> str:
        kind = type(value)

        def each(items: Iterable[object], *, exactly: bool = False) -> list[str]:
            if len(items := list(items)) > _MAX_ITEMS:
                raise UnwritableError
            return [self.any(item, depth, approximates=approximates and not exactly) for item in items]

        if kind is list:
            return f"[{', '.join(each(value))}]"
        if kind is tuple:
            return f"({', '.join(each(value))}{',' * (len(value) == 1)})"
        if kind in (dict, OrderedDict, defaultdict, Counter):
            pairs = zip(each(value.keys(), exactly=True), each(value.values()), strict=True)
            return f"{{{', '.join(f'{key}: {item}' for key, item in pairs)}}}"
        if kind.__module__ == "builtins" and isinstance(value, (set, frozenset)):
            return f"{{{', '.join(sorted(each(value, exactly=True)))}}}" if value else "set()"
        if kind is deque:
            return f"{self.module('collections')}.deque([{', '.join(each(value))}])"
        fields = _fields(value)
        written = zip(fields, each(fields.values(), exactly=not _only_stores(kind)), strict=True)
        text = f"{self.name_of(kind)}({', '.join(f'{name}={item}' for name, item in written)})"
        try:
            if (kind(**fields) == value) is True:
                return text
        except Exception:
            raise UnwritableError from None
        raise UnwritableError


def _fields(value: Any) -> dict[str, object]:
    """What to pass to make a dataclass or a named tuple again, less what its defaults give."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        defaults, fields = getattr(value, "_field_defaults", {}), dict(zip(value._fields, value, strict=True))
    elif dataclasses.is_dataclass(value):
        declared = [field for field in dataclasses.fields(value) if field.init]
        defaults, fields = (
            {it.name: it.default for it in declared},
            {it.name: getattr(value, it.name) for it in declared},
        )
    elif declared := getattr(type(value), "__attrs_attrs__", []):
        declared = [field for field in declared if field.init]
        defaults = {it.name.lstrip("_"): it.default for it in declared}
        fields = {it.name.lstrip("_"): getattr(value, it.name) for it in declared}
    else:
        raise UnwritableError
    return {name: item for name, item in fields.items() if name not in defaults or defaults[name] is not item}


def _only_stores(kind: type) -> bool:
    """Whether its constructor would take an approximate number without looking at it."""
    return not any(hasattr(kind, name) for name in ("__post_init__", "__attrs_attrs__"))
