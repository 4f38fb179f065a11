"""Questions about the stored counts: the most frequent n-grams, and how words are spread."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, literal_column, select

from zhdb.base.arrays import Ints
from zhdb.stats.ngrams import TokenFilter
from zhdb.store.bulk import is_among, read_columns
from zhdb.store.counts import read_histogram
from zhdb.store.schema import COUNTS, FREQUENT, book_words, books, lessons, vocabulary

_UNIGRAMS = COUNTS["word", 1].table


def _at_least(count: ColumnElement[Any], lowest: int) -> list[ColumnElement[bool]]:
    # SQLite uses a partial index only when the query repeats the index's own condition.
    return [count >= lowest, *([count >= literal_column(str(FREQUENT))] * (lowest >= FREQUENT))]


def _count_at_rank(connection: Connection, unit: str, n: int, rank: int | None) -> int:
    """The count of the n-gram that is `rank`th most frequent; 1 if there are fewer."""
    tally = read_histogram(connection, unit, n)
    reached = np.searchsorted(np.cumsum(tally.ngrams[::-1]), np.inf if rank is None else rank)
    return int(tally.values[::-1][reached]) if reached < len(tally.values) else 1


def top_ngrams(
    connection: Connection, unit: str, n: int, limit: int | None, wanted: TokenFilter
) -> list[tuple[str, int]]:
    view = COUNTS[unit, n].view
    *tokens, count = view.columns
    joiner = " " if unit == "word" else ""
    ngram = reduce(
        lambda left, right: left.concat(joiner).concat(right), tokens[1:], tokens[0].concat("")
    )
    query = select(ngram, count).order_by(count.desc(), ngram).limit(limit)
    if wanted.stopwords:
        query = query.where(*(~is_among(token, wanted.stopwords) for token in tokens))
    if wanted.min_length > 1:
        query = query.where(*(func.length(token) >= wanted.min_length for token in tokens))
    if wanted.contains:
        query = query.where(func.instr(ngram, wanted.contains) > 0)
    # The histogram says how low a count must be let in. A filter may throw those rows out.
    rank = limit
    while True:
        lowest = _count_at_rank(connection, unit, n, rank)
        rows = connection.execute(query.where(*_at_least(count, lowest))).all()
        if lowest == 1 or rank is None or len(rows) == limit:
            return [(text, uses) for text, uses in rows]
        rank = None if lowest < FREQUENT else 16 * rank


def word_totals(connection: Connection, ids: Ints) -> Ints:
    """How often the corpus uses each of these words."""
    query = select(_UNIGRAMS.c.gram, _UNIGRAMS.c["count"])
    found, counts = read_columns(connection, query.where(is_among(_UNIGRAMS.c.gram, ids.tolist())))
    order = np.argsort(found)
    totals: Ints = counts[order[np.searchsorted(found, ids, sorter=order)]]
    return totals


def counts_by_book(
    connection: Connection, word_ids: Ints, book_ids: Sequence[int]
) -> tuple[Ints, Ints, Ints]:
    """Word id, book id and count, wherever one of these books has one of these words."""
    query = select(book_words.c.word_id, book_words.c.book_id, book_words.c["count"]).where(
        is_among(book_words.c.book_id, book_ids), is_among(book_words.c.word_id, word_ids.tolist())
    )
    words, in_books, counts = read_columns(connection, query)
    return words, in_books, counts


def taught_words(connection: Connection, most: int) -> tuple[list[str], Ints, int]:
    """About the `most` frequent words and every found one, their counts, and the corpus's size."""
    count = _UNIGRAMS.c["count"]
    lowest = _count_at_rank(connection, "word", 1, most)
    found = select(vocabulary.c.id).join(lessons, lessons.c.word == vocabulary.c.text)
    query = select(vocabulary.c.text, count).join(_UNIGRAMS, _UNIGRAMS.c.gram == vocabulary.c.id)
    words, counts = read_columns(connection, query.where(*_at_least(count, lowest)))
    rare, rare_counts = read_columns(
        connection, query.where(count < lowest, vocabulary.c.id.in_(found))
    )
    size = connection.scalar(select(func.sum(books.c.words))) or 0
    return words + rare, np.append(counts, rare_counts), size
