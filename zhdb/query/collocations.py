"""`collocations`: the words that stand near a word."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import Connection

from zhdb.base.progress import notes
from zhdb.query.excerpts import excerpts
from zhdb.query.ranking import best_words
from zhdb.query.streams import read_samples
from zhdb.query.terms import query_ids, stopword_ids
from zhdb.rows import Collocate, Rows
from zhdb.stats import association
from zhdb.store import frequencies
from zhdb.store.selection import Selection
from zhdb.store.vocabulary import highest_id


def collocations(
    connection: Connection,
    word: str,
    selection: Selection,
    window: int,
    side: str,
    stopwords: Collection[str],
    measure: str,
    min_count: int,
    limit: int | None,
) -> Rows[Collocate]:
    node, chosen = query_ids(connection, word), selection.books
    if node is None:
        notes.info(f"No book has '{word}' as a word. `zhdb segment` shows how it is cut.")
        return Rows([], 0)
    beside = np.zeros(highest_id(connection) + 1, np.int64)
    node_count = 0
    own = None if selection.ids is None else read_samples(connection, selection)[0].closed()
    whole = (excerpt.stream for excerpt in excerpts(connection, selection))
    for stream in whole if own is None else [own]:
        starts = association.find_sequence(stream, node)
        node_count += len(starts)
        if len(starts):
            np.add.at(beside, association.window_tokens(stream, starts, len(node), window, side), 1)
    slots, size = int(beside.sum()), sum(book.words for book in chosen)
    beside[stopword_ids(connection, stopwords)] = 0  # they still take up their places in the window
    ids = np.flatnonzero(beside >= min_count)
    together = beside[ids]
    if not len(ids):
        notes.info(f"No word stands near '{word}' {min_count} times. Try a lower --min-count.")
        return Rows([], 0)
    if own is None:
        book_ids = None if selection.is_everything else [book.id for book in chosen]
        totals = frequencies.word_totals(connection, ids, book_ids)
    else:
        totals, size = np.bincount(own)[ids], int(np.count_nonzero(own))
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
    best = best_words(connection, ids, scores[measure], columns, limit)
    return Rows((Collocate(*row) for row in best), len(ids))
