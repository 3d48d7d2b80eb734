"""Lets `multiprocessing` load, with `synchronize`, whose classes annotations name. Its pools and locks are replaced."""

from typing import NoReturn

from _partex.effects import refuse


def sem_unlink(*_: object, **__: object) -> NoReturn:
    refuse("a semaphore between processes")


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1

    __init__ = sem_unlink
