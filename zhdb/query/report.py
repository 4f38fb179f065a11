"""`report`: every figure in it, read from one state of the store."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from zhdb.base.arrays import Ints, tally
from zhdb.base.progress import Progress, ticker
from zhdb.dictionary.entries import DISCOVERED
from zhdb.errors import ConflictError
from zhdb.parameters import UNITS
from zhdb.query import spread
from zhdb.query.discover import discover
from zhdb.query.documents import count_words
from zhdb.query.entropy import Question, entropy
from zhdb.query.excerpts import excerpts
from zhdb.query.held_out import BOUND_ORDERS, Experiment, Findings, note_findings
from zhdb.query.kwic import around
from zhdb.query.streams import Streams, load_streams
from zhdb.query.top import TokenFilter, top
from zhdb.rows import Entropy, Ngram
from zhdb.stats.entropy import histogram
from zhdb.stats.growth import counts_by_rank, vocabulary_growth
from zhdb.stats.ngrams import STORED_ORDERS
from zhdb.store import entries
from zhdb.store.selection import Selection, select
from zhdb.store.state import State, read_state

_TOP_NGRAMS = 12
_DISCOVERIES = 30
_EXAMPLE_CHARS = 10


class NewWord(NamedTuple):
    word: str
    uses: int
    books: int
    example: str


@dataclass(frozen=True)
class Overview:
    title: str
    names: list[str] | None  # the selection
    where: str | None
    state: State
    sources: dict[str, int]  # dictionary entries from each source
    entropy: list[Entropy]
    findings: Findings
    by_book: list[Entropy]
    ranked_counts: dict[str, Ints]  # by unit
    growth: dict[str, tuple[Ints, Ints]]
    top: dict[tuple[str, int], list[Ngram]]
    discoveries: list[NewWord]


def gather(
    connection: Connection,
    title: str,
    names: list[str] | None,
    where: str | None,
    progress: Progress,
) -> Overview:
    chosen = select(connection, names, where)
    if not count_words(connection, chosen):
        raise ConflictError("There is too little text to report on. Add some with `zhdb ingest`.")
    by_book = chosen if where is None else select(connection, names, where, "book")
    of_books = entropy(connection, by_book, Question(UNITS, 1, by_book=True), progress)
    rows = entropy(connection, chosen, Question(UNITS, STORED_ORDERS[-1]), progress)
    streams = load_streams(connection, chosen)
    vocabulary = _vocabulary(streams)
    tick = ticker(progress, "Predicting", sum(BOUND_ORDERS.values()) + 1)
    found = Experiment(streams, 0).run(BOUND_ORDERS, tick, has_bound=True, has_curve=True)
    note_findings([found])
    return Overview(
        title,
        names,
        where,
        read_state(connection),
        entries.count_sources(connection),
        rows,
        found,
        of_books,
        *vocabulary,
        {
            (unit, n): list(top(connection, unit, n, _TOP_NGRAMS, chosen, TokenFilter()))
            for unit in UNITS
            for n in STORED_ORDERS
        },
        _learned_words(connection, chosen) or _discovered_words(connection, chosen, progress),
    )


def _vocabulary(streams: Streams) -> tuple[dict[str, Ints], dict[str, tuple[Ints, Ints]]]:
    """The counts by rank and the growth curve, by unit."""
    ranked, growth = {}, {}
    for unit in UNITS:
        stream = streams.as_unit(streams.samples[0], unit).closed()
        ranked[unit] = counts_by_rank(histogram(tally(stream)))
        growth[unit] = vocabulary_growth(stream)
    return ranked, growth


def _learned_words(connection: Connection, chosen: Selection) -> list[NewWord]:
    """Those that the segmenter found at ingest. Looking afresh would double the report's time."""
    if not chosen.is_everything:
        return []
    found = entries.list_entries(connection, None, [DISCOVERED], _DISCOVERIES)
    uses, examples = {entry.word: entry.corpus_count for entry in found}, {}
    for excerpt in excerpts(connection, chosen) if uses else ():
        text = excerpt.counted_text
        for word in uses:
            if word not in examples and (start := text.find(word)) >= 0:
                examples[word] = "".join(around(text, start, start + len(word), _EXAMPLE_CHARS))
    spreads = spread.in_books(connection, list(uses), chosen.books) if uses else []
    return [
        NewWord(word, uses[word], books, examples.get(word, ""))
        for word, (books, _) in zip(uses, spreads, strict=True)
    ]


def _discovered_words(
    connection: Connection, chosen: Selection, progress: Progress
) -> list[NewWord]:
    found = discover(connection, chosen, 2, _DISCOVERIES, progress)
    rows = [NewWord(row.word, row.count, row.books, row.example) for row in found]
    return sorted(rows, key=lambda row: -row.uses)
