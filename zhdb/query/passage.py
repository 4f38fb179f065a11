"""`passage`: a stretch of one document, to read."""

import re
from itertools import pairwise

import numpy as np
from sqlalchemy import Connection

from zhdb.query.excerpts import excerpts
from zhdb.rows import Paragraph, Rows
from zhdb.store.selection import Selection
from zhdb.text.documents import END

_LINE = re.compile(f"[^\n{END}]+")


def passage(
    connection: Connection, document: Selection, start: int, chars: int | None
) -> Rows[Paragraph]:
    """Its `total` is the document's length. No word is cut at either end."""
    (excerpt,) = excerpts(connection, document)
    text, (index,) = excerpt.text, excerpt.indexes
    first, last = np.append(excerpt.offsets, len(text))[index : index + 2].tolist()
    starts, ends = excerpt.word_spans

    def outside_a_word(place: int) -> int:
        word = int(np.searchsorted(starts, place)) - 1
        return min(max(place, int(ends[word])) if word >= 0 else place, last)

    low = outside_a_word(min(first + start, last)) if start else first
    high = last if chars is None else outside_a_word(min(first + start + chars, last))
    edges = np.union1d(
        *(some[slice(*np.searchsorted(some, [low, high]))] for some in (starts, ends))
    )
    found = Rows[Paragraph](total=last - first)
    for line in _LINE.finditer(text, low, high):
        inside = edges[slice(*np.searchsorted(edges, [line.start() + 1, line.end()]))].tolist()
        tokens = [text[a:b] for a, b in pairwise([line.start(), *inside, line.end()])]
        found += [Paragraph(line.start() - first, tokens)] if line[0].strip() else []
    return found
