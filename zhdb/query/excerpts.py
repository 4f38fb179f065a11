"""The chosen documents, a part of a book at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY, Flags, Ints, Stream, ranges
from zhdb.base.guard import check_deadline
from zhdb.store import books, parts
from zhdb.store.documents import NUMBER_BITS
from zhdb.store.memo import Value, remembered
from zhdb.store.selection import Selection
from zhdb.text.characters import to_points, to_text
from zhdb.text.tokenized import unpack_marks


@dataclass
class Excerpt:
    connection: Connection
    book: books.Stored
    key: parts.Key
    ids: Ints | None  # of every chosen document, sorted. None: all

    def _read(self, read: Callable[[Connection, parts.Key], Value]) -> Value:
        return remembered(
            self.connection, (read, self.key), lambda: read(self.connection, self.key)
        )

    @cached_property
    def stream(self) -> Stream:
        return self._read(parts.read_stream)

    @property
    def boundaries(self) -> Ints:
        """Where they stand in `stream`."""
        key = "boundaries", self.key
        return remembered(self.connection, key, lambda: np.flatnonzero(self.stream == BOUNDARY))

    @property
    def text(self) -> str:
        """As written, with its wraps mended."""
        return self._read(parts.read_reflowed)

    @property
    def counted_text(self) -> str:
        """In the script in which it is counted. It has the same length as `text`."""
        return self._read(parts.read_simplified) or self.text

    @property
    def word_spans(self) -> tuple[Ints, Ints]:
        """Where each word starts and ends in `text`."""
        return self._read(_read_word_spans)

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        return self._read(parts.read_places)

    @property
    def offsets(self) -> Ints:
        return self._places[0]

    @property
    def positions(self) -> Ints:
        return self._places[1]

    @property
    def first_id(self) -> int:
        return self.book.id << NUMBER_BITS | self.key.part

    @cached_property
    def found(self) -> slice:
        """Which of `ids` are in this part."""
        limits = [self.first_id, self.first_id + len(self.offsets)]
        return slice(*np.searchsorted(() if self.ids is None else self.ids, limits).tolist())

    @property
    def indexes(self) -> Ints:
        """Which of this part's documents are chosen."""
        return (
            np.arange(len(self.offsets))
            if self.ids is None
            else self.ids[self.found] - self.first_id
        )

    @property
    def is_whole(self) -> bool:
        return self.ids is None or self.found.stop - self.found.start == len(self.offsets)

    def holds(self, starts: Ints, places: Ints) -> Flags:
        """Which `places` are in chosen documents. `starts` is `offsets` or `positions`."""
        is_chosen = np.zeros(len(starts), np.bool_)
        is_chosen[self.indexes] = True
        return is_chosen[np.searchsorted(starts, places, "right") - 1]

    def cut(self, text: str) -> tuple[str, Ints | None]:
        """The chosen documents of the mended text, and where each character stood, if it moved."""
        if self.is_whole:
            return text, None
        edges = np.append(self.offsets, len(text))
        places = ranges(edges[self.indexes], np.diff(edges)[self.indexes])
        return to_text(to_points(text).take(places)), places


def _read_word_spans(connection: Connection, key: parts.Key) -> tuple[Ints, Ints]:
    starts, ends = unpack_marks(parts.read_marks(connection, key))
    return starts.astype(np.int32), ends.astype(np.int32)


def excerpts(connection: Connection, selection: Selection) -> Iterator[Excerpt]:
    ids, chosen = selection.ids, selection.books
    if ids is not None:
        used = set(np.unique(ids >> NUMBER_BITS).tolist())
        chosen = [book for book in chosen if book.id in used]
    for book, key in parts.find_parts(connection, chosen):
        check_deadline()
        excerpt = Excerpt(connection, book, key, ids)
        if ids is None or len(excerpt.indexes):
            yield excerpt


def uncut(spans: Ints, places: Ints | None) -> Ints:
    """Spans of what was cut out at `places`, as spans of the whole. None spans a cut."""
    if places is None:
        return spans
    moved: Ints = spans + (places.take(spans[0]) - spans[0])
    return moved
