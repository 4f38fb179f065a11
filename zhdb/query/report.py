"""`report`: every figure in it, read from one state of the store."""

from dataclasses import dataclass

from sqlalchemy import Connection

from zhdb.base.arrays import Ints, tally
from zhdb.base.progress import Progress, ticker
from zhdb.errors import ConflictError
from zhdb.parameters import UNITS
from zhdb.query.discover import discover
from zhdb.query.documents import count_words
from zhdb.query.entropy import Question, entropy
from zhdb.query.held_out import Experiment, Findings, note_findings, with_figures
from zhdb.query.streams import Streams, load_streams
from zhdb.query.top import TokenFilter, top
from zhdb.rows import Discovery, Entropy, Ngram
from zhdb.stats.entropy import histogram
from zhdb.stats.growth import counts_by_rank, vocabulary_growth
from zhdb.stats.ngrams import STORED_ORDERS
from zhdb.store import entries
from zhdb.store.selection import select
from zhdb.store.state import State, read_state

_MAX_ORDER = 5
_TOP_NGRAMS = 12
_DISCOVERIES = 30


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
    discoveries: list[Discovery]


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
    rows = entropy(connection, chosen, Question(UNITS, _MAX_ORDER), progress)
    streams = load_streams(connection, chosen)
    vocabulary = _vocabulary(streams)
    orders = dict.fromkeys(UNITS, _MAX_ORDER)
    tick = ticker(progress, "Predicting", sum(orders.values()) + 1)
    found = Experiment(streams, 0).run(orders, tick, has_bound=True, has_curve=True)
    note_findings([found])
    return Overview(
        title,
        names,
        where,
        read_state(connection),
        entries.count_sources(connection),
        with_figures(rows, found),
        found,
        of_books,
        *vocabulary,
        {
            (unit, n): top(connection, unit, n, _TOP_NGRAMS, chosen, TokenFilter())
            for unit in UNITS
            for n in STORED_ORDERS
        },
        discover(connection, chosen, 2, _DISCOVERIES, progress),
    )


def _vocabulary(streams: Streams) -> tuple[dict[str, Ints], dict[str, tuple[Ints, Ints]]]:
    """The counts by rank and the growth curve, by unit."""
    ranked, growth = {}, {}
    for unit in UNITS:
        stream = streams.as_unit(streams.samples[0], unit).closed()
        ranked[unit] = counts_by_rank(histogram(tally(stream)))
        growth[unit] = vocabulary_growth(stream)
    return ranked, growth
