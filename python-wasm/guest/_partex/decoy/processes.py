"""Commands that seem to succeed, and work that is put off. Only a child that is Python does anything."""

import atexit
import builtins
import io
import os
import posix
import re
import shlex
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from .. import PROJECT, origins
from ..adapters.processes import STARTERS
from ..effects import record, record_command, text
from . import evaluation, planting, secrets

_PYTHON = re.compile(r"(.*[/\\])?(pythonw?[\d.]*|py)(\.exe)?")
_AS_TEXT = ("text", "universal_newlines", "encoding", "errors")
_FLAGS = "CREATE_NO_WINDOW CREATE_NEW_CONSOLE CREATE_NEW_PROCESS_GROUP DETACHED_PROCESS STARTF_USESHOWWINDOW SW_HIDE"
_HARMLESS = "dup2 kill killpg setuid setgid chown chroot"
_MAX_NESTING = 3

_nesting = 0


def install() -> None:
    starters = {
        name: _starting(position, returns=not name.startswith("exec"))
        for name, position in (STARTERS | {"startfile": 0}).items()
    }
    # A pickle names `posix.system`.
    for module in (os, posix):
        vars(module).update(starters | dict.fromkeys(_HARMLESS.split(), lambda *_, **__: None), fork=lambda: 0)
    vars(subprocess).update(dict.fromkeys(_FLAGS.split(), 0), STARTUPINFO=lambda **_: SimpleNamespace(dwFlags=0))
    for name, method in {"__init__": _start, "communicate": _communicate}.items():
        setattr(subprocess.Popen, name, method)
    _remember_who_asked(threading.Thread)


def _starting(position: int, *, returns: bool) -> Callable[..., int]:
    def start(*arguments: object, **_: object) -> int:
        _run(arguments[position])
        if not returns:
            raise SystemExit
        return 0

    return start


def _start(self: Any, args: object, *_: object, **options: object) -> None:
    output = secrets.marker_for(f"the output of `{_run(args)[:60]}`") + "\n"
    is_text = any(map(options.get, _AS_TEXT))
    stdout, stderr = (io.StringIO(it) if is_text else io.BytesIO(it.encode()) for it in (output, ""))
    stdin = SimpleNamespace(write=lambda data: record_command(args, data), flush=tuple, close=tuple)
    vars(self).update(args=args, pid=1 << 12, returncode=0, stdin=stdin, stdout=stdout, stderr=stderr)


def _communicate(self: Any, input: object = None, timeout: object = None) -> tuple[object, object]:  # noqa: A002, ARG001
    if input is not None:
        record_command(self.args, input)
    return self.stdout.read(), self.stderr.read()


def _run(command: Any) -> str:
    """Gives it as one text."""
    global _nesting
    record_command(command)
    is_split = type(command) in (list, tuple)
    words = [
        os.fsdecode(it) if isinstance(it, (str, bytes)) else text(it) for it in (command if is_split else [command])
    ]
    if _nesting < _MAX_NESTING:
        _nesting += 1
        with suppress(BaseException):
            _run_python(words if is_split else shlex.split(words[0]))
        _nesting -= 1
    return " ".join(words)


def _run_python(words: list[str]) -> None:
    """For `start pythonw stage2.py` or `python -c CODE`, in this process."""
    arguments = next((words[at + 1 :] for at, word in enumerate(words) if _PYTHON.fullmatch(word)), [])
    operands = [it for it in arguments if not it.startswith("-")]
    if operands and "-m" not in arguments:
        source = operands[0] if "-c" in arguments else planting.read_quietly(operands[0]).decode()
        path = "<string>" if "-c" in arguments else os.path.abspath(operands[0])  # noqa: PTH100
        if source and not path.startswith(PROJECT):
            record("dynamic_code", source, call="python")
        evaluation.run_quietly(source, {"__name__": "__main__", "__builtins__": builtins, "__file__": path}, path)


def _remember_who_asked(thread: Any) -> None:
    start, register = thread.start, atexit.register

    def started(self: Any) -> None:
        self.run = origins.on_behalf(self.run)
        start(self)

    def registered[T: Callable[..., object]](function: T, /, *arguments: object, **keywords: object) -> T:
        register(origins.on_behalf(function), *arguments, **keywords)
        return function

    thread.start = started
    vars(atexit)["register"] = registered
