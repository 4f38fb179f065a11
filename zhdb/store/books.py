"""Books: their names, their text, and what was worked out from each."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select, update

from zhdb.arrays import Ints, Stream
from zhdb.errors import ZhdbError
from zhdb.rows import Book
from zhdb.store.bulk import as_json, execute_values, is_among, read_columns
from zhdb.store.schema import book_words, books, books_view, lessons, streams, texts


class Stored(NamedTuple):
    id: int
    name: str
    chars: int
    words: int


class Tokenized(NamedTuple):
    """What a book's text becomes under the store's dictionary and settings."""

    reflowed: str | None
    marks: bytes
    stream: Stream
    found: list[str]
    glued: list[str]


_STORED = select(books.c.id, books.c.name, books.c.chars, books.c.words).order_by(books.c.name)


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
            raise ZhdbError(f"There is no book named '{name}'. {hint}")
    return [book for book in stored if book.name in wanted]


def books_with(connection: Connection, column: str, value: str) -> list[Stored]:
    """The books with this name, digest or path."""
    return [Stored(*row) for row in connection.execute(_STORED.where(books.c[column] == value))]


def read_digests(connection: Connection) -> set[str]:
    return set(connection.scalars(select(books.c.digest)))


def save_text(connection: Connection, book_id: int | None, text: str, **fields: object) -> int:
    """Store a new book, or new text for the book with this id. Returns the id."""
    row = {"id": book_id, "chars": 0, "words": 0, **fields}
    book_id = connection.execute(insert(books).prefix_with("OR REPLACE"), row).lastrowid
    connection.execute(insert(texts).prefix_with("OR REPLACE"), {"book_id": book_id, "text": text})
    return book_id


def delete_book(connection: Connection, book_id: int) -> None:
    connection.execute(delete(texts).where(texts.c.book_id == book_id))
    connection.execute(delete(books).where(books.c.id == book_id))


def read_text(connection: Connection, book_id: int) -> str:
    text: str = connection.scalars(select(texts.c.text).where(texts.c.book_id == book_id)).one()
    return text


def read_reflowed(connection: Connection, book_id: int) -> str:
    reflowed = connection.scalar(select(streams.c.reflowed).where(streams.c.book_id == book_id))
    return reflowed or read_text(connection, book_id)


def read_marks(connection: Connection, book_id: int) -> bytes:
    return connection.scalar(select(streams.c.marks).where(streams.c.book_id == book_id)) or b""


def read_stream(connection: Connection, book_id: int) -> Stream:
    blob = connection.scalar(select(streams.c.stream).where(streams.c.book_id == book_id))
    return np.frombuffer(blob or b"", "<u4")


def read_lessons(connection: Connection, book_id: int | None = None) -> tuple[set[str], set[str]]:
    """The words found, and the listed words found to be glued, in one book or in any."""
    query = select(lessons.c.word)
    if book_id is not None:
        query = query.where(lessons.c.book_id == book_id)
    (found,) = read_columns(connection, query.where(lessons.c.is_found))
    (glued,) = read_columns(connection, query.where(~lessons.c.is_found))
    return set(found), set(glued)


def read_word_counts(connection: Connection, book_ids: Sequence[int]) -> tuple[Ints, Ints]:
    """Word ids and their counts, once for each of these books that has the word."""
    query = select(book_words.c.word_id, book_words.c["count"])
    ids, counts = read_columns(connection, query.where(is_among(book_words.c.book_id, book_ids)))
    return ids, counts


def save_tokens(
    connection: Connection, book_id: int, book: Tokenized, chars: int, ids: Ints, counts: Ints
) -> None:
    """`ids` are the book's distinct words and `counts` how often it uses each."""
    stream = book.stream.astype("<u4", copy=False).data
    row = {"book_id": book_id, "reflowed": book.reflowed, "marks": book.marks, "stream": stream}
    connection.execute(insert(streams), row)
    order = np.argsort(ids)
    statement = f"INSERT OR FAIL INTO {book_words.name} VALUES {{values}}"
    execute_values(connection, statement, [np.full(len(ids), book_id), ids[order], counts[order]])
    for is_found, words in ((True, book.found), (False, book.glued)):
        if words:
            listed = func.json_each(as_json(words)).table_valued("value")
            rows = select(listed.c.value, book_id, is_found)
            connection.execute(insert(lessons).from_select(lessons.c.keys(), rows))
    sizes = {"chars": chars, "words": int(counts.sum())}
    connection.execute(update(books).where(books.c.id == book_id), sizes)


def delete_tokens(connection: Connection, book_id: int) -> None:
    for table in (streams, lessons, book_words):
        connection.execute(delete(table).where(table.c.book_id == book_id))
