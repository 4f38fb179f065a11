"""Opening a store, and the two kinds of transaction on it."""

import math
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from zhdb.base.progress import notes
from zhdb.errors import BadRequestError, BusyError, ConflictError, NotFoundError, ZhdbError
from zhdb.store import migrate, schema

_READER_PATIENCE_SECONDS = 30  # a reader waits only while a crashed writer's log is replayed
_WRITER_PATIENCE_SECONDS = 0.2  # short, so that a waiting writer can say so and be interrupted
_SECONDS_BETWEEN_SYNCS = 0.3

_PRAGMAS = ("mmap_size = 2147418112", "cache_size = -16384")
_WRITER_PRAGMAS = (
    "page_size = 16384",  # takes effect only on an empty file
    "journal_mode = WAL",
    "synchronous = NORMAL",
    "wal_autocheckpoint = 0",
    "temp_store = MEMORY",  # else each upsert copies its pages to a temporary file
    "secure_delete = ON",  # a removed book's text must not linger in free pages
)

_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and run the command again",
    sqlite3.SQLITE_IOERR: "The disk is full or failing. Free some space and run the command again",
    sqlite3.SQLITE_NOTADB: "It is not a zhdb store. Name another file with --db",
    sqlite3.SQLITE_CORRUPT: "The file is damaged. Restore it from a backup",
    sqlite3.SQLITE_READONLY: "It is read-only. Copy it to a writable folder to change it",
    sqlite3.SQLITE_CANTOPEN: "Check that its folder exists and that you may use it",
    sqlite3.SQLITE_BUSY: "Another program has locked it. Close that and run the command again",
    sqlite3.SQLITE_TOOBIG: "A book is too large for SQLite. Split it",
}


def driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


class Store:
    """Each transaction has a connection of its own, so it sees what other processes have done."""

    def __init__(self, path: Path, timeout: float | None = None) -> None:
        self.path, self._timeout = path, timeout
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    def exists(self) -> bool:
        try:
            with self.reading():
                return True
        except NotFoundError:
            return False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent state, which no writer blocks or changes."""
        with self._explained(), self._open(create=False) as connection:
            if self._revision(connection) not in (None, schema.REVISION):
                with self.writing():
                    pass  # which upgrades it
            connection.exec_driver_sql("PRAGMA query_only = ON")
            connection.exec_driver_sql("BEGIN")
            if self._revision(connection) is None:
                raise self._missing()
            yield connection

    @contextmanager
    def writing(self, create: bool = False) -> Iterator[Connection]:
        """All of the changes or none. Where the store is new, the caller fills in its state."""
        with self._explained(), self._open(create) as connection:
            if self._revision(connection) is None and not create:
                raise self._missing()
            self._take_write_lock(driver(connection))
            if self._revision(connection) != schema.REVISION:
                migrate.upgrade(connection)
            with _syncing(Path(f"{self.path.resolve()}-wal")):
                yield connection
            connection.commit()
            # The change is safe in the log; if the disk is too full to copy it, a later run will.
            with suppress(sqlite3.OperationalError):
                driver(connection).execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _missing(self) -> NotFoundError:
        return NotFoundError(
            f"There is no store at {self.path}. Make one with `zhdb ingest` or `zhdb init`, "
            "or name another with --db."
        )

    def _open(self, create: bool) -> Connection:
        if self.path.is_dir():
            raise BadRequestError(f"{self.path} is a folder. Name the store's file with --db.")
        if not create and not self.path.exists():
            raise self._missing()
        return self._engine.connect()

    def _connect(self) -> sqlite3.Connection:
        path = self.path.resolve()
        uri = path.as_uri()
        # A WAL store needs side files, which a read-only folder cannot take. With no log beside
        # it the store is whole, and nothing can change it there.
        if not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
            uri += "?mode=ro&immutable=1"
        connection = sqlite3.connect(
            uri,
            timeout=_READER_PATIENCE_SECONDS,
            uri=True,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _revision(self, connection: Connection) -> str | None:
        """The store's format, or None for an empty file. Refuses what zhdb must not touch."""
        names = set(connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars())
        # SQLite takes a file of one byte for an empty database.
        if not names and self.path.stat().st_size != 1:
            return None
        if not names >= {"alembic_version", schema.state.name}:
            raise ConflictError(f"{self.path} is not a zhdb store. Name another file with --db.")
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if revision != schema.REVISION and revision not in migrate.known_revisions():
            raise ConflictError(f"{self.path} was written by a newer zhdb. Upgrade zhdb to use it.")
        return str(revision)

    def _take_write_lock(self, connection: sqlite3.Connection) -> None:
        timeout = math.inf if self._timeout is None else self._timeout
        patience = min(_WRITER_PATIENCE_SECONDS, timeout)
        connection.execute(f"PRAGMA busy_timeout = {int(patience * 1000)}")
        deadline, announced = time.monotonic() + timeout, False
        while True:
            try:
                for pragma in _WRITER_PRAGMAS:
                    connection.execute(f"PRAGMA {pragma}")
                connection.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if _primary_code(error) != sqlite3.SQLITE_BUSY:
                    raise
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"Another writer still holds {self.path} after {timeout:g} s. Try again later."
                )
            if not announced:
                notes.info("Waiting for another writer to finish.")
                announced = True
            time.sleep(_WRITER_PATIENCE_SECONDS / 4)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, DBAPIError) as wrapped:
            error = wrapped.orig if isinstance(wrapped, DBAPIError) else wrapped
            advice = _ADVICE.get(_primary_code(error), "`zhdb check` may say more")
            kind = BusyError if _primary_code(error) == sqlite3.SQLITE_BUSY else ZhdbError
            raise kind(f"{self.path}: {error}. {advice}.") from wrapped


@contextmanager
def _syncing(log: Path) -> Iterator[None]:
    """Send the log to the disk as it grows, so that little is left to wait for at the end."""
    finished = threading.Event()

    def sync() -> None:
        with suppress(OSError):  # the checkpoint syncs it in any case
            while not finished.wait(_SECONDS_BETWEEN_SYNCS):
                with log.open("rb+") as file:  # SQLite holds no locks on the log itself
                    os.fsync(file)

    threading.Thread(target=sync, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _primary_code(error: BaseException | None) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
