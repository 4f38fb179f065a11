"""Opening a store, and the two kinds of transaction on it."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from zhdb.base.progress import notes
from zhdb.errors import BadRequestError, BusyError, ConflictError, NotFoundError, ZhdbError
from zhdb.store import files, migrate, schema
from zhdb.store.idle import IdleConnections
from zhdb.store.memo import Memo

_READER_PATIENCE_SECONDS = 30  # a reader waits only while a crashed writer's log is replayed
_WRITER_PATIENCE_SECONDS = 0.2  # short, so that a waiting writer can say so and be interrupted
_OLDEST_SQLITE = (3, 31)

_PRAGMAS = ("mmap_size = 2147418112", "cache_size = -16384")
_WRITER_PRAGMAS = (
    "page_size = 16384",  # takes effect only on an empty file
    "journal_mode = WAL",
    "synchronous = FULL",  # a command that has returned is on the disk
    "wal_autocheckpoint = 0",
    "temp_store = MEMORY",  # else each upsert copies its pages to a temporary file
    "secure_delete = ON",  # a removed book's text must not linger in free pages
)
_VERSIONS = f"SELECT version_num, (SELECT stamp FROM {schema.state.name}) FROM alembic_version"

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


@contextmanager
def as_committed(writer: Connection) -> Iterator[Connection | None]:
    """A second connection, which sees the store as it was before the writer's transaction.

    None, if that transaction has changed its format.
    """
    store: Store | None = writer.info.get(Store)
    with store.reading() if store else nullcontext() as reader:
        yield reader


def stop_mapping(connection: Connection) -> None:
    """Before much is read just once: mapped pages would count as the process's memory."""
    connection.exec_driver_sql("PRAGMA mmap_size = 0").close()


class Store:
    """Each transaction has a connection of its own, so it sees what other processes have done."""

    def __init__(self, path: Path, timeout: float | None = None) -> None:
        self.path, self._timeout = path, math.inf if timeout is None else timeout
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        self._memo = Memo()
        self.idle: IdleConnections | None = None

    def __reduce__(self) -> tuple[type, tuple[Path, float]]:
        return Store, (self.path, self._timeout)

    def exists(self) -> bool:
        try:
            with self.reading():
                return True
        except NotFoundError:
            return False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent state, which no writer blocks or changes."""
        with self._explained(), files.watched(self.path), self._reader() as connection:
            if not connection.info.get(Memo) and self._revision(connection) != schema.REVISION:
                if self._revision(connection) is None:
                    raise self._missing()
                if not files.is_writable(self.path):
                    with _copy_of(connection) as copy, copy.reading() as upgraded:
                        yield upgraded
                    return
                with self.writing():
                    pass  # which upgrades it
            database = driver(connection)
            database.execute("PRAGMA query_only = ON")
            database.execute("BEGIN")
            revision, stamp = database.execute(_VERSIONS).fetchone() or (None, None)
            if revision != schema.REVISION:
                self._revision(connection)  # which refuses a newer one
            connection.info[Memo] = self._memo = self._memo.for_state(stamp)
            yield connection

    @contextmanager
    def _reader(self) -> Iterator[Connection]:
        """Opening a connection takes longer than a look-up, so a server reuses them."""
        if self.idle is None or files.is_read_alone(self.path):
            with self._open(create=False) as connection:
                yield connection
            return
        connection = self.idle.take(self.path) or self._open(create=False)
        try:
            yield connection
        except BaseException:
            connection.close()
            raise
        connection.rollback()
        driver(connection).rollback()
        self.idle.put(connection)

    @contextmanager
    def writing(self, create: bool = False, erases: bool = False) -> Iterator[Connection]:
        """All of the changes or none. Where the store is new, the caller fills in its state."""
        files.mend_side_files(self.path)
        with self._explained(), self._open(create) as connection:
            if self._revision(connection) is None and not create:
                raise self._missing()
            with self._write_lock(driver(connection)):
                if self._revision(connection) != schema.REVISION:
                    migrate.upgrade(connection)
                else:
                    connection.info[Store] = self
                with files.syncing_log(self.path):
                    yield connection
                connection.commit()
                if not _checkpoint(driver(connection)) and erases:
                    notes.warning(
                        "Another process is reading the store. The removed text stays in the file "
                        "until that process closes it, or until the next write after its reading."
                    )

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
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise ZhdbError(
                f"zhdb needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this Python "
                f"has {sqlite3.sqlite_version}. Install a newer Python."
            )
        uri = files.as_uri(self.path.resolve())
        uri += "?mode=ro&immutable=1" if files.is_read_alone(self.path) else ""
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

    @contextmanager
    def _write_lock(self, connection: sqlite3.Connection) -> Iterator[None]:
        """SQLite's lock ends at the commit. The file lock also covers the checkpoint after it.

        Up to 3.51.2, SQLite can lose data if one connection commits while another starts a
        checkpoint: its "WAL-reset bug".
        """
        patience = min(_WRITER_PATIENCE_SECONDS, self._timeout)
        connection.execute(f"PRAGMA busy_timeout = {int(patience * 1000)}")
        deadline, announced = time.monotonic() + self._timeout, False
        while True:
            with files.locked(self.path, patience) as is_locked:
                if is_locked and _begin(connection):
                    yield
                    return
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"Another writer still holds {self.path} after {self._timeout:g} s. Try later."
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


def _begin(connection: sqlite3.Connection) -> bool:
    """False if another program is writing."""
    try:
        for pragma in _WRITER_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if _primary_code(error) != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _checkpoint(connection: sqlite3.Connection) -> bool:
    """Copy the log into the file. If a reader or a full disk is in the way, a later run will."""
    try:
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.OperationalError:
        return False


@contextmanager
def _copy_of(connection: Connection) -> Iterator[Store]:
    with TemporaryDirectory() as folder:
        with closing(sqlite3.connect(path := Path(folder, "copy.sqlite"))) as copy:
            driver(connection).backup(copy)
        yield Store(path)


def _primary_code(error: BaseException | None) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
