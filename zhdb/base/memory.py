"""Settings of glibc's allocator, for a process that is zhdb's alone. Elsewhere they do nothing."""

import ctypes
import platform

from zhdb.base import limits

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def keep_freed_memory() -> None:
    """Fetching it from the system again for each array can double the time of a count."""
    _set(_M_TRIM_THRESHOLD, 256 * limits.MIB)
    _set(_M_MMAP_THRESHOLD, 32 * limits.MIB)


def share_one_heap() -> None:
    """Else each of a server's threads keeps as much as it has ever needed."""
    _set(_M_ARENA_MAX, 1)


def _set(option: int, value: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(option, value)
