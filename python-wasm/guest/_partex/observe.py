"""A probe run: placeholders report what is asked of them, and comparisons report their sides.

It guides the search and never counts as coverage, so the illusion need only be good enough to get a little further.
"""

import ast
import builtins
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FrameType
from typing import Any

from . import SNIPPET
from .channel import send
from .describe import describe
from .trees import call, located, walk

Access = str | dict[str, str]
Route = tuple[int, tuple[Access, ...]]

_COMPARED = "<compared>"
_OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor"]
# The audit events of a look into a folder, each with how many of its arguments make up the path or the pattern.
_LISTINGS = {"glob.glob": 1, "os.listdir": 1, "os.scandir": 1, "pathlib.Path.glob": 2, "pathlib.Path.rglob": 2}
_MAX_DEPTH = 8
_MAX_INSPECTIONS = 3

# By id, with the object itself so that the id stays its own.
_routes: dict[int, tuple[object, Route]] = {}
_reported: set[str] = set()
_real_stat = os.stat


def install() -> None:
    global _real_stat
    vars(builtins).update({"__probe__": _mark, "__inspect__": _inspect, _COMPARED: _compared})
    _real_stat, vars(os)["stat"] = os.stat, _stat
    sys.addaudithook(_audit)


def _stat(path: Any, **options: Any) -> os.stat_result:
    try:
        return _real_stat(path, **options)
    except (FileNotFoundError, NotADirectoryError):
        _look_for(path)
        raise


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    """A listing may find nothing without failing, so each is reported."""
    if count := _LISTINGS.get(event):
        with suppress(TypeError):
            _look_for("/".join(os.fsdecode(part or ".") for part in arguments[:count]))


def _look_for(path: Any) -> None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != SNIPPET:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return
        frame = frame.f_back
    if frame:
        _report({"missed": {"line": frame.f_lineno, "path": os.fsdecode(path)}})


def _report(observation: dict[str, object]) -> None:
    if (text := repr(observation)) not in _reported:
        _reported.add(text)
        send("observed", observation)


def _ask(asked: object, access: Access) -> "Placeholder":
    mark, path = _routes.get(id(asked), (None, (-1, ())))[1]
    path = (*path, access)[:_MAX_DEPTH]
    _report({"asked": {"mark": mark, "path": path}})
    return _routed(Placeholder(), (mark, path))


def _routed[T](value: T, route: Route) -> T:
    _routes[id(value)] = value, route
    return value


def _answering(access: Access, answer: Callable[["Placeholder"], object] = lambda child: child) -> Any:
    return lambda self, *_, **__: answer(_ask(self, access))


class Placeholder:
    def __getattr__(self, name: str) -> "Placeholder":
        if name.startswith("__"):
            raise AttributeError(name)
        return _ask(self, {"attribute": name})

    def __getitem__(self, key: object) -> "Placeholder":
        return _ask(self, {"item": describe(key)})

    def __iter__(self) -> Iterator["Placeholder"]:
        yield _ask(self, "each")

    def __bool__(self) -> bool:
        return True

    def __exit__(self, *_: object) -> None:
        pass

    __call__ = _answering("call")
    __enter__ = _answering("enter")
    __len__ = _answering("length", lambda _: 1)
    __index__ = _answering("index", lambda _: 1)
    __setitem__ = _answering("set_item")
    __contains__ = _answering("search", lambda _: False)
    __lt__ = __le__ = __gt__ = __ge__ = _answering("order", lambda _: False)


for _name in _OPERATORS + [f"r{name}" for name in _OPERATORS]:
    setattr(Placeholder, f"__{_name}__", _answering({"operator": _name}))


def _mark(mark: int, value: Any) -> object:
    """A stand-in keeps its members and gains a placeholder's; a value of which nothing was known becomes one."""
    kind = type(value)
    if kind is str:
        # A path that is put together from it should be the one that a trial looks for.
        text = dict.fromkeys(["__str__", "__fspath__"], lambda _: value)
        return _routed(type("Placeholder", (Placeholder,), text)(), (mark, ()))
    if kind.__module__ != "__main__":
        return _routed(Placeholder(), (mark, ()))
    value.__class__ = type(kind.__name__, (kind, Placeholder), {})
    return _routed(value, (mark, ()))


def _compared[T](position: tuple[int, int, int, int], side: int, value: T) -> T:
    at = dict(zip(("line", "column", "end_line", "end_column"), position, strict=True))
    _report({"compared": {"at": at, "side": side, "value": describe(value, 200)}})
    return value


def _inspect(line: int, expression: str) -> None:
    """Reports the value of an expression the first few times that a line of the snippet is about to run."""
    left = _MAX_INSPECTIONS
    # The counters after a statement bring its line up again, so only the earliest place in the code counts.
    first: dict[object, int] = {}

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal left
        if not left or frame.f_code.co_filename != SNIPPET:
            return None
        if (
            event == "line"
            and frame.f_lineno == line
            and first.setdefault(frame.f_code, frame.f_lasti) == frame.f_lasti
        ):
            left -= 1
            try:
                value = describe(eval(expression, frame.f_globals, frame.f_locals), 200)
            except Exception as error:
                value = f"raises {type(error).__name__}: {error}"[:200]
            _report({"inspected": {"value": value}})
        return trace

    sys.settrace(trace)


def log_comparisons(tree: ast.Module) -> None:
    """Chained comparisons are left alone: their sides would not say which link they belong to."""
    for node in [node for node in walk(tree) if isinstance(node, ast.Compare) and len(node.ops) == 1]:
        position = ast.Tuple(
            [ast.Constant(n) for n in (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)]
        )
        sides = enumerate([node.left, *node.comparators])
        calls = [located(call(_COMPARED, position, ast.Constant(side), value), node) for side, value in sides]
        node.left, node.comparators = calls[0], [calls[1]]
