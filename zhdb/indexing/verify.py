"""Recounting from the stored text, and comparing every table with the result."""

import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import Connection

from zhdb.base.progress import Progress
from zhdb.base.threads import map_ahead, run_ahead
from zhdb.errors import MismatchError
from zhdb.indexing.analyse import Analyzer
from zhdb.indexing.count import count_both_units, pool_words
from zhdb.indexing.ingest import text_digest
from zhdb.parameters import UNITS
from zhdb.segment.version import analysis_version
from zhdb.store import books, compiled, integrity
from zhdb.store.connection import Store
from zhdb.store.state import read_state
from zhdb.store.vocabulary import assign_ids


def check(store: Store, progress: Progress) -> list[str]:
    def check_file() -> list[str]:
        with store.reading() as connection:
            return integrity.file_problems(connection)

    with store.reading() as connection, ThreadPoolExecutor(1) as executor:
        in_file = executor.submit(check_file)
        problems: list[str] = []
        try:
            problems += _problems(connection, progress)
        except MismatchError:
            problems.append("A table holds values that zhdb did not write.")
        return problems + in_file.result()


def _problems(connection: Connection, progress: Progress) -> Iterator[str]:
    state = read_state(connection)
    if state.analysis != analysis_version():
        yield "Another version of zhdb made the counts, so this one cannot verify them."
        return
    yield from integrity.table_problems(connection)
    tables = compiled.compile_stored(connection, state)
    if not compiled.are_stored(connection, tables):
        yield "The compiled dictionary differs from the dictionary's entries."

    analyzer = Analyzer(state.settings, tables)
    stored = books.find_books(connection)
    texts = (books.read_text(connection, book.id) for book in stored)
    results = map_ahead(lambda text: (text_digest(text), analyzer.analyse(text)), texts, len)
    analyses = []
    for book, (digest, analysis) in zip(stored, results, strict=True):
        if book not in books.books_with(connection, "digest", digest):
            yield f"The text of {book.name} has changed since it was ingested."
        analyses.append(analysis)
        progress("Segmenting", len(analyses) / len(stored))
    words, numbers = pool_words([analysis.words for analysis in analyses])
    ids, _ = assign_ids(connection, words.strings())
    streams = []
    for book, book_numbers in zip(stored, numbers, strict=True):
        expected = analyses.pop(0).tokenized.with_ids(ids.take(book_numbers))
        if not integrity.holds_tokens(connection, book, expected):
            yield f"The stored words of {book.name} differ from its text."
        streams.append(expected.stream)
    changes = run_ahead(count_both_units(streams, [], words, ids), 6)
    by_unit = itertools.groupby(changes, key=lambda pair: pair[0])
    for unit in UNITS:
        _, recounted = next(by_unit, (unit, ()))
        yield from integrity.count_problems(connection, unit, (c for _, c in recounted), progress)
