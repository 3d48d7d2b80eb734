"""Calls the functions that nothing else does, with made-up arguments."""

import gc
from contextlib import suppress
from inspect import CO_OPTIMIZED
from itertools import islice
from types import AsyncGeneratorType, CellType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from .. import SNIPPET
from . import leads
from .adoption import forceable
from .unknown import Unknown

_MAX_YIELDS = 3


def offer(*, of_files: bool) -> None:
    """Those of a payload or a `.pyc` file are always offered, since the rules cannot read these."""
    for adopted in forceable.values():
        code = adopted.original
        is_a_function = code.co_flags & CO_OPTIMIZED and (code.co_name == "<lambda>" or code.co_name.isidentifier())
        has_a_file = code.co_filename == SNIPPET or str(adopted.file).endswith(".py")
        if is_a_function and not adopted.lines and (of_files or not has_a_file):
            leads.offer_forcing(f"function {adopted.name}", "function", adopted.name, is_late=True)


def call_the_forced() -> None:
    for way in leads.forcings:
        if way.startswith("function") and (adopted := forceable.get(way.split()[1])):
            leads.is_calling = True
            leads.met_forcing(way, f"`{adopted.code.co_qualname}` is called with made-up arguments")
            with suppress(BaseException):
                _exhaust(_call(adopted.code, adopted.scope))


def _call(code: CodeType, scope: dict[str, Any]) -> object:
    """A function that was never defined gets made-up values for the variables around it."""
    defined = (it for it in gc.get_referrers(code) if type(it) is FunctionType)
    cells = tuple(CellType(Unknown()) for _ in code.co_freevars)
    function = next(defined, None) or FunctionType(code, scope, closure=cells)
    keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    required = [Unknown() for _ in range(code.co_argcount - len(function.__defaults__ or ()))]
    return function(*required, **{name: Unknown() for name in keywords} | (function.__kwdefaults__ or {}))


def _exhaust(result: object) -> None:
    if isinstance(result, GeneratorType):
        list(islice(result, _MAX_YIELDS))
    elif isinstance(result, (CoroutineType, AsyncGeneratorType)):
        from asyncio import run

        run(result if isinstance(result, CoroutineType) else result.asend(None))
