"""How often words occur, in the corpus and in each book."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, func, select

from zhdb.base.arrays import Ints, positions_in
from zhdb.store.books import read_word_counts
from zhdb.store.bulk import is_among, read_columns
from zhdb.store.schema import COUNTS, book_words, books, learned_words, vocabulary

_UNIGRAMS = COUNTS["word", 1].table


def word_totals(connection: Connection, ids: Ints, book_ids: Sequence[int] | None = None) -> Ints:
    """How often these books, or all, use each of these words."""
    if book_ids is not None:
        word_ids, counts = read_word_counts(connection, book_ids)
        return np.bincount(word_ids, counts, ids.max(initial=0) + 1)[ids].astype(np.int64)
    query = select(_UNIGRAMS.c.gram, _UNIGRAMS.c["count"])
    found, counts = read_columns(connection, query.where(is_among(_UNIGRAMS.c.gram, ids.tolist())))
    totals: Ints = counts[positions_in(found, ids)]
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


def learned_shares(connection: Connection) -> dict[str, float]:
    """Each learned word's share of the words of the book that uses it most."""
    share = 1.0 * book_words.c["count"] / books.c.words
    query = (
        select(learned_words.c.word, func.max(share))
        .join(vocabulary, vocabulary.c.text == learned_words.c.word)
        .join(books, books.c.id == learned_words.c.book_id)
        .join(
            book_words,
            (book_words.c.book_id == books.c.id) & (book_words.c.word_id == vocabulary.c.id),
        )
        .group_by(learned_words.c.word)
    )
    return {row[0]: row[1] for row in connection.execute(query)}
