"""`maxmatch`: forward longest match."""

import numpy as np

from zhdb.dictionary.lexicon import UNLISTED
from zhdb.segment.lattice import WeightedWords
from zhdb.segment.segmenter import Segmenter
from zhdb.segment.tables import Tables
from zhdb.segment.unigram import UnigramModel, decode
from zhdb.text.characters import kinds, plain_forms


def maxmatch_segmenter(tables: Tables) -> Segmenter:
    # Every route scores 0, so the rule for ties decides: the longer first word.
    weights = np.where(tables.lexicon.frequencies == UNLISTED, -np.inf, 0.0)
    listed = WeightedWords(tables.lexicon.trie, weights)
    return Segmenter(decode, kinds(), UnigramModel(plain_forms(), listed, 0.0))
