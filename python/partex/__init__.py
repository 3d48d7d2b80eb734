"""Runs incomplete Python in a WebAssembly sandbox.

    >>> import partex
    >>> partex.run("print('Hello,', name.title())").cumulative
    1.0

A `str` is code, and a `pathlib.Path` is a file. Keyword arguments are the command's flags, and results have the fields
of its JSON. What the code does is never an exception here: that is in the result.
"""

import sys
from importlib import metadata

from ._errors import Error, InputError
from ._magic import load_ipython_extension
from ._operations import check, diff, run
from ._operations import exec as exec  # noqa: A004
from ._operations import inspect as inspect
from .records import Check, Comparison, Execution, Inspection, Report

__version__ = metadata.version("partex")

# `exec` and `inspect` are left out, so that `from partex import *` does not hide Python's own.
__all__ = [
    "Check",
    "Comparison",
    "Error",
    "Execution",
    "InputError",
    "Inspection",
    "Report",
    "check",
    "diff",
    "load_ipython_extension",
    "run",
]

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
