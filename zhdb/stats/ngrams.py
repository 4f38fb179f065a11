"""Counting n-grams by sorting. No n-gram holds a boundary."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import (
    BOUNDARY,
    Flags,
    Ints,
    Stream,
    pack_fields,
    pieces,
    run_heads,
    sort_together,
    tally,
    unpack_fields,
)
from zhdb.base.threads import Result, map_ahead
from zhdb.stats.entropy import Histogram, histogram, pooled

STORED_ORDERS = (1, 2, 3)  # the orders that `count_changes` counts

_TOKENS_PER_SORT = 1 << 24  # bounds memory
_TOKENS_PER_STEP = 1 << 18  # fits the processor's cache
_MOST_RANGES = 24  # each costs a pass over the stream


class Change(NamedTuple):
    """Signed changes to n-grams of one order, sorted by their tokens."""

    tokens: list[Ints]  # one array for each place in the n-gram
    values: list[Ints]  # in the count and, below order 3, in how often a token follows
    done: float  # the share of the work that is done with this change


def count_changes(added: Sequence[Stream], removed: Sequence[Stream]) -> Iterator[Change]:
    """How orders 1 to 3 change. Each n-gram comes once, in order of its first token.

    Every position becomes one integer: its three tokens, and a bit that is set for a removal.
    One sort of those brings together the trigrams, and so the bigrams and unigrams too.
    """
    windows = [(w, sign) for sign, side in enumerate((added, removed)) for w in _windows(side)]
    uses = np.zeros(max((int(window.max()) for window, _ in windows), default=0) + 1, np.int64)
    for window, _ in windows:
        np.add.at(uses, window[:-2], 1)
    uses[BOUNDARY] = 0
    ids = np.append(BOUNDARY, np.flatnonzero(uses))
    ranks = np.zeros(len(uses), np.int64)  # dense, so that three fit in a key
    ranks[ids] = np.arange(len(ids))
    bits = (len(ids) - 1).bit_length()
    before = np.append(0, np.cumsum(uses[ids]))  # positions that start with a lower rank
    widest = 1 << min(62 - 2 * bits, bits)  # ranks that fit beside two more and the sign bit
    for low, high in _ranges(before, 1, len(ids), _TOKENS_PER_SORT, widest):
        keys = np.empty(before[high] - before[low], np.int64)
        filled = 0
        for window, sign in windows:
            some = (_keys(ranks.take(window), low, high, bits) << 1) | sign
            keys[filled : filled + len(some)] = some
            filled += len(some)
        keys.sort()
        for first, last in _ranges(before, low, high, _TOKENS_PER_STEP, widest):
            step = keys[before[first] - before[low] : before[last] - before[low]]
            yield from _changes(step, bits, ids, low, before[last] / before[-1])


def _windows(streams: Sequence[Stream]) -> Iterator[Stream]:
    """The streams in short pieces, each with the two tokens that follow it."""
    for stream in streams:
        for start in range(0, len(stream), _TOKENS_PER_STEP):
            window = stream[start : start + _TOKENS_PER_STEP + 2]
            missing = min(_TOKENS_PER_STEP, len(stream) - start) + 2 - len(window)
            yield np.append(window, np.zeros(missing, np.uint32)) if missing else window


def _ranges(before: Ints, low: int, high: int, size: int, widest: int) -> Iterator[tuple[int, int]]:
    """Ranks from `low` to `high`, in ranges that start about `size` positions each."""
    cuts = np.searchsorted(before, range(before[low], before[high], size), "right") - 1
    return pairwise(sorted({*range(low, high, widest), *cuts.clip(low).tolist(), high}))


def _keys(ranks: Ints, low: int, high: int, bits: int) -> Ints:
    starts = np.flatnonzero((ranks[:-2] >= low) & (ranks[:-2] < high))
    second = ranks[1:].take(starts)
    third = ranks[2:].take(starts) * (second != BOUNDARY)
    return pack_fields([ranks.take(starts) - low, second, third], bits)


def _changes(keys: Ints, bits: int, ids: Ints, low: int, done: float) -> Iterator[Change]:
    """The changes to orders 3, 2 and 1, from sorted keys whose first ranks are less `low`.

    Each order is summed from the one above. Positions ABC, ABC and AB. (a boundary) give the
    trigram ABC 2; then AB 3, continued 2 times; then A 3, continued 3 times.
    """
    grams, signs = keys >> 1, 1 - 2 * (keys & 1)
    columns = [signs]
    for n in reversed(STORED_ORDERS):
        grams, columns = _sum_by_gram(grams, columns)
        counts, continued = columns[0], columns[-1]
        is_whole = ((grams & ((1 << bits) - 1)) != BOUNDARY) | (n == 1)
        changed = np.flatnonzero(is_whole & ((counts != 0) | (continued != 0)))
        if len(changed):
            first, *rest = unpack_fields(grams[changed], n, bits)
            tokens = [ids[rank] for rank in (first + low, *rest)]
            yield Change(tokens, [column[changed] for column in columns], done)
        grams, columns = grams >> bits, [counts, np.where(is_whole, counts, 0)]


def _sum_by_gram(grams: Ints, columns: list[Ints]) -> tuple[Ints, list[Ints]]:
    """The distinct values of sorted `grams`, and each column's sum for each of them."""
    heads = np.flatnonzero(run_heads(grams))
    lasts = np.append(heads[1:], len(grams)) - 1
    return grams[heads], [np.diff(np.cumsum(column)[lasts], prepend=0) for column in columns]


class Grams(NamedTuple):
    """Every use of an n-gram in a stream, grouped by n-gram in the order of the tokens' ids."""

    starts: Ints  # where each use starts
    heads: Ints  # for each n-gram, the index of its first use
    contexts: Ints  # for each n-gram, the number of its first n - 1 tokens in the order below

    @property
    def counts(self) -> Ints:
        return np.diff(self.heads, append=len(self.starts))

    @property
    def numbers(self) -> Ints:
        """For each use, its n-gram."""
        return np.repeat(np.arange(len(self.heads), dtype=np.int32), self.counts)

    @property
    def context_counts(self) -> Ints:
        """How often each context is continued."""
        return np.diff(self.heads[run_heads(self.contexts)], append=len(self.starts))


def number_grams(stream: Stream, max_order: int, starts: Ints) -> Iterator[Grams]:
    """Orders 1 to `max_order`, of the n-grams at these `starts`."""
    positions: type = np.int32 if len(stream) < 2**31 else np.int64
    starts = starts.astype(positions)
    numbers: Ints = np.zeros(len(starts), np.int32)
    for n in range(1, max_order + 1):
        tokens = stream[n - 1 :].take(starts)
        bits = int(tokens.max(initial=0)).bit_length()
        is_whole = tokens != BOUNDARY
        keys, starts = pack_fields([numbers, tokens], bits)[is_whole], starts[is_whole]
        keys, starts = sort_together(keys, starts)
        heads: Ints = np.flatnonzero(run_heads(keys)).astype(positions)
        grams = Grams(starts, heads, (keys[heads] >> bits).astype(np.int32))
        del keys, tokens
        yield grams
        numbers = grams.numbers


def by_first_token(
    work: Callable[[Ints], Result], stream: Stream, owned: Flags | None = None
) -> Iterator[Result]:
    """`work` on where the n-grams start, a range of first tokens at a time, which bounds memory."""
    if len(stream) <= _TOKENS_PER_STEP:
        return iter([work(np.flatnonzero(stream if owned is None else stream * owned))])
    before = np.append(0, np.cumsum(tally(stream)))
    size = max(_TOKENS_PER_STEP, before[-1] // _MOST_RANGES)

    def work_on(span: tuple[int, int]) -> Result:
        starts, done = [], 0
        for piece in pieces(stream):
            starts.append(done + np.flatnonzero(piece - np.uint32(span[0]) < span[1] - span[0]))
            done += len(piece)
        found = np.concatenate(starts)
        return work(found if owned is None else found[owned[found]])

    spans = list(_ranges(before, 1, len(before) - 1, size, len(before))) or [(1, 2)]
    return map_ahead(work_on, spans)


def histograms(
    stream: Stream, max_order: int, owned: Flags | None = None
) -> Iterator[tuple[Histogram, Histogram]]:
    """Of the counts of the n-grams and of their contexts, from order 1 up."""

    def count(starts: Ints) -> list[tuple[Histogram, Histogram]]:
        orders = islice(number_grams(stream, max_order, starts), 1, None)
        return [(histogram(grams.counts), histogram(grams.context_counts)) for grams in orders]

    counts = tally(stream if owned is None else stream * owned)
    unigrams = histogram(counts[counts > 0])
    yield unigrams, histogram(np.array([unigrams.tokens]))
    for tallies in zip(*by_first_token(count, stream, owned), strict=True) if max_order > 1 else ():
        ngrams, contexts = map(pooled, zip(*tallies, strict=True))
        yield ngrams, contexts
