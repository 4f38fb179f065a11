"""Short texts as the token ids of a language model, at a few microseconds each.

They are folded and divided as a book is. Nothing in them is mended or ignored.
"""

from collections.abc import Sequence

import numpy as np

from zhdb.base.arrays import BOUNDARY, Bytes, Ints, Points, Stream
from zhdb.base.jit import kernel, specialised
from zhdb.dictionary.trie import NO_WORD, Trie, build_trie, find_word
from zhdb.segment.segmenter import Segmenter
from zhdb.settings import Settings
from zhdb.text.characters import DIGIT, INVISIBLE, kinds, plain, plain_forms, to_points
from zhdb.text.clauses import LINE_FEED, clause_rule, is_boundary
from zhdb.text.cleaning import CLASSIC_FIRST, CLASSIC_LAST
from zhdb.text.documents import END
from zhdb.text.script import simplify
from zhdb.text.spans import Spans

_DROPPED = 0


class LineEncoder:
    def __init__(self, tokens: list[str], settings: Settings, segmenter: Segmenter | None) -> None:
        """Token i has the id i + 1, and an unknown one the next. No segmenter: by character."""
        self._segmenter, self._is_simplified = segmenter, settings.script == "simplified"
        self._forms = _forms(settings)
        trie = build_trie(Spans.of(tokens), np.ones(len(tokens)))
        self._tables = trie, len(tokens) + 1, kinds(), clause_rule(settings)
        self._encode = specialised(_encode, to_points(""), np.zeros(0, np.int32), *self._tables)

    def encode(self, texts: Sequence[str]) -> tuple[Stream, Ints]:
        """A stream that starts with a boundary, and where each text ends in it."""
        text = "".join([text.replace(END, "\n") + END for text in texts])
        points = _folded(
            to_points(simplify(plain(text)) if self._is_simplified else text), self._forms
        )
        if self._segmenter is None:
            ends = np.arange(1, len(points) + 1, dtype=np.int32)
        else:
            ends = self._segmenter.token_ends(points)
        return self._encode(points, ends, *self._tables)


def _forms(settings: Settings) -> Points:
    """What each code point becomes. A line feed is left only after each text."""
    forms = plain_forms().copy()
    forms[kinds() == INVISIBLE], forms[[0, LINE_FEED]] = _DROPPED, ord("\r")
    if settings.boundary == "none":
        is_other = (forms < CLASSIC_FIRST) | (forms > CLASSIC_LAST)
        forms[is_other] = ord(" ") if settings.is_presegmented else _DROPPED
    forms[ord(END)] = LINE_FEED
    return forms


@kernel
def _folded(points: Points, forms: Points) -> Points:
    size = 0
    for point in points:
        points[size] = forms[point]
        size += points[size] != _DROPPED
    return points[:size]


@kernel
def _encode(
    points: Points, ends: Ints, trie: Trie, unknown: int, kinds: Bytes, rule: int
) -> tuple[Stream, Ints]:
    stream, text_ends = np.zeros(len(ends) + 2, np.uint32), np.empty(len(points), np.int32)
    size, texts, start, last_end = 1, 0, 0, 0
    for end in ends:
        number = find_word(trie, points, start, end)
        is_counted = number != NO_WORD
        for at in range(start, start if is_counted else end):
            is_counted |= kinds[points[at]] >= DIGIT
            if points[at] == LINE_FEED:
                size += stream[size - 1] != BOUNDARY
                text_ends[texts], texts = size, texts + 1
        if is_counted:
            size += stream[size - 1] != BOUNDARY and is_boundary(
                points, last_end, start, kinds, rule
            )
            stream[size] = unknown if number == NO_WORD else number + 1
            size, last_end = size + 1, end
        start = end
    return stream[:size], text_ends[:texts]
