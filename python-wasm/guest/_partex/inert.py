"""Which parts of the snippet do nothing when they run a second time. It goes by their text, and when in doubt says no.

Operators, tests of truth and subscripts are taken to only read, as is their convention.
"""

import ast
from collections import Counter
from collections.abc import Container

from .trees import children, walk

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DECLARATIONS = (ast.Pass, ast.Global, ast.Nonlocal, ast.Import, ast.ImportFrom, ast.alias, ast.Constant)

# These are as steady as their parts, and the others as inert.
_STEADY = (*_DECLARATIONS, ast.Expr, ast.Assign, ast.AnnAssign, ast.Tuple, ast.keyword)
_INERT = (
    *_STEADY,
    *(ast.If, ast.Break, ast.Continue, ast.Return, ast.Assert),
    *(ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.UnaryOp, ast.JoinedStr, ast.FormattedValue),
    *(ast.List, ast.Dict, ast.Slice),
)

# Functions of the library that give one thread the same answer each time, and those that only ask.
_STEADY_CALLS = {"current_thread", "get_ident"}
_INERT_CALLS = _STEADY_CALLS | {"done", "empty", "full", "is_alive", "is_set", "len", "locked", "qsize"}


def last_name(node: ast.AST) -> str | None:
    """`get`, of either `get` or `self.jobs.get`."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None


def bound_by(root: ast.AST) -> set[str]:
    """The variables that any part of this code binds or deletes."""
    nodes = walk(root)
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    # `def`, `class`, `import`, `except` and patterns hold plain strings.
    named = (getattr(node, field, None) for node in nodes for field in ("name", "asname", "rest"))
    return assigned | {name for name in named if isinstance(name, str)}


class Inertness:
    """Judges the code of one module."""

    def __init__(self, module: ast.Module) -> None:
        nodes = walk(module)
        functions = [node for node in nodes if isinstance(node, _FUNCTIONS)]
        self._defined = {function.name for function in functions}
        self._properties = {function.name for function in functions if function.decorator_list}

        stores = [it for it in nodes if isinstance(it, (ast.Name, ast.Attribute)) and isinstance(it.ctx, ast.Store)]
        counts = Counter(node.id for node in stores if isinstance(node, ast.Name))
        self._rebound_variables = {name for name, count in counts.items() if count > 1}
        for node in nodes:
            if isinstance(node, (ast.For, ast.While)):
                self._rebound_variables |= bound_by(node)
            elif isinstance(node, (ast.Global, ast.Nonlocal)):
                self._rebound_variables.update(node.names)

        initial = {node for function in functions if function.name == "__init__" for node in walk(function)}
        self._rebound_attributes = {it.attr for it in stores if isinstance(it, ast.Attribute) and it not in initial}

    def is_inert(self, node: ast.AST) -> bool:
        """Whether it only reads: `if stop.is_set(): break`."""
        match node:
            case ast.Attribute():
                is_so = isinstance(node.ctx, ast.Load) and node.attr not in self._properties
            case ast.Name() | ast.Subscript():
                is_so = isinstance(node.ctx, ast.Load)
            case ast.Call():
                is_so = self._calls(node, _INERT_CALLS)
            case _:
                is_so = isinstance(node, _INERT)
        return is_so and all(map(self.is_inert, children(node)))

    def is_steady(self, node: ast.AST, own: Container[str]) -> bool:
        """Whether it gives the very same values whenever it runs, and binds only `own` locals: `jobs = self.jobs`."""
        match node:
            case ast.Name():
                is_so = node.id in own or (isinstance(node.ctx, ast.Load) and node.id not in self._rebound_variables)
            case ast.Attribute():
                is_so = self.is_inert(node) and node.attr not in self._rebound_attributes
            case ast.Call():
                is_so = self._calls(node, _STEADY_CALLS)
            case _:
                is_so = isinstance(node, _STEADY)
        return is_so and all(self.is_steady(child, own) for child in children(node))

    def _calls(self, call: ast.Call, functions: set[str]) -> bool:
        name = last_name(call.func)
        return name in functions and name not in self._defined
