"""`report`: every figure in it, read from one state of the store."""

from dataclasses import dataclass

from sqlalchemy import Connection

from zhdb.base.arrays import Ints
from zhdb.base.progress import Progress
from zhdb.errors import ConflictError
from zhdb.parameters import UNITS
from zhdb.query.discover import discover
from zhdb.query.entropy import Question, entropy
from zhdb.query.streams import load_streams
from zhdb.query.top import TokenFilter, top
from zhdb.rows import Book, Discovery, Entropy, Ngram
from zhdb.stats.growth import counts_by_rank, vocabulary_growth
from zhdb.stats.ngrams import STORED_ORDERS
from zhdb.store import books, counts, entries
from zhdb.store.selection import select
from zhdb.store.state import State, read_state

_MAX_ORDER = 5
_TOP_NGRAMS = 12
_DISCOVERIES = 30


@dataclass(frozen=True)
class Overview:
    title: str
    state: State
    sources: dict[str, int]  # dictionary entries from each source
    books: list[Book]
    entropy: list[Entropy]
    by_book: list[Entropy]
    ranked_counts: dict[str, Ints]  # by unit
    growth: dict[str, tuple[Ints, Ints]]
    top: dict[tuple[str, int], list[Ngram]]
    discoveries: list[Discovery]


def gather(connection: Connection, title: str, progress: Progress) -> Overview:
    stored = books.list_books(connection)
    if not any(book.words for book in stored):
        raise ConflictError("There is too little text to report on. Add some with `zhdb ingest`.")
    everything = select(connection)
    return Overview(
        title,
        read_state(connection),
        entries.count_sources(connection),
        stored,
        entropy(connection, everything, Question(UNITS, _MAX_ORDER, held_out=True), progress),
        entropy(connection, everything, Question(UNITS, 1, by_book=True), progress),
        {unit: counts_by_rank(counts.read_histogram(connection, unit, 1)) for unit in UNITS},
        _growth(connection),
        {
            (unit, n): top(connection, unit, n, _TOP_NGRAMS, everything, TokenFilter())
            for unit in UNITS
            for n in STORED_ORDERS
        },
        discover(connection, everything, 2, _DISCOVERIES, progress),
    )


def _growth(connection: Connection) -> dict[str, tuple[Ints, Ints]]:
    streams = load_streams(connection, select(connection))
    (words,) = streams.samples
    return {unit: vocabulary_growth(streams.as_unit(words, unit).stream) for unit in UNITS}
