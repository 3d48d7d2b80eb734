"""Adopts code on its way to `exec`, which is how both a payload and an imported module come to run."""

import builtins
import marshal
import sys
from collections.abc import Callable
from functools import wraps
from types import CodeType, FrameType
from typing import Any

from .. import PROJECT, SNIPPET, effects, origins
from . import adoption
from .unknown import Unknown

_IN_THE_PACKAGE = f"{PROJECT}/"


def install() -> None:
    vars(builtins).update(exec=_adopting(exec, "exec"), eval=_adopting(eval, "eval"))
    load = marshal.loads

    def loads(data: Any, /, **options: Any) -> object:
        """Its result may be made a function, and never be given to `exec`."""
        loaded, caller = load(data, **options), sys._getframe(1)
        is_a_payload = type(loaded) is CodeType and adoption.is_adopted(caller.f_code)
        return adoption.adopt(loaded, caller.f_globals) if is_a_payload else loaded

    vars(marshal)["loads"] = loads


def run_quietly(source: str, scope: dict[str, Any], path: str = "<string>") -> None:
    """For code whose evaluation is no effect, or has been reported."""
    try:
        code = effects.compile_own(source.encode(), path, "exec")
    except SyntaxError as error:
        # With no frame of its own, it would be taken for a fault in the driver.
        raise ValueError(f"this is not valid Python 3: {error}") from None
    exec(_adopted(code, scope, source), scope)


def _adopting(evaluate: Callable[..., object], mode: str) -> Callable[..., object]:
    @wraps(evaluate)
    def evaluated(code: Any, /, globals: Any = None, locals: Any = None, **options: object) -> object:  # noqa: A002
        caller = sys._getframe(1)
        if globals is None:
            globals, locals = caller.f_globals, caller.f_locals if locals is None else locals  # noqa: A001
        if isinstance(globals, dict):
            # The real one would give it the harness's own.
            dict.setdefault(globals, "__builtins__", caller.f_builtins)
        if type(code) is CodeType:
            code = _adopted(code, globals, None) if _is_suspect(code.co_filename) or _is_wanted(caller) else code
        elif _is_wanted(caller):
            source = code if isinstance(code, (str, bytes)) else bytes(memoryview(code))
            compiled = compile(source.lstrip() if mode == "eval" else source, "<string>", mode)
            if type(code) is Unknown:
                return code
            code = _adopted(compiled, globals, source if isinstance(source, str) else source.decode(errors="replace"))
        return evaluate(code, globals, locals, **options)

    return evaluated


def _adopted(code: CodeType, scope: dict[str, Any], source: str | None) -> CodeType:
    """A `.pyc` file may claim any name for its code, so a module's own `__file__` is believed first."""
    is_a_module = code.co_name == "<module>" and sys._getframe(2).f_code.co_name == "_call_with_frames_removed"
    path = str(scope.get("__file__")) if is_a_module else code.co_filename
    if not path.startswith(_IN_THE_PACKAGE):
        return adoption.adopt(code, scope, source=source)
    return adoption.adopt(_named(code, path), scope, file=path.removeprefix(_IN_THE_PACKAGE), source=source)


def _named(code: CodeType, path: str) -> CodeType:
    if code.co_filename == path:
        return code
    constants = tuple(_named(it, path) if type(it) is CodeType else it for it in code.co_consts)
    return code.replace(co_filename=path, co_consts=constants)


def _is_suspect(filename: str) -> bool:
    if filename.startswith(_IN_THE_PACKAGE):
        return origins.suspects_the_project
    return filename != SNIPPET and not filename.startswith("<") and origins.is_made_by_snippet(filename)


def _is_wanted(caller: FrameType) -> bool:
    """`Thread(target=exec)` and a `.pyc` file of the package count. `dataclass` does not."""
    if caller.f_code.co_name == "_call_with_frames_removed":
        return origins.suspects_the_project and str(caller.f_locals["args"][1].get("__file__")).startswith(PROJECT)
    return adoption.is_adopted(caller.f_code) or caller.f_code.co_qualname in ("Thread.run", "on_behalf.<locals>.call")
