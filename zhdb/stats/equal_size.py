"""Entropy at a fixed sample size, so that texts of different lengths can be compared."""

import math

import numpy as np

from zhdb.base.arrays import BOUNDARY, Stream
from zhdb.stats.entropy import conditional_entropy, joint_entropy
from zhdb.stats.ngrams import histograms

_MOST_WINDOWS = 50


def windowed_entropies(stream: Stream, size: int, max_order: int) -> list[tuple[float, float]]:
    """For each order, the mean joint and conditional entropy of stretches of `size` tokens.

    The stretches are unbroken, since a sample drawn from all over a long book would have more
    topics in it than a short book has. They are spread evenly and overlap no more than they must.
    """
    positions = np.flatnonzero(stream != BOUNDARY)
    count = min(math.ceil(len(positions) / size), _MOST_WINDOWS)
    totals = np.zeros((max_order, 2))
    for first in np.linspace(0, len(positions) - size, count).astype(np.int64):
        window = stream[positions[first] : positions[first + size - 1] + 1]
        tallies = histograms(np.append(window, np.uint32(BOUNDARY)), max_order)
        for order, (ngrams, contexts) in enumerate(tallies):
            totals[order] += joint_entropy(ngrams), conditional_entropy(ngrams, contexts)
    return [(joint, conditional) for joint, conditional in (totals / count).tolist()]
