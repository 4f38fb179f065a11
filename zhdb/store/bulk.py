"""Moving arrays in and out of SQLite without a Python object for each row."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, func, select

from zhdb.base.arrays import Ints
from zhdb.errors import MismatchError
from zhdb.store.connection import driver

# Few sizes, so that each statement is prepared once.
_ROWS_PER_STATEMENT = (512, 32, 4, 1)
_MOST_LISTED = 100


@cache
def _placeholders(rows: int, row: str) -> str:
    return ",".join([row] * rows)


def execute_values(
    connection: Connection, template: str, columns: Sequence[Ints | Sequence[Any]], row: str = ""
) -> list[Any]:
    """Run `template` with every row of `columns` in place of `{values}`; returns any results.

    `row` is the SQL for one row, where that is more than a variable for each column.
    """
    row = row or f"({','.join('?' * len(columns))})"
    values, cursor, results = _row_by_row(columns), driver(connection).cursor(), []
    done = 0
    most_variables = driver(connection).getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)
    for size in (size for size in _ROWS_PER_STATEMENT if size * len(columns) <= most_variables):
        statement, step = template.format(values=_placeholders(size, row)), size * len(columns)
        while done + step <= len(values):
            results += cursor.execute(statement, values[done : done + step]).fetchall()
            done += step
    return results


def _row_by_row(columns: Sequence[Ints | Sequence[Any]]) -> Sequence[Any]:
    if all(isinstance(column, np.ndarray) for column in columns):
        return np.column_stack(columns).ravel().data  # a view, which makes no Python objects
    values: list[Any] = [None] * (len(columns) * len(columns[0]))
    for place, column in enumerate(columns):
        values[place :: len(columns)] = column
    return values


@contextmanager
def expecting_sound_data() -> Iterator[None]:
    """Around the parsing of what zhdb itself stored."""
    try:
        yield
    except (ValueError, TypeError, EOFError, zlib.error):
        raise MismatchError from None


def parse_integers(joined: str | None) -> Ints:
    """The numbers that `group_concat` joined."""
    # NumPy 2.0 would stop at anything else without an error.
    if (joined or "").encode().translate(None, b"0123456789,-"):
        raise MismatchError
    with expecting_sound_data():
        return np.fromstring(joined or "", np.int64, sep=",")


def parse_lines(joined: str | None) -> list[str]:
    return [] if joined is None else joined.split("\n")


def read_columns(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Any]:
    """The result by column: an array for integers, a list for text that holds no line break."""
    is_text = [column.type.python_type is str for column in query.selected_columns]
    joined = (
        func.group_concat(column, "\n" if text else ",")
        for column, text in zip(query.selected_columns, is_text, strict=True)
    )
    row = connection.execute(query.with_only_columns(*joined, maintain_column_froms=True)).one()
    return [
        parse_lines(value) if text else parse_integers(value)
        for value, text in zip(row, is_text, strict=True)
    ]


def as_json(values: Iterable[Any]) -> str:
    return json.dumps(list(values), ensure_ascii=False)


def is_among(column: ColumnElement[Any], values: Iterable[Any]) -> ColumnElement[bool]:
    """`IN`. SQLite takes a plain list into a view's indexes, but has only so many variables."""
    values = list(values)
    if len(values) <= _MOST_LISTED:
        return column.in_(values)
    return column.in_(select(func.json_each(as_json(values)).table_valued("value").c.value))
