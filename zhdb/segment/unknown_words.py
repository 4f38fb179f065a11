"""The unknown-word model: how likely a string is as a word that no dictionary lists.

A style gives each character a probability as a word's first, middle or last. 贾 often begins a
listed name and seldom stands alone, so 贾政 is likelier as one new word than as two old ones.
The probabilities are estimated from the words that jieba's dictionary lists.
"""

import numpy as np

from zhdb.base.arrays import Floats, Points, ranges
from zhdb.base.jit import kernel, leaf
from zhdb.dictionary.jieba_data import TAG, Columns, is_tagged
from zhdb.text.characters import to_points
from zhdb.text.spans import Spans

STYLES = 4
COMMON, NAME, FOREIGN, NUMERAL = range(STYLES)
SHORT_STYLES = 2  # the first styles make words of two or three characters, the rest of any length
FIRST, MIDDLE, LAST = range(3)  # places in a word
NUMERALS = "〇零一二两三四五六七八九十百千万亿廿卅"

_ROWS = 0xA001  # row 0 is for what is not Han, and the last for every Han character beyond
_ALPHABET = 8000  # characters in real use, over which the smoothing mass is spread
_LOG_SHARES = (-6.0, -6.5, -6.5, -4.0)  # of tokens that are new words of each style
_LOG_LONGER = (-1.5, -0.5, 0.0)  # for each middle character
_SMOOTHING = (0.3, 0.05, 0.02)
_LONGEST_NAME = 4

NO_UNKNOWN_WORDS = np.zeros((0, 3, STYLES), np.float32)

# Rows of a decoder's `tails`.
_SCORE, _LENGTH, _OPEN_SCORE = range(3)


def estimate_unknown_words(dictionary: Columns, fold: Points) -> Floats:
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
    table = np.full((_ROWS, 3, STYLES), -np.inf, np.float32)
    # The tags are rough: many a "person" is a common noun or a foreign name. Each round gives a
    # proper noun to the style that spells it best.
    for _ in range(2):
        for style, chosen in members.items():
            table[:, :, style] = _place_weights(words[chosen], style)
        best = np.full(len(words), -1)
        best[is_proper] = unknown_word_weights(words[is_proper], table).argmax(axis=1)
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


def unknown_word_weights(words: Spans, table: Floats) -> Floats:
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


@kernel
def new_tails() -> Floats:
    """The state that `best_unknown_word` carries from one character to the one before it.

    A *tail* is a word less its first character, followed by the best route from there. For each
    style this holds the best tail's score and length, and the score of the best tail that may
    still take another middle character.
    """
    return np.full((3, STYLES), -np.inf)


@leaf
def best_unknown_word(
    table: Floats, row: np.uint32, tails: Floats, next_score: float, next_length: int, best: float
) -> tuple[float, int]:
    """The score and length of an unknown word that starts with this character, if one beats `best`.

    In 贾政笑, read from the right: at 笑 the only tail is 笑 as a last character. At 政 it is the
    better of 政 as a last and 政笑 as a middle and a last. At 贾 it gets its first character.
    """
    length = float(next_length)
    for style in range(STYLES):
        score = table[row, FIRST, style] + tails[_SCORE, style]
        tail_length = tails[_LENGTH, style]
        length = tail_length + 1 if score > best else length
        best = score if score > best else best

        as_last = table[row, LAST, style] + next_score
        as_middle = table[row, MIDDLE, style] + tails[_OPEN_SCORE, style]
        longer = next_length + 1.0 if style < SHORT_STYLES else tail_length + 1
        tail = as_middle if as_middle > as_last else as_last
        tails[_SCORE, style] = tail
        tails[_LENGTH, style] = longer if as_middle > as_last else float(next_length)
        tails[_OPEN_SCORE, style] = as_last if style < SHORT_STYLES else tail
    return best, int(length)
