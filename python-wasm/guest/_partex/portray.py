"""Fuller descriptions of values, for people to read. These too run none of the user's code, and use up no iterator."""

import io
import sys
from collections import OrderedDict, deque
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from . import tables
from .describe import Describer, name_of

MISSING = object()

# Classes whose `repr` looks at nothing that the user's code could have supplied.
_SELF_CONTAINED = "datetime.date datetime.timedelta decimal.Decimal fractions.Fraction pathlib.PosixPath re.Pattern"
_SELF_CONTAINED += " re.Match uuid.UUID"
_ZONED = "datetime.datetime datetime.time"

_mro = vars(type)["__mro__"].__get__
_namespace = vars(type)["__dict__"].__get__
_module_of = vars(type)["__module__"].__get__


def portray(value: object) -> str:
    return _Portrayer(200, items=20, depth=3)(value)


def attribute(owner: object, name: str) -> object:
    """What an object has stored under a name. A property is not asked."""
    return _fields(owner).get(name, MISSING)


def _fields(value: object) -> dict[str, object]:
    fields = {}
    for kind in _mro(type(value)):
        for name, member in _namespace(kind).items() if _module_of(kind) != "builtins" else ():
            try:
                if type(member) is MemberDescriptorType and not name.startswith("__"):
                    fields[name] = member.__get__(value)
                elif type(member) is GetSetDescriptorType and name == "__dict__":
                    fields.update(dict.items(member.__get__(value)))
            except (AttributeError, TypeError):
                pass
    return vars(value) if _is(type(value), "types.SimpleNamespace") else fields


def _is(kind: type, names: str) -> bool:
    """Whether it is exactly one of these classes. None can be if its module has not been imported."""
    paths = (name.split(".") for name in names.split())
    return any(getattr(sys.modules.get(module), "__dict__", {}).get(name) is kind for module, name in paths)


class _Portrayer(Describer):
    def other(self, value: Any, depth: int) -> str:
        kind = type(value)
        name = name_of(kind)
        if _is(kind, _SELF_CONTAINED) or (_is(kind, _ZONED) and value.tzinfo is None):
            return repr(value)
        if _is(kind, _ZONED):
            return f"{value.replace(tzinfo=None)!r} in a time zone"
        if tables.is_table(value):
            shape = "x".join(map(str, value.shape))
            return f"<{name} {shape}: {self.any(tables.contents(value, self.most_items + 1), depth)}>"
        if any(_is(base, "numpy.number numpy.bool") for base in _mro(kind)) and _module_of(kind) == "numpy":
            return repr(value)
        if path := _path_of(value):
            return f"<file {path!r}>"
        if (inside := self.contents(value, depth)) is not None:
            return f"{name}({inside})"
        fields = _fields(value)
        if _is_member(kind) and type(member := fields.get("_name_")) is str:
            return f"{name}.{member}"
        if fields and (_module_of(kind) == "__main__" or _is(kind, "types.SimpleNamespace argparse.Namespace")):
            parts = (f"{key}={self.any(item, depth - 1)}" for key, item in fields.items() if type(key) is str)
            return f"{name}({self.join(parts, depth)})"
        return super().other(value, depth)

    def contents(self, value: Any, depth: int) -> str | None:
        """What a subclass of a builtin holds, read with the builtin's own methods."""
        kind = type(value)
        if issubclass(kind, BaseException):
            return self.items(vars(BaseException)["args"].__get__(value), depth)
        if issubclass(kind, dict):
            pairs = (OrderedDict if kind is OrderedDict else dict).items(value)
            return f"{{{self.pairs(pairs, depth)}}}"
        if issubclass(kind, tuple):
            return self.items(tuple.__iter__(value), depth)
        for base in (list, deque, set, frozenset):
            if issubclass(kind, base):
                return f"[{self.items(base.__iter__(value), depth)}]"
        return None


def _path_of(stream: Any) -> str | None:
    """The name of an open file, if each of its layers is the interpreter's own."""
    if type(stream) is io.TextIOWrapper:
        stream = stream.buffer
    if any(type(stream) is kind for kind in (io.BufferedReader, io.BufferedWriter, io.BufferedRandom)):
        stream = stream.raw
    name = vars(stream).get("name") if type(stream) is io.FileIO else None
    return name if type(name) is str else None


def _is_member(kind: type) -> bool:
    return any(_is(base, "enum.Enum") for base in _mro(kind))
