"""The shape of a vocabulary: Zipf's law, coverage and growth."""

import numpy as np

from zhdb.base.arrays import BOUNDARY, Floats, Ints, Stream, pieces
from zhdb.stats.entropy import Histogram

_POINTS = 120


def log_spaced(highest: int) -> Ints:
    return np.unique(np.geomspace(1, highest, _POINTS).round().astype(np.int64))


def counts_by_rank(tally: Histogram) -> Ints:
    return np.repeat(tally.values[::-1], tally.ngrams[::-1])


def zipf_fit(counts: Ints) -> tuple[float, float] | None:
    """The exponent s and constant C in count = C / rank^s, by least squares on log-spaced ranks.

    Types seen once are left out: they are a floor, not a slope.
    """
    repeated = int(np.count_nonzero(counts > 1))
    if repeated < 3:
        return None
    ranks = log_spaced(repeated)
    slope, intercept = np.polyfit(np.log(ranks), np.log(counts[ranks - 1]), 1)
    return float(-slope), float(np.exp(intercept))


def coverage(counts: Ints) -> Floats:
    """The share of the text that the most frequent 1, 2, 3… types make."""
    shares: Floats = np.cumsum(counts) / counts.sum()
    return shares


def types_needed(counts: Ints, percent: int) -> int:
    return int(np.searchsorted(100 * np.cumsum(counts), percent * counts.sum())) + 1


def vocabulary_growth(stream: Stream) -> tuple[Ints, Ints]:
    """Tokens read, and distinct tokens among them."""
    size = int(np.count_nonzero(stream))
    firsts, done = np.full(stream.max() + 1, size), 0
    for piece in pieces(stream):
        tokens = piece[piece != BOUNDARY]
        np.minimum.at(firsts, tokens, np.arange(done, done := done + len(tokens)))
    read = log_spaced(size)
    return read, np.searchsorted(np.sort(firsts), read)
