"""Entropy of a sample, in bits, from how many n-grams have each count."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Floats, Ints

_EULER = 0.5772156649015329
_HARMONIC = np.append(0, np.cumsum(1 / np.arange(1, 100)))
_DENSE = 1 << 16  # counts below this are tallied in an array


class Histogram(NamedTuple):
    values: Ints  # counts, ascending, from 1
    ngrams: Ints  # how many n-grams have each

    @property
    def tokens(self) -> int:
        return int(self.values @ self.ngrams)

    @property
    def types(self) -> int:
        return int(self.ngrams.sum())

    def as_dict(self, sign: int = 1) -> dict[int, int]:
        return dict(zip(self.values.tolist(), (sign * self.ngrams).tolist(), strict=True))

    def seen(self, times: int) -> int:
        return int(self.ngrams[self.values == times].sum())


def histogram(counts: Ints) -> Histogram:
    """Zeros are left out."""
    if counts.max(initial=0) < _DENSE and counts.min(initial=0) >= 0:
        tally = np.bincount(counts)
        values = np.flatnonzero(tally[1:]) + 1
        return Histogram(values, tally[values])
    return Histogram(*np.unique(counts[counts > 0].astype(np.int64), return_counts=True))


def pooled(tallies: Sequence[Histogram]) -> Histogram:
    """Of different n-grams."""
    if len(tallies) == 1:
        return tallies[0]
    values, ngrams = map(np.concatenate, zip(*tallies, strict=True))
    distinct, which = np.unique(values, return_inverse=True)
    return Histogram(distinct, np.bincount(which, ngrams).astype(np.int64))


def joint_entropy(tally: Histogram) -> float:
    """-Σ p log₂ p."""
    shares = tally.values / tally.tokens if tally.tokens else np.ones(0)
    return abs(math.fsum(tally.ngrams * shares * np.log2(shares)))


def conditional_entropy(ngrams: Histogram, contexts: Histogram) -> float:
    """H(last | context) = H(n-gram) - H(context), with the contexts summed from the n-grams."""
    return max(0.0, joint_entropy(ngrams) - joint_entropy(contexts))


def corrected_entropy(tally: Histogram) -> float:
    """The estimator of Chao, Wang and Jost (2013), which allows for the types not yet seen."""
    size, once, twice = tally.tokens, tally.seen(1), tally.seen(2)
    if tally.types < 2:
        return 0.0
    gaps = _harmonic(np.array([size - 1])) - _harmonic(tally.values - 1)
    seen = float(np.sum(tally.ngrams * tally.values / size * gaps))
    if twice:
        decay = 2 * twice / ((size - 1) * once + 2 * twice)
    else:
        decay = 2 / ((size - 1) * (once - 1) + 2) if once else 1.0
    return (seen + once / size * _unseen_series(size, decay)) / math.log(2)


def _harmonic(terms: Ints) -> Floats:
    """1 + 1/2 + … + 1/n."""
    n = np.maximum(terms, 1).astype(np.float64)
    asymptotic = np.log(n) + _EULER + 1 / (2 * n) - 1 / (12 * n**2) + 1 / (120 * n**4)
    return np.where(terms < len(_HARMONIC), _HARMONIC.take(terms, mode="clip"), asymptotic)


def _unseen_series(size: int, decay: float) -> float:
    """Σ (1 - decay)^j / (size - 1 + j) over j ≥ 1.

    The series can need 10^14 terms, so this integrates its Laplace form on a logarithmic grid.
    """
    if decay >= 1:
        return 0.0
    step = 0.2
    t = np.exp(np.arange(math.log(decay / size) - 30, math.log(40 / size), step))
    integrand = np.exp(-(size - 1) * t) / np.expm1(t - math.log1p(-decay))
    return float(np.sum(integrand * t) * step)
