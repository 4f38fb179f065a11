"""`keywords`: the words that one selection uses more than another does."""

from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Ints
from zhdb.errors import BadRequestError, ConflictError
from zhdb.query.ranking import best_words
from zhdb.query.streams import read_samples
from zhdb.query.terms import stopword_ids
from zhdb.rows import Keyword, Rows
from zhdb.stats import association
from zhdb.store import books
from zhdb.store.frequencies import word_totals
from zhdb.store.selection import Selection, select


def keywords(
    connection: Connection,
    names: Sequence[str] | None,
    where: str | None,
    against: Sequence[str] | None,
    against_where: str | None,
    stopwords: Collection[str],
    min_count: int,
    limit: int | None,
) -> Rows[Keyword]:
    if names is None and where is None:
        raise BadRequestError("Say whose keywords to find: name a book, or give --where.")
    target = select(connection, names, where)
    counts = _word_counts(connection, target)
    size, ids = int(counts.sum()), np.flatnonzero(counts >= max(min_count, 1))
    ids = ids[~np.isin(ids, stopword_ids(connection, stopwords))]
    inside = counts[ids]
    # The rest of the chosen books, if --where leaves any; else the other books.
    is_inside = where is not None and size < sum(book.words for book in target.books)
    around = names if is_inside else None
    if against is None and against_where is None:
        chosen = books.find_books(connection, around)
        book_ids = [book.id for book in chosen] if around else None
        outside = word_totals(connection, ids, book_ids) - inside
        other_size = sum(book.words for book in chosen) - size
    else:
        reference = _less(connection, against or around, against_where, target)
        others = _word_counts(connection, reference, len(counts))
        outside, other_size = others[ids], int(others.sum())
    if not other_size:
        subject = "the selection" if where else " and ".join(names or ())
        raise ConflictError(
            f"There is too little text: ingest another book to compare {subject} with, or "
            "choose a part with --where."
        )
    scores = association.log_likelihood(inside, size, outside, other_size)
    ratios = association.log_ratio(inside, size, outside, other_size)
    key = scores > 0
    columns = [column[key] for column in (inside, scores, outside, ratios)]
    best = best_words(connection, ids[key], scores[key], columns, limit)
    return Rows((Keyword(*row) for row in best), int(key.sum()))


def _less(
    connection: Connection, names: Sequence[str] | None, where: str | None, target: Selection
) -> Selection:
    """No text is compared with itself."""
    if target.ids is None:
        chosen = select(connection, names, where, option="--against-where")
        return chosen._replace(books=[book for book in chosen.books if book not in target.books])
    chosen = select(connection, names, "1" if where is None else where, option="--against-where")
    return chosen._replace(groups={None: np.setdiff1d(np.asarray(chosen.ids), target.ids)})


def _word_counts(connection: Connection, selection: Selection, fewest: int = 1) -> Ints:
    """By word id."""
    if selection.ids is None:
        ids, found = books.read_word_counts(connection, [book.id for book in selection.books])
        return np.bincount(ids, found, fewest).astype(np.int64)
    (sample,) = read_samples(connection, selection)
    counts = np.bincount(sample.closed(), minlength=fewest)
    counts[0] = 0
    return counts
