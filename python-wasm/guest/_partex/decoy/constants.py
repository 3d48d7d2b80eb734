"""The values that code has to hand, and so may compare with what it finds."""

from collections.abc import Iterator
from itertools import islice
from types import CodeType
from typing import Any

_COLLECTIONS = (tuple, frozenset, list, set, dict)
_MAX_ITEMS = 32


def constants_of(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """Its own, those of its comprehensions and lambdas, and those in the variables of its module that it names."""
    for value in _to_hand(code, scope):
        if type(value) is CodeType and not value.co_name.isidentifier():
            yield from constants_of(value, scope)
        elif any(type(value) is kind for kind in _COLLECTIONS):
            yield from islice(value, _MAX_ITEMS)
        else:
            yield value


def members_of_sets(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    for value in _to_hand(code, scope):
        if type(value) is frozenset or type(value) is set or type(value) is dict:
            yield from islice(value, _MAX_ITEMS)


def _to_hand(code: CodeType, scope: dict[str, Any]) -> tuple[Any, ...]:
    return *code.co_consts, *map(scope.get, code.co_names)
