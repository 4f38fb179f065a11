"""From what a user typed to the store's words."""

from collections.abc import Collection, Iterable

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Ints
from zhdb.errors import BadRequestError
from zhdb.store.state import read_state
from zhdb.store.vocabulary import find_ids
from zhdb.text.characters import plain
from zhdb.text.script import simplify


def as_counted(connection: Connection, text: str) -> str:
    """What a user typed, in the form in which the store counts it."""
    is_simplified = text and read_state(connection).settings.script == "simplified"
    return simplify(plain(text)) if is_simplified else plain(text)


def query_ids(connection: Connection, query: str) -> list[int] | None:
    """The query as a sequence of the corpus's words, or None if it is not one."""
    query = " ".join(as_counted(connection, query).split())
    if not query:
        raise BadRequestError("The query is empty. Give a word or a phrase.")
    whole, *parts = find_ids(connection, [query, *query.split()]).tolist()
    return [whole] if whole else parts if all(parts) else None


def counted_words(connection: Connection, words: Iterable[str]) -> list[str]:
    return [word.strip() for word in as_counted(connection, "\n".join(words)).split("\n")]


def stopword_ids(connection: Connection, stopwords: Collection[str], unit: str = "word") -> Ints:
    """The ids of those that the store has."""
    if not stopwords:
        return np.zeros(0, np.int64)
    words = counted_words(connection, stopwords)
    if unit == "char":
        return np.array([ord(word) for word in words if len(word) == 1], np.int64)
    ids = find_ids(connection, words)
    return ids[ids > 0]
