"""Books: their names, their sizes and their word counts."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from zhdb.base.arrays import Ints
from zhdb.errors import NotFoundError
from zhdb.rows import Book
from zhdb.store.bulk import is_among, read_columns
from zhdb.store.schema import (
    book_words,
    books,
    books_view,
    documents,
    texts,
)
from zhdb.text.documents import Kind


class Stored(NamedTuple):
    id: int
    name: str
    chars: int
    words: int
    kind: Kind


_STORED = select(books.c.id, books.c.name, books.c.chars, books.c.words, books.c.kind).order_by(
    books.c.name
)
_STORED_WITH = {column.name: _STORED.where(column == bindparam("value")) for column in books.c}
_ADD_BOOK = insert(books)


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


def save_book(connection: Connection, book_id: int | None, **details: object) -> int:
    """A new book, or the one with this id emptied of its text. Its own fields stay."""
    if book_id is None:
        return connection.execute(_ADD_BOOK, {"chars": 0, "words": 0, **details}).lastrowid
    _delete_text(connection, book_id)
    connection.execute(update(books).where(books.c.id == book_id).values(details))
    return book_id


def delete_book(connection: Connection, book_id: int) -> None:
    _delete_text(connection, book_id)
    connection.execute(delete(books).where(books.c.id == book_id))


def _delete_text(connection: Connection, book_id: int) -> None:
    for table in (texts, documents):
        connection.execute(delete(table).where(table.c.book_id == book_id))


def read_chapter_pattern(connection: Connection, book_id: int) -> str | None:
    query = select(books.c.chapter_pattern).where(books.c.id == book_id)
    pattern: str | None = connection.scalar(query)
    return pattern


def read_word_counts(connection: Connection, book_ids: Sequence[int]) -> tuple[Ints, Ints]:
    """Word ids and their counts, once for each of these books that has the word."""
    query = select(book_words.c.word_id, book_words.c["count"])
    ids, counts = read_columns(connection, query.where(is_among(book_words.c.book_id, book_ids)))
    return ids, counts
