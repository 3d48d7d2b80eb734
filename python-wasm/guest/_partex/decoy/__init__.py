"""A decoy machine: one on which hidden code feels safe to act.

Requests get a reply, commands succeed, missing libraries are there, and so are the files that a thief looks for. All of
it is make-believe inside the guest, so such a run covers nothing. It reports its effects, and *leads*: steps that might
show more, such as another host name or a forced branch. The host chooses among those, and names them in a prefix.
"""

import builtins
import ftplib
import getpass
import locale
import os
import platform
import smtplib
import socket
import subprocess
import sys
from collections.abc import Callable
from http import client
from types import CodeType, ModuleType
from urllib import request

from .. import effects, imports, origins
from . import (
    adoption,
    branches,
    clock,
    entries,
    evaluation,
    files,
    functions,
    leads,
    machine,
    modules,
    network,
    processes,
    remarks,
    unknown,
)

_OF_THE_WORLD = (client, ftplib, getpass, locale, os, platform, request, smtplib, socket, subprocess)

_is_installed = False
_as_they_were: dict[ModuleType, dict[str, object]] = {}

# The module that the snippet is, and its file, if it is one of a package.
_module: tuple[str, str] | None = None


def install(*, for_a_package: bool = False) -> None:
    """For a package this comes before its modules are loaded into a snapshot, so that they load as they would here."""
    global _is_installed
    origins.suspects_the_project |= for_a_package
    if not _is_installed:
        _is_installed = True
        for part in (unknown, branches, evaluation, files, machine, modules, network, processes):
            part.install()
        effects.annotate = remarks.annotate
        vars(builtins)["__decoy__"] = sys.modules[__name__]
    files.start_afresh()


def start() -> None:
    """Begins a run. What was loaded before it can no longer be forced."""
    install()
    leads.start_afresh()
    adoption.start_afresh()
    # One whose command or request was refused as it was preloaded has more to show here.
    for module, kept in () if origins.suspects_the_project else effects.of_imports.items():
        if any(it["kind"] in ("network", "process") for it in kept):
            imports.load_anew(module)


def take(step: str) -> None:
    """A prefix calls this with one of the leads of an earlier run, or a driver does if the lead was late."""
    if (way := leads.take(step)) and leads.is_driving:
        adoption.force_late(way)


def stand_for(module: str, file: str) -> None:
    """A prefix calls this if the snippet is a module of the package. Its driver then makes calls into the package."""
    global _module
    _module = module, file
    _as_they_were.update((it, vars(it).copy()) for it in _OF_THE_WORLD)


# What the driver of an empty snippet calls, to do as `pip` or Python would.
load, run_file, run_lines, build = entries.load, entries.run_file, entries.run_lines, entries.build


def receive(snippet: CodeType) -> CodeType:
    """Gives the code to run in the snippet's place, once the prefix has run."""
    # The rules' own stand-ins for the world would hide from the package's other modules what they ask of it.
    for module, names in _as_they_were.items():
        vars(module).update(names)
    machine.settle()
    clock.settle()
    if _module:
        entries.become(*_module, snippet)
    # What a module does as it is imported has had a search of its own.
    is_known = _module is not None and imports.is_preloaded(_module[0]) and not leads.is_calling
    if not is_known:
        branches.watch_failures()
    scope = vars(sys.modules["__main__"])
    return adoption.adopt(snippet, scope, file=_module and _module[1], watches_the_top=not is_known)


def drive(driver: Callable[[], object], shut_down: Callable[[], None]) -> None:
    """The rest of a run, after the snippet."""
    leads.is_driving = True
    if _module:
        # The driver's own stand-ins are known by their module.
        vars(sys.modules["__main__"])["__name__"] = "__main__"
        leads.is_calling = True
    if not driver() and not leads.has_steps():
        functions.offer(of_files=_module is not None)
    functions.call_the_forced()
    shut_down()
    functions.offer(of_files=False)
    branches.offer_handlers()
    leads.flush()
