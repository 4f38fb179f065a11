"""How new words are spelled, estimated from the words that jieba's dictionary lists.

A style gives each character a probability as a word's first, middle or last. 贾 often begins a
listed name and seldom stands alone, so 贾政 is likelier as one new word than as two old ones.
"""

import numpy as np

from zhdb.base.arrays import Floats, Points, ranges
from zhdb.dictionary.jieba_data import TAG, Columns, is_tagged
from zhdb.segment.passes import FIRST, LAST, MIDDLE, SHORT_STYLES, SPELLING_STYLES
from zhdb.text.characters import to_points
from zhdb.text.spans import Spans

COMMON, NAME, FOREIGN, NUMERAL = range(SPELLING_STYLES)
NUMERALS = "〇零一二两三四五六七八九十百千万亿廿卅"

_ROWS = 0xA001  # row 0 is for what is not Han, and the last for every Han character beyond
_ALPHABET = 8000  # characters in real use, over which the smoothing mass is spread
_LOG_SHARES = (-4.5, -6.0, -6.5, -4.0)  # of tokens that are new words of each style
_LOG_LONGER = (-1.5, -0.5, 0.0)  # for each middle character
_SMOOTHING = (0.3, 0.05, 0.02)
_LONGEST_NAME = 4


def estimate_spelling(dictionary: Columns, fold: Points) -> Floats:
    """Log weights by code point, place and style. FIRST includes the style's share of tokens."""
    listed = Spans.of(dictionary.words)
    words = Spans(fold.take(listed.points), listed.starts, listed.ends)
    tags, lengths = np.array(dictionary.tags, TAG), words.lengths
    frequencies = np.array(dictionary.frequencies)
    short = (lengths == 2) | (lengths == 3)
    is_person = is_tagged(tags, "nr nrfg") & (lengths > 1)
    is_proper = is_person | (is_tagged(tags, "nrt ns") & (lengths > 1))
    members = {
        COMMON: short & ~is_person & ~is_tagged(tags, "nrt m mq"),
        NAME: short & is_person,
        FOREIGN: is_tagged(tags, "nrt") & (lengths > 2),
    }
    table = np.full((_ROWS, 3, SPELLING_STYLES), -np.inf, np.float32)
    # The tags are rough: many a "person" is a common noun or a foreign name. Each round gives a
    # proper noun to the style that spells it best.
    for _ in range(2):
        for style, chosen in members.items():
            table[:, :, style] = _place_weights(words[chosen], style)
        best = np.full(len(words), -1)
        best[is_proper] = spelling_weights(words[is_proper], table).argmax(axis=1)
        members[NAME] = is_person & (best == NAME) & (frequencies > 2)  # the rest are mostly junk
        members[FOREIGN] = (best == FOREIGN) & (lengths > 2)
    table[to_points(NUMERALS), :, NUMERAL] = -np.log(len(NUMERALS))
    table[:, FIRST] += _LOG_SHARES
    table[0] = -np.inf
    return table


def _place_weights(words: Spans, style: int) -> Floats:
    middles = words.points[ranges(words.starts + 1, words.lengths - 2)]
    weights, smoothing = np.empty((_ROWS, 3)), _SMOOTHING[style]
    for place, points in ((FIRST, words.firsts), (MIDDLE, middles), (LAST, words.lasts)):
        counts = np.bincount(np.minimum(points, _ROWS - 1), minlength=_ROWS)
        weights[:, place] = np.log((counts + smoothing) / (len(points) + smoothing * _ALPHABET))
    weights[:, MIDDLE] += _LOG_LONGER[style]
    return weights


def spelling_weights(words: Spans, table: Floats) -> Floats:
    """Each Han word's log probability as a new word, a column for each style."""
    last_row = len(table) - 1
    weights: Floats = table[np.minimum(words.firsts, last_row), FIRST]
    weights += table[np.minimum(words.lasts, last_row), LAST]
    lengths, longer = words.lengths, np.arange(len(words))
    for offset in range(1, lengths.max(initial=0) - 1):
        longer = longer[lengths[longer] > offset + 1]
        middles = words.points[words.starts[longer] + offset]
        weights[longer] += table[np.minimum(middles, last_row), MIDDLE]
    weights[lengths > _LONGEST_NAME, :SHORT_STYLES] = -np.inf
    return weights
