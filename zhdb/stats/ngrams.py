"""Counting n-grams by sorting. No n-gram holds a boundary."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Ints, Stream, run_heads, sort_together

_TOKENS_PER_SORT = 1 << 24  # bounds memory
_TOKENS_PER_STEP = 1 << 18  # fits the processor's cache


class Change(NamedTuple):
    """Signed changes to n-grams of one order, sorted by their tokens."""

    tokens: list[Ints]  # one array for each place in the n-gram
    values: list[Ints]  # in the count and, below order 3, in how often a token follows
    done: float  # the share of the work that is done with this change


class TokenFilter(NamedTuple):
    stopwords: frozenset[str] = frozenset()  # no token may be one
    min_length: int = 1  # of each token
    contains: str = ""  # the n-gram as it is shown holds this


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
            some = _keys(ranks.take(window), low, high, bits) << 1 | sign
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
    keys: Ints = ((ranks.take(starts) - low) << bits | second) << bits | third
    return keys


def _changes(keys: Ints, bits: int, ids: Ints, low: int, done: float) -> Iterator[Change]:
    mask = (1 << bits) - 1
    grams, counts = keys >> 1, 1 - 2 * (keys & 1)
    summed = [counts]
    for n in (3, 2, 1):
        heads = np.flatnonzero(run_heads(grams))
        grams = grams[heads]
        values = [
            np.diff(np.cumsum(column)[np.append(heads[1:], len(column)) - 1], prepend=0)
            for column in summed
        ]
        is_whole = (grams & mask != BOUNDARY) | (n == 1)
        changed = np.flatnonzero(is_whole & ((values[0] != 0) | (values[-1] != 0)))
        if len(changed):
            kept = grams[changed]
            tokens = [kept >> bits * place & mask for place in reversed(range(n))]
            tokens[0] += low
            yield Change([ids[rank] for rank in tokens], [v[changed] for v in values], done)
        grams, summed = grams >> bits, [values[0], values[0] * is_whole]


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


def number_grams(stream: Stream, max_order: int, from_boundary: bool = False) -> Iterator[Grams]:
    """Orders 1 to `max_order`. With `from_boundary`, an n-gram may start with the boundary."""
    bits = int(stream.max(initial=0)).bit_length()
    positions: type = np.int32 if len(stream) < 2**31 else np.int64
    starts: Ints = np.arange(max(len(stream) - 1, 0), dtype=positions)
    numbers: Ints = np.zeros(len(starts), np.int32)
    for n in range(1, max_order + 1):
        tokens = stream[n - 1 :].take(starts)
        keys = numbers.astype(np.int64) << bits | tokens
        if n > 1 or not from_boundary:
            is_whole = tokens != BOUNDARY
            keys, starts = keys[is_whole], starts[is_whole]
        keys, starts = sort_together(keys, starts)
        heads: Ints = np.flatnonzero(run_heads(keys)).astype(positions)
        grams = Grams(starts, heads, (keys[heads] >> bits).astype(np.int32))
        del keys, tokens
        yield grams
        numbers = grams.numbers
