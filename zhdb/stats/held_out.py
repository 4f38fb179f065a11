"""Cross-entropy of text that the model has not seen, with an interval over blocks of it."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Floats, Ints, Stream, look_up, ranges, tally
from zhdb.stats.context_tree import build_tree
from zhdb.stats.kneser_ney import estimate, fit

BLOCK_CHARS = 10_000
FEWEST_CHARS = 100

_ONE_IN = 10
_FEWEST_BLOCKS = 10  # held out, in a corpus too small for full blocks
_FEWEST_RESAMPLED, _FEWEST_TOKENS_EACH = 8, 5  # blocks, and tokens in each on average
_RESAMPLES = 2000
_SPELLING_ORDER = 3
_CODE_POINTS = 0x110000
_END_OF_WORD = 1  # a control code, which no word has
_LOWEST_LOG = -400.0
_BREAK = np.array([BOUNDARY], np.uint32)


class Split(NamedTuple):
    """A boundary, the training text, and then the test text, which is in blocks."""

    stream: Stream
    edges: Ints  # where each block starts, and where the last ends
    preceding: Ints  # for each block, where the text that stood just before it now ends

    @property
    def test(self) -> Stream:
        return self.stream[self.edges[0] :]


class Predictions(NamedTuple):
    """By a model of one order. Each array has an item for each token and boundary of the test."""

    logs: Floats  # the natural log of its probability; 0 for a boundary
    known: Ints  # at how many orders the training text had its context


class CrossEntropy(NamedTuple):
    per_token: float
    per_char: float
    low: float | None  # the 95% interval of `per_token`, if there is enough text for one
    high: float | None


def split(words: Stream, letters: Ints) -> Split:
    """Hold out every tenth block. `letters` is by word id, and a word goes with its first."""
    edges = _block_edges(words, letters, _ONE_IN * _FEWEST_BLOCKS)
    starts, ends = edges[_ONE_IN - 1 : -1 : _ONE_IN], edges[_ONE_IN::_ONE_IN]
    starts, ends = starts[ends > starts], ends[ends > starts]
    train = [words[a:b] for a, b in zip([0, *ends], [*starts, len(words)], strict=True)]
    test = [words[a:b] for a, b in zip(starts, ends, strict=True)]
    # Neither side may see an n-gram across the gap that the other leaves.
    stream = np.concatenate([_BREAK, *(p for piece in train + test for p in (piece, _BREAK))])
    places = 1 + np.cumsum([len(piece) + 1 for piece in train + test])
    return Split(stream, places[len(test) :], places[: len(test)] - 1)


def split_before(words: Stream, test: Stream, letters: Ints) -> Split:
    """For a text that is predicted whole."""
    edges = 1 + len(words) + _block_edges(test, letters, _FEWEST_BLOCKS)
    return Split(np.concatenate([_BREAK, words, test]), edges, edges[:-1])


def _block_edges(words: Stream, letters: Ints, fewest: int) -> Ints:
    before = look_up(letters, np.append(_BREAK, words))
    total = int(np.cumsum(before, out=before)[-1])
    size = min(BLOCK_CHARS, max(total // fewest, 1))
    starts = np.searchsorted(before, np.arange(0, total, size, dtype=before.dtype))
    return np.append(starts, len(words))


def with_less_training(whole: Split, one_in: int) -> Split:
    """With one in so many of the training text's blocks, from all over it."""
    train = whole.stream[: whole.edges[0]]
    size = min(BLOCK_CHARS, max(len(train) // (_FEWEST_BLOCKS * one_in), 1))
    blocks = [train[start : start + size] for start in range(0, len(train), size * one_in)]
    stream = np.concatenate([*(p for block in blocks for p in (block, _BREAK)), whole.test])
    edges = whole.edges - len(whole.stream) + len(stream)
    return Split(stream, edges, edges[:-1])


def predict(
    stream: Stream, test_start: int, base: Floats, orders: range, has_ends: bool = False
) -> Iterator[Predictions]:
    """Train on the stream up to `test_start`, and predict the rest, at each of `orders`.

    `base` has the log probability at order 0 by token, which is all that an unseen one has.
    """
    tree = build_tree(stream, orders[-1] - 1, test_start, test_start, has_ends)
    places, tokens = tree.asked - np.int32(test_start), stream[tree.asked]
    # A long word's spelling could be too unlikely for a float, so part of it is kept as a log.
    is_tiny = np.flatnonzero((base < _LOWEST_LOG)[tokens])
    excess = base[tokens[is_tiny]] - _LOWEST_LOG
    estimates = estimate(tree, fit(tree, orders[-1]), np.exp(np.maximum(base, _LOWEST_LOG))[tokens])
    known = np.zeros(len(places), np.uint8)
    for order, (highest, _, backoff, _) in enumerate(estimates, 1):
        known += backoff < 1
        if order in orders:
            size = len(stream) - test_start
            found = Predictions(np.zeros(size), np.zeros(size, np.uint8))
            logs = np.log(highest)
            logs[is_tiny] += excess * (logs[is_tiny] < _LOWEST_LOG / 2)  # if it is unseen
            found.logs[places], found.known[places] = logs, known
            yield found


def character_base(stream: Stream) -> Floats:
    return np.full(int(stream.max()) + 1, -math.log(_CODE_POINTS))


def spelled_base(words: Split, points: Stream, starts: Ints, lengths: Ints) -> Floats:
    """By id, the log probability of spelling out each word of the test, and saying where it ends.

    The character model is trained on the distinct training words, since new words resemble rare
    ones. Word id i is `lengths[i - 1]` code points of `points`, from `starts[i - 1]`.
    """

    def spelled(stream: Stream) -> tuple[Ints, Stream, Ints]:
        ids = np.flatnonzero(tally(stream)) - 1
        sizes = lengths[ids] + 2
        letters = points.take(ranges(starts[ids], sizes), mode="clip")
        ends = np.cumsum(sizes)
        letters[ends - 2], letters[ends - 1] = _END_OF_WORD, BOUNDARY
        return ids + 1, letters, ends - sizes

    train, (test_ids, test, firsts) = (
        spelled(words.stream[: words.edges[0]])[1],
        spelled(words.test),
    )
    both, order = np.concatenate([_BREAK, train, test]), range(_SPELLING_ORDER, _SPELLING_ORDER + 1)
    (found,) = predict(both, 1 + len(train), character_base(both), order)
    by_id = np.zeros(len(lengths) + 1)
    by_id[test_ids] = np.add.reduceat(found.logs, firsts)
    return by_id


def by_block(text: Split, values: Floats) -> Floats:
    """The sum of `values`, which run beside the test."""
    return np.array([values[a:b].sum() for a, b in pairwise((text.edges - text.edges[0]).tolist())])


def cross_entropy(logs: Floats, tokens: Ints, chars: int) -> CrossEntropy:
    """In bits, from each block's log probability and tokens. They have `chars` characters."""
    bits = -logs / math.log(2)
    low, high = _bootstrap(bits[tokens > 0], tokens[tokens > 0])
    return CrossEntropy(float(bits.sum() / tokens.sum()), float(bits.sum() / chars), low, high)


def _bootstrap(bits: Floats, tokens: Floats) -> list[float | None]:
    """Seeded, so that the same store always prints the same interval."""
    if len(bits) < _FEWEST_RESAMPLED or tokens.sum() < _FEWEST_RESAMPLED * _FEWEST_TOKENS_EACH:
        return [None, None]
    picks = np.random.default_rng(0).integers(len(bits), size=(_RESAMPLES, len(bits)))
    ratios = bits[picks].sum(axis=1) / tokens[picks].sum(axis=1)
    return [float(bound) for bound in np.percentile(ratios, (2.5, 97.5))]
