"""The n-gram tables: the one way in which they change, and their histograms."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, func, literal_column, select

from zhdb.base.arrays import Ints, pack_fields, unpack_fields
from zhdb.base.progress import Progress
from zhdb.base.threads import map_ahead, run_ahead
from zhdb.errors import MismatchError
from zhdb.stats.entropy import Histogram, histogram
from zhdb.stats.ngrams import Change
from zhdb.store import schema, singles
from zhdb.store.bulk import execute_values, is_among, parse_integers, read_columns
from zhdb.store.connection import driver
from zhdb.store.schema import COUNTS, FREQUENT, SPELLINGS, Counts

_ROWS_PER_BATCH = 250_000

_Moves = dict[tuple[str, str], Counter[int]]  # of the histograms, by table and column


class _Stored(NamedTuple):
    """What the store has for the n-grams of a change."""

    in_rows: list[Ints]  # their values, or 0 where there is no row
    blocks: tuple[Ints, singles.Fetched] | None = None  # see `singles.find_blocks`


class _Update(NamedTuple):
    """What a change comes to."""

    unit: str
    change: Change
    moves: list[Counter[int]]  # of the histogram of each column
    rows: list[Ints]  # to write, by column
    unrowed: list[Ints]  # the keys of the rows to delete
    blocks: tuple[singles.Blocks, Ints] | None  # of trigrams: those to write, and keys to delete


def apply_changes(
    connection: Connection,
    changes: Iterable[tuple[str, Change]],
    progress: Progress,
    committed: Connection | None = None,
) -> None:
    """Add signed changes to the counts. No n-gram may come twice.

    An n-gram whose count reaches 0 is deleted, and with a unigram goes its spelling. A trigram
    whose count is 1 goes into a block. A store of the first format has those as rows, until
    they change. `committed` is another connection with the same counts, for the other core to read.
    """
    was_empty = _is_empty(connection)
    moves: _Moves = defaultdict(Counter)

    def read() -> Generator[tuple[str, Change, _Stored], None, None]:
        for unit, change in changes:
            nothing = _Stored([np.zeros_like(values) for values in change.values])
            yield (
                unit,
                change,
                nothing if was_empty else _read_stored(committed or connection, unit, change),
            )

    # The other core works out what to write, while this one writes.
    jobs = run_ahead(read(), 4) if committed else read()
    with closing(jobs):
        for update in map_ahead(lambda job: _update(*job), jobs):
            _write(connection, update, moves, may_exist=not was_empty)
            if len(update.change.tokens) == 1:
                progress(f"Writing {update.unit} counts", update.change.done)
    _move_histograms(connection, moves)


def _write(connection: Connection, update: _Update, moves: _Moves, may_exist: bool) -> None:
    counts = COUNTS[update.unit, len(update.change.tokens)]
    for column, moved in zip(counts.values, update.moves, strict=True):
        moves[counts.table.name, column].update(moved)
    _write_rows(connection, counts, update.rows, update.unrowed, may_exist)
    if update.blocks:
        singles.write_blocks(connection, counts, *update.blocks)
    if len(update.change.tokens) == 1:
        _keep_spellings(connection, update.unit, update.change.tokens[0], update.unrowed[0])


def _read_stored(connection: Connection, unit: str, change: Change) -> _Stored:
    counts = COUNTS[unit, len(change.tokens)]
    in_rows = _read_values(connection, counts, counts.pack(change.tokens))
    if len(change.tokens) < 3:
        return _Stored(in_rows)
    is_near = (in_rows[0] == 0) | (in_rows[0] + change.values[0] == 1)
    pairs = pack_fields([place[is_near] for place in change.tokens[:2]], counts.bits)
    return _Stored(in_rows, singles.find_blocks(connection, counts, pairs))


def _update(unit: str, change: Change, stored: _Stored) -> _Update:
    counts, (tokens, deltas, _) = COUNTS[unit, len(change.tokens)], change
    old, blocks = stored.in_rows, None
    if len(tokens) == 3:
        trigrams = singles.Singles(pack_fields(tokens[:2], counts.bits), tokens[2])
        before, written, emptied = singles.with_change(
            counts, stored.blocks, trigrams, deltas[0], old[0]
        )
        old, blocks = [before], (written, emptied)
    new = [before + delta for before, delta in zip(old, deltas, strict=True)]
    if min(values.min() for values in new) < 0:
        raise MismatchError
    moves = [Counter(histogram(values).as_dict()) for values in new]
    for moved, values in zip(moves, old, strict=True):
        moved.subtract(histogram(values).as_dict())
    keys, is_row = counts.pack(tokens), new[0] > (1 if blocks else 0)
    rows, gone = np.flatnonzero(is_row), np.flatnonzero(~is_row & (stored.in_rows[0] > 0))
    columns = [column.take(rows) for column in (*keys, *new)]
    return _Update(unit, change, moves, columns, [key[gone] for key in keys], blocks)


def _is_empty(connection: Connection) -> bool:
    return connection.execute(select(COUNTS["word", 1].table).limit(1)).first() is None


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
    connection: Connection, counts: Counts, columns: list[Ints], gone: list[Ints], may_exist: bool
) -> None:
    name, picked = counts.table.name, ", ".join(f"column{i}" for i in range(1, len(gone) + 1))
    listed = f"({', '.join(counts.keys)}) IN (SELECT {picked} FROM (VALUES {{values}}))"
    execute_values(connection, f"DELETE FROM {name} WHERE {listed}", gone)
    # OR FAIL spares SQLite a journal for each statement; any failure ends the transaction anyway.
    statement = f"INSERT OR FAIL INTO {name} VALUES {{values}}"
    if may_exist:
        assignments = ", ".join(f"{value} = excluded.{value}" for value in counts.values)
        statement += f" ON CONFLICT ({', '.join(counts.keys)}) DO UPDATE SET {assignments}"
    execute_values(connection, statement, columns)


def _keep_spellings(connection: Connection, unit: str, ids: Ints, gone: Ints) -> None:
    spellings = SPELLINGS[unit]
    if unit == "char":  # a word's spelling is stored when it gets its id
        statement = (
            "INSERT OR IGNORE INTO alphabet SELECT column1, char(column1) FROM (VALUES {values})"
        )
        execute_values(connection, statement, [ids])
    if len(gone):
        connection.execute(delete(spellings).where(is_among(spellings.c.id, gone.tolist())))


def _move_histograms(connection: Connection, moves: _Moves) -> None:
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
    rows = read_columns(connection, query)
    if n < 3:
        return rows
    tokens, ones = _as_rows(counts, singles.read_range(connection, counts, first, last))
    return [np.append(*both) for both in zip(rows, (*counts.pack(tokens), ones), strict=True)]


def _as_rows(counts: Counts, some: singles.Singles) -> tuple[list[Ints], Ints]:
    return [*unpack_fields(some.pairs, 2, counts.bits), some.thirds], np.ones_like(some.pairs)


def count_ngrams(connection: Connection, unit: str, n: int) -> int:
    counts = COUNTS[unit, n]
    rows = connection.scalar(select(func.count()).select_from(counts.table)) or 0
    blocks = singles.read_all(connection, counts) if n == 3 else ()
    return rows + sum(len(some.pairs) for some in blocks)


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
    if n == 3:
        yield from (_as_rows(counts, some) for some in singles.read_all(connection, counts))


def clear(connection: Connection) -> None:
    """Drop everything that is worked out from the books' text."""
    counted = [*(counts.table for counts in COUNTS.values()), *schema.SINGLES]
    derived = (schema.histograms, schema.streams, schema.learned_words, schema.book_words)
    for table in (*counted, *SPELLINGS.values(), *derived):
        connection.execute(delete(table))
    stored = select(schema.books.c.id)
    for table in (schema.texts, schema.documents):
        connection.execute(delete(table).where(table.c.book_id.not_in(stored)))
