"""`compare`: Delta between each pair of groups."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.arrays import Floats
from zhdb.base.progress import notes
from zhdb.errors import ConflictError, TooLargeError
from zhdb.query.matrix import matrix
from zhdb.rows import Distance, Listing
from zhdb.stats.delta import deltas, z_scores
from zhdb.store.selection import Selection

_FEWEST_TOKENS = 2000  # in fewer, the hundredth commonest word is expected only two or three times


class Comparison(NamedTuple):
    groups: list[Any]
    scores: Floats  # a row of z-scores for each group
    distances: Floats  # see `deltas`
    unit: str
    measure: str

    def pairs(self, limit: int | None) -> Listing[Distance]:
        """The nearest first."""
        firsts, seconds = np.triu_indices(len(self.groups), 1)
        for pair in np.argsort(self.distances, kind="stable")[:limit]:
            a, b = self.groups[firsts[pair]], self.groups[seconds[pair]]
            yield Distance(a, b, float(self.distances[pair]))
        return len(self.distances)


def compare(
    connection: Connection,
    selection: Selection,
    unit: str,
    size: int,
    stopwords: Collection[str],
    measure: str,
) -> Comparison:
    if len(selection.groups or selection.books) > limits.COMPARED:
        raise TooLargeError(
            f"`compare` takes at most {limits.COMPARED:,} groups. Make larger ones with --by."
        )
    counted = matrix(connection, selection, unit, size, stopwords)
    used = np.flatnonzero(counted.sizes)
    if len(used) < 2 or not counted.words:
        raise ConflictError(
            "There is too little text: `compare` needs several groups that have words. "
            "Add books, or divide one with --by number."
        )
    if len(used) == 2:
        notes.info("Delta measures each text against the rest, so with only two it says nothing.")
    elif short := int(np.count_nonzero(counted.sizes < _FEWEST_TOKENS)):
        notes.info(
            f"{short:,} of the {len(counted.groups):,} groups have under {_FEWEST_TOKENS:,} "
            "tokens, so their distances are largely chance. Empty ones are left out."
        )
    scores = z_scores(counted.counts[used], counted.sizes[used])
    groups = [counted.groups[index] for index in used]
    return Comparison(groups, scores, deltas(scores, measure), unit, measure)
