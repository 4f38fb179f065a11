"""A book's own fields, as they are typed or listed in a file."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from zhdb.base.progress import notes
from zhdb.errors import BadRequestError, ZhdbError
from zhdb.formats.records import ColumnType, Table, field_name, typed
from zhdb.formats.sources import Source


def parse_fields(given: Mapping[str, Any] | Iterable[str] | None) -> dict[str, Any]:
    """From a mapping, or from strings like year=1957."""
    if not isinstance(given, Mapping):
        pairs = [
            pair.partition("=") for pair in ([given] if isinstance(given, str) else given or ())
        ]
        for name, sign, _ in pairs:
            if not (name.strip() and sign):
                raise BadRequestError(
                    f"Write a field as NAME=VALUE, such as year=1957, not '{name}'."
                )
        given = {name: typed(value.strip()) for name, _, value in pairs}
    names = _names(given)
    return {names[name]: value if value == value else None for name, value in given.items()}


def _names(columns: Iterable[str]) -> dict[str, str]:
    names = {column: field_name(column, "book_") for column in columns}
    for column, name in names.items():
        if name != column.strip():
            notes.info(f"The field '{column}' is stored as {name}.")
    return names


def read_book_fields(path: Path, encoding: str | None) -> dict[str, dict[str, Any]]:
    """By book, from a table with a `book` column."""
    try:
        rows = list(table := Table(Source(path), encoding))
    except ZhdbError as error:
        raise type(error)(f"{path}: {error}.") from None
    if not rows or any("book" not in row for row in rows):
        raise BadRequestError(f"{path} needs a column named book, and then one for each field.")
    names = _names({column: None for row in rows for column in row if column != "book"})
    for column in names if table.layout else ():
        kind = ColumnType().add(row[column] for row in rows)
        for row in rows:
            row[column] = kind.read(row[column].strip())
    return {
        book: {names[column]: value for column, value in row.items()}
        for row in rows
        if (book := str(row.pop("book")).strip())
    }
