"""Finds the calls in a snippet that may reach outside, and has each go through `outside.watched`."""

import ast

from . import counters, outside
from .trees import walk

_IMPORTERS = ("__import__", "importlib.import_module")
_UNKNOWN = "?"


def watch(tree: ast.Module) -> None:
    routes = _Routes()
    calls: list[ast.Call] = []
    bindings: list[tuple[ast.expr, ast.expr]] = []
    for node in walk(tree):
        match node:
            case ast.Call():
                calls.append(node)
            case ast.Import():
                routes.known.update((alias.asname, alias.name) for alias in node.names if alias.asname)
            case ast.ImportFrom(module=str(module)):
                routes.known.update((it.asname or it.name, f"{module}.{it.name}") for it in node.names)
            case ast.Assign(targets=[target], value=value):
                bindings.append((target, value))
            case ast.withitem(optional_vars=ast.expr() as target, context_expr=value):
                bindings.append((target, value))
    for target, value in sorted(bindings, key=lambda binding: binding[0].lineno):
        routes.bind(target, value)
    # All the routes first, since each rewrite hides the way to the calls around it.
    for call, route in [(call, routes.of(call.func)) for call in calls if not _is_lookup(call)]:
        if outside.reader(route):
            name, label = ast.Name(counters.WATCHED), ast.Constant(route.removeprefix(f"{_UNKNOWN}."))
            wrapper = ast.Call(name, [call.func, label])
            for part in (name, label, wrapper):
                ast.copy_location(part, call.func)
            call.func = wrapper


def _is_lookup(call: ast.Call) -> bool:
    """The commonest call by a watched name, which is kept fast: `.get("key")`."""
    match call:
        case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=key), *_]):
            return not (isinstance(key, str) and "://" in key)
    return False


def dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else _UNKNOWN


class _Routes:
    """What names stand for, with no regard for scope or order."""

    def __init__(self) -> None:
        self.known: dict[str, str] = {}

    def bind(self, target: ast.expr, value: ast.expr) -> None:
        route, name = self.of(value), dotted(target)
        if outside.is_known(route) and _UNKNOWN not in name:
            self.known[name] = route[:200]

    def of(self, node: ast.expr) -> str:
        match node:
            case ast.Name(id=name):
                return self.known.get(name, name)
            case ast.Attribute(value=value, attr=name):
                return self.known.get(dotted(node)) or f"{self.of(value)}.{name}"
            case ast.Await(value=value):
                return self.of(value)
            case ast.Call(func=ast.Name(id="getattr"), args=[value, ast.Constant(value=str(name)), *_]):
                return f"{self.of(value)}.{name}"
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]) if dotted(function) in _IMPORTERS:
                return name
            case ast.Call(func=function):
                return f"{self.of(function)}()"
        return _UNKNOWN
