"""SQL that a user wrote: it may read, and nothing else."""

import math
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.guard import check_deadline, is_guarded, seconds_left
from zhdb.errors import BadRequestError, BusyError
from zhdb.store.connection import driver
from zhdb.store.schema import VIEWS, metadata

Parameters = Sequence[Any] | Mapping[str, Any]

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
_DESCRIBING_PRAGMAS = ("table_info", "table_xinfo", "table_list", "index_list", "index_info")
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_INTERNAL = {*metadata.tables, "alembic_version", "sqlite_dbpage", "sqlite_stmt", "dbstat"}
_STEPS_BETWEEN_CHECKS = 20_000
# For a guarded query, so that one row cannot fill the memory.
_LONGEST_VALUE, _MOST_COLUMNS = 4 * limits.MIB, 100


class Result(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


@dataclass
class _Authorizer:
    shown: frozenset[tuple[str, str]] | None  # the tables' columns that may be read; None: all
    needs_view: bool  # and only through a view

    def __call__(
        self, action: int, first: str | None, second: str | None, _: str | None, view: str | None
    ) -> int:
        # `query_only` is not enough: it lets ATTACH and VACUUM INTO create files.
        allowed = (
            action in _READING
            or (action == sqlite3.SQLITE_READ and self._may_read(first or "", second or "", view))
            or (action == sqlite3.SQLITE_FUNCTION and second not in _UNSAFE_FUNCTIONS)
            or (action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _DESCRIBING_PRAGMAS)
            # Asked when json_each and its kin are first used; `query_only` stops any real update.
            or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
        )
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    def _may_read(self, table: str, column: str, view: str | None) -> bool:
        """A WITH clause can pose as a view, so the columns are checked too."""
        if self.shown is None or table.lower() not in _INTERNAL:
            return True
        return (table, column) in self.shown and (not column or bool(view) or not self.needs_view)


def _shown_columns(connection: Connection) -> frozenset[tuple[str, str]]:
    """Those that the views read. No column stands for counting the rows."""
    if "shown" not in connection.info:
        found: set[tuple[str, str]] = set()

        def record(action: int, table: str | None, column: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ:
                found.update({(table or "", column or ""), (table or "", "")})
            return sqlite3.SQLITE_OK

        driver(connection).set_authorizer(record)
        try:
            for view in VIEWS:
                driver(connection).execute(f"SELECT * FROM {view} LIMIT 0").close()
        finally:
            driver(connection).set_authorizer(None)
        connection.info["shown"] = frozenset(found)
    shown: frozenset[tuple[str, str]] = connection.info["shown"]
    return shown


def _explain(problem: str) -> str:
    return (
        f"The query failed: {problem}. zhdb runs one read-only statement, "
        f"on these views: {', '.join(VIEWS)}."
    )


@contextmanager
def run_query(
    connection: Connection,
    query: str,
    parameters: Parameters,
    timeout: float | None = None,
    explain: Callable[[str], str] = _explain,
    own_value: int = 0,
) -> Iterator[Result]:
    """If zhdb wrote the query around a user's expression, `own_value` is its longest, in bytes."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    database = driver(connection)
    caps = {}
    if is_guarded():
        caps = {sqlite3.SQLITE_LIMIT_LENGTH: max(_LONGEST_VALUE, own_value)}
        caps |= {} if own_value else {sqlite3.SQLITE_LIMIT_COLUMN: _MOST_COLUMNS}
    database.set_authorizer(
        _Authorizer(_shown_columns(connection) if caps else None, not own_value)
    )
    before = {limit: database.setlimit(limit, cap) for limit, cap in caps.items()}
    # Needed with no deadline too: Python handles Ctrl-C only while it runs Python code.
    database.set_progress_handler(
        lambda: time.monotonic() > deadline or not seconds_left(), _STEPS_BETWEEN_CHECKS
    )
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    cursor = database.cursor()
    try:
        cursor.execute(query, parameters)
        if cursor.description is None:
            raise BadRequestError("The query is empty. Try: SELECT * FROM books")
        yield Result(_distinct([column[0] for column in cursor.description]), cursor)
    except (sqlite3.Error, sqlite3.Warning) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            check_deadline()
            if time.monotonic() > deadline:
                raise BusyError(f"The query was stopped after {timeout:g} s.") from None
            raise KeyboardInterrupt from None
        raise BadRequestError(explain(str(error).rstrip("."))) from None
    finally:
        cursor.close()
        database.set_authorizer(None)
        database.set_progress_handler(None, 0)
        for limit, cap in before.items():
            database.setlimit(limit, cap)


def _distinct(names: list[str]) -> list[str]:
    """A repeated column name gets a number, or JSON would lose that column."""
    distinct: list[str] = []
    for name in names:
        unused, number = name, 1
        while unused in distinct:
            number += 1
            unused = f"{name}_{number}"
        distinct.append(unused)
    return distinct
