"""Runs a prefix, a snippet and a driver as partex does, but natively. Each export has a copy of what is below."""

import ast
import asyncio
import inspect
import os
import random
import sys
import tempfile
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any


def run(
    prefix: str, snippet: str, driver: str, parse: Callable[[str], ast.Module] = ast.parse
) -> "tuple[dict[str, Any], BaseException | None]":
    """Runs the three in one `__main__` and an empty folder. Gives its variables, and the first uncaught exception."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = sys.argv[0] = "snippet.py"
    scope, errors, start = vars(main), [], Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HOME"] = os.environ["USERPROFILE"] = sys.path[0] = folder
        Path("snippet.py").write_text(snippet, encoding="utf-8")
        sys.stdin = open(os.devnull)  # noqa: PTH123, SIM115
        random.seed(0)
        try:
            _execute(ast.parse(prefix), "prefix.py", scope)
            for tree, name in ((parse(snippet), "snippet.py"), (ast.parse(driver), "driver.py")):
                try:
                    _execute(tree, name, scope)
                except BaseException as error:
                    errors.append(error)
        finally:
            os.chdir(start)
    return scope, errors[0] if errors else None


def _execute(tree: ast.Module, name: str, scope: "dict[str, Any]") -> None:
    try:
        code = compile(tree, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError:
        function = _as_function(tree, name, scope)
        code, start = function.__code__, function
    else:
        start = lambda: eval(code, scope)  # noqa: E731
    result = start()
    if code.co_flags & inspect.CO_GENERATOR:
        list(result)
    elif code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        asyncio.run(_finish(result))


async def _finish(result: Any) -> None:
    if inspect.isasyncgen(result):
        async for _ in result:
            pass
    else:
        await result


def _as_function(tree: ast.Module, name: str, scope: "dict[str, Any]") -> Any:
    """For code with a bare `return` or `yield`: a function whose parameters are the names that the prefix supplied."""
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & scope.keys()
    names -= {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
    imports = (node for node in tree.body if isinstance(node, ast.ImportFrom))
    outside = [node for node in imports if node.module == "__future__" or node.names[0].name == "*"]

    def define(keyword: str) -> types.CodeType:
        parameters = ", ".join(f"{name}={name}" for name in sorted(names))
        module: Any = ast.parse(f"{keyword} __body__({parameters}):\n try: pass\n finally: globals().update(locals())")
        module.body[0].body[0].body = [node for node in tree.body if node not in outside]
        module.body[:0] = outside
        code: types.CodeType = compile(module, name, "exec", dont_inherit=True)
        return code

    try:
        code = define("def")
    except SyntaxError:
        code = define("async def")
    exec(code, scope)
    return scope.pop("__body__")
