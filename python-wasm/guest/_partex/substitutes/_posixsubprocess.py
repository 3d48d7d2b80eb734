"""Lets `subprocess` load as it does on Linux."""

from typing import NoReturn

from _partex.effects import refuse


def fork_exec(*_: object) -> NoReturn:
    refuse("starting a process")
