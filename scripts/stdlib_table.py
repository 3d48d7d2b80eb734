"""Prints src/analysis/tables/stdlib.tsv: what typeshed says about the standard library, in a few words a name.

Each row is `name, role, type, parameters`. They are sorted by name.
Builtins go by their bare names. A class's type is its defining name, where its members are listed, and its
`__bases__` row says where to look next. A parameter is `name:type`, with `?` after the name if it is optional,
`*` before it if it collects, and `=` before it if it is keyword-only.
"""

import ast
import sys
from collections.abc import Iterator

import typeshed_client
from typeshed_client import ImportedInfo, ModulePath, NameInfo, OverloadedName

Row = tuple[str, str, str, str]
Function = ast.FunctionDef | ast.AsyncFunctionDef

# The sandbox has none of these, so they become stand-ins like any other missing module.
ABSENT = {
    "antigravity", "ctypes", "curses", "dbm", "distutils", "encodings", "ensurepip", "fcntl", "grp", "idlelib",
    "lib2to3", "mmap", "msvcrt", "nt", "pty", "pydoc_data", "pyexpat", "readline", "resource", "ssl", "syslog",
    "termios", "tkinter", "tty", "turtle", "typing_extensions", "venv", "winreg", "winsound", "xxlimited",
}  # fmt: skip
SIMPLE = {
    "str": "str AnyStr LiteralString AnyStr_co Text",
    "path": "StrPath StrOrBytesPath FileDescriptorOrPath GenericPath AnyOrLiteralStr PathLike",
    "bytes": "bytes ReadableBuffer Buffer SizedBuffer",
    "int": "int SupportsIndex ConvertibleToInt FileDescriptorLike",
    "float": "float SupportsFloat _SupportsFloatOrIndex ConvertibleToFloat",
    "callable": "Callable",
    "iterable": "Iterable Sequence MutableSequence Collection Sized Reversible SupportsLenAndGetItem",
    "iterator": "Iterator Generator SupportsNext",
    "dict": "dict Mapping MutableMapping SupportsKeysAndGetItem",
    "set": "set AbstractSet",
    "file": "IO TextIO BinaryIO SupportsRead SupportsWrite SupportsReadline",
    "": "Any object Incomplete Unused MaybeNone",
}
SPELLED = {name: simple for simple, names in SIMPLE.items() for name in names.split()}
HOLDS_ITEMS = {"list", "set", "iterable", "iterator"}

CONTEXT = typeshed_client.get_search_context(version=(3, 13), platform="linux", search_path=[])
RESOLVER = typeshed_client.Resolver(CONTEXT)
classes: dict[str, tuple[str, NameInfo]] = {}


def qualified(module: str, name: str) -> str:
    return name if module == "builtins" else f"{module}.{name}"


def resolve(module: str, name: str) -> tuple[str, NameInfo] | None:
    found = RESOLVER.get_name(ModulePath(tuple(module.split("."))), name)
    if isinstance(found, ImportedInfo):
        return ".".join(found.source_module), found.info
    if isinstance(found, NameInfo):
        return module, found
    return resolve("builtins", name) if found is None and module != "builtins" else None


def simplify(module: str, node: ast.expr | None, owner: str = "", depth: int = 0) -> str:
    """One word for an annotation, or `word[item]`. Of a union, the first member that says something."""
    match node:
        case _ if depth > 6:
            return ""
        case ast.BinOp(left=left, right=right):
            members = [simplify(module, side, owner, depth + 1) for side in (left, right)]
            return next((member for member in members if member not in ("", "None")), "")
        case ast.Constant(value=None):
            return "None"
        case ast.Subscript(value=ast.Name(id="Literal"), slice=inner):
            first = inner.elts[0] if isinstance(inner, ast.Tuple) and inner.elts else inner
            return type(first.value).__name__ if isinstance(first, ast.Constant) else ""
        case ast.Subscript(value=ast.Name(id="Final" | "ClassVar"), slice=inner):
            return simplify(module, inner, owner, depth + 1)
        case ast.Subscript(value=outer, slice=inner):
            word = simplify(module, outer, owner, depth + 1)
            first = inner.elts[0] if isinstance(inner, ast.Tuple) and inner.elts else inner
            item = simplify(module, first, owner, depth + 1) if word in HOLDS_ITEMS else ""
            return f"{word}[{item}]" if item else word
        case ast.Attribute(value=home, attr=name):
            return named(ast.unparse(home), name, depth)
        case ast.Name(id=name):
            return owner if name == "Self" else named(module, name, depth)
    return ""


def named(module: str, name: str, depth: int) -> str:
    if name in SPELLED:
        return SPELLED[name]
    home, info = resolve(module, name) or ("", None)
    match info and info.ast:
        case ast.ClassDef(bases=bases) if info and not any("Protocol" in ast.unparse(base) for base in bases):
            return remember(home, info)
        case ast.AnnAssign(value=value) | ast.Assign(value=value):
            return simplify(home, value, depth=depth + 1)
    return ""


def remember(module: str, info: NameInfo) -> str:
    name = qualified(module, info.name)
    classes.setdefault(name, (module, info))
    return name


def parameters(module: str, function: Function, owner: str = "") -> str:
    spec = function.args
    positional = spec.posonlyargs + spec.args
    required = len(positional) - len(spec.defaults)
    marked = [(arg, arg.arg + "?" * (index >= required)) for index, arg in enumerate(positional)]
    if owner and "staticmethod" not in map(ast.unparse, function.decorator_list):
        marked = marked[1:]
    marked += [(arg, f"*{arg.arg}") for arg in [spec.vararg] if arg]
    marked += [(arg, f"={arg.arg}?") for arg in spec.kwonlyargs]
    marked += [(arg, f"**{arg.arg}") for arg in [spec.kwarg] if arg]
    return ",".join(f"{name}:{simplify(module, arg.annotation, owner)}".rstrip(":") for arg, name in marked)


def describe(name: str, module: str, info: NameInfo, owner: str = "") -> Row:
    node = info.ast.definitions[0] if isinstance(info.ast, OverloadedName) else info.ast
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            result = simplify(module, node.returns, owner)
            if "property" in map(ast.unparse, node.decorator_list):
                return name, "value", result, ""
            return name, "function", result, parameters(module, node, owner)
        case ast.ClassDef():
            return name, "class", remember(module, info), ""
        case ast.Assign(value=ast.Name(id=other)) if not owner and (found := resolve(module, other)):
            if found[1] is not info:
                return describe(name, *found)
        case ast.Assign(value=ast.Attribute(value=ast.Name(id=instance), attr=method)) if not owner:
            # `random.choice = _inst.choice`
            holder = resolve(module, instance)
            if holder and isinstance(holder[1].ast, ast.AnnAssign):
                kind = simplify(module, holder[1].ast.annotation)
                if kind in classes and (member := (classes[kind][1].child_nodes or {}).get(method)):
                    return describe(name, module, member, kind)
        case ast.AnnAssign(annotation=annotation):
            return name, "value", simplify(module, annotation, owner), ""
    return name, "value", "", ""


def module_rows(module: str) -> Iterator[Row]:
    yield module, "module", "", ""
    stub = RESOLVER.get_module(ModulePath(tuple(module.split("."))))
    listed = stub.get_dunder_all(RESOLVER)
    for name, info in stub.names.items():
        for_checkers = "type_check_only" in map(ast.unparse, getattr(info.ast, "decorator_list", ()))
        # No `import *` brings a builtin such as `__import__`, but any code can call it.
        is_public = info.is_exported or name in (listed or ()) or (module == "builtins" and name.startswith("__"))
        if is_public and not for_checkers and (found := resolve(module, name)):
            yield describe(qualified(module, name), *found)


def class_rows(name: str, module: str, info: NameInfo) -> Iterator[Row]:
    assert isinstance(info.ast, ast.ClassDef)
    heads = [base.value if isinstance(base, ast.Subscript) else base for base in info.ast.bases]
    paths = [ast.unparse(head).rpartition(".") for head in heads]
    found = [resolve(home or module, base) for home, _, base in paths]
    if bases := [remember(*base) for base in found if base and isinstance(base[1].ast, ast.ClassDef)]:
        yield f"{name}.__bases__", "value", ",".join(bases), ""
    for member, inner in (info.child_nodes or {}).items():
        if not member.startswith("_") or (member.endswith("__") and member != "__slots__"):
            row = describe(f"{name}.{member}", module, inner, name)
            yield row if not member.startswith("_") or member in ("__init__", "__new__") else (*row[:3], "")


def main() -> None:
    rows: dict[str, Row] = {}
    for module, _ in sorted(typeshed_client.get_all_stub_files(CONTEXT)):
        parts = module.split(".")
        private = any(part.startswith("_") for part in parts) and module not in ("__future__", "_thread")
        if parts[0] not in ABSENT and not private:
            rows |= {row[0]: row for row in module_rows(module)}
    done: set[str] = set()
    while pending := sorted(classes.keys() - done):
        done.update(pending)
        rows = {row[0]: row for name in pending for row in class_rows(name, *classes[name])} | rows
    sys.stdout.writelines("\t".join(row).rstrip("\t") + "\n" for _, row in sorted(rows.items()))


if __name__ == "__main__":
    main()
