"""Reading the public views whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from zhdb.base.arrays import Ints
from zhdb.store.counts import read_ngrams
from zhdb.store.schema import COUNTS, VIEWS
from zhdb.store.vocabulary import read_spellings

VIEW_NAMES = tuple(VIEWS)

_NGRAM_VIEWS = {counts.view.name: key for key, counts in COUNTS.items()}
_ROWS_PER_BATCH = 100_000


class Coded(NamedTuple):
    """A column of text, as indexes into a list that is the same in every batch."""

    texts: list[str]
    indexes: Ints


def view_columns(name: str) -> dict[str, type]:
    return {column.name: column.type.python_type for column in VIEWS[name].columns}


def read_view(connection: Connection, name: str) -> Iterator[list[Coded | Ints | Sequence[object]]]:
    """By column, a batch of rows at a time."""
    if name not in _NGRAM_VIEWS:
        for rows in connection.execute(select(VIEWS[name])).partitions(_ROWS_PER_BATCH):
            yield list(zip(*rows, strict=True))
        return
    # The view's joins would make millions of strings, far more slowly than the caller can.
    unit, n = _NGRAM_VIEWS[name]
    ids, texts = read_spellings(connection, unit)
    indexes = np.zeros(ids.max(initial=0) + 1, np.int32)
    indexes[ids] = np.arange(len(ids))
    for tokens, counts in read_ngrams(connection, unit, n):
        yield [*(Coded(texts, indexes[place]) for place in tokens), counts]
