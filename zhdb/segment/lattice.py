"""The word lattice: which dictionary words start at each character, a block of text at a time.

A decoder goes through the blocks from right to left. For each it calls `start_block`, then
`add_words` for each of its tries, and then `best_word` for each character, from the last.
"""

import math
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.base.jit import kernel, leaf
from zhdb.dictionary.trie import BASE, EMPTY_TRIE, PARENT, WORD, Trie, by_number
from zhdb.text.spans import Spans

BLOCK = 1024  # characters
RING = 127  # the score of the best route from position i is kept in item `i & RING`

NO_SPLITS = np.zeros(0, np.uint16)


class WeightedWords(NamedTuple):
    """Weights are natural logarithms of probabilities; -inf rules a word out."""

    trie: Trie
    weights: Floats
    splits: Ints = NO_SPLITS  # bit i: once the word is chosen, it is split after character i
    shift: float = 0.0  # added to every weight in the lattice

    def weights_of(self, words: Spans) -> Floats:
        """Without the shift."""
        return by_number(self.weights, self.trie.find(words), -np.inf)


NO_WORDS = WeightedWords(EMPTY_TRIE, np.zeros(0))


class Lattice(NamedTuple):
    """Item [k, i] of the first two is for the word of k + 1 characters at place i of the block."""

    weights: Floats
    splits: Ints
    reach: Ints  # for each place, how many of those rows are filled in
    symbols: Ints  # the block's characters as they are looked up, and those that a word may reach
    scratch: Ints


@kernel
def new_lattice(text_length: int, longest_word: int) -> Lattice:
    rows, places = max(min(text_length, longest_word), 2), min(text_length, BLOCK)
    return Lattice(
        np.empty((rows, places)),
        np.empty((rows, places), np.uint16),
        np.empty(places, np.int32),
        np.empty(rows + places, np.int32),
        np.empty((3, rows + places), np.int32),
    )


@leaf
def start_block(lattice: Lattice, points: Points, count: int, fold: Points, keep: bool) -> None:
    """Start on the first `count` of `points`. Those beyond `fold` become 0, unless `keep`."""
    weights, splits, reach, symbols, _ = lattice
    for at in range(count + len(weights)):
        point = points[at] if at < len(points) else 0
        symbols[at] = fold[point] if point < len(fold) else point if keep else 0
    for at in range(count):
        reach[at] = 2
        weights[0, at] = weights[1, at] = -np.inf
        splits[0, at] = splits[1, at] = 0


@leaf
def add_words(lattice: Lattice, words: WeightedWords, count: int, longest_word: int) -> None:
    """Enter these words into the lattice, over any that are there.

    All `count` walks go down the trie together, a character at a time and without branching, so
    that the processor can wait for many cache misses at once. Unsigned indexes spare it the check
    for a negative one.
    """
    (codes, cells), word_weights, word_splits, shift = words
    if not len(word_weights):
        return
    weights, splits, reach, symbols, scratch = lattice
    text_codes, places, nodes = scratch[0], scratch[1], scratch[2]
    for place in range(count + len(weights)):
        text_codes[place] = codes[min(np.uint32(symbols[place]), np.uint32(len(codes) - 1))]
    for walk in range(walks := count):
        places[walk], nodes[walk] = walk, 0
    for depth in range(min(longest_word, len(weights))):
        alive = np.uint32(0)
        for walk in range(walks):
            at, node = np.uint32(places[walk]), nodes[walk]
            child = np.uint32(cells[np.uint32(node), BASE] + text_codes[np.uint32(at + depth)])
            places[alive], nodes[alive] = at, child
            alive = np.uint32(alive + (cells[child, PARENT] == node))
        walks = int(alive)
        if not walks:
            return
        for walk in range(walks):
            at, word = np.uint32(places[walk]), cells[np.uint32(nodes[walk]), WORD]
            is_blank, index = reach[at] <= depth, np.uint32(max(word, 0))
            weight = word_weights[index] + shift
            split = word_splits[index] if len(word_splits) else 0
            old_weight, old_split = weights[depth, at], splits[depth, at]
            old_weight = -np.inf if is_blank else old_weight
            old_split = 0 if is_blank else old_split
            weights[depth, at] = weight if word >= 0 else old_weight
            splits[depth, at] = split if word >= 0 else old_split
            reach[at] = max(reach[at], depth + 1)


@leaf
def best_word(
    weights: Floats,
    at: int,
    reach: int,
    scores: Floats,
    start: int,
    so_far: tuple[float, int],
    tie_margin: float,
) -> tuple[float, int]:
    """The best route's score and first length from place `at`, which is `start` in the text.

    A tie goes to the longer word, and to any word over the choice `so_far`.
    """
    best, step = so_far
    for length in range(1, reach + 1):
        score = weights[length - 1, at] + scores[(start + length) & RING]
        is_better = (score >= best - tie_margin) & (score > -np.inf)
        step = length if is_better else step
        best = score if is_better else best
    return best, step


@kernel
def end_positions(is_end: Flags) -> Ints:
    """From a flag on each token's last character to the position after each token."""
    ends, count = np.empty(len(is_end), np.int32), 0
    for position in range(len(is_end)):
        ends[count] = position + 1
        count += is_end[position]
    return ends[:count]


@kernel
def logarithms(values: Ints) -> Floats:
    """libm's logarithm, which jieba uses. NumPy's may differ in the last bit and break a tie."""
    result = np.empty(len(values))
    for index in range(len(values)):
        result[index] = math.log(values[index]) if values[index] > 0 else -np.inf
    return result
