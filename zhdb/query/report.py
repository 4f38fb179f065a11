"""`report`: every figure in it, read from one state of the store."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Ints
from zhdb.base.progress import Progress
from zhdb.errors import ConflictError
from zhdb.parameters import UNITS
from zhdb.query.discover import discover
from zhdb.query.documents import count_words
from zhdb.query.entropy import Question, entropy
from zhdb.query.streams import load_streams
from zhdb.query.top import TokenFilter, top
from zhdb.rows import Discovery, Entropy, Ngram
from zhdb.stats.entropy import histogram
from zhdb.stats.growth import counts_by_rank, vocabulary_growth
from zhdb.stats.ngrams import STORED_ORDERS
from zhdb.store import entries
from zhdb.store.selection import Selection, select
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
    return Overview(
        title,
        names,
        where,
        read_state(connection),
        entries.count_sources(connection),
        entropy(connection, chosen, Question(UNITS, _MAX_ORDER, held_out=True), progress),
        entropy(connection, by_book, Question(UNITS, 1, by_book=True), progress),
        *_vocabulary(connection, chosen),
        {
            (unit, n): top(connection, unit, n, _TOP_NGRAMS, chosen, TokenFilter())
            for unit in UNITS
            for n in STORED_ORDERS
        },
        discover(connection, chosen, 2, _DISCOVERIES, progress),
    )


def _vocabulary(
    connection: Connection, chosen: Selection
) -> tuple[dict[str, Ints], dict[str, tuple[Ints, Ints]]]:
    """The counts by rank and the growth curve, by unit."""
    streams, ranked, growth = load_streams(connection, chosen), {}, {}
    for unit in UNITS:
        stream = streams.as_unit(streams.samples[0], unit).closed()
        ranked[unit] = counts_by_rank(histogram(np.bincount(stream)[1:]))
        growth[unit] = vocabulary_growth(stream)
    return ranked, growth
