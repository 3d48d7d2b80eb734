"""Makes the interpreter pass for another machine on another day. What then comes out otherwise is not asserted.

The seed of string hashes is fixed when the interpreter starts. So what depends on it is changed instead: the result
of `hash`, and the order in which a set gives its items.
"""

import ast
import builtins
import os
import random
import struct
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from .trees import Transformer, call, located

_SET = "<set>"
_DAY = 24 * 60 * 60
_OPERATIONS = "__and__ __or__ __rand__ __ror__ __rsub__ __rxor__ __sub__ __xor__ copy difference intersection union"


def install() -> None:
    real_hash, real_id, real_size, real_calcsize = hash, id, sys.getsizeof, struct.calcsize
    turned_set = _turned(set)
    vars(builtins).update(
        {_SET: turned_set},
        hash=lambda value: real_hash(value) ^ 0x5BD1E995,
        id=lambda value: real_id(value) + (1 << 40),
        set=turned_set,
        frozenset=_turned(frozenset),
    )
    vars(sys).update(maxsize=(1 << 63) - 1, getsizeof=lambda *arguments: 2 * real_size(*arguments))
    vars(struct)["calcsize"] = lambda layout: 8 if layout in ("P", "l", "L", "n", "N") else real_calcsize(layout)
    # For what a module works out as it loads.
    time.sleep(400 * _DAY)
    random.seed(1)


def move_on(times: int) -> None:
    """Each number gives another moment, other luck, and another user in another folder."""
    time.sleep(times * (293 * _DAY + 5 * 3600 + 17 * 60 + 7.3))
    random.seed(times)
    os.urandom(times)
    folder = f"/tmp/other-{times}"
    os.makedirs(folder)  # noqa: PTH103
    os.chdir(folder)
    os.environ.update(HOME=folder, PWD=folder, USER=f"other{times}")
    # A test can replace `sys.argv`, but not the list that `from sys import argv` has got hold of.
    sys.argv[:], sys.argv = ["pytest", "-q", "tests"], sys.argv.copy()
    vars(os).update(getpid=lambda: 1000 + times, cpu_count=lambda: 4 * times, process_cpu_count=lambda: 4 * times)


def turn_sets(tree: ast.AST) -> None:
    """`{1, 2}` calls no `set`."""
    _SetTurner().visit(tree)


class _SetTurner(Transformer):
    def visit(self, node: ast.AST) -> Any:
        self.visit_children(node)
        return located(call(_SET, node), node) if isinstance(node, (ast.Set, ast.SetComp)) else node


def _turned(real: Any) -> Any:
    """A class that passes for `set` or `frozenset`, and has its items in reverse."""

    class Passing(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real) if cls is turned else super().__instancecheck__(value)

    def backwards(self: Any) -> Iterator[object]:
        items: list[object] = list(real.__iter__(self))
        return reversed(items)

    def operation(name: str) -> Callable[..., object]:
        def operate(self: Any, *others: object) -> object:
            result = getattr(real, name)(self, *others)
            return result if result is NotImplemented else turned(result)

        return operate

    members: dict[str, object] = {name: operation(name) for name in _OPERATIONS.split()}
    members |= {"__iter__": backwards, "__module__": "builtins", "__slots__": ()}
    members["__repr__"] = lambda self: f"{{{', '.join(map(repr, self))}}}" if self else f"{real.__name__}()"
    if real is set:
        members["pop"] = lambda self: (item := next(iter(self)), self.remove(item))[0] if self else real.pop(self)
    turned = Passing(real.__name__, (real,), members)
    return turned
