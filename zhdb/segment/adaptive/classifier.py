"""The classifier of names and terms: a network with one hidden layer, fitted in `training/`."""

import json
from functools import cache

import numpy as np

from zhdb.base.arrays import Flags, Floats
from zhdb.dictionary.trie import build_trie, by_number
from zhdb.segment.adaptive.common import read_data
from zhdb.segment.adaptive.features import Evidence
from zhdb.segment.unigram import UnigramModel
from zhdb.segment.unknown_words import FIRST, NAME
from zhdb.text.spans import Spans

_COMMON_WORD = {1: -8.3, 2: -12.5}  # by length, the lowest log probability of one
_NO_SURNAME = 5.0  # nats by which a character is likelier alone than at the start of a name
_ODDS_IF_FUSED = 5.0
_COUNT_IF_PHRASE = 10
_USUAL = -11.5  # log probability: 10 in a million
_KEYNESS_IF_USUAL = 3.5
_COUNT_IF_USUAL = 100
_HIGH_COUNT = 40
_PER_DOUBLING = 2.0  # log odds


@cache
def _layers() -> dict[str, Floats]:
    return {
        name: np.array(values) for name, values in json.loads(read_data("classifier.txt")).items()
    }


def accepted(evidence: Evidence, odds: Floats, model: UnigramModel) -> Flags:
    """Which strings are names. Three kinds that the common language can explain need more proof."""
    found = np.flatnonzero(odds > 0)
    words, counts = evidence.words[found], evidence.counts[found]
    is_doubtful = _looks_fused(words, counts, model) & (odds[found] < _ODDS_IF_FUSED)
    is_doubtful |= _is_phrase(words, model) & (counts < _COUNT_IF_PHRASE)
    usual, keyness = evidence.usual[found], (evidence.rates - evidence.usual)[found]
    stands_out = (keyness >= _KEYNESS_IF_USUAL) & (counts >= _COUNT_IF_USUAL)
    is_doubtful |= (usual >= _USUAL) & ~stands_out  # 两人 and 那人 act as names in any novel
    is_accepted = odds > 0
    is_accepted[found[is_doubtful]] = False
    return is_accepted


def _looks_fused(words: Spans, counts: Floats, model: UnigramModel) -> Flags:
    """黄蓉笑, 向秀姑, 伯和夫妇: a common word, and a name that mostly stands without it."""
    names, is_fused = build_trie(words, counts), np.zeros(len(words), np.bool_)
    for size, lowest in _COMMON_WORD.items():
        long = np.flatnonzero(words.lengths >= size + 2)
        points, starts, ends = words.points, words.starts[long], words.ends[long]
        before, after = Spans(points, starts, starts + size), Spans(points, ends - size, ends)
        leads, follows = (model.listed.weights_of(side) > lowest for side in (before, after))
        if size == 1:  # the 关 of 关寿峰 is a common word too, but it is a surname
            as_surname = model.unknown_words.take(before.firsts, axis=0, mode="clip")[
                :, FIRST, NAME
            ]
            leads = model.listed.weights_of(before) > as_surname + _NO_SURNAME
        for name, is_common in (
            (Spans(points, starts + size, ends), leads),
            (Spans(points, starts, ends - size), follows),
        ):
            is_commoner = by_number(counts, names.find(name), 0) >= 2 * counts[long]
            is_fused[long] |= is_commoner & is_common
    return is_fused


def _is_phrase(words: Spans, model: UnigramModel) -> Flags:
    """体育用品, 今天上午: an entry that is split everywhere, or nothing but common words."""
    parts = model.parts(words)
    is_common = (parts.tokens.lengths > 1) & (model.part_weights(parts) > _COMMON_WORD[2])
    is_split = by_number(model.listed.splits, model.listed.trie.find(words), 0) > 0
    is_phrase: Flags = is_split | (parts.total(is_common) == parts.sizes)
    return is_phrase


def log_odds(evidence: Evidence) -> Floats:
    """For each string, the log odds that it is a name or a term.

    The network distrusts a spelling unlike any name that it has seen. Each doubling of a count
    that is already high outweighs more of that, if the string acts as a name.
    """
    layers = _layers()
    hidden = np.maximum(evidence.features @ layers["hidden"] + layers["hidden_bias"], 0)
    odds: Floats = hidden @ layers["output"] + layers["output_bias"]
    doublings = np.log2(np.maximum(evidence.counts / _HIGH_COUNT, 1))
    return odds + np.where(evidence.acts_as_name, _PER_DOUBLING * doublings, 0)
