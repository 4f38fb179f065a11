"""Rows for the words with the highest scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Floats, Ints
from zhdb.store.vocabulary import spell_ids


def best_words(
    connection: Connection,
    ids: Ints,
    scores: Floats,
    columns: Sequence[Ints | Floats],
    limit: int | None,
) -> list[tuple[Any, ...]]:
    """The word and `columns` for the highest scores, with ties in code-point order."""
    lowest = np.sort(scores)[-limit] if limit and limit < len(scores) else -np.inf
    kept = np.flatnonzero(scores >= lowest)
    words = spell_ids(connection, ids[kept])
    rows = zip((-scores[kept]).tolist(), words, *(c[kept].tolist() for c in columns), strict=True)
    return [row[1:] for row in sorted(rows)[:limit]]
