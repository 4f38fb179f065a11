"""`entropy`: from the stored histograms where they suffice, else from the stored streams."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Stream
from zhdb.base.progress import Progress, notes, ticker
from zhdb.base.threads import Result, map_ahead
from zhdb.parameters import UNITS
from zhdb.query.held_out import (
    BOUND_ORDERS,
    Experiment,
    Findings,
    note_findings,
    with_figures,
    with_new_text,
)
from zhdb.query.streams import Sample, Streams, load_streams, without
from zhdb.query.terms import counted_words
from zhdb.rows import Bound, Entropy
from zhdb.stats.entropy import (
    Histogram,
    conditional_entropy,
    corrected_entropy,
    histogram,
    joint_entropy,
)
from zhdb.stats.equal_size import windowed_entropies
from zhdb.stats.ngrams import STORED_ORDERS, histograms
from zhdb.store import books, counts
from zhdb.store.selection import Selection
from zhdb.text.tokenized import Analysis

_SPARSE_SHARE = 0.1  # of tokens seen once; by Good-Turing, the mass that the sample has missed
_FEWEST_TOKENS = 100
_MOST_WORDS_IN_PARALLEL = 2_000_000  # a longer sample keeps every core busy by itself
_SMALLEST_EQUAL_SIZE = 500  # a scrap of a book must not set the size for all the others


class Question(NamedTuple):
    units: Sequence[str]
    max_order: int
    by_book: bool = False
    by_group: bool = False
    size: int | None = None
    held_out: bool = False
    against: Analysis | None = None
    stopwords: Collection[str] = ()

    def label(self, sample: Sample) -> dict[str, Any]:
        """For its rows."""
        return {"book" if self.by_book else "group": sample.label}


def entropy(
    connection: Connection, selection: Selection, question: Question, progress: Progress
) -> list[Entropy]:
    is_grouped = question.by_book or question.by_group
    is_whole = selection.is_everything and not is_grouped and not question.stopwords
    is_stored = is_whole and question.max_order in STORED_ORDERS
    predicts = question.held_out or question.against is not None
    stored = []
    if is_stored and any(book.words for book in selection.books):
        stored = [
            r for u in question.units for r in _stored(connection, selection.books, u, question)
        ]
        if not predicts:
            return stored
    streams, new_text = _load(connection, selection, question)
    sizes = [{unit: streams.size(sample, unit) for unit in UNITS} for sample in streams.samples]
    equal = {unit: question.size or _equal_size([s[unit] for s in sizes]) for unit in UNITS}
    steps = len(question.units) * (question.max_order * predicts + 3 * (not is_stored))
    tick = ticker(progress, "Measuring", len(sizes) * steps)

    def sample_rows(index: int, unit: str) -> list[Entropy]:
        words, size = streams.samples[index], sizes[index]
        sample = streams.as_unit(words, unit)
        rows = _rows(
            unit,
            size[unit] / size["char"],
            histograms(sample.stream, question.max_order, sample.owned),
        )
        tick(3)
        if not is_grouped:
            return rows
        rows = [replace(row, **question.label(words)) for row in rows]
        return _at_equal_size(rows, sample.closed(), equal[unit])

    def measure(index: int) -> tuple[list[Entropy], Findings | None]:
        rows = stored or [r for u in question.units for r in sample_rows(index, u)]
        if not predicts:
            return rows, None
        orders = dict.fromkeys(question.units, question.max_order)
        found = Experiment(streams, index, new_text).run(orders, tick)
        return with_figures(rows, found), found

    results = list(_for_each_sample(measure, streams))
    note_findings([found for _, found in results if found])
    return [row for rows, _ in results for row in rows]


def bound(
    connection: Connection, selection: Selection, question: Question, progress: Progress
) -> list[Bound]:
    streams, new_text = _load(connection, selection, question)
    tick = ticker(progress, "Measuring", len(streams.samples) * (sum(BOUND_ORDERS.values()) + 1))

    def measure(index: int) -> Findings:
        return Experiment(streams, index, new_text).run(BOUND_ORDERS, tick, has_bound=True)

    note_findings(findings := list(_for_each_sample(measure, streams)))
    return [
        replace(found.bound or Bound(), **question.label(sample))
        for found, sample in zip(findings, streams.samples, strict=True)
    ]


def _load(
    connection: Connection, selection: Selection, question: Question
) -> tuple[Streams, Stream | None]:
    """The samples that have any words, and the text of --against."""
    streams = load_streams(connection, selection, question.by_book, question.stopwords)
    streams = Streams(streams.words, [s for s in streams.samples if s.closed().any()])
    if not any(book.words for book in selection.books):
        notes.info("There is no text to measure. Add some with `zhdb ingest`.")
    elif not streams.samples:
        notes.info("The chosen documents have no text to measure.")
    if question.against is None:
        return streams, None
    streams, new_text = with_new_text(streams, question.against)
    dropped = [streams.ids.get(word, -1) for word in counted_words(connection, question.stopwords)]
    return streams, without(new_text, np.array(dropped))


def _for_each_sample(measure: Callable[[int], Result], streams: Streams) -> Iterator[Result]:
    sizes = [len(sample.stream) for sample in streams.samples]
    if max(sizes, default=0) > _MOST_WORDS_IN_PARALLEL:
        return map(measure, range(len(sizes)))
    return map_ahead(measure, range(len(sizes)), sizes.__getitem__)


def from_tallies(tallies: Mapping[tuple[str, int], Sequence[Histogram]]) -> list[Entropy]:
    """By unit and order: the histogram of the counts, and that of how often each is continued."""
    rows, nothing = [], [histogram(np.zeros(0, np.int64))] * 2
    for unit in UNITS:
        found = [tallies.get((unit, n), nothing) for n in STORED_ORDERS]
        tokens = found[0][0].tokens
        contexts = [histogram(np.array([tokens])), *(some[1] for some in found[:-1])]
        pairs = zip((some[0] for some in found), contexts, strict=True)
        rows += _rows(unit, tokens / tallies["char", 1][0].tokens, pairs)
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
    return min([size for size in sizes if size >= _SMALLEST_EQUAL_SIZE] or sizes, default=0)


def _at_equal_size(rows: list[Entropy], stream: Stream, size: int) -> list[Entropy]:
    if rows[0].tokens < size:
        return [replace(row, equal_size=size) for row in rows]
    return [
        replace(row, equal_size=size, equal_joint=joint, equal_conditional=conditional)
        for row, (joint, conditional) in zip(
            rows, windowed_entropies(stream, size, len(rows)), strict=True
        )
    ]
