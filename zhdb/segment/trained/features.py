"""What the classifier sees of each gap between two characters, as hashed features.

Stores keep weights for these very hashes, so a released feature may be dropped but never changed.
"""

from typing import NamedTuple

import numpy as np

from zhdb.base import limits
from zhdb.base.arrays import GOLDEN, Bytes, Ints, Points
from zhdb.base.jit import kernel, leaf
from zhdb.dictionary.trie import NO_WORD, Trie, find_word
from zhdb.segment.adaptive.decoder import decode, fold_points
from zhdb.segment.lattice import BLOCK, add_words, new_lattice, start_block
from zhdb.segment.unigram import UnigramModel
from zhdb.segment.unknown_words import NUMERALS
from zhdb.text.characters import DIGIT, HAN, LETTER, NEWLINE, SPACE

HASH_BITS = 21
FEATURES = 32

# What is known of a gap before the classifier is asked.
OPEN, CUT, JOINED = range(3)

_MARGIN = 2  # places of padding at each end
_NUMERALS = tuple(map(ord, NUMERALS))
_LONG = 5  # characters: longer words are not told apart by length
_LONGEST_WORD = limits.WORD_LENGTH
_NAME, _UNKNOWN = 1, 2  # in place of a part of speech


class Gaps(NamedTuple):
    """Item i is for character i - _MARGIN, or for the gap after it."""

    symbols: Points
    classes: Bytes
    rulings: Bytes
    # `adaptive`'s token at each character: its hash, tag and length, and the place in it.
    words: Ints
    tags: Ints
    lengths: Bytes
    offsets: Bytes
    # The longest dictionary words that end at the gap, start at it and span it.
    ending: Bytes
    starting: Bytes
    spanning: Bytes
    pair_weights: Bytes  # how frequent the two characters around the gap are as a word


@kernel
def describe_gaps(
    points: Points, kinds: Bytes, model: UnigramModel, chosen: Trie, tags: Ints
) -> Gaps:
    size = len(points) + 2 * _MARGIN
    symbols, small = np.zeros(size, np.uint32), np.zeros((8, size), np.uint8)
    symbols[_MARGIN:-_MARGIN] = fold_points(points, model.fold)
    words, word_tags = np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    gaps = Gaps(
        symbols,
        small[0],
        small[1],
        words,
        word_tags,
        small[2],
        small[3],
        small[4],
        small[5],
        small[6],
        small[7],
    )
    _mark_tokens(gaps, decode(points, kinds, model, chosen), kinds, model, chosen, tags)
    _mark_dictionary(gaps, points, model)
    for at in range(size):
        kind = kinds[symbols[at]]
        gaps.classes[at] = HAN + 1 if kind == HAN and np.int64(symbols[at]) in _NUMERALS else kind
        if kind == DIGIT or kind == LETTER or SPACE <= kind <= NEWLINE:  # noqa: SIM109
            symbols[at] = kind
    return gaps


@kernel
def _mark_tokens(
    gaps: Gaps, ends: Ints, kinds: Bytes, model: UnigramModel, chosen: Trie, tags: Ints
) -> None:
    """The classifier may not overrule `adaptive` on punctuation, atoms or the user's own words."""
    symbols, _, rulings, words, word_tags, lengths, offsets = gaps[:7]
    start = _MARGIN
    for end in ends + _MARGIN:
        entry = find_word(model.listed.trie, symbols, start, end)
        tag = _UNKNOWN if entry == NO_WORD else tags[entry]
        is_chosen = False
        if end - start > 1:
            tag = _NAME if find_word(model.overrides.trie, symbols, start, end) != NO_WORD else tag
            is_chosen = find_word(chosen, symbols, start, end) != NO_WORD
        word = np.uint64(0)
        for at in range(start, end):
            word = _mixed(word, symbols[at])
        for at in range(start, end):
            words[at], word_tags[at] = word >> np.uint64(32), tag
            lengths[at], offsets[at] = min(end - start, _LONG), min(at - start, _LONG)
            is_han = kinds[symbols[at]] == HAN and kinds[symbols[at + 1]] == HAN
            rulings[at] = JOINED if is_chosen or not is_han else OPEN
        is_open = min(kinds[symbols[end - 1]], kinds[symbols[end]]) >= DIGIT
        rulings[end - 1] = OPEN if is_open and not is_chosen else CUT
        if is_chosen:
            rulings[start - 1] = CUT
        start = end


@kernel
def _mark_dictionary(gaps: Gaps, points: Points, model: UnigramModel) -> None:
    ending, starting, spanning, pair_weights = gaps[7:]
    lattice = new_lattice(len(points), _LONGEST_WORD)
    weights, reach = lattice.weights, lattice.reach
    for first in range(0, len(points), BLOCK):
        count = min(BLOCK, len(points) - first)
        start_block(lattice, points[first:], count, model.fold, True)
        add_words(lattice, model.listed, count, _LONGEST_WORD)
        add_words(lattice, model.overrides, count, _LONGEST_WORD)
        for place in range(count):
            at = first + place + _MARGIN
            for length in range(2, reach[place] + 1):
                if weights[length - 1, place] > -np.inf:
                    size = min(length, _LONG)
                    starting[at - 1] = size
                    ending[at + length - 1] = max(ending[at + length - 1], size)
                    for inside in range(at, at + length - 1):
                        spanning[inside] = max(spanning[inside], size)
            if weights[1, place] > -np.inf:
                pair_weights[at] = 1 - weights[1, place] / 2.5


@kernel
def _mixed(state: np.uint64, value: int) -> np.uint64:
    return (state ^ (state >> np.uint64(29)) ^ np.uint64(value)) * GOLDEN


@kernel
def _hash(feature: int, first: int, second: int, third: int) -> np.uint64:
    state = _mixed(_mixed(_mixed(np.uint64(feature + 1) * GOLDEN, first), second), third)
    return state >> np.uint64(64 - HASH_BITS)


@leaf
def ruling_after(gaps: Gaps, character: int) -> int:
    return int(gaps.rulings[character + _MARGIN])


@leaf
def features_after(gaps: Gaps, character: int) -> tuple[np.uint64, ...]:
    """The hashes of the gap after a character, which lies between b and c of a, b, c and d."""
    symbols, classes, _, words, tags, lengths, offsets, ending, starting, spanning, pairs = gaps
    at = character + _MARGIN
    a, b, c, d = symbols[at - 1], symbols[at], symbols[at + 1], symbols[at + 2]
    place = int(offsets[at + 1])  # 0 where `adaptive` cuts
    cut = int(place == 0)
    shape = (int(lengths[at]) * 8 + lengths[at + 1]) * 8 + place
    kinds = ((int(classes[at - 1]) * 16 + classes[at]) * 16 + classes[at + 1]) * 16 + classes[
        at + 2
    ]
    repeats = (a == b) + 2 * (b == c) + 4 * (c == d) + 8 * (a == c) + 16 * (b == d)
    listed = (int(ending[at]) * 8 + starting[at]) * 8 + spanning[at]
    return (
        # The characters.
        _hash(0, a, 0, 0),
        _hash(1, b, 0, 0),
        _hash(2, c, 0, 0),
        _hash(3, d, 0, 0),
        _hash(4, a, b, 0),
        _hash(5, b, c, 0),
        _hash(6, c, d, 0),
        _hash(7, a, b, c),
        _hash(8, b, c, d),
        _hash(9, kinds, cut, 0),
        _hash(10, repeats, cut, 0),
        _hash(11, classes[at], c, cut),
        _hash(12, b, classes[at + 1], cut),
        # What `adaptive` made of them.
        _hash(13, cut, 0, 0),
        _hash(14, shape, 0, 0),
        _hash(15, shape, b, 0),
        _hash(16, shape, c, 0),
        _hash(17, words[at], place, 0),
        _hash(18, words[at + 1], place, 0),
        _hash(19, shape, tags[at], tags[at + 1]),
        _hash(20, place, tags[at], c),
        _hash(21, place, b, tags[at + 1]),
        _hash(22, shape, tags[at], 0),
        _hash(23, shape, tags[at + 1], 0),
        # What the dictionary has here.
        _hash(24, listed, cut, 0),
        _hash(25, listed, shape, 0),
        _hash(26, pairs[at], shape, 0),
        _hash(27, pairs[at - 1], pairs[at], pairs[at + 1]),
        _hash(28, pairs[at] > 0, b, cut),
        _hash(29, pairs[at] > 0, c, cut),
        _hash(30, pairs[at], tags[at], place),
        _hash(31, listed, tags[at], place),
    )
