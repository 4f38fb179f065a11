"""SQL that a user wrote: it may read, and nothing else."""

import math
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection

from zhdb.errors import BadRequestError, BusyError
from zhdb.store.connection import driver
from zhdb.store.schema import VIEWS

Parameters = Sequence[Any] | Mapping[str, Any]

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_DESCRIBING_PRAGMAS = ("table_info", "table_xinfo", "table_list", "index_list", "index_info")
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_STEPS_BETWEEN_CHECKS = 100_000


class Result(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


def _authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
    # `query_only` is not enough: it lets ATTACH and VACUUM INTO create files.
    allowed = (
        action in _READING
        or (action == sqlite3.SQLITE_FUNCTION and second not in _UNSAFE_FUNCTIONS)
        or (action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _DESCRIBING_PRAGMAS)
        # Asked when json_each and its kin are first used; `query_only` stops any real update.
        or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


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
) -> Iterator[Result]:
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    database = driver(connection)
    database.set_authorizer(_authorize)
    # Needed with no deadline too: Python handles Ctrl-C only while it runs Python code.
    database.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    cursor = database.cursor()
    try:
        cursor.execute(query, parameters)
        if cursor.description is None:
            raise BadRequestError("The query is empty. Try: SELECT * FROM books")
        yield Result(_distinct([column[0] for column in cursor.description]), cursor)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            if time.monotonic() > deadline:
                raise BusyError(f"The query was stopped after {timeout:g} s.") from None
            raise KeyboardInterrupt from None
        raise BadRequestError(explain(str(error).rstrip("."))) from None
    finally:
        cursor.close()
        database.set_authorizer(None)
        database.set_progress_handler(None, 0)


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
