"""The parts of books: the text of each, and what was worked out from it."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Column, Connection, Integer, Select, bindparam, delete, func, insert, select

from zhdb.base.arrays import BOUNDARY, Ints, Stream, look_up
from zhdb.store import documents
from zhdb.store.books import Stored
from zhdb.store.bulk import execute_values, expecting_sound_data, is_among, read_columns
from zhdb.store.connection import driver
from zhdb.store.schema import book_words, books, learned_words, streams, texts
from zhdb.text.documents import Kind, Part, Places
from zhdb.text.tokenized import Learned, Tokenized

_ADD_TEXT, _ADD_STREAM = insert(texts), insert(streams)
_ADD_COUNTS = (
    f"INSERT OR FAIL INTO {book_words.name} VALUES {{values}} "
    "ON CONFLICT (book_id, word_id) DO UPDATE SET count = count + excluded.count"
)


class Key(NamedTuple):
    book_id: int
    part: int  # the number of its first document


def find_parts(connection: Connection, chosen: Sequence[Stored]) -> list[tuple[Stored, Key]]:
    """Those of these books, in order."""
    ranks = {book.id: rank for rank, book in enumerate(chosen)}
    query = select(texts.c.book_id, texts.c.part).where(is_among(texts.c.book_id, ranks))
    found = sorted((ranks[book_id], part) for book_id, part in connection.execute(query))
    return [(chosen[rank], Key(chosen[rank].id, part)) for rank, part in found]


def add_text(connection: Connection, book_id: int, part: Part) -> Key:
    key = Key(book_id, part.first)
    connection.execute(_ADD_TEXT, key._asdict() | {"chapters": part.chapters, "text": part.text})
    return key


@cache
def _by_key(column: Column[Any]) -> Select[Any]:
    """Built once, since a store may have thousands of books to go through."""
    return select(column).where(*(column.table.c[name] == bindparam(name) for name in Key._fields))


def _read(connection: Connection, column: Column[Any], key: Key) -> Any:
    return connection.scalar(_by_key(column), key._asdict())


def read_text(connection: Connection, key: Key) -> str:
    return _read(connection, texts.c.text, key) or ""


def any_holds(connection: Connection, string: str) -> bool:
    query = select(texts.c.book_id).where(func.instr(texts.c.text, string) > 0)
    return bool(string) and connection.scalar(query.limit(1)) is not None


def read_part(connection: Connection, key: Key, kind: Kind) -> Part:
    with expecting_sound_data():
        chapters = tuple(_read(connection, texts.c.chapters, key))
    return Part(read_text(connection, key), kind, key.part, chapters)


def read_reflowed(connection: Connection, key: Key) -> str:
    return _read(connection, streams.c.reflowed, key) or read_text(connection, key)


def read_simplified(connection: Connection, key: Key) -> str | None:
    simplified: str | None = _read(connection, streams.c.simplified, key)
    return simplified


def read_marks(connection: Connection, key: Key) -> bytes:
    return _read(connection, streams.c.marks, key) or b""


def read_stream(connection: Connection, key: Key) -> Stream:
    with expecting_sound_data():
        stream, words = (
            _read(connection, streams.c.stream, key) or b"",
            _read(connection, streams.c.words, key),
        )
        if words is None:
            return np.frombuffer(stream, "<u4")
        return look_up(np.frombuffer(words, "<u4"), np.frombuffer(stream, "<u2"))


def _packed_stream(part: Tokenized) -> dict[str, Any]:
    """A novel has few enough words for two bytes each."""
    if not len(part.ids) < min(len(part.stream) // 3, 0xFFFF):
        return {"words": None, "stream": part.stream.astype("<u4", copy=False).data}
    indexes = np.zeros(part.ids.max(initial=0) + 1, "<u2")
    indexes[part.ids] = np.arange(1, len(part.ids) + 1)
    words = np.append(BOUNDARY, part.ids).astype("<u4")
    return {"words": words.data, "stream": look_up(indexes, part.stream).data}


def packed_places(places: Places) -> bytes:
    return np.array([places.offsets, places.positions], "<i4").tobytes()


def read_places(connection: Connection, key: Key) -> tuple[Ints, Ints]:
    """Where each document starts in the mended text, and in the stream."""
    with expecting_sound_data():
        packed = np.frombuffer(_read(connection, streams.c.places, key), "<i4")
        offsets, positions = packed.reshape(2, -1).astype(np.int64)
    return offsets, positions


def read_sketches(connection: Connection) -> dict[str, Ints]:
    """By the books' names, in the order in which they were added."""
    query = select(books.c.name, streams.c.sketch).join(streams, streams.c.book_id == books.c.id)
    found: dict[str, list[Ints]] = {}
    with expecting_sound_data():
        for name, sketch in connection.execute(query.order_by(books.c.id)):
            found.setdefault(name, []).append(np.frombuffer(sketch or b"", "<i8"))
    return {
        name: np.unique(np.concatenate(some)) if len(some) > 1 else some[0]
        for name, some in found.items()
    }


def read_learned(connection: Connection, key: Key) -> set[Learned]:
    query = select(learned_words.c.word, learned_words.c.is_found.cast(Integer))
    words, is_new = read_columns(connection, query.filter_by(**key._asdict()))
    return set(map(Learned, words, (is_new > 0).tolist()))


def save_tokens(connection: Connection, tokenized: Mapping[Key, Tokenized]) -> None:
    learned = []
    for key, part in tokenized.items():
        row = {
            "places": packed_places(part.places),
            **_packed_stream(part),
            "marks": part.marks,
            "reflowed": part.reflowed,
            "simplified": part.simplified,
            "sketch": part.sketch.astype("<i8").tobytes(),
        }
        connection.execute(_ADD_STREAM, key._asdict() | row)
        documents.save_sizes(connection, key, part.places)
        order = np.argsort(part.ids)
        _add_counts(connection, key.book_id, part.ids[order], part.counts[order])
        learned += [(word, *key, is_new) for word, is_new in sorted(part.learned)]
    driver(connection).executemany(f"INSERT INTO {learned_words.name} VALUES (?, ?, ?, ?)", learned)
    documents.total_sizes(connection, {key.book_id for key in tokenized})


def _add_counts(connection: Connection, book_id: int, ids: Ints, counts: Ints) -> None:
    execute_values(connection, _ADD_COUNTS, [np.full(len(ids), book_id), ids, counts])


def take_tokens(connection: Connection, key: Key) -> Stream:
    """Delete what was worked out from a part, and return its stream."""
    stream = read_stream(connection, key)
    for table in (streams, learned_words):
        connection.execute(delete(table).filter_by(**key._asdict()))
    unused = delete(book_words).filter_by(book_id=key.book_id)
    if connection.scalar(select(streams.c.part).filter_by(book_id=key.book_id)) is not None:
        ids, counts = np.unique(stream[stream > 0], return_counts=True)
        _add_counts(connection, key.book_id, ids, -counts)
        unused = unused.filter_by(count=0)
    connection.execute(unused)
    return stream
