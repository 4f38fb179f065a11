"""The unigram decoder: the route through the lattice whose words' weights have the highest sum."""

from typing import NamedTuple

import numpy as np

from zhdb.base import limits
from zhdb.base.arrays import Bytes, Flags, Floats, Ints, Points
from zhdb.base.jit import kernel
from zhdb.segment.atoms import continues_atom
from zhdb.segment.lattice import (
    BLOCK,
    NO_WORDS,
    RING,
    WeightedWords,
    add_words,
    best_word,
    end_positions,
    new_lattice,
    start_block,
)
from zhdb.segment.unknown_words import NO_UNKNOWN_WORDS, best_unknown_word, new_tails
from zhdb.text.characters import HAN, kinds
from zhdb.text.spans import Spans


class Parts(NamedTuple):
    """The tokens into which some words fall."""

    tokens: Spans
    firsts: Ints  # for each word, its first token
    sizes: Ints  # for each word, how many tokens
    word_indexes: Ints  # for each token, its word

    def total(self, values: Floats | Flags | Ints) -> Floats:
        """For each word, the sum of its tokens' values."""
        return np.bincount(self.word_indexes, values, len(self.sizes))


class UnigramModel(NamedTuple):
    fold: Points  # each code point's form in the tries
    listed: WeightedWords
    unknown_weight: float  # of a character, or an atom, that is no word
    tie_margin: float = 0.0  # routes this close are tied, and the longer first word wins
    longest_word: int = limits.WORD_LENGTH
    overrides: WeightedWords = NO_WORDS  # these weights replace the listed ones
    unknown_words: Floats = NO_UNKNOWN_WORDS  # lets any short run of Han characters be a word

    def tokens(self, points: Points) -> Spans:
        return Spans.between(points, decode(points, kinds(), self))

    def part_weights(self, parts: Parts) -> Floats:
        """Each part's listed weight; one that is no word weighs what an unknown character does."""
        return np.maximum(self.listed.weights_of(parts.tokens), self.unknown_weight)

    def split_weights(self, words: Spans) -> Floats:
        """Each word's weight as the parts into which it would fall."""
        parts = self.parts(words)
        return parts.total(self.part_weights(parts))

    def parts(self, words: Spans) -> Parts:
        """How each word, of two characters or more, would be cut if it were no word itself."""
        packed = words.packed()
        points, lengths = packed.points, packed.lengths
        point_lengths = np.repeat(lengths, lengths + 1)
        is_end = np.zeros(len(points), np.bool_)
        for length in np.unique(lengths).tolist():
            chosen = np.flatnonzero(point_lengths == length)
            shorter = self._replace(longest_word=length - 1, unknown_words=NO_UNKNOWN_WORDS)
            is_end[chosen[shorter.tokens(points[chosen]).ends - 1]] = True
        tokens = Spans.between(points, np.flatnonzero(is_end) + 1)
        tokens = tokens[tokens.firsts != ord("\n")]
        firsts = np.searchsorted(tokens.starts, packed.starts)
        sizes = np.diff(firsts, append=len(tokens))
        return Parts(tokens, firsts, sizes, np.repeat(np.arange(len(words)), sizes))


@kernel
def decode(points: Points, kinds: Bytes, model: UnigramModel) -> Ints:
    """Where each token ends.

    From right to left, each character gets the best of three first tokens: itself (or its atom), an
    unknown word, and a word in the lattice. In 贾政笑, 笑 and then 政 get themselves, and 贾 gets
    the unknown word 贾政, which scores more than 贾 before 政.
    """
    lattice, unknown_words = new_lattice(len(points), model.longest_word), model.unknown_words
    weights, splits, reach, symbols, _ = lattice
    scores, tails = np.zeros(RING + 1), new_tails()
    steps = np.empty(len(points), np.int32)  # the length of the best token that starts here
    step_splits = np.empty(len(points), np.uint16)
    atom_length, atom_score = 1, 0.0  # to the next place where a token may start
    for stop in range(len(points), 0, -BLOCK):
        first = max(stop - BLOCK, 0)
        start_block(lattice, points[first:], stop - first, model.fold, True)
        add_words(lattice, model.listed, stop - first, model.longest_word)
        add_words(lattice, model.overrides, stop - first, model.longest_word)
        for at in range(stop - first - 1, -1, -1):
            start = first + at
            is_han = kinds[points[start]] == HAN
            best, step = model.unknown_weight + atom_score, atom_length
            if len(unknown_words):
                row = np.uint32(min(symbols[at], len(unknown_words) - 1) * is_han)
                best, step = best_unknown_word(
                    unknown_words, row, tails, atom_score, atom_length, best
                )
            may_continue = not is_han and kinds[points[start - 1]] != HAN
            if may_continue and continues_atom(points, kinds, start):
                scores[start & RING] = -np.inf
                atom_length += 1
                continue
            best, step = best_word(
                weights, at, reach[at], scores, start, (best, step), model.tie_margin
            )
            # A barred word has no weight, but has its splits in case it comes as an unknown word.
            step_splits[start] = splits[step - 1, at] if step <= reach[at] else 0
            scores[start & RING], steps[start] = best, step
            atom_length, atom_score = 1, best
    return end_positions(_follow_route(steps, step_splits))


@kernel
def _follow_route(steps: Ints, step_splits: Ints) -> Flags:
    """Which characters end a token."""
    is_end = np.zeros(len(steps), np.bool_)
    start = 0
    while start < len(steps):
        is_end[start + steps[start] - 1] = True
        cuts, position = step_splits[start], start
        while cuts:
            is_end[position] |= bool(cuts & 1)
            cuts, position = cuts >> 1, position + 1
        start += steps[start]
    return is_end
