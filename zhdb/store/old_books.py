"""Giving the books of a format 0001 store their chapters. No count changes."""

from sqlalchemy import Connection, select, update

from zhdb.store import books, documents, parts, schema
from zhdb.store.vocabulary import read_spellings
from zhdb.text.chapters import divide
from zhdb.text.documents import document_offsets, place_documents
from zhdb.text.spans import Spans, Speller
from zhdb.text.tokenized import unpack_marks


def divide_old_books(connection: Connection) -> None:
    divided = set(connection.scalars(select(schema.documents.c.book_id).distinct()))
    old = [book for book in books.find_books(connection) if book.id not in divided]
    if not old:
        return
    ids, words = read_spellings(connection)
    letters = Speller(Spans.of(words), ids).lengths
    for book in old:
        key = parts.Key(book.id, 1)
        part, titles = divide(parts.read_text(connection, key), book.name)
        offsets = document_offsets(part, parts.read_reflowed(connection, key))
        starts, _ = unpack_marks(parts.read_marks(connection, key))
        places = place_documents(offsets, starts, parts.read_stream(connection, key), letters)
        for table, values in (
            (schema.texts, {"chapters": part.chapters}),
            (schema.streams, {"places": parts.packed_places(places)}),
            (schema.learned_words, {}),
        ):
            change = update(table).where(table.c.book_id == book.id)
            connection.execute(change.values(part=part.first, **values))
        documents.add_documents(connection, parts.Key(book.id, part.first), titles, None)
        documents.save_sizes(connection, parts.Key(book.id, part.first), places)
