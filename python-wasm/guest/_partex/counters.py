"""What instrumented code calls. These live among the builtins, under names that no source text can spell."""

import builtins
from posix import fsync
from sys import exception

HIT = "<hit>"
RAISING = "<raising>"
SYSTEM_EXIT = "<SystemExit>"
GLOBALS = "<globals>"
LOCALS = "<locals>"
WATCHED = "<watched>"

# The function that holds a snippet with a bare `return` or `yield`.
BODY = "<snippet>"

_builtins = vars(builtins)

# The ids of exceptions that the snippet started. Holding the exceptions would keep their frames alive.
started: set[int] = set()


def install() -> None:
    _builtins.update({HIT: fsync, RAISING: _raising, SYSTEM_EXIT: SystemExit, GLOBALS: globals, LOCALS: locals})


class Muted:
    """For when the harness makes the snippet's code run, which natively it would not."""

    def __enter__(self) -> None:
        self._hit = _builtins[HIT]
        _builtins[HIT] = abs

    def __exit__(self, *_: object) -> None:
        _builtins[HIT] = self._hit


def _instance(operand: object) -> object:
    return operand() if isinstance(operand, type) and issubclass(operand, BaseException) else operand


def _raising(fd: int, *operands: object) -> object:
    """Takes the exception and cause of a `raise`, and covers it only if it is going to raise that exception."""
    error = _instance(operands[0]) if operands else exception()
    causes = [_instance(cause) for cause in operands[1:]]
    if isinstance(error, BaseException):
        for cause in causes:
            vars(BaseException)["__cause__"].__set__(error, cause)
        if error.__traceback__ is None:
            started.add(id(error))
        _builtins[HIT](fd)
    return error
