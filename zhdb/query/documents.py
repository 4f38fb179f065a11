"""`documents`, and the size of a selection."""

import numpy as np
from sqlalchemy import Connection

from zhdb.query.excerpts import excerpts
from zhdb.query.streams import read_samples
from zhdb.rows import Document, Listing
from zhdb.store.documents import read_documents
from zhdb.store.selection import Selection


def list_documents(
    connection: Connection, selection: Selection, limit: int | None
) -> Listing[Document]:
    total = 0
    for excerpt in excerpts(connection, selection):
        ids = (excerpt.first_id + excerpt.indexes).tolist()
        if wanted := ids[: limit and max(limit - total, 0)]:
            yield from read_documents(connection, wanted)
        total += len(ids)
    return total


def count_words(connection: Connection, selection: Selection) -> int:
    if selection.groups is None:
        return sum(book.words for book in selection.books)
    return sum(int(np.count_nonzero(s.closed())) for s in read_samples(connection, selection))
