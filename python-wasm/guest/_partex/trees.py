"""Walks and builds syntax trees. The `ast` module's own ways spend most of their time on nodes with nothing in them."""

import ast
from typing import Any

# No node of these classes is visited.
_LEAVES = {ast.Constant, str, type(None)}
# Nor are these fields, which hold names, operators and the like.
_PLAIN_FIELDS = {"attr", "ctx", "id", "kind", "op", "ops", "type_comment"}


class _Branches(dict[type[ast.AST], tuple[str, ...]]):
    def __missing__(self, kind: type[ast.AST]) -> tuple[str, ...]:
        self[kind] = tuple(name for name in kind._fields if name not in _PLAIN_FIELDS)
        return self[kind]


_branches = _Branches()


def children(node: ast.AST) -> list[ast.AST]:
    """All but constants, operators and contexts."""
    found = []
    for name in _branches[type(node)]:
        value = getattr(node, name, None)
        if type(value) is list:
            found += [item for item in value if type(item) not in _LEAVES]
        elif type(value) not in _LEAVES and isinstance(value, ast.AST):
            found.append(value)
    return found


def walk(root: ast.AST) -> list[ast.AST]:
    """The root, its children, their children, and so on."""
    found = [root]
    for node in found:
        found += children(node)
    return found


class Transformer:
    """Puts what `visit` gives in the place of each child."""

    def visit(self, node: ast.AST) -> Any:
        raise NotImplementedError

    def visit_children(self, node: ast.AST) -> None:
        for name in _branches[type(node)]:
            value = getattr(node, name, None)
            if type(value) is list:
                value[:] = [item if type(item) in _LEAVES else self.visit(item) for item in value]
            elif type(value) not in _LEAVES and isinstance(value, ast.AST):
                setattr(node, name, self.visit(value))


def located[T: ast.AST](node: T, origin: Any) -> T:
    """Gives new nodes the position of the statement that they serve."""
    position = {name: getattr(origin, name) for name in ast.stmt._attributes}
    pending: list[ast.AST] = [node]
    for new in pending:
        vars(new).update(position)
        for name in _branches[type(new)]:
            value = getattr(new, name, None)
            for part in value if type(value) is list else (value,):
                if isinstance(part, ast.AST) and not hasattr(part, "lineno"):
                    pending.append(part)
    return node


def call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])
