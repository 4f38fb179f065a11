"""From a book's text to its tokens: a pure function of text, dictionary and settings."""

import numpy as np

from zhdb.base.arrays import Flags, Stream
from zhdb.segment.registry import SEGMENTERS
from zhdb.segment.tables import Tables
from zhdb.settings import Settings
from zhdb.stats.repeats import sketch
from zhdb.text.characters import DIGIT, is_spelled, kinds
from zhdb.text.clauses import clause_ends
from zhdb.text.cleaning import Cleaned, clean
from zhdb.text.documents import Part, document_offsets, place_documents
from zhdb.text.intern import intern
from zhdb.text.tokenized import Analysis, Tokenized, pack_marks, unpack_marks


class Analyzer:
    """Threads may share one."""

    def __init__(self, settings: Settings, tables: Tables) -> None:
        self.settings, self.segmenter = settings, SEGMENTERS[settings.segmenter](tables)
        self._lexicon = tables.lexicon

    def has_words(self, text: str) -> bool:
        return bool(np.any(kinds().take(clean(text, self.settings).points) >= DIGIT))

    def analyse(self, part: Part, cleaned: Cleaned | None = None) -> Analysis:
        cleaned = cleaned or clean(part.text, self.settings, part.kind)
        tokens, learned_among = self.segmenter.segment_book(cleaned.points)
        types, numbers = intern(tokens)
        types = types.packed()
        letters = types.count(is_spelled(types.points))
        has_letter = types.count(kinds().take(types.points) >= DIGIT) > 0
        is_counted = has_letter | ((letters > 0) & self._lexicon.lists(types))  # a listed emoji
        words = types[is_counted].packed()
        counts = np.bincount(numbers, minlength=len(types))[is_counted]

        ids = (np.cumsum(is_counted, dtype=np.uint32) * is_counted).take(numbers)
        is_word = ids > 0
        counted = tokens[is_word]
        marks = pack_marks(cleaned.kept, counted.starts, counted.ends)
        stream = _with_boundaries(ids.compress(is_word), clause_ends(counted, self.settings))
        starts = counted.starts if cleaned.kept.all() else unpack_marks(marks)[0]
        offsets = document_offsets(part, cleaned.reflowed)
        tokenized = Tokenized(
            reflowed=None if cleaned.reflowed == part.text else cleaned.reflowed,
            simplified=cleaned.simplified,
            marks=marks,
            stream=stream,
            ids=np.arange(1, len(words) + 1, dtype=np.uint32),
            counts=counts,
            places=place_documents(offsets, starts, stream, np.append(0, letters[is_counted])),
            learned=learned_among(words),
            sketch=sketch(cleaned.points[kinds().take(cleaned.points) >= DIGIT]),
        )
        return Analysis(words, tokenized, cleaned.audit)


def _with_boundaries(ids: Stream, ends_clause: Flags) -> Stream:
    paired = np.zeros((len(ids), 2), np.uint32)  # each word, and a boundary that may follow it
    paired[:, 0] = ids
    kept = np.ones((len(ids), 2), np.bool_)
    kept[:, 1] = ends_clause
    return paired.ravel().compress(kept.ravel())
