"""The frequencies at which words from another list can join a dictionary."""

import numpy as np

from zhdb.base.arrays import Floats, Ints
from zhdb.dictionary.lexicon import Lexicon
from zhdb.dictionary.trie import build_trie, by_number
from zhdb.segment.segmenters import maxprob_model
from zhdb.text.spans import Spans

_FEWEST_SHARED = 20  # words in both lists, to compare their scales by
_SAME_SCALE = 3  # numbers up to this many times the dictionary's are taken as they are
_GENERAL_SHARE = 0.3  # a list whose words make this much of all text is of the whole language
_FEWEST_GENERAL = 2000
_WORD_COHESION = 3000  # a word is at least this many times as frequent as its parts predict


def foreign_scale(listed: Ints, known: Ints, total: int) -> float | None:
    """What a list's frequencies must be multiplied by, or None if they can be taken as they are.

    `known` has the dictionary's frequency for each listed word, or 0, and `total` is its sum.
    """
    shared = known > 0
    scale = 1.0
    if np.count_nonzero(shared) >= _FEWEST_SHARED:
        scale = float(np.median(known[shared] / listed[shared]))
    if len(listed) >= _FEWEST_SHARED and total:  # nor may a list outweigh the whole dictionary
        scale = min(scale, total / listed.sum(dtype=np.float64))
    return scale if scale < 1 / _SAME_SCALE or is_general(known, total) else None


def is_general(known: Ints, total: int) -> bool:
    """Whether a list is of the language at large, and not of names, idioms or terms."""
    return len(known) >= _FEWEST_GENERAL and known.sum() > _GENERAL_SHARE * total


def whole_frequencies(words: Spans, planned: Ints, lexicon: Lexicon) -> Ints:
    """For each word, a frequency at which it beats every way to split it, with some to spare.

    The words are about to be added at the `planned` frequencies, and may be parts of one another.
    """
    return 1 + (2 * _by_chance(words, planned, lexicon)).astype(np.int64)


def harmless_frequencies(words: Spans, scaled: Ints, lexicon: Lexicon) -> Ints:
    """`scaled`, except that a mere phrase gets a frequency at which its parts still win.

    Input methods list 我的 and 都是, which would cost a segmenter ten points of F1.
    """
    by_chance = _by_chance(words, np.zeros_like(scaled), lexicon)
    is_phrase = scaled < _WORD_COHESION * by_chance
    return np.where(is_phrase, np.minimum(scaled, 1 + (by_chance / 4).astype(np.int64)), scaled)


def _by_chance(words: Spans, planned: Ints, lexicon: Lexicon) -> Floats:
    """The frequency with which each word's parts would meet by chance."""
    model = maxprob_model(lexicon)
    weights = np.maximum(np.log(planned + 1) + model.unknown_weight, model.listed_weights(words))
    model = model._replace(own_trie=build_trie(words, weights), own_weights=weights)
    long = np.flatnonzero(words.lengths > 1)
    parts = model.parts(words[long])
    own = by_number(weights, model.own_trie.find(parts.tokens), -np.inf)
    log_shares = parts.total(np.maximum(own, model.part_weights(parts)))
    frequencies = np.zeros(len(words))
    frequencies[long] = np.exp(np.minimum(log_shares, 0) - model.unknown_weight)
    return frequencies
