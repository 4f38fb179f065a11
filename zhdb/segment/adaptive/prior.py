"""The dictionary as `adaptive` reads it, before any book has taught it anything."""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Floats, Ints, Points
from zhdb.dictionary.lexicon import FoldedEntries, Lexicon
from zhdb.segment.adaptive.phrases import find_phrases
from zhdb.segment.lattice import WeightedWords
from zhdb.segment.unigram import UnigramModel
from zhdb.segment.unknown_words import unknown_word_weights

_CHOSEN_LEAD = 3.0  # nats by which a word that the user chose beats any other reading of it


class Prior(NamedTuple):
    """By the lexicon's word number."""

    priors: Floats  # the folded word's log probability
    splits: Ints


def rounded_total(total: int) -> float:
    """Two digits are enough, and let a new word leave alone the books that do not use it."""
    return float(f"{max(total, 1000):.1e}")


def compile_prior(
    lexicon: Lexicon, entries: FoldedEntries, fold: Points, unknown_words: Floats
) -> Prior:
    words, total = entries.words, rounded_total(lexicon.total)
    priors = np.full(len(words), -np.inf)
    np.log(entries.frequencies / total, out=priors, where=entries.frequencies > 0)
    model = UnigramModel(fold, WeightedWords(lexicon.trie, priors), -np.log(total))
    splits, weights = find_phrases(words, entries.tags, entries.is_barred, model)

    chosen = np.flatnonzero(lexicon.is_chosen & (words.lengths > 1))
    parts = model.parts(words[chosen])
    rivals = np.maximum(
        parts.total(model.part_weights(parts)),
        unknown_word_weights(words[chosen], unknown_words).max(axis=1),
    )
    splits[chosen], weights[chosen] = 0, np.maximum(priors[chosen], rivals + _CHOSEN_LEAD)
    return Prior(weights, splits)
