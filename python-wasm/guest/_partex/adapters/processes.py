"""This process as Linux would describe it, and other processes, which there are none of."""

import errno
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from ..effects import record_command, refuse

_UNAME = ("Linux", "sandbox", "6.1.0", "#1 SMP", "x86_64")
_PROCESSORS = 2

# One user owns everything, as in a container.
_ANSWERS: dict[str, object] = {
    "getuid": 0,
    "geteuid": 0,
    "getgid": 0,
    "getegid": 0,
    "getppid": 1,
    "getpgrp": 1,
    "getpgid": 1,
    "getsid": 1,
    "getpriority": 0,
    "nice": 0,
    "setsid": None,
    "setpgrp": None,
    "register_at_fork": None,
    "getloadavg": (0.0, 0.0, 0.0),
    "cpu_count": _PROCESSORS,
    "process_cpu_count": _PROCESSORS,
}

# Each with the position of the argument that best names the command.
STARTERS = {"system": 0, "execv": 1, "execve": 1, "posix_spawn": 1, "posix_spawnp": 1}
STARTERS |= dict.fromkeys(("spawnv", "spawnve", "spawnvp", "spawnvpe"), 2)
_REFUSED = "fork forkpty kill killpg pipe pipe2 dup dup2 openpty mkfifo mknod chroot setuid setgid getlogin"

_WAIT_STATUS: dict[str, object] = {
    "WNOHANG": 1,
    "WUNTRACED": 2,
    "WEXITSTATUS": lambda status: status >> 8 & 0xFF,
    "WSTOPSIG": lambda status: status >> 8 & 0xFF,
    "WTERMSIG": lambda status: status & 0x7F,
    "WIFEXITED": lambda status: status & 0x7F == 0,
    "WIFSIGNALED": lambda status: status & 0x7F not in (0, 0x7F),
    "WIFSTOPPED": lambda status: status & 0xFF == 0x7F,
    "waitstatus_to_exitcode": lambda status: -(status & 0x7F) or status >> 8,
}


def _answering(value: object) -> Callable[..., object]:
    return lambda *_, **__: value


def _refusing(name: str, command: int | None = None) -> Callable[..., NoReturn]:
    def refused(*arguments: object, **_: object) -> NoReturn:
        if command is not None and command < len(arguments):
            record_command(arguments[command])
        refuse(f"os.{name}")

    return refused


def _wait(*_: object) -> NoReturn:
    raise ChildProcessError(errno.ECHILD, "No child processes")


def adapt_os(module: ModuleType) -> None:
    names = vars(module)
    names.update({name: _answering(value) for name, value in _ANSWERS.items()})
    names.update({name: _refusing(name, command) for name, command in STARTERS.items()})
    names.update({name: _refusing(name) for name in _REFUSED.split()})
    names["confstr"] = lambda name: module.defpath if name == "CS_PATH" else "glibc 2.36"
    names.update(_WAIT_STATUS, wait=_wait, waitpid=_wait, getgroups=lambda: [0], uname=lambda: os.uname_result(_UNAME))
    names.update(sched_getaffinity=lambda _pid: set(range(_PROCESSORS)), P_WAIT=0, P_NOWAIT=1)
    # So that `from os import *` has them too.
    names["__all__"] += sorted(name for name in names.keys() - names["__all__"] if _is_ours(names[name]))


def _is_ours(value: object) -> bool:
    return getattr(value, "__module__", "").startswith("_partex")


def adapt_subprocess(module: ModuleType) -> None:
    def execute_child(_self: object, arguments: object, *_: Any) -> NoReturn:
        record_command(arguments)
        refuse("subprocess.Popen")

    # With no pipes to make first, the attempt gets as far as naming its command.
    module.Popen._get_handles = _answering((-1,) * 6)
    module.Popen._execute_child = execute_child


def adapt_signal(module: ModuleType) -> None:
    """Timers can be set, and never go off."""
    vars(module).update(
        alarm=_answering(0),
        setitimer=_answering((0.0, 0.0)),
        getitimer=_answering((0.0, 0.0)),
        siginterrupt=_answering(None),
        pause=lambda: refuse("signal.pause"),
        ITIMER_REAL=0,
        ITIMER_VIRTUAL=1,
        ITIMER_PROF=2,
    )
    module.signal(module.SIGINT, module.default_int_handler)
