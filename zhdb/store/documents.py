"""Documents, and the fields of documents and books."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, func, select, update

from zhdb.base.arrays import Ints
from zhdb.rows import Document
from zhdb.store.bulk import as_json, execute_values, is_among, read_columns
from zhdb.store.schema import books, documents
from zhdb.text.documents import Places

NUMBER_BITS = 32  # a document's id is its book's id and then its number


def add_documents(
    connection: Connection,
    first: tuple[int, int],
    titles: Sequence[str | None],
    fields: Sequence[str] | None,
) -> None:
    """`first` is a book's id and a number. `fields` are JSON objects."""
    book_id, number = first
    size = len(titles)
    execute_values(
        connection,
        f"INSERT OR FAIL INTO {documents.name} (book_id, number, title, fields) VALUES {{values}}",
        [[book_id] * size, range(number, number + size), titles, fields or ["{}"] * size],
    )


def save_sizes(connection: Connection, first: tuple[int, int], places: Places) -> None:
    book_id, number = first
    size = len(places.chars)
    execute_values(
        connection,
        f"INSERT OR FAIL INTO {documents.name} (book_id, number, chars, words) VALUES {{values}} "
        "ON CONFLICT (book_id, number) "
        "DO UPDATE SET chars = excluded.chars, words = excluded.words",
        [np.full(size, book_id), np.arange(number, number + size), places.chars, places.words],
    )


def read_sizes(connection: Connection, book_id: int) -> list[Ints]:
    """The number, characters and words of each document of a book."""
    query = select(documents.c.number, documents.c.chars, documents.c.words)
    return read_columns(connection, query.filter_by(book_id=book_id))


def read_all_sizes(connection: Connection, book_ids: Collection[int]) -> tuple[Ints, Ints]:
    """The ids of these books' documents, in order, and the words in each."""
    query = select(documents.c.book_id, documents.c.number, documents.c.words)
    in_book, numbers, words = read_columns(
        connection, query.where(is_among(documents.c.book_id, book_ids))
    )
    order = np.argsort(ids := in_book << NUMBER_BITS | numbers, kind="stable")
    return ids[order], words[order]


def total_sizes(connection: Connection, book_ids: Collection[int]) -> None:
    totals = {
        name: select(func.sum(documents.c[name])).filter_by(book_id=books.c.id).scalar_subquery()
        for name in ("chars", "words")
    }
    connection.execute(update(books).where(is_among(books.c.id, book_ids)).values(totals))


def most_documents(connection: Connection) -> int:
    """At least as many as the store has, without counting them."""
    last = select(func.max(documents.c.number) + 1).filter_by(book_id=books.c.id).scalar_subquery()
    return connection.scalar(select(func.sum(last)).select_from(books)) or 0


def count_documents(connection: Connection, book_id: int) -> int:
    return connection.scalar(select(func.count()).where(documents.c.book_id == book_id)) or 0


def _with_ids(ids: Iterable[int], *columns: Any) -> Select[*tuple[Any, ...]]:
    """The id and `columns` of these documents, in that order."""
    listed = func.json_each(as_json(ids)).table_valued("key", "value")
    book_id, number = (
        listed.c.value.op(">>")(NUMBER_BITS),
        listed.c.value.op("&")(2**NUMBER_BITS - 1),
    )
    return (
        select(listed.c.value, *columns)
        .select_from(listed)
        .join(documents, (documents.c.book_id == book_id) & (documents.c.number == number))
        .join(books, books.c.id == documents.c.book_id)
        .order_by(listed.c.key)
    )


def read_titles(connection: Connection, ids: Iterable[int]) -> dict[int, str | None]:
    return {row[0]: row[1] for row in connection.execute(_with_ids(ids, documents.c.title))}


def read_documents(connection: Connection, ids: Iterable[int]) -> list[Document]:
    own = (documents.c[name] for name in ("number", "title", "chars", "words"))
    query = _with_ids(ids, books.c.name, *own, func.json_patch(books.c.fields, documents.c.fields))
    return [
        Document(book, number, title, chars, words, json.loads(fields))
        for _, book, number, title, chars, words, fields in connection.execute(query)
    ]


def read_book_fields(connection: Connection) -> dict[str, dict[str, Any]]:
    rows = connection.execute(select(books.c.name, books.c.fields).order_by(books.c.name))
    return {name: json.loads(fields) for name, fields in rows}


def set_book_fields(connection: Connection, name: str, fields: Mapping[str, Any]) -> None:
    """None takes a field away."""
    patched = func.json_patch(books.c.fields, json.dumps(fields, ensure_ascii=False, default=str))
    connection.execute(update(books).filter_by(name=name).values(fields=patched))


def field_names(connection: Connection) -> tuple[list[str], list[str]]:
    """Those that any record has, and those that any book has."""
    of_records: dict[str, None] = {}
    of_books: dict[str, None] = {}
    for columns, fields in connection.execute(select(books.c["columns"], books.c.fields)):
        of_records |= dict.fromkeys(columns)
        of_books |= dict.fromkeys(json.loads(fields))
    return list(of_records), list(of_books)
