"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998).

The boundary serves as a clause's start symbol: it is context, and is never predicted.
"""

from collections.abc import Iterator

import numpy as np

from zhdb.base.arrays import BOUNDARY, Floats, Ints, Stream
from zhdb.stats.ngrams import number_grams

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


def discounts(counts: Ints) -> Floats:
    """What is taken from a count of 0, 1, 2 and more."""
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if seen.all():
        k = np.arange(1, 4)
        estimates = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        if np.all(estimates > 0):
            return np.append(0, estimates)
    return np.append(0, FALLBACK_DISCOUNTS)


def log_probabilities(
    train: Stream, test: Stream, base: Floats, max_order: int
) -> Iterator[Floats]:
    """For each order in turn, the natural log probability of each token of `test`.

    `base` gives every position of `test` its log probability at order 0, which is all that an
    unseen token has. Boundaries get 0.
    """
    stream = np.concatenate([np.zeros(1, np.uint32), train, test])
    test_start = 1 + len(train)
    lower = np.where(test == BOUNDARY, 0.0, base)
    below: _Order | None = None
    for n, grams in enumerate(number_grams(stream, max_order, from_boundary=True), 1):
        numbers, ends = grams.numbers, grams.starts + (n - 1)
        is_token = stream.take(ends) != BOUNDARY
        in_test = ends >= test_start
        counts = np.bincount(numbers[is_token & ~in_test], minlength=len(grams.heads))
        if below is not None:
            # As a lower order, an n-gram counts once for each token that it was seen to follow.
            suffixes = below.ending_at.take(ends[grams.heads[counts > 0]])
            continuations = np.bincount(suffixes, minlength=len(below.counts))
            lower = below.interpolate(np.where(continuations, continuations, below.counts), lower)
        asked = np.flatnonzero(is_token & in_test)
        ending_at = np.empty(len(stream), np.int32)
        ending_at[ends] = numbers
        below = _Order(counts, grams.contexts, ending_at, ends[asked] - test_start, numbers[asked])
        del numbers, ends, is_token, in_test, grams
        yield below.interpolate(counts, lower)


class _Order:
    """The n-grams of one order, and the test positions at which one of them ends."""

    def __init__(
        self, counts: Ints, contexts: Ints, ending_at: Ints, positions: Ints, asked: Ints
    ) -> None:
        self.counts, self.ending_at = counts, ending_at
        self._contexts, self._positions, self._asked = contexts, positions, asked

    def interpolate(self, counts: Ints, lower: Floats) -> Floats:
        taken = discounts(counts).take(counts, mode="clip")
        contexts = self._contexts[self._asked]
        totals = np.bincount(self._contexts, counts)[contexts]
        freed = np.bincount(self._contexts, taken)[contexts]
        known = totals > 0
        asked, positions = self._asked[known], self._positions[known]
        with np.errstate(divide="ignore"):
            kept = np.log(counts[asked] - taken[asked])
        result = lower.copy()
        result[positions] = np.logaddexp(kept, np.log(freed[known]) + lower[positions])
        result[positions] -= np.log(totals[known])
        return result
