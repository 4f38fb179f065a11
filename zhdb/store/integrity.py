"""Comparing what is stored with what should be, for `check`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from sqlalchemy import Connection, select

from zhdb.base.arrays import Ints
from zhdb.base.progress import Progress
from zhdb.stats.entropy import histogram
from zhdb.stats.ngrams import STORED_ORDERS, Change
from zhdb.store import books, counts, documents, parts, schema, singles
from zhdb.store.parts import Key
from zhdb.store.schema import COUNTS, SPELLINGS, VIEWS
from zhdb.store.vocabulary import read_spellings
from zhdb.text.tokenized import Tokenized


def file_problems(connection: Connection) -> list[str]:
    findings = connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars()
    return [f"SQLite reports: {finding}" for finding in findings if finding != "ok"]


def table_problems(connection: Connection) -> Iterator[str]:
    for table in (
        schema.texts,
        schema.documents,
        schema.streams,
        schema.learned_words,
        schema.book_words,
    ):
        strays = select(table.c.book_id).where(table.c.book_id.not_in(select(schema.books.c.id)))
        if connection.execute(strays.limit(1)).first():
            yield f"The table {table.name} has rows of a book that is not stored."
    present = set(connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars())
    yield from (f"The view {name} is missing." for name in VIEWS if name not in present)


def holds_tokens(
    connection: Connection, book: books.Stored, expected: Mapping[Key, Tokenized]
) -> bool:
    whole = list(expected.values())
    if not whole:
        return False
    ids, indexes = np.unique(np.concatenate([part.ids for part in whole]), return_inverse=True)
    word_counts = np.bincount(indexes, np.concatenate([part.counts for part in whole]))
    sizes = [
        [key.part + np.arange(len(part.places.chars)), part.places.chars, part.places.words]
        for key, part in expected.items()
    ]
    return (
        (book.chars, book.words) == (sum(p.chars for p in whole), sum(p.words for p in whole))
        and all(_holds_part(connection, key, part) for key, part in expected.items())
        and _same_rows(list(books.read_word_counts(connection, [book.id])), [ids, word_counts])
        and _same_rows(documents.read_sizes(connection, book.id), list(np.hstack(sizes)))
    )


def _holds_part(connection: Connection, key: Key, expected: Tokenized) -> bool:
    reflowed = expected.reflowed or parts.read_text(connection, key)
    return (
        np.array_equal(parts.read_stream(connection, key), expected.stream)
        and parts.read_marks(connection, key) == expected.marks
        and parts.read_learned(connection, key) == expected.learned
        and parts.read_reflowed(connection, key) == reflowed
        and parts.read_simplified(connection, key) == expected.simplified
        and np.array_equal(parts.read_places(connection, key), expected.places[:2])
    )


def count_problems(
    connection: Connection, unit: str, recounted: Iterable[Change], progress: Progress
) -> Iterator[str]:
    """`recounted` has all the counts of one unit, as changes from nothing."""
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
        if n == 3 and n not in wrong and not singles.are_findable(connection, table):
            wrong.add(n)
        if n in wrong or counts.count_ngrams(connection, unit, n) != tallies[n, "count"].total():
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


def _same_rows(stored: list[Ints], expected: list[Ints]) -> bool:
    """In any order. The first two columns tell rows apart."""
    first, second = np.array(stored), np.array(expected)
    return np.array_equal(first, second) or np.array_equal(
        first[:, np.lexsort(first[1::-1])], second[:, np.lexsort(second[1::-1])]
    )
