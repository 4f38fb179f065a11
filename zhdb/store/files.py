"""The store's file, and those that stand beside it while it is in use."""

import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from zhdb.errors import BusyError

_SECONDS_BETWEEN_SYNCS = 0.3


def _beside(path: Path, ending: str) -> Path:
    return Path(f"{path.resolve()}-{ending}")


def as_uri(path: PurePath) -> str:
    """With no authority, which SQLite refuses: a network share's server is part of the path."""
    text = path.as_posix()
    return "file://" + quote(os.fsencode(text if text.startswith("/") else f"/{text}"), "/:")


def is_writable(path: Path) -> bool:
    real = path.resolve() if path.is_symlink() else path
    return os.access(real.parent, os.W_OK) and (os.access(real, os.W_OK) or not real.exists())


def is_read_alone(path: Path) -> bool:
    """Whether to read the store without side files, and so without locks.

    A read-only folder cannot take them, and beside a read-only store they would stay, read-only
    too, and stop its owner from writing. With no log beside it, the store is whole.
    """
    return not is_writable(path) and not _beside(path, "wal").exists()


@contextmanager
def watched(path: Path) -> Iterator[None]:
    """Around a read: fails if no lock protected it, and another account changed the file."""
    if not (is_read_alone(path) and path.is_file()):
        yield
        return
    before = path.stat()
    try:
        yield
    finally:
        if (path.stat().st_mtime_ns, path.stat().st_size) != (before.st_mtime_ns, before.st_size):
            raise BusyError(f"Another account changed {path} while it was being read. Try again.")


def mend_side_files(path: Path) -> None:
    """Another program may have left them read-only, when the store was."""
    for side in (_beside(path, "wal"), _beside(path, "shm")):
        with suppress(OSError):
            if is_writable(path) and not os.access(side, os.W_OK):
                side.chmod(stat.S_IMODE(path.stat().st_mode))


@contextmanager
def locked(path: Path, seconds: float) -> Iterator[bool]:
    """Whether the writers' lock was had in time. A store that cannot be written needs none."""
    import filelock  # slow to load, and only writers need it

    if not is_writable(path):
        yield True
        return
    lock = filelock.FileLock(_beside(path, "lock"), mode=0o666)
    try:
        lock.acquire(seconds)
    except filelock.Timeout:
        yield False
        return
    try:
        yield True
    finally:
        with suppress(OSError):
            _beside(path, "lock").unlink()
        lock.release()


@contextmanager
def syncing_log(path: Path) -> Iterator[None]:
    """Send the log to the disk as it grows, so that little is left to wait for at the end."""
    log, finished = _beside(path, "wal"), threading.Event()

    def sync() -> None:
        with suppress(OSError):  # the commit syncs it in any case
            while not finished.wait(_SECONDS_BETWEEN_SYNCS):
                with log.open("rb+") as file:  # SQLite holds no locks on the log itself
                    os.fsync(file)

    threading.Thread(target=sync, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
