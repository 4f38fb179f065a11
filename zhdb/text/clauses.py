"""Where a boundary falls between two words."""

import numpy as np

from zhdb.base.arrays import Bytes, Flags, Ints, Points
from zhdb.base.jit import kernel, leaf
from zhdb.settings import Settings
from zhdb.text.characters import HAN, SPACE, kinds
from zhdb.text.spans import Spans

LINE_FEED = ord("\n")

# What ends a clause. Each has those before it too.
_AT_LINE_FEED, _AT_PUNCTUATION, _AT_SPACE_BESIDE_HAN = range(3)


def clause_rule(settings: Settings) -> int:
    if settings.boundary == "none":  # the only line feeds left are those between documents
        return _AT_LINE_FEED
    return _AT_PUNCTUATION if settings.is_presegmented else _AT_SPACE_BESIDE_HAN


def clause_ends(words: Spans, settings: Settings) -> Flags:
    """For each of a text's words, whether a boundary follows it."""
    return _clause_ends(words.points, words.starts, words.ends, kinds(), clause_rule(settings))


@kernel
def _clause_ends(points: Points, starts: Ints, ends: Ints, kinds: Bytes, rule: int) -> Flags:
    found = np.ones(len(starts), np.bool_)
    for word in range(len(starts) - 1):
        found[word] = is_boundary(points, ends[word], starts[word + 1], kinds, rule)
    return found


@leaf
def is_boundary(points: Points, start: int, end: int, kinds: Bytes, rule: int) -> bool:
    """Of the gap between two words."""
    for at in range(start, end):
        if points[at] == LINE_FEED or (rule >= _AT_PUNCTUATION and kinds[points[at]] != SPACE):
            return True
    if start == end or rule < _AT_SPACE_BESIDE_HAN:
        return False
    return bool(kinds[points[start - 1]] == HAN or kinds[points[end]] == HAN)
