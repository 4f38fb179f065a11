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
from zhdb.indexing.reading import TextDigest
from zhdb.parameters import UNITS
from zhdb.segment.version import analysis_version
from zhdb.store import books, compiled, integrity, parts
from zhdb.store.connection import Store
from zhdb.store.state import read_state
from zhdb.store.vocabulary import assign_ids
from zhdb.text.tokenized import Tokenized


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
    found = parts.find_parts(connection, stored)
    texts = (parts.read_part(connection, key, book.kind) for book, key in found)
    results = map_ahead(lambda part: (part, analyzer.analyse(part)), texts, lambda p: len(p.text))
    analyses, digests = [], {book: TextDigest() for book in stored}
    for (book, _), (part, analysis) in zip(found, results, strict=True):
        digests[book].add(part)
        analyses.append(analysis)
        progress("Segmenting", len(analyses) / len(found))
    for digest, book in books.read_digests(connection).items():
        if not digest.startswith(str(digests[book])):
            yield f"The text of {book.name} has changed since it was ingested."
    words, numbers = pool_words([analysis.words for analysis in analyses])
    ids, _ = assign_ids(connection, words.strings())
    expected: dict[books.Stored, dict[parts.Key, Tokenized]] = {book: {} for book in stored}
    for (book, key), part_numbers in zip(found, numbers, strict=True):
        expected[book][key] = analyses.pop(0).tokenized.with_ids(ids.take(part_numbers))
    streams = []
    for book in stored:
        if not integrity.holds_tokens(connection, book, expected[book]):
            yield f"The stored words of {book.name} differ from its text."
        streams += [part.stream for part in expected.pop(book).values()]
    changes = run_ahead(count_both_units(streams, [], words, ids), 6)
    by_unit = itertools.groupby(changes, key=lambda pair: pair[0])
    for unit in UNITS:
        _, recounted = next(by_unit, (unit, ()))
        yield from integrity.count_problems(connection, unit, (c for _, c in recounted), progress)
