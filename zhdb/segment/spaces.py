"""`spaces`: for text that is already segmented."""

import numpy as np

from zhdb.base.arrays import Bytes, Flags, Ints, Points
from zhdb.base.jit import kernel
from zhdb.dictionary.lexicon import Lexicon
from zhdb.segment.atoms import continues_atom
from zhdb.segment.segmenter import Segmenter
from zhdb.segment.tables import Tables
from zhdb.text.characters import DIGIT, MARK, NEWLINE, SPACE, kinds, plain_forms
from zhdb.text.spans import Spans


def spaces_segmenter(tables: Tables) -> Segmenter:
    return Segmenter(_decode, tables.lexicon)


def _decode(points: Points, lexicon: Lexicon) -> Ints:
    """Punctuation ends a word too, unless the dictionary lists what stands between the spaces."""
    is_end = _word_ends(points, kinds())
    point_kinds = kinds().take(points)
    edges = np.flatnonzero((point_kinds == SPACE) | (point_kinds == NEWLINE))
    chunks = Spans(
        plain_forms().take(points), np.append(0, edges + 1), np.append(edges, len(points))
    )
    letters = chunks.count(point_kinds >= DIGIT)
    chunks = chunks[(letters > 0) & (letters < chunks.lengths)]
    listed = chunks[lexicon.lists(chunks)]
    for start, end in zip(listed.starts.tolist(), listed.ends.tolist(), strict=True):
        is_end[start : end - 1] = False
    return np.flatnonzero(is_end).astype(np.int32) + 1


@kernel
def _word_ends(points: Points, kinds: Bytes) -> Flags:
    """Which characters end a token."""
    is_end = np.ones(len(points), np.bool_)
    for at in range(1, len(points)):
        in_word = kinds[points[at - 1]] >= MARK and kinds[points[at]] >= MARK
        is_end[at - 1] = not (in_word or continues_atom(points, kinds, at))
    return is_end
