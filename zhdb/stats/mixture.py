"""Mixing the character model, the caches and the word model into one distribution over texts.

Weights are cross-fitted: those for the even blocks of the test text come from the odd blocks, and
the reverse. A weight depends only on what is known before the token that it is used for.
"""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Flags, Floats, Ints, Stream
from zhdb.base.jit import kernel
from zhdb.base.threads import map_ahead
from zhdb.stats import caches
from zhdb.stats.held_out import Predictions, Split

_LOOK_BACK = 20_000  # tokens before a block that its caches start with
_MOST_FITTED = 100_000  # tokens of each half
_ROUNDS = 10
_FIRST_WEIGHT = 0.05  # of a cache, against the character model's 1
_WORD_SHARES = (0.0, 0.001, 0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)


class _Experts(NamedTuple):
    """A row for each token of a block, and a column for the character model and each cache."""

    probabilities: Floats
    states: Ints  # see `caches.STATES`


def with_caches(text: Split, model: Predictions) -> Floats:
    """The log probability of each item of the test, under a weighted mean of `model` and caches."""
    first = text.edges[0]

    def experts(block: int) -> tuple[Ints, _Experts]:
        start, end, before = *text.edges[block : block + 2], text.preceding[block]
        # A passage that was left out as a repeat is all boundaries, and one says as much.
        read = _single_boundaries(text.stream[max(before - _LOOK_BACK, 0) : before])[1]
        places, tokens = _single_boundaries(text.stream[start:end])
        both = np.concatenate([read, tokens])
        probabilities, states = caches.predict_from_caches(both, len(both) - len(tokens))
        is_token = tokens != BOUNDARY
        places = places[is_token] + (start - first)
        own = np.exp(model.logs[places], dtype=np.float32), 1 + model.known[places]
        return places, _Experts(
            np.column_stack([own[0], probabilities[is_token]]),
            np.column_stack([own[1], states[is_token]]),
        )

    blocks = range(len(text.edges) - 1)
    step = 2 * (len(blocks) // 200) + 1  # odd, so that both halves are sampled
    sampled = dict(zip(blocks[::step], map_ahead(experts, blocks[::step]), strict=True))
    halves = [[found for b, (_, found) in sampled.items() if b % 2 == half] for half in (0, 1)]
    weights = list(map_ahead(_fitted, halves))
    logs = np.zeros(len(model.logs))

    def mix(block: int) -> None:
        places, found = sampled.get(block) or experts(block)
        logs[places] = _mixed(*found, weights[1 - block % 2])

    for _ in map_ahead(mix, blocks):
        pass
    return logs


def _single_boundaries(stream: Stream) -> tuple[Ints, Stream]:
    places = np.flatnonzero((stream != BOUNDARY) | (np.roll(stream, 1) != BOUNDARY))
    return places, stream[places]


def _fitted(blocks: list[_Experts]) -> Floats:
    """A weight for each expert in each state."""
    weights = np.full((1 + caches.CACHES, caches.STATES), _FIRST_WEIGHT)
    weights[0], weights[:, 0] = 1, 0
    step = 1 + sum(len(block.states) for block in blocks) // _MOST_FITTED
    sample = [
        np.concatenate([rows[::step] for rows in column]) for column in zip(*blocks, strict=True)
    ]
    first = weights.copy()
    for _ in range(_ROUNDS if blocks else 0):
        credit, exposure = _credit(sample[0], sample[1], weights)
        weights = (credit + first) / (exposure + 1)  # a state that is seldom seen keeps its first
    return weights


@kernel
def _mixed(probabilities: Floats, states: Ints, weights: Floats) -> Floats:
    logs = np.empty(len(states))
    for token in range(len(states)):
        total, mixed = 0.0, 0.0
        for expert in range(len(weights)):
            weight = weights[expert, states[token, expert]]
            total += weight
            mixed += weight * probabilities[token, expert]
        logs[token] = np.log(mixed / total)
    return logs


@kernel
def _credit(probabilities: Floats, states: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Their ratio is a better set of weights: a step of minorisation and maximisation."""
    credit, exposure = np.zeros((2, *weights.shape))
    for token in range(len(states)):
        total, mixed = 0.0, 0.0
        for expert in range(len(weights)):
            total += weights[expert, states[token, expert]]
            mixed += weights[expert, states[token, expert]] * probabilities[token, expert]
        for expert in range(len(weights)):
            state = states[token, expert]
            credit[expert, state] += weights[expert, state] * probabilities[token, expert] / mixed
            exposure[expert, state] += 1 / total
    return credit, exposure


def by_clause(text: Split, logs: Floats) -> tuple[Floats, Ints]:
    """The log probability of each clause of the test, and its block, whose edge ends one too."""
    is_start = np.append(True, text.test[:-1] == BOUNDARY)
    edges = text.edges[:-1] - text.edges[0]
    is_start[edges[edges < len(is_start)]] = True
    starts = np.flatnonzero(is_start & (text.test != BOUNDARY))
    return np.add.reduceat(logs, starts), np.searchsorted(edges, starts, "right") - 1


def with_words(by_chars: Floats, by_words: Floats, blocks: Ints) -> Floats:
    """The log probability of each clause, if either model may write it.

    The models meet only where a clause starts. Inside one, where the last word began depends on
    the characters still to come, so a word model that knew it would be cheating.
    """

    def mixed(share: float, chosen: Flags) -> Floats:
        with np.errstate(divide="ignore"):
            shares = np.log([1 - share, share])
        logs: Floats = np.logaddexp(by_chars[chosen] + shares[0], by_words[chosen] + shares[1])
        return logs

    logs = np.empty(len(blocks))
    for is_scored in (blocks % 2 == 0, blocks % 2 == 1):
        share = _WORD_SHARES[np.argmax([mixed(s, ~is_scored).sum() for s in _WORD_SHARES])]
        logs[is_scored] = mixed(share, is_scored)
    return logs
