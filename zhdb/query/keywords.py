"""`keywords`: the words that one book uses more than others do."""

from collections.abc import Sequence

from sqlalchemy import Connection

from zhdb.errors import ConflictError
from zhdb.query.ranking import best_words
from zhdb.rows import Keyword
from zhdb.stats import association
from zhdb.store import books
from zhdb.store.frequencies import word_totals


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
        raise ConflictError(
            f"There is too little text: ingest another book to compare {name} with."
        )
    ids, inside = books.read_word_counts(connection, [book.id])
    ids, inside = ids[inside >= min_count], inside[inside >= min_count]
    if reference:
        outside = word_totals(connection, ids, [other.id for other in others])
    else:
        outside = word_totals(connection, ids) - inside
    scores = association.log_likelihood(inside, book.words, outside, other_size)
    ratios = association.log_ratio(inside, book.words, outside, other_size)
    key = scores > 0
    columns = [column[key] for column in (inside, scores, outside, ratios)]
    return [Keyword(*row) for row in best_words(connection, ids[key], scores[key], columns, limit)]
