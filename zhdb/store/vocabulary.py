"""Words and their ids."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, func, insert, select

from zhdb.base import limits
from zhdb.base.arrays import Ints, Stream
from zhdb.errors import MismatchError, TooLargeError
from zhdb.store.bulk import as_json, is_among, read_columns
from zhdb.store.schema import SPELLINGS, book_words, vocabulary


def assign_ids(connection: Connection, words: list[str]) -> tuple[Ints, list[str]]:
    """An id for each of these distinct words, and those of them that are new, for `add_words`."""
    highest = highest_id(connection)
    ids = find_ids(connection, words) if highest else np.zeros(len(words), np.int64)
    new = np.flatnonzero(ids == 0)
    if highest + len(new) > limits.VOCABULARY:
        raise TooLargeError(
            f"The vocabulary would pass the limit of {limits.VOCABULARY:,} words. "
            "Put these books in another store, or run `zhdb rebuild` after removing some."
        )
    ids[new] = np.arange(highest + 1, highest + 1 + len(new))
    return ids, words if len(new) == len(words) else [words[index] for index in new.tolist()]


def add_words(connection: Connection, new: list[str]) -> None:
    listed = func.json_each(as_json(new)).table_valued("key", "value")
    rows = select(listed.c.key + highest_id(connection) + 1, listed.c.value)
    connection.execute(insert(vocabulary).prefix_with("OR FAIL").from_select(["id", "text"], rows))


def highest_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(vocabulary.c.id))) or 0


def find_ids(connection: Connection, words: Sequence[str]) -> Ints:
    """Each word's id; 0 for a word that no book uses."""
    listed = func.json_each(as_json(words)).table_valued("key", "value")
    positions = listed.c.key.cast(vocabulary.c.id.type)
    query = select(positions, vocabulary.c.id).join(vocabulary, vocabulary.c.text == listed.c.value)
    ids = np.zeros(len(words), np.int64)
    found_at, found = read_columns(connection, query)
    ids[found_at] = found
    return ids


def spell_ids(connection: Connection, ids: Ints, unit: str = "word") -> list[str]:
    if unit == "char":
        return list(map(chr, ids.tolist()))
    query = select(vocabulary).where(is_among(vocabulary.c.id, ids.tolist()))
    found, words = read_columns(connection, query)
    if len(found) < len(ids):
        raise MismatchError
    spellings = dict(zip(found.tolist(), words, strict=True))
    return [spellings[word_id] for word_id in ids.tolist()]


def spellings_in(connection: Connection, streams: Sequence[Stream]) -> tuple[Ints, list[str]]:
    """The ids that the streams use, and their words."""
    if not streams:
        return np.zeros(0, np.int64), []
    is_used = np.zeros(max(int(stream.max(initial=0)) for stream in streams) + 1, np.bool_)
    for stream in streams:
        is_used[stream] = True
    ids = np.flatnonzero(is_used[1:]) + 1
    return ids, spell_ids(connection, ids)


def read_spellings(
    connection: Connection, unit: str = "word", book_ids: Sequence[int] | None = None
) -> tuple[Ints, list[str]]:
    """Ids and their text: all of them, or the words of these books."""
    query = select(SPELLINGS[unit])
    if book_ids is not None:
        used = select(book_words.c.word_id).where(is_among(book_words.c.book_id, book_ids))
        query = query.where(vocabulary.c.id.in_(used))
    ids, texts = read_columns(connection, query)
    return ids, texts
