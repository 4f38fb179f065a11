"""Books: their names, their text, and what was worked out from each."""

import difflib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import (
    Column,
    Connection,
    Integer,
    Select,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from zhdb.base.arrays import Ints, Stream
from zhdb.errors import NotFoundError
from zhdb.rows import Book
from zhdb.store.bulk import execute_values, expecting_sound_data, is_among, read_columns
from zhdb.store.connection import driver
from zhdb.store.schema import book_words, books, books_view, learned_words, streams, texts
from zhdb.text.tokenized import Learned, Tokenized


class Stored(NamedTuple):
    id: int
    name: str
    chars: int
    words: int


_STORED = select(books.c.id, books.c.name, books.c.chars, books.c.words).order_by(books.c.name)
_STORED_WITH = {column.name: _STORED.where(column == bindparam("value")) for column in books.c}
_SAVE_BOOK, _SAVE_TEXT = (insert(table).prefix_with("OR REPLACE") for table in (books, texts))


def list_books(connection: Connection) -> list[Book]:
    return [Book(*row) for row in connection.execute(select(books_view).order_by("name"))]


def find_books(connection: Connection, names: Sequence[str] | None = None) -> list[Stored]:
    """The named books, or all of them, in the order of their names."""
    stored = [Stored(*row) for row in connection.execute(_STORED)]
    if names is None:
        return stored
    wanted, known = set(names), {book.name for book in stored}
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, 1, 0.3)
            hint = f"Did you mean '{nearest[0]}'?" if nearest else "`zhdb books` lists them."
            raise NotFoundError(f"There is no book named '{name}'. {hint}")
    return [book for book in stored if book.name in wanted]


def books_with(connection: Connection, column: str, value: str) -> list[Stored]:
    """The books with this name, digest or path."""
    return [Stored(*row) for row in connection.execute(_STORED_WITH[column], {"value": value})]


def read_digests(connection: Connection) -> dict[str, Stored]:
    return {
        row[-1]: Stored(*row[:-1])
        for row in connection.execute(_STORED.add_columns(books.c.digest))
    }


def release_digest(connection: Connection, book_id: int) -> None:
    """Before a book's text is overwritten, so that another book may take that text first."""
    connection.execute(update(books).where(books.c.id == book_id).values(digest=f"#{book_id}"))


def save_text(connection: Connection, book_id: int | None, text: str, **fields: object) -> int:
    """Store a new book, or new text for the book with this id. Returns the id."""
    row = {"id": book_id, "chars": 0, "words": 0, **fields}
    book_id = connection.execute(_SAVE_BOOK, row).lastrowid
    connection.execute(_SAVE_TEXT, {"book_id": book_id, "text": text})
    return book_id


def delete_book(connection: Connection, book_id: int) -> None:
    connection.execute(delete(texts).where(texts.c.book_id == book_id))
    connection.execute(delete(books).where(books.c.id == book_id))


@cache
def _by_book(column: Column[Any]) -> Select[Any]:
    """Built once, since a store may have thousands of books to go through."""
    return select(column).where(column.table.c.book_id == bindparam("book_id"))


def _read(connection: Connection, column: Column[Any], book_id: int) -> Any:
    return connection.scalar(_by_book(column), {"book_id": book_id})


def read_text(connection: Connection, book_id: int) -> str:
    return _read(connection, texts.c.text, book_id) or ""


def read_reflowed(connection: Connection, book_id: int) -> str:
    return _read(connection, streams.c.reflowed, book_id) or read_text(connection, book_id)


def read_simplified(connection: Connection, book_id: int) -> str | None:
    simplified: str | None = _read(connection, streams.c.simplified, book_id)
    return simplified


def read_sketches(connection: Connection) -> dict[str, Ints]:
    """By the books' names, in the order in which they were added."""
    query = select(books.c.name, streams.c.sketch).join(streams, streams.c.book_id == books.c.id)
    rows = connection.execute(query.order_by(books.c.id))
    with expecting_sound_data():
        return {name: np.frombuffer(sketch or b"", "<i8") for name, sketch in rows}


def read_marks(connection: Connection, book_id: int) -> bytes:
    return _read(connection, streams.c.marks, book_id) or b""


def read_stream(connection: Connection, book_id: int) -> Stream:
    with expecting_sound_data():
        return np.frombuffer(_read(connection, streams.c.stream, book_id) or b"", "<u4")


def read_learned(connection: Connection, book_id: int) -> set[Learned]:
    query = select(learned_words.c.word, learned_words.c.is_found.cast(Integer))
    query = query.where(learned_words.c.book_id == book_id)
    words, is_new = read_columns(connection, query)
    return set(map(Learned, words, (is_new > 0).tolist()))


def read_word_counts(connection: Connection, book_ids: Sequence[int]) -> tuple[Ints, Ints]:
    """Word ids and their counts, once for each of these books that has the word."""
    query = select(book_words.c.word_id, book_words.c["count"])
    ids, counts = read_columns(connection, query.where(is_among(book_words.c.book_id, book_ids)))
    return ids, counts


def save_tokens(connection: Connection, tokenized: Mapping[int, Tokenized]) -> None:
    add_stream, resize = insert(streams), update(books).where(books.c.id == bindparam("book_id"))
    learned = []
    for book_id, book in tokenized.items():
        row = {"book_id": book_id, "reflowed": book.reflowed, "marks": book.marks}
        row |= {"simplified": book.simplified, "sketch": book.sketch.astype("<i8").tobytes()}
        connection.execute(add_stream, row | {"stream": book.stream.astype("<u4", copy=False).data})
        connection.execute(resize, {"book_id": book_id, "chars": book.chars, "words": book.words})
        order = np.argsort(book.ids)
        columns = [np.full(len(order), book_id), book.ids[order], book.counts[order]]
        execute_values(
            connection, f"INSERT OR FAIL INTO {book_words.name} VALUES {{values}}", columns
        )
        learned += [(word, book_id, is_new) for word, is_new in sorted(book.learned)]
    driver(connection).executemany(f"INSERT INTO {learned_words.name} VALUES (?, ?, ?)", learned)


def delete_tokens(connection: Connection, book_id: int) -> None:
    for table in (streams, learned_words, book_words):
        connection.execute(delete(table).where(table.c.book_id == book_id))
