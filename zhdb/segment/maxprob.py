"""`maxprob`: the most probable split, with add-one smoothing."""

import math

import numpy as np

from zhdb.base.arrays import Floats, Ints
from zhdb.dictionary.lexicon import Lexicon
from zhdb.dictionary.trie import build_trie
from zhdb.segment.lattice import WeightedWords, logarithms
from zhdb.segment.segmenter import Segmenter
from zhdb.segment.tables import Tables
from zhdb.segment.unigram import UnigramModel, decode
from zhdb.text.characters import kinds, plain_forms
from zhdb.text.spans import Spans

_TIE_MARGIN = 1e-9  # far above rounding error, and far below any real difference in probability


def maxprob_segmenter(tables: Tables) -> Segmenter:
    return Segmenter(decode, kinds(), _model(tables.lexicon))


def _model(lexicon: Lexicon) -> UnigramModel:
    log_total = math.log(max(lexicon.total + lexicon.entry_count, 1))
    listed = WeightedWords(lexicon.trie, logarithms(lexicon.frequencies + 1) - log_total)
    return UnigramModel(plain_forms(), listed, -log_total, _TIE_MARGIN)


def chance_frequencies(lexicon: Lexicon, words: Spans, planned: Ints) -> Floats:
    """The frequency with which each word's parts would meet by chance.

    The words are about to be added at the `planned` frequencies, and may be parts of one another.
    """
    model = _model(lexicon)
    weights = np.maximum(np.log(planned + 1) + model.unknown_weight, model.listed.weights_of(words))
    added = WeightedWords(build_trie(words, weights), weights)
    long = np.flatnonzero(words.lengths > 1)
    parts = model._replace(overrides=added).parts(words[long])
    log_shares = parts.total(np.maximum(added.weights_of(parts.tokens), model.part_weights(parts)))
    frequencies = np.zeros(len(words))
    frequencies[long] = np.exp(np.minimum(log_shares, 0) - model.unknown_weight)
    return frequencies
