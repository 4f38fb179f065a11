"""`segment --book`: the stored tokens of books, with the punctuation between them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY
from zhdb.query.streams import load_streams
from zhdb.store import books
from zhdb.text.characters import EMOJI, PUNCTUATION, kinds, to_points, to_text
from zhdb.text.tokenized import unpack_marks

_MARKS = re.compile(r"\n|(\S)\1*")


def stored_paragraphs(connection: Connection, names: Sequence[str] | None) -> Iterator[list[str]]:
    """Words are as they were counted. What was ignored, and blank lines, are left out."""
    streams = load_streams(connection, names)
    spellings = np.array(["", *streams.words], object)
    for book in books.find_books(connection, names):
        stream = streams.by_book[book.name]
        words = spellings[stream[stream != BOUNDARY]].tolist()
        starts, ends = unpack_marks(books.read_marks(connection, book.id))
        text = _only_punctuation(books.read_reflowed(connection, book.id)) + "\n"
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
