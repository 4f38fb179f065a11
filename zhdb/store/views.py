"""Reading the public views whole, and the saved queries that `zhdb serve` offers over them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from zhdb.base.arrays import Ints
from zhdb.store.counts import read_ngrams
from zhdb.store.schema import COUNTS, FREQUENT, VIEWS, metadata
from zhdb.store.vocabulary import read_spellings

VIEW_NAMES = tuple(VIEWS)
LARGE_VIEWS = tuple(counts.view.name for (_, n), counts in COUNTS.items() if n > 1)
INTERNAL_TABLES = (*metadata.tables, "alembic_version")

_NGRAM_VIEWS = {counts.view.name: key for key, counts in COUNTS.items()}
_ROWS_PER_BATCH = 100_000


class Coded(NamedTuple):
    """A column of text, as indexes into a list that is the same in every batch."""

    texts: list[str]
    indexes: Ints


def view_columns(name: str) -> dict[str, type]:
    return {column.name: column.type.python_type for column in VIEWS[name].columns}


def read_view(connection: Connection, name: str) -> Iterator[list[Coded | Ints | Sequence[object]]]:
    """By column, a batch of rows at a time."""
    if name not in _NGRAM_VIEWS:
        for rows in connection.execute(select(VIEWS[name])).partitions(_ROWS_PER_BATCH):
            yield list(zip(*rows, strict=True))
        return
    # The view's joins would make millions of strings, far more slowly than the caller can.
    unit, n = _NGRAM_VIEWS[name]
    ids, texts = read_spellings(connection, unit)
    indexes = np.zeros(ids.max(initial=0) + 1, np.int32)
    indexes[ids] = np.arange(len(ids))
    for tokens, counts in read_ngrams(connection, unit, n):
        yield [*(Coded(texts, indexes[place]) for place in tokens), counts]


def _most_frequent(unit: str, n: int) -> str:
    """The first branch uses the index of frequent n-grams; the second serves a small corpus."""
    rows, order = f"SELECT * FROM {unit}_{n}grams WHERE count", "ORDER BY count DESC LIMIT 100"
    indexed = f"SELECT 1 FROM {unit}_counts_{n} WHERE count >= {FREQUENT} LIMIT 100"
    return (
        f"SELECT * FROM ({rows} >= {FREQUENT} {order})\nUNION ALL\n"
        f"SELECT * FROM ({rows} < {FREQUENT}\n  {order} - (SELECT count(*) FROM ({indexed})))"
    )


# Name: title and SQL.
SAVED_QUERIES = {
    "frequent_words": ("The most frequent words", _most_frequent("word", 1)),
    "frequent_word_pairs": ("The most frequent pairs of words", _most_frequent("word", 2)),
    "frequent_word_triples": ("The most frequent runs of three words", _most_frequent("word", 3)),
    "frequent_characters": ("The most frequent characters", _most_frequent("char", 1)),
    "what_follows": (
        "What follows a word",
        "SELECT w2 AS next, count FROM word_2grams WHERE w1 = :word ORDER BY count DESC LIMIT 100",
    ),
    "word_across_books": (
        "A word across the books",
        "SELECT book, count, round(1e6 * count / words, 1) AS per_million\n"
        "FROM book_words JOIN books ON name = book WHERE word = :word ORDER BY per_million DESC",
    ),
    "book_vocabulary": (
        "A book's most frequent words",
        "SELECT word, count FROM book_words WHERE book = :book ORDER BY count DESC LIMIT 100",
    ),
    "discovered_words": (
        "Words that the books have taught",
        "SELECT word, corpus_count FROM dictionary WHERE source = 'discovered'\n"
        "ORDER BY corpus_count DESC LIMIT 100",
    ),
}
