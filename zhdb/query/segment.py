"""`segment --book`: the stored tokens of books, with the punctuation between them."""

import re
from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY
from zhdb.query.excerpts import excerpts
from zhdb.store.selection import Selection
from zhdb.store.vocabulary import read_spellings
from zhdb.text.characters import EMOJI, PUNCTUATION, kinds, to_points, to_text
from zhdb.text.documents import END

_MARKS = re.compile(r"\n|(\S)\1*")


def stored_paragraphs(connection: Connection, selection: Selection) -> Iterator[list[str]]:
    """Words are as they were counted. What was ignored, and blank lines, are left out."""
    ids, texts = read_spellings(connection, book_ids=[book.id for book in selection.books])
    spellings = np.empty(ids.max(initial=0) + 1, object)
    spellings[ids] = texts
    for excerpt in excerpts(connection, selection):
        stream, (starts, ends) = excerpt.stream, excerpt.word_spans
        is_chosen = excerpt.holds(excerpt.offsets, starts)
        words = spellings[stream[stream != BOUNDARY][is_chosen]].tolist()
        starts, ends = starts[is_chosen], ends[is_chosen]
        text, places = excerpt.cut(excerpt.text)
        if places is not None:
            starts, ends = np.searchsorted(places, starts), np.searchsorted(places, ends)
        text = _only_punctuation(text.replace(END, " ")) + "\n"
        paragraph: list[str] = []
        gaps = zip([0, *ends.tolist()], [*starts.tolist(), len(text)], strict=True)
        for (start, end), word in zip(gaps, [*words, ""], strict=True):
            for mark in _MARKS.finditer(text, start, end) if start < end else ():
                if mark[1]:
                    paragraph.append(mark[0])
                elif paragraph:
                    yield paragraph
                    paragraph = []
            paragraph.append(word)


def _only_punctuation(text: str) -> str:
    points = to_points(text)
    is_kept = np.isin(kinds().take(points), (PUNCTUATION, EMOJI)) | (points == ord("\n"))
    points[~is_kept] = ord(" ")
    return to_text(points)
