"""`matrix`: the counts of the commonest words or characters in each group."""

from collections.abc import Collection
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.arrays import BOUNDARY, Ints, Stream
from zhdb.errors import TooLargeError
from zhdb.query.streams import load_streams, read_samples
from zhdb.query.terms import stopword_ids
from zhdb.rows import Cell, Listing
from zhdb.store.selection import Selection
from zhdb.store.vocabulary import spell_ids


class Matrix(NamedTuple):
    groups: list[Any]
    words: list[str]  # the commonest first
    counts: Ints  # a row for each group
    sizes: Ints  # all the tokens of each group

    def cells(self, limit: int | None) -> Listing[Cell]:
        cells = (
            Cell(group, word, count, count / size * 1e6 if size else 0.0)
            for group, counts, size in zip(
                self.groups, self.counts, self.sizes.tolist(), strict=True
            )
            for word, count in zip(self.words, counts.tolist(), strict=True)
        )
        yield from islice(cells, limit)
        return self.counts.size


def matrix(
    connection: Connection, selection: Selection, unit: str, size: int, stopwords: Collection[str]
) -> Matrix:
    """A selection that is not grouped is grouped by book."""
    groups, streams = _streams(connection, selection, unit)
    totals = np.zeros(max((int(s.max(initial=0)) for s in streams), default=0) + 1, np.int64)
    for stream in streams:
        np.add.at(totals, stream, 1)
    dropped = stopword_ids(connection, stopwords, unit)
    totals[np.append(dropped[dropped < len(totals)], BOUNDARY)] = 0
    ids, words = _commonest(connection, totals, unit, size)
    if len(groups) * len(ids) > limits.CELLS:
        raise TooLargeError(
            f"{len(groups):,} groups of {len(ids):,} words pass the limit of "
            f"{limits.CELLS:,} counts."
        )
    columns = np.full(len(totals), len(ids))  # the last column takes all other words
    columns[ids] = np.arange(len(ids))
    counts = np.zeros((len(groups), len(ids) + 1), np.int64)
    for row, stream in zip(counts, streams, strict=True):
        row += np.bincount(columns.take(stream), minlength=len(row))
    return Matrix(groups, words, counts[:, :-1], np.array(list(map(np.count_nonzero, streams))))


def _streams(
    connection: Connection, selection: Selection, unit: str
) -> tuple[list[Any], list[Stream]]:
    if unit == "word":
        samples = read_samples(connection, selection, by_book=True)
    else:
        words = load_streams(connection, selection, by_book=True)
        samples = [words.as_unit(sample, unit) for sample in words.samples]
    return [sample.label for sample in samples], [sample.closed() for sample in samples]


def _commonest(
    connection: Connection, totals: Ints, unit: str, size: int
) -> tuple[list[int], list[str]]:
    """Ties are in code-point order, so that the order of ingests does not matter."""
    lowest = np.partition(totals, -size)[-size] if size < len(totals) else 0
    ids = np.flatnonzero(totals >= max(lowest, 1))
    rows = zip((-totals[ids]).tolist(), spell_ids(connection, ids, unit), ids.tolist(), strict=True)
    best = sorted(rows)[:size]
    return [row[2] for row in best], [row[1] for row in best]
