"""For each of some words, how many of the books use it, and its dispersion over them."""

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY, Ints, pack_fields, positions_in, unpack_fields
from zhdb.query.streams import Sample, Streams
from zhdb.stats.association import deviation_of_proportions
from zhdb.store import books, frequencies
from zhdb.store.vocabulary import find_ids

Spread = list[tuple[int, float]]


def in_books(connection: Connection, words: list[str], chosen: list[books.Stored]) -> Spread:
    ids, book_ids = find_ids(connection, words), [book.id for book in chosen]
    sizes = np.bincount(book_ids, [book.words for book in chosen])
    return _spread(ids, *frequencies.counts_by_book(connection, ids, book_ids), sizes)


def in_sample(streams: Streams, sample: Sample, words: list[str]) -> Spread:
    """Each book counts for as much of it as the sample has."""
    ids = np.array([streams.ids[word] for word in words])
    stream, book_ids = sample.closed(), np.asarray(sample.book_ids)
    is_sought = np.isin(stream, ids)
    pairs = pack_fields([stream[is_sought], book_ids[is_sought]], 31)
    pairs, found = np.unique(pairs, return_counts=True)
    word_ids, in_book = unpack_fields(pairs, 2, 31)
    return _spread(ids, word_ids, in_book, found, np.bincount(book_ids[stream != BOUNDARY]))


def _spread(ids: Ints, word_ids: Ints, book_ids: Ints, found: Ints, sizes: Ints) -> Spread:
    by_size = np.lexsort((found, sizes[book_ids]))  # so that sums do not depend on the books' ids
    indexes, shares = positions_in(ids, word_ids[by_size]), sizes[book_ids[by_size]] / sizes.sum()
    dispersions = deviation_of_proportions(indexes, found[by_size], shares, len(ids))
    return list(zip(np.bincount(indexes).tolist(), dispersions.tolist(), strict=True))
