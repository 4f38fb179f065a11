"""Recounting from the stored text, and comparing every table with the result."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Ints
from zhdb.base.progress import Progress
from zhdb.base.threads import map_ahead, run_ahead
from zhdb.errors import MismatchError
from zhdb.indexing.analyse import Analyzer
from zhdb.indexing.count import count_both_units, pool_words
from zhdb.indexing.ingest import text_digest
from zhdb.segment.version import analysis_version
from zhdb.stats.entropy import histogram
from zhdb.stats.ngrams import Change
from zhdb.store import books, counts, integrity
from zhdb.store.compiled import compile_dictionary
from zhdb.store.connection import Store
from zhdb.store.schema import COUNTS, SPELLINGS, STORED_ORDERS, UNITS
from zhdb.store.state import read_arrays, read_state
from zhdb.store.vocabulary import assign_ids, read_spellings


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
    compiled = compile_dictionary(connection, state.surplus)
    arrays = compiled.lexicon._asdict() | compiled.language._asdict()
    if not _same_arrays(arrays, read_arrays(connection, arrays)):
        yield "The compiled dictionary differs from the dictionary's entries."

    analyzer = Analyzer(state.settings, compiled)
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
        if not _same_book(connection, book, expected):
            yield f"The stored words of {book.name} differ from its text."
        streams.append(expected.stream)
    changes = run_ahead(count_both_units(streams, [], words, ids), 6)
    by_unit = itertools.groupby(changes, key=lambda pair: pair[0])
    for unit in UNITS:
        _, recounted = next(by_unit, (unit, ()))
        yield from _count_problems(connection, unit, (change for _, change in recounted), progress)


def _same_arrays(expected: dict[str, np.ndarray], stored: dict[str, np.ndarray]) -> bool:
    # Logarithms made on another machine may differ in the last bit.
    return all(
        array.shape == stored[name].shape
        and np.allclose(array, stored[name], rtol=1e-6 * (array.dtype.kind == "f"), atol=0)
        for name, array in expected.items()
    )


def _same_book(connection: Connection, book: books.Stored, expected: books.Tokenized) -> bool:
    uses = [expected.ids, expected.counts]
    return (
        (book.chars, book.words) == (expected.chars, expected.words)
        and np.array_equal(books.read_stream(connection, book.id), expected.stream)
        and books.read_marks(connection, book.id) == expected.marks
        and books.read_lessons(connection, book.id) == (set(expected.found), set(expected.glued))
        and books.read_reflowed(connection, book.id)
        == (expected.reflowed or books.read_text(connection, book.id))
        and _same_rows(list(books.read_word_counts(connection, [book.id])), uses)
    )


def _same_rows(stored: list[Ints], expected: list[Ints]) -> bool:
    first, second = np.array(stored), np.array(expected)
    return np.array_equal(first, second) or np.array_equal(
        first[:, np.lexsort(first)], second[:, np.lexsort(second)]
    )


def _count_problems(
    connection: Connection, unit: str, recounted: Iterable[Change], progress: Progress
) -> Iterator[str]:
    tallies: dict[tuple[int, str], Counter[int]] = {
        (n, column): Counter() for n in STORED_ORDERS for column in COUNTS[unit, n].values
    }
    wrong: set[int] = set()
    used: list[int] = []
    for tokens, values, done in recounted:
        n, table = len(tokens), COUNTS[unit, len(tokens)]
        stored = counts.read_rows(connection, unit, n, int(tokens[0][0]), int(tokens[0][-1]))
        if not _same_rows(stored, [*table.pack(tokens), *values]):
            wrong.add(n)
        for column, column_values in zip(table.values, values, strict=True):
            tallies[n, column].update(histogram(column_values).as_dict())
        used += tokens[0].tolist() if n == 1 else []
        progress(f"Checking {unit} counts", done)
    for n in STORED_ORDERS:
        table = COUNTS[unit, n]
        if (
            n in wrong
            or integrity.count_rows(connection, table.table) != tallies[n, "count"].total()
        ):
            yield f"The counts in {table.view.name} differ from the books' text."
        if any(
            counts.read_histogram(connection, unit, n, c).as_dict() != tallies[n, c]
            for c in table.values
        ):
            yield f"The histogram of {table.view.name}, which entropy reads, differs from the text."
    ids, texts = read_spellings(connection, unit)
    misspelled = unit == "char" and texts != list(map(chr, ids.tolist()))
    if misspelled or sorted(ids.tolist()) != used:
        yield f"The {SPELLINGS[unit].name} differs from the books' text."
