"""The stored token streams of a selection, for questions that the count tables cannot answer."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.arrays import BOUNDARY, Flags, Ints, Stream, join_streams, look_up, ranges
from zhdb.query.excerpts import excerpts
from zhdb.query.terms import stopword_ids
from zhdb.store.connection import stop_mapping
from zhdb.store.selection import Selection
from zhdb.store.vocabulary import read_spellings, spellings_in
from zhdb.text.spans import Spans, Speller


class Sample(NamedTuple):
    """The tokens of some documents.

    An n-gram belongs to the document in which it starts. So where no boundary ends a document,
    the next few tokens follow it here, and are not `owned`.
    """

    label: Any
    stream: Stream
    owned: Flags | None = None  # None: all
    book_ids: Ints | None = None  # for each token, in a sample of chosen documents

    def closed(self) -> Stream:
        """With boundaries in place of the tokens that are not its own."""
        return self.stream if self.owned is None else self.stream * self.owned


@dataclass(frozen=True)
class Streams:
    words: list[str]  # id i is `words[i - 1]`
    samples: list[Sample]

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}

    @cached_property
    def spans(self) -> Spans:
        return Spans.of(self.words)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.spans, np.arange(1, len(self.words) + 1))

    def as_unit(self, sample: Sample, unit: str) -> Sample:
        if unit == "word":
            return sample
        owned = sample.owned
        if owned is not None:
            owned = np.repeat(owned, look_up(self.speller.lengths, sample.stream))
        return Sample(sample.label, self.speller.spell(sample.stream), owned)

    def take(self, index: int) -> Stream:
        """A sample's own tokens, which it then no longer holds in memory."""
        sample = self.samples[index]
        self.samples[index] = Sample(sample.label, join_streams([]))
        return sample.closed()

    def size(self, sample: Sample, unit: str) -> int:
        stream = sample.closed()
        if unit == "word":
            return int(np.count_nonzero(stream))
        return self.speller.count_letters(stream)


def load_streams(
    connection: Connection,
    selection: Selection,
    by_book: bool = False,
    stopwords: Collection[str] = (),
) -> Streams:
    stop_mapping(connection)
    samples = read_samples(connection, selection, by_book, stopword_ids(connection, stopwords))
    if selection.groups is None:
        book_ids = None if selection.is_everything else [book.id for book in selection.books]
        ids, words = read_spellings(connection, book_ids=book_ids)
    else:
        ids, words = spellings_in(connection, [sample.stream for sample in samples])
    numbers = np.zeros(ids.max(initial=0) + 1, np.uint32)
    numbers[ids] = np.arange(1, len(ids) + 1)
    return Streams(words, [s._replace(stream=look_up(numbers, s.stream)) for s in samples])


def read_samples(
    connection: Connection,
    selection: Selection,
    by_book: bool = False,
    dropped: Ints | tuple[()] = (),
) -> list[Sample]:
    """One for each group or book, or one in all, with the store's own word ids, less `dropped`."""
    if selection.groups is None:
        streams: dict[str | None, list[Stream]] = {} if by_book else {None: []}
        for excerpt in excerpts(connection, selection):
            label = excerpt.book.name if by_book else None
            streams.setdefault(label, []).append(without(excerpt.stream, dropped))
        return [Sample(label, join_streams(streams.pop(label))) for label in list(streams)]
    groups = list(selection.groups.values())
    ids = np.concatenate(groups)
    order = np.argsort(ids, kind="stable")
    starts, ends, book_ids = np.zeros((3, len(ids)), np.int64)
    pieces, size = [], 0
    for excerpt in excerpts(connection, selection):
        stream, edges = without(excerpt.stream, dropped), excerpt.positions
        if len(dropped):
            edges = edges - np.searchsorted(np.flatnonzero(np.isin(excerpt.stream, dropped)), edges)
        edges = size + np.append(edges, len(stream))
        at = order[excerpt.found]
        starts[at], ends[at] = edges[excerpt.indexes], edges[excerpt.indexes + 1]
        book_ids[at] = excerpt.book.id
        pieces.append(stream)
        size += len(stream)
    whole, cuts = join_streams(pieces), np.cumsum([len(group) for group in groups])[:-1]
    spans = zip(*(np.split(column, cuts) for column in (starts, ends, book_ids)), strict=True)
    return [
        _sample(label, whole, *span) for label, span in zip(selection.groups, spans, strict=True)
    ]


def without(stream: Stream, dropped: Ints | tuple[()]) -> Stream:
    return stream[~np.isin(stream, dropped)] if len(dropped) else stream


def _sample(label: Any, whole: Stream, starts: Ints, ends: Ints, book_ids: Ints) -> Sample:
    order = np.flatnonzero(ends > starts)
    order = order[np.argsort(starts[order])]  # by the books' names, whatever their ids
    starts, ends, book_ids = starts[order], ends[order], book_ids[order]
    is_open = whole[ends - 1] != BOUNDARY
    is_open[:-1] &= ends[:-1] != starts[1:]
    lengths = ends - starts + limits.ORDER * is_open
    places = ranges(starts, lengths)
    stream, owned = whole.take(places, mode="clip"), None
    if is_open.any():
        stream[lengths.cumsum()[is_open] - 1] = BOUNDARY
        owned = places < np.repeat(ends, lengths)
    return Sample(label, stream, owned, np.repeat(book_ids.astype(np.int32), lengths))
