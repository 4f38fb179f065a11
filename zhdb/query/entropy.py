"""`entropy`: from the stored histograms where they suffice, else from the stored streams."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Stream
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import Item, map_ahead
from zhdb.query.held_out import predict, with_figures, with_new_text, without_repeats
from zhdb.query.streams import load_streams
from zhdb.rows import Entropy
from zhdb.stats.entropy import (
    Histogram,
    conditional_entropy,
    corrected_entropy,
    histogram,
    joint_entropy,
)
from zhdb.stats.equal_size import windowed_entropies
from zhdb.stats.ngrams import STORED_ORDERS, number_grams
from zhdb.store import books, counts
from zhdb.text.tokenized import Analysis

_SPARSE_SHARE = 0.1  # of tokens seen once; by Good-Turing, the mass that the sample has missed
_FEWEST_TOKENS = 100
_MOST_CHARS_IN_PARALLEL = 20_000_000  # beyond this, memory is scarcer than time
_SMALLEST_EQUAL_SIZE = 500  # a scrap of a book must not set the size for all the others


class Question(NamedTuple):
    units: Sequence[str]
    max_order: int
    books: Sequence[str] | None = None
    by_book: bool = False
    size: int | None = None
    held_out: bool = False
    against: Analysis | None = None


def entropy(connection: Connection, question: Question, progress: Progress) -> list[Entropy]:
    chosen = books.find_books(connection, question.books)
    is_stored = not (question.books or question.by_book) and question.max_order in STORED_ORDERS
    predicts = question.held_out or question.against is not None
    if not any(book.words for book in chosen):
        notes.info("There is no text to measure. Add some with `zhdb ingest`.")
        return []
    if is_stored and not predicts:
        return [
            row for unit in question.units for row in _stored(connection, chosen, unit, question)
        ]

    streams = load_streams(connection, question.books)
    new_text = None
    if question.against is not None:
        streams, new_text = with_new_text(streams, question.against)
    groups = [[book] for book in chosen if book.words] if question.by_book else [chosen]
    sizes = {unit: question.size or _equal_size(chosen, unit) for unit in question.units}
    jobs = [(group, unit) for group in groups for unit in question.units]
    stored = {
        unit: _stored(connection, chosen, unit, question) for unit in question.units if is_stored
    }
    finished = itertools.count(1)
    steps = len(jobs) * question.max_order * (1 + predicts - is_stored)

    def run(job: tuple[list[books.Stored], str]) -> list[Entropy]:
        group, unit = job
        words = np.concatenate([streams.by_book[book.name] for book in group])
        if is_stored:
            rows = stored[unit]
        else:
            stream = streams.as_unit(words, unit)
            name = group[0].name if question.by_book else None
            rows = _rows(name, group, unit, ticking(_counted(stream, question.max_order)))
            rows = _at_equal_size(rows, stream, sizes[unit]) if question.by_book else rows
        if predicts:
            train, test, repeated = without_repeats(streams, words, new_text)
            figures = predict(streams, train, test, unit, question.max_order)
            rows = with_figures(rows, list(ticking(figures)), repeated)
        return rows

    def ticking(items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            progress("Measuring", next(finished) / steps)
            yield item

    progress("Measuring", 0)
    largest = max(_chars(group) for group in groups)
    if largest > _MOST_CHARS_IN_PARALLEL:
        results: Iterator[list[Entropy]] = map(run, jobs)
    else:
        results = map_ahead(run, jobs, lambda job: _chars(job[0]))
    rows = [row for result in results for row in result]
    if repeated := sum({row.book: row.held_out_repeated or 0 for row in rows}.values()):
        notes.info(
            f"The held-out figures leave out {repeated:,} characters that repeat earlier passages."
        )
    if predicts and any(row.held_out is None for row in rows):
        notes.info("There is too little text to hold any out.")
    return rows


def _stored(
    connection: Connection, chosen: list[books.Stored], unit: str, question: Question
) -> list[Entropy]:
    def tallies(n: int) -> tuple[Histogram, Histogram]:
        ngrams = counts.read_histogram(connection, unit, n)
        return ngrams, counts.read_context_histogram(connection, unit, n)

    return _rows(None, chosen, unit, map(tallies, range(1, question.max_order + 1)))


def _counted(stream: Stream, max_order: int) -> Iterator[tuple[Histogram, Histogram]]:
    for grams in number_grams(stream, max_order):
        yield histogram(grams.counts), histogram(grams.context_counts)


def _rows(
    name: str | None,
    group: list[books.Stored],
    unit: str,
    tallies: Iterable[tuple[Histogram, Histogram]],
) -> list[Entropy]:
    """`tallies` are those of the n-grams and of their contexts, from order 1 up."""
    tokens_per_char = sum(_size(book, unit) for book in group) / _chars(group)
    rows: list[Entropy] = []
    for n, (ngrams, contexts) in enumerate(tallies, 1):
        conditional = conditional_entropy(ngrams, contexts)
        alphabet = rows[0].types if rows else ngrams.types
        once = ngrams.seen(1) / ngrams.tokens if ngrams.tokens else None
        has_choice = alphabet > 1 and ngrams.tokens > 0
        row = Entropy(
            name,
            unit,
            n,
            ngrams.tokens,
            ngrams.types,
            ngrams.seen(1),
            joint_entropy(ngrams),
            conditional,
            corrected=max(0.0, corrected_entropy(ngrams) - corrected_entropy(contexts)),
            per_char=conditional * tokens_per_char,
            perplexity=2**conditional,
            redundancy=max(0.0, 1 - conditional / math.log2(alphabet)) if has_choice else None,
            once=once,
            sparse=ngrams.tokens < _FEWEST_TOKENS or (once or 0) > _SPARSE_SHARE,
        )
        rows.append(row)
    return rows


def _chars(group: list[books.Stored]) -> int:
    return sum(book.chars for book in group)


def _size(book: books.Stored, unit: str) -> int:
    return book.words if unit == "word" else book.chars


def _equal_size(chosen: list[books.Stored], unit: str) -> int:
    sizes = [_size(book, unit) for book in chosen if book.words]
    return min([size for size in sizes if size >= _SMALLEST_EQUAL_SIZE] or sizes)


def _at_equal_size(rows: list[Entropy], stream: Stream, size: int) -> list[Entropy]:
    if rows[0].tokens < size:
        return [replace(row, equal_size=size) for row in rows]
    return [
        replace(row, equal_size=size, equal_joint=joint, equal_conditional=conditional)
        for row, (joint, conditional) in zip(
            rows, windowed_entropies(stream, size, len(rows)), strict=True
        )
    ]
