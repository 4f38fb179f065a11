"""The n-gram tables: the one way in which they change, and their histograms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, literal_column, select

from zhdb.base.arrays import Ints
from zhdb.base.progress import Progress
from zhdb.errors import MismatchError
from zhdb.parameters import UNITS
from zhdb.stats.entropy import Histogram, histogram
from zhdb.stats.ngrams import STORED_ORDERS, Change
from zhdb.store import schema
from zhdb.store.bulk import execute_values, is_among, parse_integers, read_columns
from zhdb.store.connection import driver
from zhdb.store.schema import COUNTS, FREQUENT, SPELLINGS, Counts

_ROWS_PER_BATCH = 250_000


def apply_changes(
    connection: Connection, changes: Iterable[tuple[str, Change]], progress: Progress
) -> None:
    """Add signed changes to the counts. No n-gram may come twice.

    A row whose count reaches 0 is deleted, and with a unigram goes its spelling.
    """
    was_empty = {unit: _is_empty(connection, unit) for unit in UNITS}
    moves: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for unit, change in changes:
        counts = COUNTS[unit, len(change.tokens)]
        keys, new = counts.pack(change.tokens), change.values
        if not was_empty[unit]:
            old = _read_values(connection, counts, keys)
            new = [before + delta for before, delta in zip(old, change.values, strict=True)]
            _tally(moves, counts, old, -1)
        _tally(moves, counts, new, +1)
        _write_rows(connection, counts, keys, new, may_exist=not was_empty[unit])
        if len(change.tokens) == 1:
            _keep_spellings(connection, unit, keys[0], new[0])
            progress(f"Writing {unit} counts", change.done)
    _move_histograms(connection, moves)


def _is_empty(connection: Connection, unit: str) -> bool:
    return connection.execute(select(COUNTS[unit, 1].table).limit(1)).first() is None


def _read_values(connection: Connection, counts: Counts, keys: list[Ints]) -> list[Ints]:
    """The stored values for these keys, 0 where there is no row."""
    joined = ", ".join(f"group_concat({name})" for name in ("column1", *counts.values))
    matches = " AND ".join(f"{key} = column{i}" for i, key in enumerate(counts.keys, 2))
    query = f"SELECT {joined} FROM (VALUES {{values}}) CROSS JOIN {counts.table.name} ON {matches}"
    batches = execute_values(connection, query, [np.arange(len(keys[0])), *keys])
    rows, *found = (
        parse_integers(",".join(filter(None, column))) for column in zip(*batches, strict=True)
    )
    values = np.zeros((len(found), len(keys[0])), np.int64)
    values[:, rows] = found
    return list(values)


def _write_rows(
    connection: Connection, counts: Counts, keys: list[Ints], new: list[Ints], may_exist: bool
) -> None:
    if min(values.min() for values in new) < 0:
        raise MismatchError
    name, columns, is_used = counts.table.name, [*keys, *new], new[0] != 0
    picked = ", ".join(f"column{i}" for i in range(1, len(keys) + 1))
    listed = f"({', '.join(counts.keys)}) IN (SELECT {picked} FROM (VALUES {{values}}))"
    if not is_used.all():
        gone = [key[~is_used] for key in keys]
        execute_values(connection, f"DELETE FROM {name} WHERE {listed}", gone)
        columns = [column[is_used] for column in columns]
    # OR FAIL spares SQLite a journal for each statement; any failure ends the transaction anyway.
    statement = f"INSERT OR FAIL INTO {name} VALUES {{values}}"
    if may_exist:
        assignments = ", ".join(f"{value} = excluded.{value}" for value in counts.values)
        statement += f" ON CONFLICT ({', '.join(counts.keys)}) DO UPDATE SET {assignments}"
    execute_values(connection, statement, columns)


def _keep_spellings(connection: Connection, unit: str, ids: Ints, counts: Ints) -> None:
    spellings = SPELLINGS[unit]
    if unit == "char":  # a word's spelling is stored when it gets its id
        statement = (
            "INSERT OR IGNORE INTO alphabet SELECT column1, char(column1) FROM (VALUES {values})"
        )
        execute_values(connection, statement, [ids])
    if not counts.all():
        gone = is_among(spellings.c.id, ids[counts == 0].tolist())
        connection.execute(delete(spellings).where(gone))


def _tally(
    moves: dict[tuple[str, str], Counter[int]], counts: Counts, columns: list[Ints], sign: int
) -> None:
    for name, values in zip(counts.values, columns, strict=True):
        moves[counts.table.name, name].update(histogram(values).as_dict(sign))


def _move_histograms(connection: Connection, moves: dict[tuple[str, str], Counter[int]]) -> None:
    stored = schema.histograms
    driver(connection).executemany(
        f"INSERT INTO {stored.name} VALUES (?, ?, ?, ?)"
        " ON CONFLICT (counts_table, counts_column, value)"
        " DO UPDATE SET ngrams = ngrams + excluded.ngrams",
        [(*where, *move) for where, moved in moves.items() for move in moved.items() if move[1]],
    )
    connection.execute(delete(stored).where(stored.c.ngrams == 0))


def read_histogram(connection: Connection, unit: str, n: int, column: str = "count") -> Histogram:
    stored = schema.histograms.c
    query = select(stored.value, stored.ngrams).where(
        stored.counts_table == COUNTS[unit, n].table.name, stored.counts_column == column
    )
    values, ngrams = read_columns(connection, query)
    order = np.argsort(values)
    return Histogram(values[order], ngrams[order])


def read_context_histogram(connection: Connection, unit: str, n: int) -> Histogram:
    """How many contexts, of n - 1 tokens, are continued each number of times."""
    if n == 1:
        return histogram(np.array([read_histogram(connection, unit, 1).tokens]))
    return read_histogram(connection, unit, n - 1, "continued")


def count_at_rank(connection: Connection, unit: str, n: int, rank: int | None) -> int:
    """The count of the n-gram that is `rank`th most frequent; 1 if there are fewer."""
    tally = read_histogram(connection, unit, n)
    reached = np.searchsorted(np.cumsum(tally.ngrams[::-1]), np.inf if rank is None else rank)
    return int(tally.values[::-1][reached]) if reached < len(tally.values) else 1


def at_least(count: ColumnElement[Any], lowest: int) -> ColumnElement[bool]:
    if lowest < FREQUENT:
        return count >= lowest
    # SQLite uses a partial index only when the query repeats the index's own condition.
    return (count >= lowest) & (count >= literal_column(str(FREQUENT)))


def read_rows(connection: Connection, unit: str, n: int, first: int, last: int) -> list[Ints]:
    """The keys and values of the n-grams whose first token's id is from `first` to `last`."""
    counts = COUNTS[unit, n]
    lowest, highest = counts.lowest_key(first), counts.lowest_key(last + 1) - 1
    query = select(counts.table).where(counts.table.c.gram.between(lowest, highest))
    return read_columns(connection, query)


def read_ngrams(
    connection: Connection, unit: str, n: int, lowest: int = 1
) -> Iterator[tuple[list[Ints], Ints]]:
    """The token ids and counts of the n-grams seen `lowest` times or more, a batch at a time."""
    counts = COUNTS[unit, n]
    key, count = counts.table.c.gram, counts.table.c["count"]
    columns = select(*counts.table.primary_key, count)
    if lowest > 1:  # few enough for one batch
        *keys, found = read_columns(connection, columns.where(at_least(count, lowest)))
        yield counts.unpack(keys), found
        return
    done: int | None = -1
    while done is not None:
        last = connection.scalar(
            select(key).where(key > done).order_by(key).offset(_ROWS_PER_BATCH).limit(1)
        )
        batch = (
            columns.where(key > done) if last is None else columns.where(key > done, key <= last)
        )
        *keys, found = read_columns(connection, batch)
        yield counts.unpack(keys), found
        done = last


def clear(connection: Connection) -> None:
    """Drop everything that is worked out from the books' text."""
    counted = (COUNTS[unit, n].table for unit in UNITS for n in STORED_ORDERS)
    derived = (schema.histograms, schema.streams, schema.learned_words, schema.book_words)
    for table in (*counted, *SPELLINGS.values(), *derived):
        connection.execute(delete(table))
    stored = select(schema.books.c.id)
    for table in (schema.texts, schema.documents):
        connection.execute(delete(table).where(table.c.book_id.not_in(stored)))
