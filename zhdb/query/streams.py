"""The stored token streams of chosen books, for questions that the count tables cannot answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Stream, join_streams
from zhdb.store import books
from zhdb.store.vocabulary import read_spellings
from zhdb.text.spans import Spans, Speller


@dataclass(frozen=True)
class Streams:
    words: list[str]  # id i is `words[i - 1]`
    by_book: dict[str, Stream]  # in the order of their names

    @cached_property
    def spans(self) -> Spans:
        return Spans.of(self.words)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.spans, np.arange(1, len(self.words) + 1))

    def joined(self) -> Stream:
        return join_streams(list(self.by_book.values()))

    def as_unit(self, stream: Stream, unit: str) -> Stream:
        return stream if unit == "word" else self.speller.spell(stream)


def load_streams(connection: Connection, names: Sequence[str] | None) -> Streams:
    chosen = books.find_books(connection, names)
    ids, words = read_spellings(
        connection, book_ids=[book.id for book in chosen] if names else None
    )
    numbers = np.zeros(ids.max(initial=0) + 1, np.uint32)
    numbers[ids] = np.arange(1, len(ids) + 1)
    return Streams(
        words, {book.name: numbers.take(books.read_stream(connection, book.id)) for book in chosen}
    )
