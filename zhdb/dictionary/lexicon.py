"""A dictionary compiled into the arrays that the segmenters read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.dictionary import jieba_data
from zhdb.dictionary.trie import Trie, build_trie, by_number
from zhdb.segment.model import Model
from zhdb.segment.phrases import find_phrases
from zhdb.segment.spelling import estimate_spelling, spelling_weights
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

UNLISTED = -1

_CHOSEN_LEAD = 3.0  # nats by which a word that the user chose beats any other reading of it


class Entries(NamedTuple):
    """A dictionary, a column for each field. No word is in it twice."""

    words: Spans
    frequencies: Ints  # UNLISTED for a word that the user has barred
    tags: NDArray[np.bytes_]  # jieba's parts of speech; empty for an entry from elsewhere
    is_chosen: Flags  # the user asked for this very word, so it stays whole
    surplus: int  # frequencies of repeated rows, which jieba counts in its total


class Language(NamedTuple):
    """What zhdb knows of Chinese whatever the dictionary, all from jieba's and OpenCC's data."""

    fold: Points
    markov: Floats
    spelling: Floats


class Lexicon(NamedTuple):
    """One trie holds each word as listed and as folded; the next four arrays are by word number."""

    codes: NDArray[np.int32]
    cells: NDArray[np.int32]
    frequencies: Ints  # of the word as listed
    priors: Floats  # of the folded word, for the adaptive segmenter
    splits: Ints
    is_chosen: Flags
    totals: Ints  # the sum of the frequencies; the number of entries; the surplus

    @property
    def trie(self) -> Trie:
        return Trie(self.codes, self.cells)

    def lists(self, words: Spans) -> Flags:
        """Which of these words are entries, as they are written."""
        is_entry: Flags = by_number(self.frequencies, self.trie.find(words), UNLISTED) != UNLISTED
        return is_entry

    @property
    def rounded_total(self) -> float:
        return _rounded(self.totals[0])


def _rounded(total: int) -> float:
    """Two digits are enough, and let a new word leave alone the books that do not use it."""
    return float(f"{max(total, 1000):.1e}")


def compile_language(dictionary: jieba_data.Columns) -> Language:
    from zhdb.text.script import folding_table

    fold = folding_table()
    return Language(fold, jieba_data.hidden_markov_model(), estimate_spelling(dictionary, fold))


def compile_lexicon(entries: Entries, language: Language) -> Lexicon:
    listed = entries.words
    words, numbers = intern(Spans.chain(listed, listed.folded(language.fold)))
    # Frequent words first, so that their weights share cache lines.
    order = np.argsort(-np.bincount(numbers, np.tile(entries.frequencies, 2)), kind="stable")
    renumbered = np.empty(len(order), np.int64)
    renumbered[order] = np.arange(len(order))
    words, (as_listed, as_folded) = words[order], np.split(renumbered[numbers], 2)
    is_entry = entries.frequencies != UNLISTED
    total = int(entries.frequencies[is_entry].sum())

    frequencies = np.full(len(words), UNLISTED)
    frequencies[as_listed] = entries.frequencies
    tags = np.zeros(len(words), entries.tags.dtype)
    tags[as_folded] = entries.tags
    tags[as_listed] = entries.tags
    is_chosen, is_barred = np.zeros((2, len(words)), np.bool_)
    is_chosen[as_folded[entries.is_chosen]] = True
    is_barred[as_folded[~is_entry]] = True
    is_barred &= ~is_chosen
    masses = np.bincount(as_folded, np.maximum(entries.frequencies, 0.5), len(words)) * ~is_barred
    priors = np.full(len(words), -np.inf)
    np.log(masses / _rounded(total), out=priors, where=masses > 0)

    trie = build_trie(words, masses)
    model = Model(language.fold, trie, priors, unknown_weight=-np.log(_rounded(total)))
    splits, weights = find_phrases(words, tags, is_barred, model)
    chosen = np.flatnonzero(is_chosen & (words.lengths > 1))
    parts = model.parts(words[chosen])
    rivals = np.maximum(
        parts.total(model.part_weights(parts)),
        spelling_weights(words[chosen], language.spelling).max(axis=1),
    )
    splits[chosen], weights[chosen] = 0, np.maximum(priors[chosen], rivals + _CHOSEN_LEAD)
    totals = np.array([total, np.count_nonzero(is_entry), entries.surplus])
    return Lexicon(*trie, frequencies, weights, splits, is_chosen, totals)
