"""The dictionary's entries, and the words that the user has barred."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, delete, func, insert, select

from zhdb.base.arrays import Ints
from zhdb.rows import Entry
from zhdb.store.bulk import is_among, read_columns
from zhdb.store.connection import driver
from zhdb.store.schema import barred, dictionary_view, entries

# An entry's source. The view adds "discovered", for what the books have taught.
JIEBA, BASE, IMPORTED, USER, ADOPTED = "jieba", "base", "imported", "user", "adopted"
DISCOVERED = "discovered"
SOURCES = (JIEBA, BASE, IMPORTED, USER, ADOPTED, DISCOVERED)

_ROWS_PER_INSERT = 5000


class Saved(NamedTuple):
    word: str
    frequency: int
    pos: str | None
    source: str
    requested: int | None


def save_entries(
    connection: Connection,
    source: str,
    words: Sequence[str],
    frequencies: Sequence[int],
    tags: Sequence[str | None],
    requested: Sequence[int | None] | None = None,
) -> None:
    """Add or overwrite entries, given by column. Of a word listed twice, the later row stays."""
    columns = [words, frequencies, tags, *([requested] if requested else [])]
    row = f"(?, ?, ?, '{source}', {'?' if requested else 'NULL'})"
    for start in range(0, len(words), _ROWS_PER_INSERT):
        size = min(_ROWS_PER_INSERT, len(words) - start)
        values: list[object] = [None] * (size * len(columns))
        for place, column in enumerate(columns):
            values[place :: len(columns)] = column[start : start + size]
        statement = f"INSERT OR REPLACE INTO {entries.name} VALUES {','.join([row] * size)}"
        driver(connection).execute(statement, values)


def find_entries(connection: Connection, words: Iterable[str]) -> dict[str, Saved]:
    rows = connection.execute(select(entries).where(is_among(entries.c.word, words)))
    return {row.word: Saved(*row) for row in rows}


def read_entry_columns(connection: Connection) -> tuple[list[str], Ints, list[str], Ints]:
    """Words, frequencies, jieba's tags (else "") and whether the user chose each word."""
    tag = case((entries.c.source == JIEBA, func.coalesce(entries.c.pos, "")), else_="")
    is_chosen = case((entries.c.source.in_((USER, ADOPTED)), 1), else_=0)
    query = select(entries.c.word, entries.c.frequency, tag, is_chosen)
    words, frequencies, tags, chosen = read_columns(connection, query)
    return words, frequencies, tags, chosen


def total_frequency(connection: Connection) -> int:
    return connection.scalar(select(func.sum(entries.c.frequency))) or 0


def count_sources(connection: Connection) -> dict[str, int]:
    query = select(entries.c.source, func.count()).group_by(entries.c.source)
    counted = {row[0]: row[1] for row in connection.execute(query)}
    return counted | ({"barred": len(words)} if (words := read_barred(connection)) else {})


def clear_entries(connection: Connection) -> None:
    connection.execute(delete(entries))


def read_barred(connection: Connection) -> list[str]:
    return list(connection.scalars(select(barred.c.word).order_by(barred.c.word)))


def bar_words(connection: Connection, words: Sequence[str]) -> None:
    connection.execute(delete(entries).where(is_among(entries.c.word, words)))
    connection.execute(insert(barred).prefix_with("OR IGNORE"), [{"word": w} for w in words])


def unbar_words(connection: Connection, words: Sequence[str]) -> None:
    connection.execute(delete(barred).where(is_among(barred.c.word, words)))


def list_entries(
    connection: Connection,
    words: Sequence[str] | None,
    sources: Sequence[str] | None,
    limit: int | None,
) -> Iterator[Entry]:
    """The most frequent first."""
    view = dictionary_view.c
    query = select(dictionary_view).order_by(view.frequency.desc(), view.word).limit(limit)
    if words is not None:
        query = query.where(is_among(view.word, words))
    if sources is not None:
        query = query.where(view.source.in_(sources))
    return (Entry(*row) for row in connection.execute(query))


def list_frequencies(connection: Connection, sources: Sequence[str]) -> Iterable[Sequence[Any]]:
    """Word, frequency and part of speech."""
    view = dictionary_view.c
    query = select(view.word, view.frequency, view.pos).where(view.source.in_(sources))
    return connection.execute(query.order_by(view.word))
