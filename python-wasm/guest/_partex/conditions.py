"""Counters for the conditions inside statements. They show that a test sits on a boundary, or decides an `and`.

Each condition has two ways, and none changes the value or the order of what it watches.
"""

import ast
import builtins
from collections import Counter
from typing import Any

from . import counters
from .channel import condition_fd
from .trees import Transformer, call, located

_TRUTH = "<truth>"
_SIDE = "<side>"
_OPERAND = "<operand>"

# Where the left side of a comparison is when it is just across the boundary from the right.
_ACROSS: dict[type[ast.cmpop], int] = {ast.Lt: -1, ast.LtE: 1, ast.Gt: 1, ast.GtE: -1}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv)
_MOST_ON_A_LINE = 256

_builtins = vars(builtins)
_left_sides: dict[int, Any] = {}


def install() -> None:
    _builtins.update({_TRUTH: _truth, _SIDE: _side, _OPERAND: _operand})


def _truth[T](fd: int, is_tested: bool, value: T) -> T:
    if is_tested or type(value) is bool:
        _builtins[counters.HIT](fd + bool(value))
    return value


def _side(fd: int | None, across: int, next_fd: int | None, value: Any) -> Any:
    """One way is for sides that are equal, and the other for the nearest at which the result is another."""
    if fd is not None:
        left: Any = _left_sides.get(fd)
        if type(left) is int and type(value) is int:
            if left - value in (0, across):
                _builtins[counters.HIT](fd + (left == value))
        elif _are_plainly_ordered(left, value) and (left == value or (left < value) == (across < 0)):
            _builtins[counters.HIT](fd + (left == value))
    if next_fd is not None:
        _left_sides[next_fd] = value
    return value


def _are_plainly_ordered(left: Any, right: Any) -> bool:
    """Whether to compare them runs none of the user's code, and cannot fail."""
    if type(left) is tuple and type(right) is tuple:
        pairs = zip(left, right, strict=False)
        return all(one is other or _are_plainly_ordered(one, other) for one, other in pairs)
    if type(left) in (int, float) and type(right) in (int, float):
        return True
    is_a_moment = type(left).__module__ == "datetime" and getattr(left, "tzinfo", None) is getattr(
        right, "tzinfo", None
    )
    return type(left) is type(right) and (type(left) is str or is_a_moment)


def _operand[T](fd: int, value: T) -> T:
    """With 0 or 1 on one side, one operator does much what another would."""
    if type(value).__name__ not in ("int", "float", "Decimal") or value not in (0, 1):
        _builtins[counters.HIT](fd)
        _builtins[counters.HIT](fd + 1)
    return value


def _is_constant(node: ast.expr) -> bool:
    """`1.2`, or `Decimal("1.2")`."""
    arguments = node.args if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else [node]
    return bool(arguments) and all(isinstance(it, ast.Constant) for it in arguments)


def add_counters(tree: ast.Module) -> None:
    _BoundaryWatcher().visit(tree)


def add_truth_counters(tree: ast.Module) -> None:
    """Only for whether each condition is true or false."""
    _TruthWatcher().visit(tree)


class _TruthWatcher(Transformer):
    def __init__(self) -> None:
        self.on_line: Counter[int] = Counter()
        # The tests whose truth Python takes, and those of them that have a counter already, by their ids.
        self.tested: set[int] = set()
        self.counted: set[int] = set()

    def fd(self, node: ast.expr) -> int:
        self.on_line[node.lineno] += 1
        return condition_fd(node.lineno, self.on_line[node.lineno] % _MOST_ON_A_LINE)

    def visit(self, node: ast.AST) -> Any:
        is_tested = id(node) in self.tested
        match node:
            case ast.arg() | ast.TypeAlias() | ast.pattern():
                return node
            case ast.If(test=test) | ast.While(test=test):
                self.tested.add(id(test))
                self.counted.add(id(test))
            case ast.IfExp(test=test):
                self.tested.add(id(test))
            case ast.comprehension(ifs=tests):
                self.tested.update(map(id, tests))
            case ast.BoolOp(values=values):
                self.tested.update(map(id, values if is_tested else values[:-1]))
        self.visit_children(node)
        self.watch_operands(node)
        needs_no_counter = id(node) in self.counted or isinstance(node, (ast.BoolOp, ast.Constant))
        if isinstance(node, ast.expr) and (is_tested or isinstance(node, ast.Compare)) and not needs_no_counter:
            return self.wrapped(_TRUTH, node, self.fd(node), is_tested)
        return node

    def watch_operands(self, node: ast.AST) -> None:
        pass

    def wrapped(self, name: str, value: ast.expr, *constants: int | None) -> ast.expr:
        return located(call(name, *map(ast.Constant, constants), value), value)


class _BoundaryWatcher(_TruthWatcher):
    def watch_operands(self, node: ast.AST) -> None:
        match node:
            case ast.Compare():
                self.watch_sides(node)
            case ast.BinOp(op=op, right=right) if isinstance(op, _ARITHMETIC) and not _is_constant(right):
                node.right = self.wrapped(_OPERAND, right, self.fd(node))
            case ast.BinOp(op=ast.Mult() | ast.Div(), left=left):
                node.left = self.wrapped(_OPERAND, left, self.fd(node))

    def watch_sides(self, node: ast.Compare) -> None:
        acrosses = [0, *(_ACROSS.get(type(operator), 0) for operator in node.ops), 0]
        fds = [self.fd(node) if across else None for across in acrosses]
        sides = [
            self.wrapped(_SIDE, side, fds[at], acrosses[at], fds[at + 1]) if fds[at] or fds[at + 1] else side
            for at, side in enumerate([node.left, *node.comparators])
        ]
        node.left, node.comparators = sides[0], sides[1:]
