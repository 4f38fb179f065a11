"""Fitting the weights: logistic regression by AdaGrad, in a fixed order."""

import math

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints
from zhdb.base.jit import kernel
from zhdb.segment.trained.features import (
    FEATURES,
    HASH_BITS,
    OPEN,
    Gaps,
    features_after,
    ruling_after,
)

_EPOCHS = 8
_RATE = 0.15
_DAMPING = 0.005  # keeps the first step on a feature small where the error is small


def fit(gaps: Gaps, is_end: Flags) -> Floats:
    """`is_end` flags the last character of each gold word."""
    features, labels = _examples(gaps, is_end)
    weights, squares = (
        np.zeros(1 << HASH_BITS, np.float32),
        np.full(1 << HASH_BITS, _DAMPING, np.float32),
    )
    # The legacy generator, whose stream NumPy promises never to change.
    random = np.random.RandomState(0)
    for _ in range(_EPOCHS):
        _descend(features, labels, random.permutation(len(labels)), weights, squares, _RATE)
    return weights


@kernel
def _examples(gaps: Gaps, is_end: Flags) -> tuple[Ints, Flags]:
    features, labels, count = np.empty((len(is_end), FEATURES), np.uint32), np.empty_like(is_end), 0
    for character in range(len(is_end)):
        if ruling_after(gaps, character) == OPEN:
            for column, feature in enumerate(features_after(gaps, character)):
                features[count, column] = feature
            labels[count], count = is_end[character], count + 1
    return features[:count], labels[:count]


@kernel
def _descend(
    features: Ints, labels: Flags, order: Ints, weights: Floats, squares: Floats, rate: float
) -> None:
    for example in order:
        odds = 0.0
        for feature in features[example]:
            odds += weights[feature]
        error = labels[example] - 1 / (1 + math.exp(min(-odds, 50)))
        for feature in features[example]:
            squares[feature] += error * error
            weights[feature] += rate * error / math.sqrt(squares[feature])
