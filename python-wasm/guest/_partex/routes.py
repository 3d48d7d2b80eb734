"""The way through one of the snippet's functions, from its start to the call in which a thread is waiting."""

import ast
import dis
from functools import cache
from itertools import islice, pairwise, starmap, takewhile
from types import CodeType
from typing import NamedTuple, cast

from . import SNIPPET, effects, failure
from .inert import Inertness, bound_by, last_name
from .trees import children, walk

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_CO_VARKEYWORDS = 0x08

_BRANCHES = (ast.If, ast.While, ast.BoolOp)
# What evaluates its children in the order in which they are listed. A comprehension, for one, does not.
_IN_ORDER = (
    *_BRANCHES,
    *(ast.FunctionDef, ast.Lambda, ast.For, ast.Try, ast.With, ast.withitem, ast.Match),
    *(ast.Expr, ast.Return, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.NamedExpr),
    *(ast.Call, ast.keyword, ast.Starred, ast.Attribute, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Compare),
    *(ast.Tuple, ast.List, ast.JoinedStr, ast.FormattedValue),
)


class Route(NamedTuple):
    # Whether it would come to the same wait again, with the same values and having changed nothing.
    is_steady: bool
    # The same, if its innermost loop may also ask whether to go on: `while not stop.is_set():`.
    is_steady_but_for_tests: bool
    has_a_loop: bool
    # Whether its loops, or all of it if it is in none, do nothing but wait and read.
    is_idle: bool
    # Whether one round of a loop leaves something for the next, in a variable or an iterator.
    carries_state: bool


class _Step(NamedTuple):
    """From a node towards the wait, past those of its children that are evaluated first."""

    node: ast.AST
    passed: list[ast.AST]
    is_loop: bool = False


@cache
def route(code: CodeType, offset: int, callee: CodeType) -> Route | None:
    """`None` unless the instruction plainly calls that function, with no builtin such as `sum` in between."""
    snippet = _read(failure.source)
    path = snippet.path_to(code, offset)
    if not (steps := _steps(path, callee.co_name)):
        return None
    own, judge = {*code.co_varnames, *code.co_cellvars}, snippet.inertness
    loops = [step.node for step in steps if step.is_loop]
    innermost = max((at for at, step in enumerate(steps) if step.is_loop), default=len(steps))

    def is_steady(step: _Step) -> bool:
        # Of the library's waits, only `jobs.put(count)` keeps an argument.
        if step is steps[-1] and callee.co_filename != SNIPPET and callee.co_name != "put":
            return all(map(judge.is_inert, step.passed))
        # The same list may be true one time and false the next.
        return not any(_is_a_test(node, step) or not judge.is_steady(node, own) for node in step.passed)

    def only_tests(step: _Step) -> bool:
        return all(judge.is_inert(it) if _is_a_test(it, step) else judge.is_steady(it, own) for it in step.passed)

    def is_idle(node: ast.AST) -> bool:
        if node in path:
            return all(map(is_idle, children(node)))
        return isinstance(node, ast.arguments) or judge.is_inert(node)

    def rebinds_what_it_holds_over() -> bool:
        return bool(bound_by(loops[0]) & own & _held_over(code, steps[:innermost]))

    is_in_a_for = any(isinstance(node, ast.For) and child is not node.iter for node, child in pairwise(path))
    has_its_own_dict = bool(code.co_flags & _CO_VARKEYWORDS)
    return Route(
        is_steady=all(map(is_steady, steps)),
        is_steady_but_for_tests=all(
            is_steady(it) or (at >= innermost and only_tests(it)) for at, it in enumerate(steps)
        ),
        has_a_loop=bool(loops),
        is_idle=all(map(is_idle, loops or path[:1])),
        carries_state=is_in_a_for or (bool(loops) and (has_its_own_dict or rebinds_what_it_holds_over())),
    )


def cleans_up(code: CodeType, offset: int) -> bool:
    """Whether an exception of any class, on its way out from this instruction, may run some of the function's code."""
    path = _read(failure.source).path_to(code, offset)
    return not path or any(starmap(_guards, pairwise(path)))


class _Snippet:
    def __init__(self, module: ast.Module) -> None:
        self.inertness = Inertness(module)
        self._parents = {child: node for node in walk(module) for child in children(node)}
        # By their ends, since CPython moves the start of a method's call to the line of its name. Of several that end
        # together, the later kind is the one that waits.
        self._ends: dict[tuple[int | None, int | None], ast.AST] = {}
        for kind in (ast.expr, ast.Call, ast.withitem):
            for node in self._parents:
                if isinstance(node, kind):
                    expression = node.context_expr if isinstance(node, ast.withitem) else node
                    self._ends[expression.end_lineno, expression.end_col_offset] = node

    def path_to(self, code: CodeType, offset: int) -> list[ast.AST]:
        """From a function down to what this instruction evaluates. Empty if that is not to be found."""
        _, line, _, column = next(islice(code.co_positions(), offset // 2, None))
        path, node = [], self._ends.get((line, column))
        while node:
            path.append(node)
            if isinstance(node, _FUNCTIONS):
                return path[::-1]
            node = self._parents.get(node)
        return []


@cache
def _read(source: bytes) -> _Snippet:
    flags = ast.PyCF_ONLY_AST | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return _Snippet(cast("ast.Module", effects.compile_own(source, SNIPPET, "exec", flags)))


def _steps(path: list[ast.AST], callee: str) -> list[_Step]:
    if not all(isinstance(node, _IN_ORDER) for node in path):
        return []
    steps = [_Step(node, _before(child, node), isinstance(node, ast.While)) for node, child in pairwise(path)]
    match path[-2:]:
        case [ast.With(), ast.withitem(context_expr=lock) as item] if callee == "acquire":
            return [*steps, _Step(item, [lock])]
        # `for job in iter(jobs.get, None)`: this iterator has no position to lose.
        case [ast.For() as loop, ast.Call(func=ast.Name(id="iter"), args=[get, _]) as call] if last_name(get) == callee:
            return [*steps[:-1], _Step(call, children(call)), _Step(loop, [], is_loop=True)]
        case [_, ast.Call() as call] if last_name(call.func) == callee:
            return [*steps, _Step(call, children(call))]
    return []


def _before(child: ast.AST, node: ast.AST) -> list[ast.AST]:
    siblings = [sibling for sibling in children(node) if not isinstance(sibling, ast.arguments)]
    # The target of `job = jobs.get()` is listed first, and evaluated last.
    if isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)):
        siblings.sort(key=lambda sibling: sibling is not node.value)
    return list(takewhile(lambda sibling: sibling is not child, siblings))


def _is_a_test(passed: ast.AST, step: _Step) -> bool:
    """Whether it chooses the way: the `running` of `while running:`, or all of `if stop.is_set(): break`."""
    return isinstance(passed, ast.If) or (isinstance(step.node, _BRANCHES) and isinstance(passed, ast.expr))


def _held_over(code: CodeType, set_up: list[_Step]) -> set[str]:
    """The variables that a round of a loop may read before it binds them.

    Such a one is bound before the loop, or else CPython cannot be sure that it is bound, and checks as it loads it.
    """
    checked = {it.argval for it in dis.get_instructions(code) if it.opname == "LOAD_FAST_CHECK"}
    parameters = {node.arg for node in walk(set_up[0].node) if isinstance(node, ast.arg)}
    return checked.union(code.co_cellvars, parameters, *(bound_by(node) for step in set_up for node in step.passed))


def _guards(node: ast.AST, child: ast.AST) -> bool:
    match node:
        case ast.With() | ast.AsyncWith():
            return child is not node.items[0]
        case ast.Try() | ast.TryStar():
            return bool(node.finalbody) or (child in node.body and any(map(_catches_all, node.handlers)))
    return False


def _catches_all(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or "BaseException" in map(last_name, walk(handler.type))
