"""`%%partex`, for IPython and Jupyter."""

import shlex
from typing import Any

from ._operations import as_input, ask
from ._result import Result
from .records import Check, Execution, Report

RESULTS: dict[str, type[Result]] = {"run": Report, "exec": Execution, "check": Check}


def load_ipython_extension(shell: Any) -> None:
    """Adds `%%partex`. IPython calls this for `%load_ext partex`."""
    from IPython.core.magic import no_var_expand

    # IPython would otherwise evaluate the braces in `--given 'sizes = {1, 2}'`.
    shell.register_magic_function(no_var_expand(partex), "cell")


def partex(line: str, cell: str) -> Result:
    """Runs the cell in the sandbox, where it has none of the notebook's variables or files.

    %%partex [run|exec|check] [FLAGS]

    It takes the command's flags for search, limits and libraries, and --given 'limit = 0', --file and --all.
    The result is the cell's value.
    """
    from IPython.core.error import UsageError

    try:
        words = shlex.split(line)
        command = words.pop(0) if words and words[0] in RESULTS else "run"
        return ask(RESULTS[command], command, [as_input(cell, "<cell>")], words)
    except ValueError as error:
        # IPython shows this without a traceback.
        raise UsageError(str(error)) from None
