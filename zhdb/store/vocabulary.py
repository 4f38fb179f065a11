"""Words and their ids."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from sqlalchemy import Connection, func, insert, select

from zhdb import limits
from zhdb.arrays import Ints
from zhdb.errors import ZhdbError
from zhdb.store.bulk import as_json, is_among, read_columns
from zhdb.store.schema import SPELLINGS, book_words, vocabulary


class Vocabulary:
    """Gives ids to words as books arrive. Make a new one once counts have been applied."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._ids: dict[str, int] = {}
        self._next_id = highest_id(connection) + 1
        self._was_empty = self._next_id == 1

    def ids_for(self, words: list[str]) -> Ints:
        """`words` are distinct."""
        ids = np.fromiter(map(self._ids.get, words, repeat(0)), np.int64, len(words))
        unseen = np.flatnonzero(ids == 0)
        unseen_words = [words[index] for index in unseen.tolist()]
        if not self._was_empty:
            ids[unseen] = find_ids(self._connection, unseen_words)
        new = np.flatnonzero(ids == 0)
        ids[new] = self._add([words[index] for index in new.tolist()])
        self._ids.update(zip(unseen_words, ids[unseen].tolist(), strict=True))
        return ids

    def _add(self, words: list[str]) -> Ints:
        first, self._next_id = self._next_id, self._next_id + len(words)
        if self._next_id - 1 > limits.VOCABULARY:
            raise ZhdbError(
                f"The vocabulary would pass the limit of {limits.VOCABULARY:,} words. "
                "Put these books in another store, or run `zhdb rebuild` after removing some."
            )
        listed = func.json_each(as_json(words)).table_valued("key", "value")
        rows = select(listed.c.key + first, listed.c.value)
        self._connection.execute(insert(vocabulary).from_select(["id", "text"], rows))
        return np.arange(first, self._next_id)


def highest_id(connection: Connection, unit: str = "word") -> int:
    return connection.scalar(select(func.max(SPELLINGS[unit].c.id))) or 0


def find_ids(connection: Connection, words: Sequence[str]) -> Ints:
    """Each word's id; 0 for a word that no book uses."""
    listed = func.json_each(as_json(words)).table_valued("key", "value")
    positions = listed.c.key.cast(vocabulary.c.id.type)
    query = select(positions, vocabulary.c.id).join(vocabulary, vocabulary.c.text == listed.c.value)
    ids = np.zeros(len(words), np.int64)
    found_at, found = read_columns(connection, query)
    ids[found_at] = found
    return ids


def spell_ids(connection: Connection, ids: Ints) -> list[str]:
    query = select(vocabulary).where(is_among(vocabulary.c.id, ids.tolist()))
    found, words = read_columns(connection, query)
    spellings = dict(zip(found.tolist(), words, strict=True))
    return [spellings[word_id] for word_id in ids.tolist()]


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
