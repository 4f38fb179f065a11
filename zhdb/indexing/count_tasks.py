"""The tasks of `count`, which run alike on this machine's threads and on a cluster's workers.

Each can be run twice: every attempt writes files under new names, and returns only a few numbers.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import lru_cache, partial
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from zhdb.base.arrays import Ints, Stream
from zhdb.base.memory import keep_freed_memory
from zhdb.base.threads import Result, in_blocks, map_ahead, run_ahead
from zhdb.errors import BadRequestError
from zhdb.formats.parquet import CountWriter
from zhdb.formats.remote import Input, file_system
from zhdb.formats.sources import Source
from zhdb.indexing import exchange
from zhdb.indexing.analyse import Analyzer
from zhdb.indexing.count import count_unit, pool_words
from zhdb.indexing.default_store import default_store
from zhdb.indexing.new_books import NewBook, Options, first_reading
from zhdb.parameters import UNITS
from zhdb.settings import Settings
from zhdb.stats.entropy import Histogram, histogram, pooled
from zhdb.stats.ngrams import STORED_ORDERS, Change
from zhdb.store.compiled import load_tables
from zhdb.store.state import read_state
from zhdb.text.documents import Part
from zhdb.text.spans import Spans
from zhdb.text.tokenized import Analysis

CHARS_PER_SPILL = 24_000_000

# By unit and order: that of the counts, and below order 3 that of how often each is continued.
Tallies = dict[tuple[str, int], list[Histogram]]


class Job(NamedTuple):
    settings: Settings
    options: Options
    folder: str  # an address, under which the tables and the spills are written
    min_count: int
    shards: int
    is_local: bool  # a worker's task keeps to one thread, since its scheduler runs several

    def map(
        self, function: Callable[[Any], Any], items: Iterable[Any], size: Any = None
    ) -> Iterator[Any]:
        return map_ahead(function, items, size) if self.is_local else map(function, items)


class Spill(NamedTuple):
    unit: str
    address: str
    edges: Ints  # of its shards


class Written(NamedTuple):
    name: str  # of its file in each of its unit's tables
    tallies: Tallies


def survey(job: Job, inputs: list[Input]) -> list[str | None]:
    """The digest of each file's text. It refuses what `ingest` would."""

    def digest(given: Input) -> str | None:
        with given.fetched() as source:
            book = _read(job, source, keep=False)
            return book.reading.digest if book else None

    return list(job.map(digest, inputs, lambda given: given.size))


def count_whole(job: Job, inputs: list[Input]) -> list[Written]:
    """Of few enough files to need no exchange."""
    words, streams = _pooled(list(_analyses(job, inputs)))

    def write(unit: str) -> Written:
        changes = count_unit(unit, streams, words)
        return _write(job, unit, 0, run_ahead(changes, 8) if job.is_local else changes, words)

    return list(job.map(write, UNITS))


def count_batch(job: Job, inputs: list[Input]) -> list[Spill]:
    spills: list[Spill] = []

    def write(words: Spans, streams: list[Stream], unit: str) -> Spill:
        files, path = file_system(address := f"{job.folder}/spills/{uuid4().hex}")
        with files.open(path, "wb") as file:
            changes = count_unit(unit, streams, words)
            edges = exchange.spill(file, changes, words if unit == "word" else None, job.shards)
        return Spill(unit, address, np.array(edges))

    analyses = _analyses(job, inputs)
    for some in in_blocks(analyses, lambda analysis: analysis.tokenized.chars, CHARS_PER_SPILL):
        spills += job.map(partial(write, *_pooled(some)), UNITS)
    return spills


def sum_shard(job: Job, unit: str, shard: int, spills: list[str], spans: Ints) -> Written:
    """`spans` says where in each spill file this shard stands."""
    files, paths = file_system(job.folder)[0], [file_system(address)[1] for address in spills]
    pieces = files.cat_ranges(paths, *spans.T.tolist(), on_error="raise")  # at once, where it can
    shards = [exchange.read_shard(pieces.pop()) for _ in spills]
    words, changes = exchange.summed(shards, unit == "word")
    return _write(job, unit, shard, changes, words)


def _read(job: Job, source: Source, keep: bool) -> NewBook | None:
    book = first_reading(job.options, keep, [source])
    if not isinstance(book, NewBook) and book.status == "failed":
        raise BadRequestError(f"{book.source}: {book.reason}. Nothing was counted.")
    return book if isinstance(book, NewBook) else None


@lru_cache(1)
def analyzer_for(settings: Settings) -> Analyzer:
    with default_store() as connection:
        return Analyzer(settings, load_tables(connection, read_state(connection)))


def _analyses(job: Job, inputs: list[Input]) -> Iterator[Analysis]:
    """A text that comes twice is counted once, as in a store."""

    def parts() -> Iterator[Part]:
        seen = set()
        for given in inputs:
            with given.fetched() as source:
                if (book := _read(job, source, keep=True)) and book.reading.digest not in seen:
                    seen.add(book.reading.digest)
                    yield from (block.part for block in book.reading.blocks("", None))

    texts = run_ahead(parts(), 16) if job.is_local else parts()
    return job.map(analyzer_for(job.settings).analyse, texts, lambda part: 3 * len(part.text))


def _pooled(analyses: list[Analysis]) -> tuple[Spans, list[Stream]]:
    """Word i has the id i + 1. The list is used up."""
    words, numbers = pool_words([analysis.words for analysis in analyses])
    return words, [analyses.pop(0).tokenized.with_ids(own + 1).stream for own in numbers]


def _write(
    job: Job, unit: str, part: int, changes: Iterable[Change], words: Spans | None
) -> Written:
    name = f"part-{part:05}-{uuid4().hex[:8]}.parquet"
    found: dict[int, list[list[Histogram]]] = {n: [] for n in STORED_ORDERS}
    with ExitStack() as stack:
        writers = {}
        for n in STORED_ORDERS:
            files, path = file_system(f"{job.folder}/{unit}_{n}grams/{name}")
            file = stack.enter_context(files.open(path, "wb"))
            writers[n] = stack.enter_context(
                closing(CountWriter(file, unit, n, words if unit == "word" else None))
            )
        for tokens, values, _ in changes:
            found[len(tokens)].append(list(map(histogram, values)))
            columns = [*tokens, values[0]]
            if job.min_count > 1:
                columns = [column[values[0] >= job.min_count] for column in columns]
            writers[len(tokens)].write(columns)
    pooled_by_order = (
        (n, map(pooled, zip(*some, strict=True))) for n, some in found.items() if some
    )
    return Written(name, {(unit, n): list(tallies) for n, tallies in pooled_by_order})


def on_worker(task: Callable[[], Result]) -> Result:
    keep_freed_memory()  # Dask sets the opposite
    return task()
