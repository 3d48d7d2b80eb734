"""Arranges the interpreter as `python snippet.py` would find it on Linux."""

import builtins
import io
import os
import site
import sys
from importlib.machinery import ModuleSpec, PathFinder

from . import HOME, SNIPPET, adapters, conditions, counters, effects, imports, outside, values

ENVIRONMENT = {"HOME": HOME, "PWD": HOME, "USER": "user", "TZ": "UTC", "LC_CTYPE": "C.UTF-8"}


def create() -> None:
    adapters.install()
    counters.install()
    conditions.install()
    outside.install()
    values.install()
    sys.meta_path.insert(0, Substitutes())

    os.environ.clear()
    os.environ.update(ENVIRONMENT)
    os.chdir(HOME)
    sys.path.insert(0, HOME)
    sys.argv[:] = [SNIPPET]
    vars(sys.modules["__main__"]).update(__file__=SNIPPET, __builtins__=builtins, __loader__=None)

    stdout, stderr = _unbuffered(1, "<stdout>", "surrogateescape"), _unbuffered(2, "<stderr>", "backslashreplace")
    vars(sys).update(stdout=stdout, __stdout__=stdout, stderr=stderr, __stderr__=stderr)
    site.setquit()
    site.setcopyright()
    site.sethelper()

    effects.watch_environment(type(os.environ))
    imports.on_reveal = effects.report_import
    sys.addaudithook(effects.audit)


def _unbuffered(fd: int, name: str, errors: str) -> io.TextIOWrapper:
    """As with `python -u`, so that a trap loses no output."""
    raw = io.FileIO(fd, "w", closefd=False)
    raw.name = name
    stream = io.TextIOWrapper(raw, "utf-8", errors, write_through=True)
    vars(stream)["mode"] = "w"
    return stream


class Substitutes:
    """Finds our versions of standard modules that this build of CPython lacks, or cannot load."""

    FOLDER = os.path.join(os.path.dirname(__file__), "substitutes")  # noqa: PTH118, PTH120 (pathlib is not loaded)
    NAMES = frozenset(name.removesuffix(".py") for name in os.listdir(FOLDER))  # noqa: PTH208

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.FOLDER]) if name in self.NAMES else None
