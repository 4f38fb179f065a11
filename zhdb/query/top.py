"""`top`: the most frequent n-grams, from the count tables where they serve, else from streams."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Flags, Ints
from zhdb.base.guard import check_deadline
from zhdb.query import spread
from zhdb.query.streams import Sample, Streams, load_streams
from zhdb.query.terms import as_counted, counted_words
from zhdb.rows import Listing, Ngram
from zhdb.stats.ngrams import STORED_ORDERS, by_first_token, number_grams
from zhdb.store import counts
from zhdb.store.selection import Selection
from zhdb.store.vocabulary import spell_ids

_ROWS_PER_STEP = 4096  # n-grams whose text is made at a time
_WORDS_PER_SPREAD = 50_000
_WIDENING = 16  # how much further down the ranks to look, when a filter leaves too few

Ranked = Iterator[tuple[str, int]]
Spell = Callable[[Ints], list[str]]  # from token ids to their text


class TokenFilter(NamedTuple):
    stopwords: frozenset[str] = frozenset()  # no token may be one
    min_length: int = 1  # of each token
    contains: str = ""  # the n-gram as it is shown holds this


def make_filter(
    connection: Connection, stopwords: Iterable[str], min_length: int, contains: str
) -> TokenFilter:
    dropped = frozenset(counted_words(connection, stopwords)) - {""}
    return TokenFilter(dropped, min_length, as_counted(connection, contains))


def top(
    connection: Connection,
    unit: str,
    n: int,
    limit: int | None,
    selection: Selection,
    wanted: TokenFilter,
) -> Listing[Ngram]:
    """`limit` is for each group."""
    are_words, is_filtered = (unit, n) == ("word", 1), wanted != TokenFilter()
    in_books = partial(spread.in_books, connection, chosen=selection.books)
    if selection.is_everything and n in STORED_ORDERS:
        ranked, tally = (
            _top_of_tables(connection, unit, n, limit, wanted),
            counts.read_histogram(connection, unit, n),
        )
        yield from _rows(ranked, tally.tokens, in_books if are_words else None)
        return None if is_filtered else tally.types
    streams, total = load_streams(connection, selection), 0
    for sample in streams.samples:
        check_deadline()
        ranked, tokens, types = _top_of_sample(streams, sample, unit, n, limit, wanted)
        spread_of = (
            in_books if selection.groups is None else partial(spread.in_sample, streams, sample)
        )
        yield from _rows(ranked, tokens, spread_of if are_words else None, sample.label)
        total += types
    return None if is_filtered else total


def _rows(
    ranked: Ranked,
    total: int,
    spread_of: Callable[[list[str]], spread.Spread] | None,
    group: object = None,
) -> Iterator[Ngram]:
    while some := list(islice(ranked, _WORDS_PER_SPREAD)):
        words = [word for word, _ in some]
        spreads = spread_of(words) if spread_of else [(None, None)] * len(some)
        for (ngram, count), (books, dispersion) in zip(some, spreads, strict=True):
            yield Ngram(ngram, count, count / total * 1e6, books, dispersion, group)


def _top_of_tables(
    connection: Connection, unit: str, n: int, limit: int | None, wanted: TokenFilter
) -> Ranked:
    """The histogram says how low a count must be let in, unless the filter throws those out."""
    spell, rank, tried = partial(spell_ids, connection, unit=unit), limit, None

    def down_to(lowest: int) -> Ranked:
        bests = []
        for batch in counts.read_ngrams(connection, unit, n, lowest):
            check_deadline()
            best = _best(*batch, spell, unit, wanted)
            bests.append(best if limit is None else iter(list(islice(best, limit))))
        return islice(heapq.merge(*bests, key=lambda row: (-row[1], row[0])), limit)

    while rank is not None and (lowest := counts.count_at_rank(connection, unit, n, rank)) > 1:
        if lowest != tried and len(ranked := list(down_to(lowest))) == limit:
            return iter(ranked)
        rank, tried = _WIDENING * rank, lowest
    return iter(down_to(1))


def _top_of_sample(
    streams: Streams, sample: Sample, unit: str, n: int, limit: int | None, wanted: TokenFilter
) -> tuple[Ranked, int, int]:
    """And how many n-grams there are, and how many distinct ones."""
    _, stream, owned, _ = streams.as_unit(sample, unit)
    most = limit if wanted == TokenFilter() else None

    def count(starts: Ints) -> tuple[Ints, Ints, int, int]:
        (grams,) = deque(number_grams(stream, n, starts), 1)
        best = _highest(grams.starts[grams.heads], grams.counts, most)
        return *best, len(grams.starts), len(grams.heads)

    some_starts, some_counts, uses, types = zip(*by_first_token(count, stream, owned), strict=True)
    starts, found = _highest(np.concatenate(some_starts), np.concatenate(some_counts), most)

    def spell(ids: Ints) -> list[str]:
        return [streams.words[i - 1] if unit == "word" else chr(i) for i in ids.tolist()]

    tokens = [stream[offset:].take(starts) for offset in range(n)]
    return islice(_best(tokens, found, spell, unit, wanted), limit), sum(uses), sum(types)


def _highest(starts: Ints, found: Ints, most: int | None) -> tuple[Ints, Ints]:
    """The `most` frequent, and any that tie with the last of them."""
    if not most or most >= len(found):
        return starts, found
    is_high = found >= np.partition(found, -most)[-most]
    return starts[is_high], found[is_high]


def _best(tokens: list[Ints], found: Ints, spell: Spell, unit: str, wanted: TokenFilter) -> Ranked:
    """The most frequent of these n-grams that pass the filter, with ties in code-point order."""
    texts, tokens = _in_text_order(tokens, spell)
    kept = np.flatnonzero(_may_pass(texts, tokens, unit, wanted))
    joiner = " " if unit == "word" else ""
    for some in _in_rank_order(kept, found, tokens):
        rows = zip(*(place[some].tolist() for place in tokens), strict=True)
        ngrams = (joiner.join([texts[token] for token in row]) for row in rows)
        pairs = zip(ngrams, found[some].tolist(), strict=True)
        yield from (pair for pair in pairs if wanted.contains in pair[0])


def _in_text_order(tokens: list[Ints], spell: Spell) -> tuple[list[str], list[Ints]]:
    """The tokens' distinct texts, sorted, and the tokens as indexes into those."""
    is_used = np.zeros(max(int(place.max(initial=0)) for place in tokens) + 1, np.bool_)
    for place in tokens:
        is_used[place] = True
    ids = np.flatnonzero(is_used)
    texts = spell(ids)
    order = sorted(range(len(texts)), key=texts.__getitem__)
    indexes = np.zeros(len(is_used), np.int32)
    indexes[ids[order]] = np.arange(len(ids))
    return [texts[index] for index in order], [indexes.take(place) for place in tokens]


def _may_pass(texts: list[str], tokens: list[Ints], unit: str, wanted: TokenFilter) -> Flags:
    """What can be told from single tokens. Of `contains`, only the first piece is looked for."""
    piece = (wanted.contains.split() or [""])[0] if unit == "word" else wanted.contains[:1]
    allowed = np.array(
        [len(t) >= wanted.min_length and t not in wanted.stopwords for t in texts], bool
    )
    holds_piece = np.array([piece in text for text in texts], bool)
    may_pass: Flags = np.all([allowed.take(place) for place in tokens], axis=0)
    may_pass &= np.any([holds_piece.take(place) for place in tokens], axis=0)
    return may_pass


def _in_rank_order(kept: Ints, found: Ints, tokens: list[Ints]) -> Iterator[Ints]:
    """`kept`, a few at a time. Ties are sorted only when they are reached."""
    kept = kept[np.argsort(-found[kept], kind="stable")]
    descending, start = -found[kept], 0
    while start < len(kept):
        last = descending[min(start + _ROWS_PER_STEP, len(kept)) - 1]
        tied = kept[start : (start := int(np.searchsorted(descending, last, "right")))]
        tied = tied[np.lexsort([*(place[tied] for place in reversed(tokens)), -found[tied]])]
        yield from np.split(tied, range(_ROWS_PER_STEP, len(tied), _ROWS_PER_STEP))
