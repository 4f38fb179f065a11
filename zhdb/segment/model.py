"""A segmenter: the tables that the passes read, and the ways to run them."""

from typing import NamedTuple

import numpy as np

from zhdb.base import limits
from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.dictionary.trie import EMPTY_TRIE, Trie, by_number
from zhdb.segment import passes
from zhdb.text.characters import kinds
from zhdb.text.spans import Spans

NO_SPLITS = np.zeros(0, np.uint16)
NO_SPELLING = np.zeros((0, 3, passes.SPELLING_STYLES), np.float32)


class Model(NamedTuple):
    """Weights are natural logarithms of probabilities; -inf rules a word out."""

    fold: Points  # each code point's form in the tries
    trie: Trie
    weights: Floats
    unknown_weight: float  # of a character, or a run of letters and digits, that is no word
    tie_margin: float = 0.0  # routes this close are tied, and the longer first word wins
    longest_word: int = limits.WORD_LENGTH
    splits: Ints = NO_SPLITS  # for each word, where to split it once it is chosen
    own_trie: Trie = EMPTY_TRIE  # words whose weights replace the dictionary's
    own_weights: Floats = np.zeros(0)
    dictionary_shift: float = 0.0  # added to the weights that are not replaced
    spelling: Floats = NO_SPELLING  # lets any short run of Han characters be a new word
    markov: Floats = np.zeros((0, 4))  # jieba's model of new words; its presence asks for parity

    def arguments(self) -> tuple[np.ndarray, ...]:
        """What `passes.cut_points` takes after the text."""
        numbers = np.array(
            [self.unknown_weight, self.dictionary_shift, self.tie_margin, self.longest_word]
        )
        return (
            *(kinds(), self.fold, *self.trie, self.weights, self.splits),
            *(*self.own_trie, self.own_weights, self.spelling, self.markov, numbers),
        )

    def tokens(self, points: Points) -> Spans:
        return Spans.between(points, passes.cut_points(points, *self.arguments()))

    def listed_weights(self, words: Spans) -> Floats:
        """Each word's weight in the dictionary, whatever the model has been taught."""
        return by_number(self.weights, self.trie.find(words), -np.inf)

    def part_weights(self, parts: "Parts") -> Floats:
        """As `listed_weights`, but a part that is no word weighs what an unknown character does."""
        return np.maximum(self.listed_weights(parts.tokens), self.unknown_weight)

    def parts(self, words: Spans) -> "Parts":
        """How each word, of two characters or more, would be cut if it were no word itself."""
        packed = words.packed()
        points, lengths = packed.points, packed.lengths
        point_lengths = np.repeat(lengths, lengths + 1)
        is_end = np.zeros(len(points), np.bool_)
        for length in np.unique(lengths).tolist():
            chosen = np.flatnonzero(point_lengths == length)
            shorter = self._replace(longest_word=length - 1, spelling=NO_SPELLING)
            is_end[chosen[shorter.tokens(points[chosen]).ends - 1]] = True
        tokens = Spans.between(points, np.flatnonzero(is_end) + 1)
        tokens = tokens[tokens.firsts != ord("\n")]
        firsts = np.searchsorted(tokens.starts, packed.starts)
        sizes = np.diff(firsts, append=len(tokens))
        return Parts(tokens, firsts, sizes, np.repeat(np.arange(len(words)), sizes))


class Parts(NamedTuple):
    tokens: Spans
    firsts: Ints  # for each word, its first token
    sizes: Ints  # for each word, how many tokens
    owners: Ints  # for each token, its word

    def total(self, values: Floats | Flags | Ints) -> Floats:
        """For each word, the sum of its tokens' values."""
        return np.bincount(self.owners, values, len(self.sizes))
