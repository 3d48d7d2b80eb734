"""Permissions and owners, which WASI's files lack, and paths, which its C library handles loosely.

Permissions are remembered and shown, but only `os.access` heeds them.
"""

import errno
import os
import posix
import stat
from collections.abc import Callable
from posixpath import realpath
from types import ModuleType
from typing import Any

from ..effects import check_path, record

_DEFAULT_MODES = {stat.S_IFDIR: 0o755, stat.S_IFLNK: 0o777, stat.S_IFCHR: 0o666}
_BLOCK_BYTES = 4096
_DISK_BLOCKS = 1 << 21

# By inode number, which the host never reuses.
_modes: dict[int, int] = {}
_umask = 0o022


def _with_mode(real: Callable[..., os.stat_result]) -> Callable[..., os.stat_result]:
    def status(path: Any, **options: Any) -> os.stat_result:
        check_path(path)
        result: Any = real(path, **options)
        _, ((kind, *fields), extra) = result.__reduce__()
        mode = _modes.get(result.st_ino, _DEFAULT_MODES.get(kind, 0o644))
        return os.stat_result((kind | mode, *fields), extra)

    status.__name__ = status.__qualname__ = real.__name__
    return status


_stat = _with_mode(posix.stat)


def chmod(path: Any, mode: int, **options: Any) -> None:
    record("file_write", path, f"{stat.S_IMODE(mode):#o}", call="os.chmod")
    _modes[_stat(path, **options).st_ino] = stat.S_IMODE(mode)


def chown(path: Any, uid: int, gid: int, **options: Any) -> None:
    _stat(path, **options)
    if {uid, gid} - {-1, 0}:
        raise PermissionError(errno.EPERM, "Operation not permitted", path)


def access(path: Any, mode: int, *, effective_ids: bool = False, **options: Any) -> bool:  # noqa: ARG001
    try:
        granted = _stat(path, **options).st_mode
    except OSError:
        return False
    bits = {os.R_OK: stat.S_IRUSR, os.W_OK: stat.S_IWUSR, os.X_OK: stat.S_IXUSR}
    return all(granted & bit for wanted, bit in bits.items() if mode & wanted)


def umask(mask: int, /) -> int:
    global _umask
    previous, _umask = _umask, mask & 0o777
    return previous


def chdir(path: Any) -> None:
    """The C library keeps the current folder as text, and would leave `..` and links in it."""
    check_path(path)
    posix.chdir(path)
    posix.chdir(realpath(posix.getcwd()))


def statvfs(path: Any) -> os.statvfs_result:
    _stat(path)
    free = _DISK_BLOCKS // 2
    return os.statvfs_result((_BLOCK_BYTES, _BLOCK_BYTES, _DISK_BLOCKS, free, free, _DISK_BLOCKS, free, free, 0, 255))


def get_terminal_size(_fd: int = 1, /) -> os.terminal_size:
    raise OSError(errno.ENOTTY, "Inappropriate ioctl for device")


def adapt_os(module: ModuleType) -> None:
    vars(module).update(
        stat=_stat,
        lstat=_with_mode(posix.lstat),
        fstat=_with_mode(posix.fstat),
        chmod=chmod,
        fchmod=chmod,
        chown=chown,
        fchown=chown,
        lchown=chown,
        access=access,
        umask=umask,
        chdir=chdir,
        statvfs=statvfs,
        get_terminal_size=get_terminal_size,
        sync=lambda: None,
    )
    module.supports_follow_symlinks.add(_stat)
