"""As much of setuptools as it takes to run the commands that a package defines for itself."""

import re
from contextlib import suppress
from typing import Any

from .. import stand_ins
from ..effects import record, text
from . import leads
from .unknown import Unknown

# The commands that `pip install` runs, in one of its ways or another.
_AT_INSTALL = ("build", "install", "bdist", "develop", "egg_info", "dist_info", "editable_wheel")
# What can have `pip` fetch from somewhere other than the index.
_SOURCES = ("install_requires", "setup_requires", "dependency_links")
_ADDRESS = re.compile(r"[\w+]+://[^\s'\"]+")
_STEPS = ("initialize_options", "finalize_options", "run")


class Command(stand_ins.Base):
    """`super()` does not ask `__getattr__`, so what a command may hand on to its base has to be here."""

    def _do_nothing(self, *_: object, **__: object) -> list[object]:
        return []

    initialize_options = finalize_options = do_egg_install = find_sources = get_outputs = _do_nothing
    build_extension = run_command = initialize = _do_nothing

    def run(self) -> None:
        self.build_extensions()

    def build_extensions(self) -> None:
        self.build_extension(Unknown())

    def __getattr__(self, name: str) -> Any:
        return getattr(Unknown(), name)


def setup(**options: Any) -> Unknown:
    for key in _SOURCES:
        for address in _ADDRESS.findall(text(options.get(key))):
            record("network", address, call=key)
    commands = options.get("cmdclass")
    for name, command in commands.items() if isinstance(commands, dict) else ():
        run(name, command)
    if distribution := options.get("distclass"):
        with suppress(Exception):
            distribution(options)
    return Unknown()


def run(name: str, command: Any) -> None:
    """One that `pip` would not run, such as `upload`, counts as a call."""
    was_calling = leads.is_calling
    leads.is_calling |= not str(name).startswith(_AT_INSTALL)
    with suppress(Exception):
        instance = command(Unknown())
        for step in _STEPS:
            with suppress(Exception):
                getattr(instance, step)()
    leads.is_calling = was_calling
