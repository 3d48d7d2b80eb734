"""What the context handed to the snippet, and how the snippet changed it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from opcode import opmap
from types import FunctionType

from .likeness import DEPTH, SCALARS, fields, is_container, is_own_class, is_own_object, labels, members, show

_MOST = 2000
_STORE = opmap["STORE_ATTR"]

# Each value and each object in one, with how its parts looked when it was handed over.
_given: list[tuple[str, object, dict[str, str]]] = []


def give[T](label: str, value: T) -> T:
    """Names the objects in a value, and remembers how it looks."""
    if len(_given) < _MOST and not isinstance(value, SCALARS):
        fresh: list[tuple[str, object]] = [(label, value)] if is_container(value) else []
        _name(label, value, fresh, DEPTH)
        _given.extend((path, part, _parts(path, part)) for path, part in fresh)
    return value


def roots() -> list[tuple[str, object]]:
    return [(label, value) for label, value, _ in _given]


def changes() -> Iterator[tuple[str, str]]:
    """Each part that is no longer as it was, with what it is now."""
    for label, value, before in _given.copy():
        kind: type = type(value)
        for name in _lazy_properties(kind):
            with suppress(Exception):
                getattr(value, name)
        after = _parts(label, value)
        yield from ((it, after.get(it, "deleted")) for it in before | after if before.get(it) != after.get(it))


@cache
def _lazy_properties(kind: type) -> list[str]:
    """Those that keep what they compute. Once all are read, it no longer shows which of them a version happened to."""

    def is_lazy(member: object) -> bool:
        getter = member.fget if isinstance(member, property) else None
        stores = isinstance(getter, FunctionType) and _STORE in getter.__code__.co_code[::2]
        return stores or isinstance(member, cached_property)

    return [name for base in kind.__mro__ if is_own_class(base) for name, it in vars(base).items() if is_lazy(it)]


def _name(label: str, value: object, fresh: list[tuple[str, object]], depth: int) -> None:
    if depth == 0 or type(value) in SCALARS or id(value) in labels:
        return
    if is_own_object(value):
        labels[id(value)] = value, label
        fresh.append((label, value))
    for path, part in members(label, value):
        _name(path, part, fresh, depth - 1)


def _parts(label: str, value: object) -> dict[str, str]:
    if is_container(value):
        return {label: show(value)}
    return {f"{label}.{name}": show(part) for name, part in fields(value).items()}
