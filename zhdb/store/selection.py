"""Choosing and grouping documents by SQL expressions over their fields."""

import difflib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.arrays import Ints
from zhdb.errors import BadRequestError, NotFoundError, TooLargeError
from zhdb.parameters import BUILT_IN_FIELDS
from zhdb.rows import Field
from zhdb.store import books, schema
from zhdb.store.bulk import parse_integers
from zhdb.store.documents import NUMBER_BITS, field_names, most_documents
from zhdb.store.memo import remembered
from zhdb.store.user_sql import run_query

_ID = '"document\tid"'  # no field's name has a tab
_VARYING = re.compile(r"(?i)random|date|time|julianday|unixepoch")  # so its answer is not kept
_ID_BYTES = 20
_VALUES_SHOWN, _VALUES_LISTED = 4, 50


class Selection(NamedTuple):
    books: list[books.Stored]
    is_everything: bool = False
    groups: dict[Any, Ints] | None = None  # sorted document ids by label. None: the whole books

    @property
    def ids(self) -> Ints | None:
        """Those of every group, sorted."""
        if self.groups is None:
            return None
        first, *others = self.groups.values()
        return np.sort(np.concatenate([first, *others])) if others else first


def select(
    connection: Connection,
    names: Sequence[str] | None = None,
    where: str | None = None,
    by: str | None = None,
    option: str = "--where",
) -> Selection:
    chosen = books.find_books(connection, names)
    if where is None and by is None:
        return Selection(chosen, names is None)
    find = partial(_groups, connection, chosen, where, by, option)
    if _VARYING.search(f"{where} {by}"):
        return Selection(chosen, False, find())
    key = "groups", names and tuple(names), where, by
    return Selection(chosen, False, remembered(connection, key, find))


def _groups(
    connection: Connection,
    chosen: list[books.Stored],
    where: str | None,
    by: str | None,
    option: str,
) -> dict[Any, Ints]:
    table = _Table(connection, chosen)
    for flag, expression in ((option, where), ("--by", by)):
        if expression is not None:
            table.check(flag, expression)
    if where and _VARYING.search(where):  # or SQLite would draw one random number for each book
        where_each = f"CASE WHEN (\n{where}\n) THEN {_ID} END"
    else:
        where_each = where or "1"
    grouping = f"GROUP BY 1 ORDER BY 1 LIMIT {limits.GROUPS + 1}" if by else ""
    rows = table.rows(f"(\n{by or 'NULL'}\n), group_concat({_ID})", where_each, grouping)
    if len(rows) > limits.GROUPS:
        raise TooLargeError(f"--by makes more than the limit of {limits.GROUPS:,} groups.")
    if not rows or rows[0][1] is None:
        raise NotFoundError(table.why_empty(option, where))
    return {label: np.sort(parse_integers(ids)) for label, ids in rows}


def literal(value: object) -> str:
    """A field's value in SQL."""
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)


def describe_fields(connection: Connection, names: Sequence[str] | None) -> list[Field]:
    return list(_Table(connection, books.find_books(connection, names)).describe())


class _Table:
    """The documents of some books, with a column for each field."""

    def __init__(self, connection: Connection, chosen: list[books.Stored]) -> None:
        self._connection = connection
        self._longest_list = _ID_BYTES * (1 + most_documents(connection))
        values: dict[str, list[str]] = {}  # SQL knows no difference between Cat and cat
        self._fields = list(BUILT_IN_FIELDS)
        for owner, names in zip("db", field_names(connection), strict=True):
            for name in names:
                self._fields += [] if name.lower() in values else [name]
                path = f'$."{name}"'.replace("'", "''")
                values.setdefault(name.lower(), []).append(
                    f"json_extract({owner}.fields, '{path}')"
                )
        columns = "".join(
            f', coalesce({", ".join(values[name.lower()])}, NULL) AS "{name}"'
            for name in self._fields[len(BUILT_IN_FIELDS) :]
        )
        self._source = (
            f"SELECT d.book_id << {NUMBER_BITS} | d.number AS {_ID}, b.name AS book, "
            f"d.number AS number, d.title AS title, d.chars AS chars, d.words AS words{columns} "
            f"FROM {schema.books.name} b CROSS JOIN {schema.documents.name} d ON d.book_id = b.id "
            f"WHERE b.id IN ({','.join(str(book.id) for book in chosen)})"
        )

    def rows(
        self, columns: str, where: str, rest: str = "", option: str = "The expression"
    ) -> list[tuple[Any, ...]]:
        query = f"SELECT {columns} FROM ({self._source}) WHERE (\n{where}\n) {rest}"
        explain = partial(self._explain, option, where)
        with run_query(self._connection, query, (), None, explain, self._longest_list) as result:
            return list(result.rows)

    def check(self, option: str, expression: str) -> None:
        """In a WHERE clause, so that an aggregate is refused too."""
        if not expression.strip():
            raise BadRequestError(f"{option} is empty. {self._listing()}")
        self.rows("1", expression, "LIMIT 0", option)
        self.rows("1", f"CASE WHEN {expression}\nTHEN 1 END", "LIMIT 0", option)  # no stray )

    def describe(self) -> Iterator[Field]:
        for name in self._fields:
            field = f'"{name}"'
            is_number = f"typeof({field}) IN ('integer', 'real')"
            number = f"CASE WHEN {is_number} THEN {field} END"
            ((size, distinct, low, high),) = self.rows(
                f"count({field}), count(DISTINCT {field}), min({number}), max({number})", "1"
            )
            if size:
                yield Field(name, size, distinct, low, high, self._commonest(field, _VALUES_LISTED))

    def _commonest(self, value: str, most: int) -> list[Any]:
        ranked = f"GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {most}"
        return [row[0] for row in self.rows(value, f"{value} IS NOT NULL", ranked)]

    def _listing(self) -> str:
        return f"The fields are: {', '.join(self._fields)}."

    def _explain(self, option: str, expression: str, problem: str) -> str:
        if not problem.startswith("no such column: "):
            return (
                f"{option} takes one SQL expression, such as \"number > 80 AND book = '红楼梦'\", "
                f"and this one failed: {problem}. Put text in 'single quotes', and a field that "
                f'has a space or is an SQL keyword in "double quotes". {self._listing()}'
            )
        word = problem.removeprefix("no such column: ")
        if re.search(rf"(?i)(?:[=<>,]|\b(?:LIKE|GLOB|IS|IN\s*\())\s*{re.escape(word)}", expression):
            return (
                f"In {option}, {word} is not a field. If it is a value, put it in plain single "
                f"quotes: '{word.strip('‘’“”')}'. {self._listing()}"
            )
        nearest = difflib.get_close_matches(word, self._fields, 1)
        hint = f"Did you mean {nearest[0]}? " if nearest else ""
        return f"There is no field '{word}'. {hint}{self._listing()}"

    def why_empty(self, option: str, where: str | None) -> str:
        if where is None:
            return "There are no documents to group. Add some with `zhdb ingest`."
        said = [f'No document matches {option} "{where}".']
        for name in self._fields:
            if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", where):
                found = self._commonest(f'"{name}"', _VALUES_SHOWN)
                values = ", ".join(literal(value)[:40] for value in found)
                said.append(f"Values of {name} include {values}." if found else f"None has {name}.")
        return " ".join([*said, "`zhdb documents` lists them."])
