"""Compiles a snippet with counters, which define what "covered" means.

Line events would not do: they fire before a statement, and a statement that fails is not covered.
"""

import ast
from collections.abc import Callable
from types import CodeType

from . import SNIPPET, counters, sites
from .channel import counter_fd
from .trees import call, located, walk

_NEEDS_FUNCTION = ("'return' outside", "'yield' outside", "'yield from' outside", "no binding for nonlocal")


def instrument(source: str, prepare: Callable[[ast.Module], None] = lambda _: None) -> tuple[CodeType, list[int]]:
    """Gives the code of a module, and the line of each statement by its number."""
    instrumenter = _Instrumenter()
    tree = ast.parse(source, SNIPPET)
    sites.watch(tree)
    prepare(tree)
    return assemble(instrumenter.module(tree.body)), instrumenter.lines


def assemble(body: list[ast.stmt]) -> CodeType:
    """Compiles statements as a module, or as a function if they need to be in one."""
    try:
        return _compile(body)
    except SyntaxError as error:
        if not error.msg.startswith(_NEEDS_FUNCTION):
            raise
    try:
        return _as_function(body, ast.FunctionDef)
    except SyntaxError as error:
        if "async" not in error.msg:
            raise
    return _as_function(body, ast.AsyncFunctionDef)


def _compile(body: list[ast.stmt]) -> CodeType:
    module = ast.Module(body, [])
    code: CodeType = compile(module, SNIPPET, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return code


def is_string(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _is_star_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


class _Instrumenter:
    def __init__(self) -> None:
        self.lines: list[int] = []

    def module(self, body: list[ast.stmt]) -> list[ast.stmt]:
        # Nothing may come between future imports, so their counters wait until after the last.
        count = next((i for i, node in enumerate(body) if not (is_future(node) or is_string(node))), len(body))
        head = body[:count]
        return [*head, *(self.mark(node) for node in head if is_future(node)), *self.block(body[count:])]

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [counted for node in body for counted in self.statement(node)]

    def number(self, node: ast.stmt | ast.excepthandler | ast.pattern) -> int:
        self.lines.append(node.lineno)
        return len(self.lines) - 1

    def counter(self, node: ast.AST, number: int, branch: bool | None = None) -> ast.stmt:
        return located(ast.Expr(call(counters.HIT, ast.Constant(counter_fd(number, branch)))), node)

    def mark(self, node: ast.stmt | ast.excepthandler | ast.pattern) -> ast.stmt:
        """A statement that covers `node` when it is reached."""
        return self.counter(node, self.number(node))

    def after(self, value: ast.expr, node: ast.stmt) -> ast.expr:
        """An expression that covers `node` once `value` has been evaluated, and gives that value."""
        hit = call(counters.HIT, ast.Constant(counter_fd(self.number(node))))
        return located(ast.Subscript(ast.Tuple([value, hit]), ast.Constant(0)), value)

    def statement(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.Expr() if is_string(node):
                pass
            case ast.If() | ast.While() | ast.For() | ast.AsyncFor():
                number = self.number(node)
                node.body = [self.counter(node, number, branch=True), *self.block(node.body)]
                node.orelse = [self.counter(node, number, branch=False), *self.block(node.orelse)]
            case ast.With() | ast.AsyncWith():
                node.body = [self.mark(node), *self.block(node.body)]
            case ast.Try() | ast.TryStar():
                node.body = [self.mark(node), *self.block(node.body)]
                for handler in node.handlers:
                    handler.body = [self.mark(handler), *self.block(handler.body)]
                node.orelse = self.block(node.orelse)
                node.finalbody = self.block(node.finalbody)
            case ast.Match():
                node.subject = self.after(node.subject, node)
                for case in node.cases:
                    case.body = [self.mark(case.pattern), *self.block(case.body)]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                node.body = self.block(node.body)
                return [node, self.mark(node)]
            case ast.Return(value=ast.expr() as value):
                node.value = self.after(value, node)
            case ast.Return() | ast.Break() | ast.Continue():
                return [self.mark(node), node]
            case ast.Raise():
                return self.raising(node)
            case _:
                return self.simple(node)
        return [node]

    def raising(self, node: ast.Raise) -> list[ast.stmt]:
        operands = [operand for operand in (node.exc, node.cause) if operand]
        checked = located(call(counters.RAISING, ast.Constant(counter_fd(self.number(node))), *operands), node)
        if not operands:
            return [located(ast.Expr(checked), node), node]
        node.exc, node.cause = checked, None
        return [node]

    def simple(self, node: ast.stmt) -> list[ast.stmt]:
        """Covered when it completes, or when a call in it exits the program."""
        counter = self.mark(node)
        if not any(isinstance(part, ast.Call) for part in walk(node)):
            return [node, counter]
        on_exit = located(ast.ExceptHandler(ast.Name(counters.SYSTEM_EXIT), None, [counter, ast.Raise()]), node)
        return [ast.copy_location(ast.Try([node], [on_exit], [counter]), node)]


def _as_function(body: list[ast.stmt], kind: type[ast.FunctionDef | ast.AsyncFunctionDef]) -> CodeType:
    """Compiles a module that defines the snippet as a function, under the name `counters.BODY`.

    Which names the prefix supplies is not known yet, so in place of parameters each local starts with the value of
    the global of that name, if there is one. At the end the locals become globals, where the driver can reach them.
    """
    # Imports that are only allowed at the top level stay there, and so run first.
    outside = [node for node in body if is_future(node) or _is_star_import(node)]
    inside = [node for node in body if node not in outside]

    def define(statements: list[ast.stmt]) -> CodeType:
        return _compile([*outside, located(kind(counters.BODY, ast.arguments(), statements), body[0])])

    def inherit(name: str) -> ast.stmt:
        supplied = ast.Compare(ast.Constant(name), [ast.In()], [call(counters.GLOBALS)])
        value = ast.Subscript(call(counters.GLOBALS), ast.Constant(name))
        return ast.If(supplied, [ast.Assign([ast.Name(name, ast.Store())], value)])

    [function] = (constant for constant in define(inside).co_consts if isinstance(constant, CodeType))
    names = dict.fromkeys(name for name in function.co_varnames + function.co_cellvars if name.isidentifier())
    publish = ast.Call(ast.Attribute(call(counters.GLOBALS), "update"), [call(counters.LOCALS)])
    return define([*map(inherit, names), ast.Try(inside, finalbody=[ast.Expr(publish)])])
