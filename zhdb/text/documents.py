"""A book's documents, and where each of them stands in its text and among its tokens."""

from typing import Literal, NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Ints, Stream
from zhdb.text.characters import MARK, PUNCTUATION, kinds, to_points

Kind = Literal["text", "files", "records"]

# A noncharacter, on a line of its own after each file or record. Blank lines keep wraps from
# being joined across it.
END = "\uffff"
ENDINGS: dict[Kind, str] = {"files": f"\n\n\n{END}\n\n\n", "records": f"\n{END}\n"}


class Part(NamedTuple):
    """Documents that are learned from together: a whole text, or a block of files or records."""

    text: str
    kind: Kind = "text"
    first: int = 1  # the number of its first document
    chapters: tuple[int, ...] = (0,)  # where the documents of a whole text start


class Places(NamedTuple):
    """Each has an item for each document of a part."""

    offsets: Ints  # where it starts in the mended text
    positions: Ints  # and in the stream
    chars: Ints
    words: Ints


def document_offsets(part: Part, reflowed: str) -> Ints:
    if part.kind != "text":
        ends = np.flatnonzero(to_points(reflowed) == ord(END))
        return np.append(0, ends[:-1] + ENDINGS[part.kind].index(END) + 1)
    starts = np.array(part.chapters)
    if len(starts) == 1 or reflowed == part.text:
        return starts
    # Mending takes out only spaces, line breaks and marks, so the other characters keep their rank.
    before, after = (np.flatnonzero(_is_solid(text)) for text in (part.text, reflowed))
    offsets: Ints = np.append(after, len(reflowed))[np.searchsorted(before, starts)]
    offsets[0] = 0
    return offsets


def _is_solid(text: str) -> Ints:
    point_kinds = kinds().take(to_points(text))
    return np.asarray((point_kinds > MARK) | (point_kinds == PUNCTUATION))


def place_documents(offsets: Ints, word_starts: Ints, stream: Stream, letters: Ints) -> Places:
    """A word belongs to the document in which it starts. `letters` is by word id."""
    firsts = np.append(np.searchsorted(word_starts, offsets), len(word_starts))
    in_stream = np.flatnonzero(stream != BOUNDARY)
    running = np.append(0, np.cumsum(letters.take(stream.take(in_stream), mode="clip")))
    positions = np.append(in_stream, len(stream)).take(firsts[:-1], mode="clip")
    return Places(offsets, positions, np.diff(running.take(firsts, mode="clip")), np.diff(firsts))
