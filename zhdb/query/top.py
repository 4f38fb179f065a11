"""The most frequent n-grams."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Ints
from zhdb.query.kwic import as_counted
from zhdb.query.streams import load_streams
from zhdb.rows import Ngram
from zhdb.stats.association import deviation_of_proportions
from zhdb.stats.ngrams import TokenFilter, number_grams
from zhdb.store import books, counts, frequencies
from zhdb.store.schema import STORED_ORDERS
from zhdb.store.vocabulary import find_ids

_FIRST_SIFTING = 4096  # n-grams whose text is made at a time, when that text is filtered


def make_filter(
    connection: Connection,
    stopwords: str | os.PathLike[str] | Iterable[str],
    min_length: int,
    contains: str,
) -> TokenFilter:
    if isinstance(stopwords, str | os.PathLike):
        from zhdb.formats.decoding import read_text

        stopwords = read_text(Path(stopwords)).split("\n")
    counted = as_counted(connection, "\n".join([contains, *stopwords])).split("\n")
    return TokenFilter(frozenset(word.strip() for word in counted[1:]), min_length, counted[0])


def top(
    connection: Connection,
    unit: str,
    n: int,
    limit: int | None,
    names: Sequence[str] | None,
    wanted: TokenFilter,
) -> list[Ngram]:
    if names is None and n in STORED_ORDERS:
        ranked = frequencies.top_ngrams(connection, unit, n, limit, wanted)
        total = counts.read_histogram(connection, unit, n).tokens
    else:
        ranked, total = _top_of_streams(connection, unit, n, limit, names, wanted)
    rows = [(ngram, count, count / total * 1e6) for ngram, count in ranked]
    if (unit, n) != ("word", 1):
        return [Ngram(*row) for row in rows]
    spread = _spread(connection, [word for word, _ in ranked], books.find_books(connection, names))
    return [Ngram(*row, *more) for row, more in zip(rows, spread, strict=True)]


def _spread(
    connection: Connection, words: list[str], chosen: list[books.Stored]
) -> list[tuple[int, float]]:
    """For each word, how many of the books use it, and its dispersion over them."""
    if not words:
        return []
    ids = find_ids(connection, words)
    sizes = np.zeros(max(book.id for book in chosen) + 1)
    sizes[[book.id for book in chosen]] = [book.words for book in chosen]
    word_ids, book_ids, uses = frequencies.counts_by_book(connection, ids, [b.id for b in chosen])
    order = np.argsort(ids)
    owners = order[np.searchsorted(ids, word_ids, sorter=order)]
    by_size = np.lexsort((uses, sizes[book_ids]))  # so that sums do not depend on the books' ids
    owners, uses, shares = owners[by_size], uses[by_size], sizes[book_ids[by_size]] / sizes.sum()
    dispersions = deviation_of_proportions(owners, uses, shares, len(ids))
    return list(zip(np.bincount(owners).tolist(), dispersions.tolist(), strict=True))


def _top_of_streams(
    connection: Connection,
    unit: str,
    n: int,
    limit: int | None,
    names: Sequence[str] | None,
    wanted: TokenFilter,
) -> tuple[list[tuple[str, int]], int]:
    streams = load_streams(connection, names)
    stream = streams.as_unit(streams.joined(), unit)
    used = np.flatnonzero(np.bincount(stream)[1:]) + 1
    texts = [streams.words[i - 1] if unit == "word" else chr(i) for i in used.tolist()]
    # Ids in the order of the text, so that tied n-grams come out in code-point order.
    order = sorted(range(len(texts)), key=texts.__getitem__)
    texts = ["", *(texts[index] for index in order)]
    ranks = np.zeros(stream.max(initial=0) + 1, np.uint32)
    ranks[used[order]] = np.arange(1, len(texts))
    stream = ranks.take(stream)
    for grams in number_grams(stream, n):
        starts, uses = grams.starts[grams.heads], grams.counts
    total = int(uses.sum())

    kept = np.ones(len(starts), np.bool_)
    if wanted.stopwords or wanted.min_length > 1:
        allowed = np.array(
            [len(t) >= wanted.min_length and t not in wanted.stopwords for t in texts]
        )
        for offset in range(n):
            kept &= allowed[stream[starts + offset]]
    joiner = " " if unit == "word" else ""
    if piece := (wanted.contains.split() or [""])[0][: None if joiner else 1]:
        holds = np.array([piece in text for text in texts])  # a quick first sifting
        kept &= np.any([holds[stream[starts + offset]] for offset in range(n)], axis=0)
    starts, uses = starts[kept], uses[kept]

    ranked: list[tuple[str, int]] = []
    best: Ints = np.argsort(-uses, kind="stable")
    for first in range(0, len(best), _FIRST_SIFTING):
        some = best[first : first + _FIRST_SIFTING]
        rows = stream[starts[some, None] + np.arange(n)].tolist()
        ngrams = (joiner.join([texts[token] for token in row]) for row in rows)
        ranked += [
            r for r in zip(ngrams, uses[some].tolist(), strict=True) if wanted.contains in r[0]
        ]
        if limit is not None and len(ranked) >= limit:
            break
    return ranked[:limit], total
