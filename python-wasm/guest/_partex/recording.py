"""Compiles a snippet to report its values. This is for a run of its own, so it cannot change the run that counts."""

import ast
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

from . import SNIPPET, values
from .describe import shorten
from .instrument import assemble, is_future, is_string
from .sites import dotted
from .trees import Transformer, call, located

# After one of these methods, it is the object that is worth seeing.
_CHANGERS = {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popleft", "remove"}
_CHANGERS |= {"reverse", "setdefault", "sort", "update"}


def instrument(source: str, *, trace: bool) -> CodeType:
    return assemble(_Recorder(trace).block(ast.parse(source, SNIPPET).body))


def _hook(
    name: str, node: ast.stmt | ast.expr | ast.excepthandler | ast.pattern, *arguments: str | ast.expr
) -> ast.expr:
    """A call to `values`, on behalf of this node's line."""
    given = [ast.Constant(argument) if isinstance(argument, str) else argument for argument in arguments]
    return located(call(name, ast.Constant(node.lineno), *given), node)


def _statement(hook: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Expr(hook), hook)


def _paths(target: ast.expr | None) -> Iterator[str]:
    """The variables and attributes that an assignment sets or changes."""
    match target:
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            for part in parts:
                yield from _paths(part)
        case ast.Starred(value=inner) | ast.Subscript(value=inner):
            yield from _paths(inner)
        case ast.Name() | ast.Attribute() if (path := dotted(target)).partition(".")[0].isidentifier():
            yield path


def _report(node: ast.stmt | ast.excepthandler | ast.pattern, paths: Iterable[str | None]) -> list[ast.stmt]:
    names = (path for path in dict.fromkeys(paths) if path and path != "_")
    return [_statement(_hook(values.STORED, node, path, ast.Name(path.partition(".")[0]))) for path in names]


def _parameters(arguments: ast.arguments) -> Iterator[str]:
    listed = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
    return (parameter.arg for parameter in listed if parameter and parameter.arg not in ("self", "cls"))


class _Recorder(Transformer):
    """`block` takes statements, and `visit` the expressions in them."""

    def __init__(self, trace: bool) -> None:
        self.trace = trace

    def block(self, body: list[ast.stmt], first: Iterable[ast.stmt] = ()) -> list[ast.stmt]:
        # A docstring and future imports must stay at the start.
        count = next((i for i, node in enumerate(body) if not (is_string(node) or is_future(node))), len(body))
        return [*body[:count], *first, *(part for node in body[count:] for part in self.statement(node))]

    def statement(self, node: ast.stmt) -> list[ast.stmt]:
        before = [_statement(_hook(values.LINE, node))] if self.trace and not is_string(node) else []
        changed: list[str] = []
        match node:
            case ast.Assign(targets=targets):
                changed = [path for target in targets for path in _paths(target)]
            case ast.AugAssign(target=target) | ast.AnnAssign(target=target, value=ast.expr()):
                changed = [*_paths(target)]
            case ast.Delete(targets=targets):
                changed = [path for target in targets if isinstance(target, ast.Subscript) for path in _paths(target)]
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method))) if method in _CHANGERS:
                changed = [*_paths(owner)]
        self.expressions(node)
        self.blocks(node)
        return [*before, node, *_report(node, changed)]

    def expressions(self, node: ast.stmt) -> None:
        for name in ("value", "test", "iter", "subject", "exc"):
            if part := getattr(node, name, None):
                setattr(node, name, self.visit(part))
        match node:
            case ast.With(items=items) | ast.AsyncWith(items=items):
                for item in items:
                    item.context_expr = self.visit(item.context_expr)
            case ast.Return(value=ast.expr() as value):
                node.value = _hook(values.VALUE, node, "return", value)
            case ast.Expr(value=value) if not is_string(node):
                node.value = _hook(values.RESULT, node, value)

    def blocks(self, node: ast.stmt) -> None:
        match node:
            case ast.If() | ast.While():
                keyword = "if" if isinstance(node, ast.If) else "while"
                taken, passed = (
                    [_statement(_hook(values.VALUE, node, keyword, ast.Constant(way)))] for way in (True, False)
                )
                node.body, node.orelse = self.block(node.body, taken), self.block(node.orelse, passed)
            case ast.For() | ast.AsyncFor():
                node.body, node.orelse = (
                    self.block(node.body, _report(node, _paths(node.target))),
                    self.block(node.orelse),
                )
            case ast.With() | ast.AsyncWith():
                paths = (path for item in node.items for path in _paths(item.optional_vars))
                node.body = self.block(node.body, _report(node, paths))
            case ast.Try() | ast.TryStar():
                node.body, node.orelse, node.finalbody = map(self.block, (node.body, node.orelse, node.finalbody))
                for handler in node.handlers:
                    handler.body = self.block(handler.body, self.entering(handler, [handler.name]))
            case ast.Match():
                for case in node.cases:
                    names = [getattr(part, "name", getattr(part, "rest", None)) for part in ast.walk(case.pattern)]
                    case.body = self.block(case.body, self.entering(case.pattern, names))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                entered = _statement(_hook(values.ENTERED, node))
                node.body = self.block(node.body, [entered, *_report(node, _parameters(node.args))])
            case ast.ClassDef():
                node.body = self.block(node.body)

    def entering(self, clause: ast.excepthandler | ast.pattern, names: list[str | None]) -> list[ast.stmt]:
        return [_statement(_hook(values.LINE, clause))] * self.trace + _report(clause, names)

    def visit(self, node: ast.AST) -> Any:
        callee = shorten(ast.unparse(node.func)) if self.trace and isinstance(node, ast.Call) else None
        self.visit_children(node)
        match node:
            case ast.Yield(value=ast.expr() as value):
                node.value = _hook(values.VALUE, node, "yield", value)
            case ast.NamedExpr(target=target, value=value):
                node.value = _hook(values.VALUE, node, target.id, value)
            case ast.Call() if callee is not None:
                _announce(node, callee)
        return node


def _announce(node: ast.Call, name: str) -> None:
    """The hook goes around the last thing that is evaluated before the call."""
    match node:
        case ast.Call(keywords=[*_, last]) | ast.Call(args=[*_, ast.Starred() as last]):
            last.value = _hook(values.CALL, node, name, last.value)
        case ast.Call(args=[*_, argument]):
            node.args[-1] = _hook(values.CALL, node, name, argument)
        case _:
            node.func = _hook(values.CALL, node, name, node.func)
