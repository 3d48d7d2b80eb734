"""Observes a run for a test. Each exported test file has a copy of what is below, and of `run.py`."""

import ast
import builtins
import marshal
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from typing import Any

from run import run


def observe(prefix: str, snippet: str, driver: str) -> types.SimpleNamespace:
    """Runs them in a process of their own, since a prefix may replace modules."""
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "exchange")
        exchange.write_bytes(marshal.dumps((prefix, snippet, driver)))
        command = [sys.executable, "-X", "utf8", __file__, str(exchange)]
        child = subprocess.run(command, stdout=subprocess.PIPE, timeout=60, check=False)
        seen = marshal.loads(exchange.read_bytes())
    if not isinstance(seen, dict):
        seen = {"outcome": f"exited with {child.returncode}", "returned": {}, "variables": {}}
    return types.SimpleNamespace(stdout=child.stdout.decode(errors="replace"), **seen)


def _copy(value: Any) -> Any:
    """Plain data as it is now. Anything else is left untouched."""
    try:
        return marshal.loads(marshal.dumps(value))
    except ValueError:
        return f"<{type(value).__name__}>"


def _parse_noting_returns(snippet: str) -> ast.Module:
    tree = ast.parse(snippet)
    for node in ast.walk(tree):
        if isinstance(node, ast.Return) and node.value:
            node.value = ast.Call(ast.Name("__returning__", ast.Load()), [ast.Constant(node.lineno), node.value], [])
    return ast.fix_missing_locations(tree)


def _observe_here(exchange: Path) -> None:
    returned: dict[int, list[Any]] = {}

    def returning(line: int, value: Any) -> Any:
        if len(returned.setdefault(line, [])) < 3:
            returned[line].append(_copy(value))
        return value

    vars(builtins)["__returning__"] = returning
    prefix, snippet, driver = marshal.loads(exchange.read_bytes())
    scope, error = run(prefix, snippet, driver, _parse_noting_returns)
    if isinstance(error, SystemExit):
        outcome = f"exited with {error.code & 0xFF if isinstance(error.code, int) else int(error.code is not None)}"
    else:
        outcome = "finished" if error is None else f"raised {type(error).__name__}"
    variables = {name: _copy(value) for name, value in scope.items()}
    exchange.write_bytes(marshal.dumps({"outcome": outcome, "returned": returned, "variables": variables}))


if __name__ == "__main__":
    _observe_here(Path(sys.argv.pop()))
