"""`entropy`: from the stored histograms where they suffice, else from the stored streams."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from zhdb.base.arrays import Stream
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import Item, map_ahead
from zhdb.parameters import UNITS
from zhdb.query.held_out import predict, with_figures, with_new_text, without_repeats
from zhdb.query.streams import Sample, load_streams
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
from zhdb.store.selection import Selection
from zhdb.text.tokenized import Analysis

_SPARSE_SHARE = 0.1  # of tokens seen once; by Good-Turing, the mass that the sample has missed
_FEWEST_TOKENS = 100
_MOST_CHARS_IN_PARALLEL = 20_000_000  # beyond this, memory is scarcer than time
_SMALLEST_EQUAL_SIZE = 500  # a scrap of a book must not set the size for all the others


class Question(NamedTuple):
    units: Sequence[str]
    max_order: int
    by_book: bool = False
    by_group: bool = False
    size: int | None = None
    held_out: bool = False
    against: Analysis | None = None


def entropy(
    connection: Connection, selection: Selection, question: Question, progress: Progress
) -> list[Entropy]:
    chosen = selection.books
    is_grouped = question.by_book or question.by_group
    is_stored = selection.is_everything and not is_grouped and question.max_order in STORED_ORDERS
    predicts = question.held_out or question.against is not None
    if not any(book.words for book in chosen):
        notes.info("There is no text to measure. Add some with `zhdb ingest`.")
        return []
    stored = {
        unit: _stored(connection, chosen, unit, question) for unit in question.units if is_stored
    }
    if is_stored and not predicts:
        return [row for rows in stored.values() for row in rows]

    streams = load_streams(connection, selection, question.by_book)
    new_text = None
    if question.against is not None:
        streams, new_text = with_new_text(streams, question.against)
    groups = [(s, {unit: streams.size(s, unit) for unit in UNITS}) for s in streams.samples]
    if not (groups := [group for group in groups if group[1]["word"]]):
        notes.info("The chosen documents have no text to measure.")
        return []
    equal = {unit: question.size or _equal_size([g[1][unit] for g in groups]) for unit in UNITS}
    jobs = [(*group, unit) for group in groups for unit in question.units]
    finished = itertools.count(1)
    steps = len(jobs) * question.max_order * (1 + predicts - is_stored)

    def run(job: tuple[Sample, dict[str, int], str]) -> list[Entropy]:
        words, sizes, unit = job
        if is_stored:
            rows = stored[unit]
        else:
            sample = streams.as_unit(words, unit)
            tallies = ticking(_counted(sample, question.max_order))
            rows = _rows(unit, sizes[unit] / sizes["char"], tallies)
            if is_grouped:
                label = {"book" if question.by_book else "group": words.label}
                rows = _at_equal_size(
                    [replace(r, **label) for r in rows], sample.closed(), equal[unit]
                )
        if predicts:
            train, test, repeated = without_repeats(streams, words.closed(), new_text)
            figures = predict(streams, train, test, unit, question.max_order)
            rows = with_figures(rows, list(ticking(figures)), repeated)
        return rows

    def ticking(items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            progress("Measuring", next(finished) / steps)
            yield item

    progress("Measuring", 0)
    largest = max(sizes["char"] for _, sizes in groups)
    if largest > _MOST_CHARS_IN_PARALLEL:
        results: Iterator[list[Entropy]] = map(run, jobs)
    else:
        results = map_ahead(run, jobs, lambda job: job[1]["char"])
    rows = [row for result in results for row in result]
    if repeated := sum(
        {(row.book, row.group): row.held_out_repeated or 0 for row in rows}.values()
    ):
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

    chars = sum(book.chars for book in chosen)
    size = sum(book.words for book in chosen) if unit == "word" else chars
    return _rows(unit, size / chars, map(tallies, range(1, question.max_order + 1)))


def _counted(sample: Sample, max_order: int) -> Iterator[tuple[Histogram, Histogram]]:
    for grams in number_grams(sample.stream, max_order, owned=sample.owned):
        yield histogram(grams.counts), histogram(grams.context_counts)


def _rows(
    unit: str,
    tokens_per_char: float,
    tallies: Iterable[tuple[Histogram, Histogram]],
) -> list[Entropy]:
    """`tallies` are those of the n-grams and of their contexts, from order 1 up."""
    rows: list[Entropy] = []
    for n, (ngrams, contexts) in enumerate(tallies, 1):
        conditional = conditional_entropy(ngrams, contexts)
        alphabet = rows[0].types if rows else ngrams.types
        once = ngrams.seen(1) / ngrams.tokens if ngrams.tokens else None
        has_choice = alphabet > 1 and ngrams.tokens > 0
        row = Entropy(
            None,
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


def _equal_size(sizes: list[int]) -> int:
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
