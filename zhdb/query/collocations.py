"""`collocations`: the words that stand near a word."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from zhdb.base.progress import notes
from zhdb.query.ranking import best_words
from zhdb.query.terms import query_ids
from zhdb.rows import Collocate
from zhdb.stats import association
from zhdb.store import books, frequencies
from zhdb.store.vocabulary import highest_id


def collocations(
    connection: Connection,
    word: str,
    names: Sequence[str] | None,
    window: int,
    measure: str,
    min_count: int,
    limit: int | None,
) -> list[Collocate]:
    node, chosen = query_ids(connection, word), books.find_books(connection, names)
    if node is None:
        notes.info(f"No book has '{word}' as a word. `zhdb segment` shows how it is cut.")
        return []
    beside = np.zeros(highest_id(connection) + 1, np.int64)
    node_count = 0
    for book in chosen:
        stream = books.read_stream(connection, book.id)
        starts = association.find_sequence(stream, node)
        node_count += len(starts)
        np.add.at(beside, association.window_tokens(stream, starts, len(node), window), 1)
    ids = np.flatnonzero(beside >= min_count)
    together, slots, size = beside[ids], int(beside.sum()), sum(book.words for book in chosen)
    if not len(ids):
        notes.info(f"No word stands near '{word}' {min_count} times. Try a lower --min-count.")
        return []
    totals = frequencies.word_totals(connection, ids, [b.id for b in chosen] if names else None)
    # Windows may overlap, so a word can be seen in them more often than it occurs.
    outside = np.maximum(totals - together, 0)
    scores = {
        "logdice": association.log_dice(together, node_count, totals),
        "log-likelihood": association.log_likelihood(
            together, slots, outside, max(size - slots, int(outside.max()))
        ),
        "pmi": association.pointwise_information(together, slots, totals, size),
    }
    columns = (together, scores[measure], totals, *scores.values())
    return [Collocate(*row) for row in best_words(connection, ids, scores[measure], columns, limit)]
