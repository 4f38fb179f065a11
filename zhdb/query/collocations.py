"""Collocations of a word, and the keywords of a book."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Floats, Ints
from zhdb.base.progress import notes
from zhdb.errors import ZhdbError
from zhdb.query.kwic import query_ids
from zhdb.rows import Collocate, Keyword
from zhdb.stats import association
from zhdb.store import books, frequencies
from zhdb.store.vocabulary import highest_id, spell_ids

MEASURES = ("logdice", "log-likelihood", "pmi")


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
    node_uses = 0
    for book in chosen:
        stream = books.read_stream(connection, book.id)
        starts = association.find_sequence(stream, node)
        node_uses += len(starts)
        np.add.at(beside, association.window_tokens(stream, starts, len(node), window), 1)
    ids = np.flatnonzero(beside >= min_count)
    together, slots, size = beside[ids], int(beside.sum()), sum(book.words for book in chosen)
    if not len(ids):
        notes.info(f"No word stands near '{word}' {min_count} times. Try a lower --min-count.")
        return []
    uses = _uses(connection, ids, chosen if names else None)
    # Windows may overlap, so a word can be seen in them more often than it occurs.
    outside = np.maximum(uses - together, 0)
    scores = {
        "logdice": association.log_dice(together, node_uses, uses),
        "log-likelihood": association.log_likelihood(
            together, slots, outside, max(size - slots, int(outside.max()))
        ),
        "pmi": association.pointwise_information(together, slots, uses, size),
    }
    columns = (together, scores[measure], uses, *scores.values())
    return [Collocate(*row) for row in _best(connection, ids, scores[measure], columns, limit)]


def keywords(
    connection: Connection,
    name: str,
    reference: Sequence[str] | None,
    min_count: int,
    limit: int | None,
) -> list[Keyword]:
    (book,) = books.find_books(connection, [name])
    others = [other for other in books.find_books(connection, reference) if other != book]
    other_size = sum(other.words for other in others)
    if not other_size:
        raise ZhdbError(f"There is too little text: ingest another book to compare {name} with.")
    ids, inside = books.read_word_counts(connection, [book.id])
    ids, inside = ids[inside >= min_count], inside[inside >= min_count]
    outside = _uses(connection, ids, others) if reference else _uses(connection, ids, None) - inside
    scores = association.log_likelihood(inside, book.words, outside, other_size)
    ratios = association.log_ratio(inside, book.words, outside, other_size)
    key = scores > 0
    columns = [column[key] for column in (inside, scores, outside, ratios)]
    return [Keyword(*row) for row in _best(connection, ids[key], scores[key], columns, limit)]


def _uses(connection: Connection, ids: Ints, chosen: list[books.Stored] | None) -> Ints:
    """How often these books, or all, use each word."""
    if chosen is None:
        return frequencies.word_totals(connection, ids)
    word_ids, counts = books.read_word_counts(connection, [book.id for book in chosen])
    return np.bincount(word_ids, counts, ids.max(initial=0) + 1)[ids].astype(np.int64)


def _best(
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
