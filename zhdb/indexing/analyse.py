"""From a book's text to its tokens: a pure function of text, dictionary and settings."""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Stream
from zhdb.segment import adaptive
from zhdb.segment.segmenters import make_segmenter
from zhdb.settings import Settings
from zhdb.store.books import Tokenized
from zhdb.store.compiled import Compiled
from zhdb.text.characters import DIGIT, kinds
from zhdb.text.cleaning import Cleaned, clause_ends, clean
from zhdb.text.intern import intern
from zhdb.text.marks import pack_marks
from zhdb.text.spans import Spans


class Analysis(NamedTuple):
    words: Spans  # distinct
    tokenized: Tokenized  # id i stands for `words[i - 1]`
    ignored: int
    private_use: int


class Analyzer:
    """Threads may share one."""

    def __init__(self, settings: Settings, compiled: Compiled) -> None:
        self.settings, self._compiled = settings, compiled
        self._segmenter = make_segmenter(settings.segmenter, *compiled)

    def analyse(self, text: str, cleaned: Cleaned | None = None) -> Analysis:
        cleaned = cleaned or clean(text, self.settings)
        lesson = None
        if self.settings.segmenter == "adaptive":
            tokens, lesson = adaptive.learn(cleaned.points, *self._compiled)
        else:
            tokens = self._segmenter.tokens(cleaned.points)
        types, numbers = intern(tokens)
        types = types.packed()
        letters = types.count(kinds().take(types.points) >= DIGIT)
        chosen = letters > 0
        words = types[chosen].packed()
        ids = (np.cumsum(chosen, dtype=np.uint32) * chosen).take(numbers)
        is_word = ids > 0
        stream = _with_boundaries(
            ids.compress(is_word), clause_ends(tokens, is_word, self.settings)
        )
        counts = np.bincount(numbers, minlength=len(types))[chosen]
        found, glued = [], []
        if lesson is not None:
            scores = adaptive.found_scores(words, lesson, self._compiled.language)
            found, glued = words[scores > 0].strings(), intern(lesson.glued)[0].strings()
        reflowed = None if cleaned.reflowed == text else cleaned.reflowed
        counted = tokens[is_word]
        marks = pack_marks(cleaned.kept, counted.starts, counted.ends)
        word_ids, chars = (
            np.arange(1, len(words) + 1, dtype=np.uint32),
            int(letters[chosen] @ counts),
        )
        tokenized = Tokenized(reflowed, marks, stream, word_ids, counts, chars, found, glued)
        return Analysis(words, tokenized, cleaned.ignored, cleaned.private)


def _with_boundaries(ids: Stream, ends_clause: Flags) -> Stream:
    paired = np.zeros((len(ids), 2), np.uint32)  # each word, and a boundary that may follow it
    paired[:, 0] = ids
    kept = np.ones((len(ids), 2), np.bool_)
    kept[:, 1] = ends_clause
    return paired.ravel().compress(kept.ravel())
