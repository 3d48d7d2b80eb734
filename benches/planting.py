"""Small edits that make a function crash on some input that its annotations allow. The code is only parsed."""

import ast
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import zip_longest

Edits = Iterator[tuple[ast.expr | ast.stmt, str]]
text = cache(ast.unparse)

NEED_A_VALUE = {"abs", "divmod", "enumerate", "float", "int", "iter", "len", "list", "max", "min", "round", "set"}
NEED_A_NUMBER = {"abs", "divmod", "math.isfinite", "range", "round"}


@dataclass(frozen=True)
class Plant:
    """`old` and `new` are the same number of whole lines, from `line` on."""

    file: str
    name: str
    kind: str
    line: int
    old: str
    new: str

    def apply(self, code: str) -> str:
        lines, new = code.split("\n"), self.new.split("\n")
        lines[self.line - 1 : self.line - 1 + len(new)] = new
        return "\n".join(lines)


@dataclass
class Function:
    name: str
    node: ast.FunctionDef | ast.AsyncFunctionDef
    module: ast.Module

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.node) for child in ast.iter_child_nodes(node)}

    @cached_property
    def expressions(self) -> list[ast.expr]:
        return [node for statement in self.node.body for node in evaluated(statement)]

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        yield node
        if node in self.parents:
            yield from self.around(self.parents[node])

    def later(self, name: str, node: ast.expr | ast.stmt) -> list[ast.expr]:
        """The mentions of `name` after the node."""
        end = (node.end_lineno or 0, node.end_col_offset or 0)
        return [it for it in self.expressions if (it.lineno, it.col_offset) >= end and text(it) == name]

    def catches(self, node: ast.AST, error: str) -> bool:
        return any(
            re.search(rf"\b({error}|(Base)?Exception)\b", text(handler.type) if handler.type else error)
            for inner in self.around(node)
            if isinstance(outer := self.parents.get(inner), ast.Try) and inner in outer.body
            for handler in outer.handlers
        )

    def declared(self, node: ast.expr) -> str:
        """The annotation of a parameter or an attribute, or what it is an alias of. Empty if there is none."""
        name = text(node)
        found = [it.annotation for it in ast.walk(self.node.args) if isinstance(it, ast.arg) and it.arg == name]
        annotated = declarations(self.module)
        found += [it.annotation for it in annotated if name.startswith("self.") and text(it.target) in (name, name[5:])]
        annotation = text(found[0]) if found and found[0] else ""
        return next((text(it.value) for it in annotated if it.value and text(it.target) == annotation), annotation)

    def origin(self, node: ast.expr) -> str:
        """The first value that is assigned to the node, or else the node itself."""
        stores = (self.parents[it] for it in self.expressions if is_store(it) and text(it) == text(node))
        return next((text(it.value) for it in stores if isinstance(it, ast.Assign)), text(node))


@cache
def declarations(module: ast.Module) -> list[ast.AnnAssign]:
    return [it for it in ast.walk(module) if isinstance(it, ast.AnnAssign)]


def functions(module: ast.Module, node: ast.AST | None = None, prefix: str = "") -> Iterator[Function]:
    """The definitions that are not inside another function."""
    for child in ast.iter_child_nodes(node or module):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield Function(prefix + child.name, child, module)
        else:
            yield from functions(module, child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix)


def evaluated(node: ast.AST) -> Iterator[ast.expr]:
    """Leaves out annotations, inner functions, and f-strings, whose positions are not exact before Python 3.12."""
    if isinstance(node, ast.expr):
        yield node
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            if child is not getattr(node, "annotation", None):
                yield from evaluated(child)


def is_store(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def needs_number(function: Function, node: ast.expr) -> bool:
    match function.parents[node]:
        case ast.BinOp(op=ast.Mod() | ast.Mult()):
            return False
        case ast.BinOp() | ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
            return True
        case ast.Call(func=callee):
            return text(callee) in NEED_A_NUMBER
    return False


def needs_value(function: Function, node: ast.expr) -> bool:
    match function.parents[node]:
        case ast.Attribute() | ast.Starred() | ast.Assign(targets=[ast.Tuple()]):
            return True
        case ast.Subscript(value=used) | ast.For(iter=used) | ast.comprehension(iter=used):
            return used is node
        case ast.Call(func=callee):
            return callee is node or text(callee) in NEED_A_VALUE
    return needs_number(function, node)


def under_isinstance(function: Function, use: ast.AST, guard: ast.AST) -> bool:
    between = set(function.around(use)) - set(function.around(guard))
    return any(isinstance(it, ast.If) and "isinstance(" in text(it.test) for it in between)


def guards(function: Function) -> Edits:
    """Takes a test for `None` to say that it is not, where the next use of the value needs that."""
    for test in function.expressions:
        match test:
            case ast.Compare(left=value, ops=[ast.Is() | ast.IsNot() as op], comparators=[ast.Constant(value=None)]):
                present = isinstance(op, ast.IsNot)
            case ast.Name() | ast.Attribute() if function.declared(test).endswith("| None"):
                value, present = test, True
            case _:
                continue
        condition: ast.expr = test
        branch = function.parents[test]
        if isinstance(branch, ast.BoolOp) and isinstance(branch.op, ast.And) == present:
            condition, branch = branch, function.parents[branch]
        if not isinstance(branch, ast.If | ast.IfExp) or branch.test is not condition:
            continue
        body = set(branch.body) if isinstance(branch, ast.If) else {branch.body}
        uses = function.later(text(value), test)
        if present:
            uses = [it for it in uses if {condition, *body} & set(function.around(it))]
        else:
            uses = [it for it in uses if not body & set(function.around(it))]
        # A second test, of a type, may be another guard.
        uses = [it for it in uses if not under_isinstance(function, it, branch)]
        allowed = re.search(r"^$|None|Optional|Any", function.declared(value))
        # A loop's variable has the type of the items, which seldom allows `None`.
        looped = re.search(rf"\bfor [\w, ]*\b{re.escape(text(value))}\b[\w, ]* in ", text(function.node))
        safe = looped or not uses or function.catches(uses[0], "TypeError|AttributeError")
        if allowed and not safe and needs_value(function, uses[0]):
            yield test, str(present)


def misspellings(function: Function) -> Edits:
    """Doubles the last letter of an attribute or a key that is read."""
    for node in function.expressions:
        match node:
            case ast.Attribute(attr=name, ctx=ast.Load()) if name[-1].isalpha() and node.lineno == node.end_lineno:
                if not function.catches(node, "AttributeError"):
                    yield node, text(node) + name[-1]
            case (
                ast.Subscript(slice=ast.Constant(value=str(name)) as key, ctx=ast.Load())
                | ast.Call(func=ast.Attribute(attr="group"), args=[ast.Constant(value=str(name)) as key])
            ) if name and not function.catches(node, "KeyError|IndexError|LookupError"):
                yield key, repr(name + name[-1])


def may_end_at(function: Function, sequence: ast.expr, index: int) -> bool:
    """Whether the code says that `index` can be the last one."""
    name, code = re.escape(text(sequence)), text(function.node)
    if fixed := re.fullmatch(r"tuple\[([^.]*)\]( \| None)?", function.declared(sequence)):
        return re.sub(r"\[[^]]*\]", "", fixed[1]).count(",") == index
    if re.search(rf"len\({name}\) ([=>!]= {index + 1}|> {index})\b", code):
        return True
    if re.search(r"\.r?split\(", function.origin(sequence)):
        return isinstance(sequence, ast.Call) and text(sequence).endswith((", 1)", "maxsplit=1)")) and index == 1
    return index > 0 and {int(it) for it in re.findall(rf"\b{name}\[(\d+)\]", code)} == set(range(index + 1))


def indices(function: Function) -> Edits:
    """Moves an index from the last item to one past it."""
    for node in function.expressions:
        if isinstance(node, ast.Subscript) and not is_store(node) and not function.catches(node, "IndexError"):
            length = f"len({text(node.value)})"
            match node.slice:
                case ast.Constant(value=int(index)) if may_end_at(function, node.value, index):
                    yield node.slice, str(index + 1)
                case ast.UnaryOp() if text(node.slice) == "-1":
                    yield node.slice, length
                case ast.BinOp(left=left, op=ast.Sub(), right=ast.Constant(value=1)) if length in function.origin(left):
                    yield node.slice, text(left)


def initial_values(function: Function) -> Edits:
    """Removes a variable's first value, where a path leads to a read of it past all other bindings."""
    parameters = {it.arg for it in ast.walk(function.node.args) if isinstance(it, ast.arg)}
    for name in dict.fromkeys(it.id for it in function.expressions if isinstance(it, ast.Name) and is_store(it)):
        first, *rest = (it for it in function.expressions if text(it) == name)
        statement = function.parents[first]
        if name in parameters or not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
            continue
        empty = re.fullmatch(r"\[\]|\{\}|set\(\)", text(statement.value))
        rest = [it for it in rest if function.parents[statement] in function.around(it)]
        reads = [it for it in rest if not is_store(it) or isinstance(function.parents[it], ast.AugAssign)]
        if reads and (empty or any(map(is_store, rest))) and not function.catches(reads[0], "NameError"):
            path = set(function.around(reads[0]))
            if all(can_skip(function, it, path) for it in rest[: rest.index(reads[0])]):
                yield statement, "pass"


def can_skip(function: Function, binding: ast.AST, path: set[ast.AST]) -> bool:
    branches = (it for it in function.around(binding) if it not in path)
    return any(isinstance(it, ast.If | ast.For) and not it.orelse for it in branches)


def needs_converted(function: Function, use: ast.expr, conversion: str) -> bool:
    parent = function.parents[use]
    if conversion in ("int", "float"):
        return needs_number(function, use)
    if isinstance(parent, ast.GeneratorExp | ast.ListComp) or conversion == "map":
        call = parent if conversion == "map" else function.parents[parent]
        return conversion in ("str", "map") and isinstance(call, ast.Call) and text(call.func).endswith(".join")
    return isinstance(parent, ast.Attribute | ast.Subscript) or text(parent) == f"len({text(use)})"


def conversions(function: Function) -> Edits:
    """Drops a conversion of what may have another type, where the next use needs the converted one."""
    differs: object
    for node in function.expressions:
        match node:
            case ast.Call(func=ast.Name(id="int" | "float" as conversion), args=[value]):
                differs = re.search(r"\bstr\b|\.group\(", function.declared(value) or function.origin(value))
            case ast.Call(func=ast.Name(id="list" | "tuple" | "set" as conversion), args=[value]):
                differs = re.search(r"Iterable|^(zip|map|enumerate)\(", function.declared(value) or text(value))
            case (
                ast.Call(func=ast.Name(id="str" as conversion), args=[value])
                | ast.Call(func=ast.Name(id="map" as conversion), args=[ast.Name(id="str"), value])
            ):
                # What a method returns, or a mapping holds, may always be a string.
                unknown = re.match(r"[\w.]+\.\w+\(", text(value)) or ".values()" in text(function.parents[node])
                differs = not unknown and function.declared(value) != "str"
            case _:
                continue
        parent = function.parents[node]
        uses = function.later(text(parent.targets[0]), parent) if isinstance(parent, ast.Assign) else [node]
        uses = [it for it in uses if not function.catches(it, "TypeError|AttributeError")]
        # Passing a value to `str` works for every type, so the use after that decides.
        uses = [it for it in uses if text(function.parents[it]) != f"str({text(it)})"]
        if differs and uses and needs_converted(function, uses[0], conversion):
            bare = isinstance(value, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
            yield node, text(value) if bare else f"({text(value)})"


# The kinds with the fewest sites choose first.
KINDS: dict[str, Callable[[Function], Edits]] = {
    "index": indices,
    "conversion": conversions,
    "none_guard": guards,
    "initial_value": initial_values,
    "misspelling": misspellings,
}


def sites(file: str, code: str, kind: str) -> Iterator[Plant]:
    """Leaves out a name with two bodies, such as a property with a setter, which `FILE::NAME` cannot tell apart."""
    lines = code.encode().split(b"\n")
    bodies = [it for it in functions(ast.parse(code)) if "overload" not in " ".join(map(text, it.node.decorator_list))]
    names = Counter(it.name for it in bodies)
    for function in bodies:
        for node, replacement in KINDS[kind](function) if names[function.name] == 1 else ():
            old = lines[node.lineno - 1 : node.end_lineno]
            padding = len(old) - 1
            if isinstance(node, ast.stmt) or not padding:
                new = old[0][: node.col_offset] + replacement.encode() + old[-1][node.end_col_offset :]
                edit = b"\n".join(old).decode(), new.decode() + "\n" * padding
                yield Plant(file, function.name, kind, node.lineno, *edit)


def in_turns(groups: list[list[Plant]]) -> list[Plant]:
    return [it for turn in zip_longest(*groups) for it in turn if it]


def choose(sources: dict[str, str], count: int, seed: int) -> list[Plant]:
    """An equal share of each kind as far as its sites go, with at most one in a function. The files take turns."""
    chance, queues = random.Random(seed), []
    chosen: dict[tuple[str, str], Plant] = {}

    def take(queue: list[Plant], limit: int) -> None:
        for plant in queue:
            if len(chosen) < limit:
                chosen.setdefault((plant.file, plant.name), plant)

    for kind in KINDS:
        groups = [list(sites(file, code, kind)) for file, code in sources.items()]
        queues.append(in_turns([chance.sample(it, len(it)) for it in chance.sample(groups, len(groups))]))
        take(queues[-1], len(chosen) + count // len(KINDS))
    take(in_turns(queues), count)
    return sorted(chosen.values(), key=lambda it: (it.file, it.line))
