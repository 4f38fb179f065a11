"""From a book's text to its tokens: a pure function of the text, the dictionary and the settings."""

from typing import NamedTuple

import numpy as np

from zhdb.arrays import Ints, Stream
from zhdb.operations.compiling import Compiled
from zhdb.segment import adaptive
from zhdb.segment.interning import intern
from zhdb.segment.segmenters import make_segmenter
from zhdb.settings import Settings
from zhdb.store.books import Tokenized
from zhdb.text.characters import DIGIT, kinds
from zhdb.text.cleaning import Cleaned, clause_ends, clean
from zhdb.text.marks import pack_marks
from zhdb.text.spans import Speller


class Analysis(NamedTuple):
    words: list[str]  # distinct, in order of first use
    counts: Ints
    tokenized: Tokenized  # in its stream, id i is `words[i - 1]`
    characters: Stream
    char_count: int
    ignored: int
    private_use: int

    def with_ids(self, ids: Ints) -> Tokenized:
        """With `ids[i]` for `words[i]` in the stream."""
        stream = np.append(0, ids).astype(np.uint32).take(self.tokenized.stream)
        return self.tokenized._replace(stream=stream)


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
        is_word_type = types.count(kinds().take(types.points) >= DIGIT) > 0
        words = types[is_word_type]
        ids = (np.cumsum(is_word_type, dtype=np.uint32) * is_word_type).take(numbers)
        is_word = ids > 0
        stream = _with_boundaries(ids[is_word], clause_ends(tokens, is_word, self.settings))
        counts = np.bincount(numbers, minlength=len(types))[is_word_type]
        found, glued = [], []
        if lesson is not None:
            scores = adaptive.found_scores(words, lesson, self._compiled.language)
            found, glued = words[scores > 0].strings(), intern(lesson.glued)[0].strings()
        reflowed = None if cleaned.reflowed == text else cleaned.reflowed
        marks = pack_marks(cleaned.kept, tokens.ends, is_word)
        speller = Speller(words)
        return Analysis(
            words.strings(),
            counts,
            Tokenized(reflowed, marks, stream, found, glued),
            speller.spell(stream),
            int(speller.lengths[1:] @ counts),
            cleaned.ignored,
            cleaned.private,
        )


def _with_boundaries(ids: Stream, ends_clause: np.ndarray) -> Stream:
    paired = np.zeros((len(ids), 2), np.uint32)  # each word, and a boundary that may follow it
    paired[:, 0] = ids
    kept = np.ones((len(ids), 2), np.bool_)
    kept[:, 1] = ends_clause
    return paired.ravel().compress(kept.ravel())
