"""How the common language is cut: the dictionary as `adaptive` reads it, for every book."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Floats, Ints, Points
from zhdb.dictionary.jieba_data import is_tagged
from zhdb.dictionary.lexicon import FoldedEntries, Lexicon
from zhdb.dictionary.trie import NO_WORD, Trie, build_trie
from zhdb.segment.adaptive.common import Common, labelled_phrases, labelled_words
from zhdb.segment.adaptive.phrases import Rulings, find_phrases
from zhdb.segment.lattice import WeightedWords
from zhdb.segment.unigram import UnigramModel
from zhdb.segment.unknown_words import unknown_word_weights
from zhdb.text.spans import Spans

_FICTION_SHARE = 0.3  # of a word's probability; the rest is the dictionary's
_FEWEST_JIEBA_ENTRIES = 100_000  # with fewer, the user has replaced the dictionary, and it rules
_LABELLED_LEAD = 0.3  # nats by which a labelled word beats its own parts
_CHOSEN_LEAD = 3.0  # and a word that the user chose, any other reading of it
_CHOSEN_FLOORS = (-12.0, -9.0, -7.0)  # for 2, 3 and more characters: a long match is no accident


class Prior(NamedTuple):
    """The first three are by the lexicon's word number."""

    weights: Floats  # the folded word's log probability
    splits: Ints
    tags: NDArray[np.bytes_]  # jieba's parts of speech
    chosen_codes: NDArray[np.int32]  # a trie of the words that the user chose
    chosen_cells: NDArray[np.int32]

    @property
    def chosen(self) -> Trie:
        return Trie(self.chosen_codes, self.chosen_cells)


def rounded_total(total: int) -> float:
    """Two digits are enough, and let a new word leave alone the books that do not use it."""
    return float(f"{max(total, 1000):.1e}")


def compile_prior(
    lexicon: Lexicon, entries: FoldedEntries, fold: Points, unknown_words: Floats, common: Common
) -> Prior:
    words, total = entries.words, rounded_total(lexicon.total)
    weights = np.full(len(words), -np.inf)
    np.log(entries.frequencies / total, out=weights, where=entries.frequencies > 0)
    model = UnigramModel(fold, WeightedWords(lexicon.trie, weights), -np.log(total))

    is_whole, known_splits = lexicon.is_chosen.copy(), np.zeros(len(words), np.uint16)
    has_tag = ~is_tagged(entries.tags, "")
    is_jiebas = np.count_nonzero(has_tag) >= _FEWEST_JIEBA_ENTRIES
    if is_jiebas:
        labelled = lexicon.trie.find(Spans.of(labelled_words()).folded(fold))
        labelled = np.unique(labelled[~entries.is_barred[labelled]])
        is_whole[labelled] = True
        _enter_phrases(known_splits, lexicon.trie, fold)
    chosen = np.flatnonzero(lexicon.is_chosen & (words.lengths > 1))
    _favour_chosen(model, words[chosen], chosen, unknown_words)

    rulings = Rulings(entries.is_barred, is_whole, lexicon.is_chosen, known_splits)
    splits, caps = find_phrases(words, entries.tags, rulings, model)
    if is_jiebas:
        rates = np.where((has_tag & ~entries.is_barred) | is_whole, common.rates_of(words), 0)
        mixed = (1 - _FICTION_SHARE) * np.exp(weights) + _FICTION_SHARE * rates
        np.log(mixed, out=weights, where=(mixed > 0) & ~lexicon.is_chosen)
        as_parts = model.split_weights(words[labelled])
        weights[labelled] = np.maximum(weights[labelled], as_parts + _LABELLED_LEAD)
    chosen_trie = build_trie(words[chosen].packed(), np.ones(len(chosen)))
    return Prior(np.minimum(weights, caps), splits, entries.tags, *chosen_trie)


def _enter_phrases(splits: Ints, trie: Trie, fold: Points) -> None:
    phrases = labelled_phrases()
    numbers = trie.find(Spans.of(["".join(parts) for parts in phrases]).folded(fold))
    for number, parts in zip(numbers.tolist(), phrases, strict=True):
        if number != NO_WORD:
            splits[number] = sum(1 << (end - 1) for end in np.cumsum([*map(len, parts[:-1])]))


def _favour_chosen(model: UnigramModel, words: Spans, numbers: Ints, unknown_words: Floats) -> None:
    as_unknown = unknown_word_weights(words, unknown_words).max(axis=1)
    rivals = np.maximum(model.split_weights(words), as_unknown)
    floors = np.take(_CHOSEN_FLOORS, words.lengths - 2, mode="clip")
    weights = model.listed.weights
    weights[numbers] = np.maximum(weights[numbers], np.maximum(rivals + _CHOSEN_LEAD, floors))
