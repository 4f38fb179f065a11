"""Cross-entropy of text that the model has not seen, with an interval over blocks of it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Floats, Ints, Stream, ranges, run_heads
from zhdb.stats.kneser_ney import log_probabilities

BLOCK_CHARS = 10_000
FEWEST_CHARS = 100

_ONE_IN = 10
_FEWEST_BLOCKS = 10  # held out, in a corpus too small for full blocks
_FEWEST_RESAMPLED, _FEWEST_TOKENS_EACH = 8, 5  # blocks, and tokens in each on average
_RESAMPLES = 2000
_SPELLING_ORDER = 3
_CODE_POINTS = 0x110000
_END_OF_WORD = 0x10FFFF  # a noncharacter


class Sample(NamedTuple):
    """Text to be predicted. Each array has an item for each token and boundary."""

    stream: Stream
    blocks: Ints  # numbered from 0
    chars: int


class CrossEntropy(NamedTuple):
    per_token: float
    per_char: float
    low: float | None  # the 95% interval of `per_token`, if there is enough text for one
    high: float | None


def split(stream: Stream, lengths: Ints) -> tuple[Stream, Stream, Ints]:
    """Hold out every tenth block. Returns the rest, the held-out words and the block of each.

    `lengths` gives the characters of each item of `stream`. A word goes with its first character.
    """
    total = int(lengths.sum())
    size = min(BLOCK_CHARS, max(total // (_ONE_IN * _FEWEST_BLOCKS), 1))
    blocks = (np.cumsum(lengths) - lengths) // size
    is_held = blocks % _ONE_IN == _ONE_IN - 1
    # Neither side may see an n-gram across the gap that the other leaves.
    seams = np.append(np.flatnonzero(run_heads(is_held))[1:], len(stream))
    stream = np.insert(stream, seams, BOUNDARY)
    blocks = np.insert(blocks, seams, blocks[seams - 1])
    is_held = np.insert(is_held, seams, is_held[seams - 1])
    return stream[~is_held], stream[is_held], blocks[is_held] // _ONE_IN


def blocks_of(lengths: Ints) -> Ints:
    """Block numbers for a text that is predicted whole."""
    size = min(BLOCK_CHARS, max(int(lengths.sum()) // _FEWEST_BLOCKS, 1))
    blocks: Ints = (np.cumsum(lengths) - lengths) // size
    return blocks


def character_base(test: Stream) -> Floats:
    return np.full(len(test), -math.log(_CODE_POINTS))


def spelled_base(
    train: Stream, test: Stream, points: Stream, starts: Ints, lengths: Ints
) -> Floats:
    """The log probability of spelling out each word of `test`, and saying where it ends.

    The character model is trained on the distinct words of `train`, since new words resemble rare
    ones. Word id i is `lengths[i - 1]` code points of `points`, from `starts[i - 1]`.
    """

    def spelled(stream: Stream) -> tuple[Ints, Stream, Ints]:
        ids = np.flatnonzero(np.bincount(stream)[1:])
        sizes = lengths[ids] + 2
        letters = points.take(ranges(starts[ids], sizes), mode="clip")
        ends = np.cumsum(sizes)
        letters[ends - 2], letters[ends - 1] = _END_OF_WORD, BOUNDARY
        return ids + 1, letters, ends - sizes

    test_ids, test_letters, firsts = spelled(test)
    *_, weights = log_probabilities(
        spelled(train)[1], test_letters, character_base(test_letters), _SPELLING_ORDER
    )
    by_id = np.zeros(len(lengths) + 1)
    by_id[test_ids] = np.add.reduceat(weights, firsts)
    return by_id[test]


def cross_entropies(
    train: Stream, test: Sample, base: Floats, max_order: int
) -> Iterator[CrossEntropy]:
    """In bits, for orders 1 to `max_order`."""
    tokens = np.bincount(test.blocks, test.stream != BOUNDARY)
    used = np.flatnonzero(tokens)
    for weights in log_probabilities(train, test.stream, base, max_order):
        bits = np.bincount(test.blocks, -weights / math.log(2))
        low, high = _bootstrap(bits[used], tokens[used])
        yield CrossEntropy(
            float(bits.sum() / tokens.sum()), float(bits.sum() / test.chars), low, high
        )


def _bootstrap(bits: Floats, tokens: Floats) -> list[float | None]:
    """Seeded, so that the same store always prints the same interval."""
    if len(bits) < _FEWEST_RESAMPLED or tokens.sum() < _FEWEST_RESAMPLED * _FEWEST_TOKENS_EACH:
        return [None, None]
    picks = np.random.default_rng(0).integers(len(bits), size=(_RESAMPLES, len(bits)))
    ratios = bits[picks].sum(axis=1) / tokens[picks].sum(axis=1)
    return [float(bound) for bound in np.percentile(ratios, (2.5, 97.5))]
