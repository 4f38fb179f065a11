"""A book as tokens: what the analysis makes of its text, and what the store keeps."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Flags, Ints, Stream
from zhdb.text.documents import Places
from zhdb.text.spans import Spans

if TYPE_CHECKING:
    from zhdb.text.cleaning import Audit


class Learned(NamedTuple):
    """A name or term that a segmenter learned from a book."""

    word: str
    is_new: bool  # the dictionary lacks it, so it is listed as discovered


class Tokenized(NamedTuple):
    """What a part of a book becomes under the store's dictionary and settings."""

    reflowed: str | None  # the text without its hard wraps, if it had any
    simplified: str | None  # that text as it is counted, if that is in another script
    marks: bytes  # two bitmaps over that text: the words' first characters, and their last
    stream: Stream
    ids: Ints  # of the distinct words in the stream
    counts: Ints  # for each of those
    places: Places
    learned: set[Learned]
    sketch: Ints  # a sample of its passages, to notice another copy by

    @property
    def chars(self) -> int:
        return int(self.places.chars.sum())

    @property
    def words(self) -> int:
        return int(self.counts.sum())

    def with_ids(self, ids: Ints) -> "Tokenized":
        """With `ids[i - 1]` wherever the id was i."""
        new_ids = np.append(BOUNDARY, ids).astype(np.uint32)
        return self._replace(stream=new_ids.take(self.stream), ids=new_ids.take(self.ids))


class Analysis(NamedTuple):
    words: Spans  # distinct
    tokenized: Tokenized  # id i stands for `words[i - 1]`
    audit: "Audit"


def pack_marks(kept: Flags, starts: Ints, ends: Ints) -> bytes:
    """`starts` and `ends` count only those characters of the text that are `kept`."""
    positions = None if kept.all() else np.flatnonzero(kept)
    marks = np.zeros((2, len(kept)), np.bool_)
    for bitmap, indexes in zip(marks, (starts, ends - 1), strict=True):
        bitmap[indexes if positions is None else positions.take(indexes)] = True
    return np.packbits(marks, axis=1).tobytes()


def unpack_marks(packed: bytes) -> tuple[Ints, Ints]:
    """Where each word starts and ends."""
    firsts, lasts = np.unpackbits(np.frombuffer(packed, np.uint8)).view(np.bool_).reshape(2, -1)
    return np.flatnonzero(firsts), np.flatnonzero(lasts) + 1
