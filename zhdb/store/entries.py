"""The dictionary's entries, and the words that the user has barred."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, case, delete, func, insert, select

from zhdb.base.arrays import pack_fields
from zhdb.dictionary.entries import ADOPTED, JIEBA, USER, Saved
from zhdb.dictionary.jieba_data import TAG
from zhdb.dictionary.lexicon import UNLISTED, Entries
from zhdb.rows import Entry
from zhdb.store.bulk import as_json, execute_values, is_among, read_columns
from zhdb.store.schema import barred, dictionary_view, entries
from zhdb.text.spans import Spans

_ENTRIES_PER_STEP = 1 << 16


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
    statement = (
        f"INSERT OR FAIL INTO {entries.name} VALUES {{values}} ON CONFLICT (word) DO UPDATE SET "
        + ", ".join(f"{name} = excluded.{name}" for name in entries.columns.keys()[1:])
    )
    # In the table's own order, so that each of its pages is written once.
    spans = Spans.of(words)
    order = np.argsort(
        pack_fields([spans.firsts, spans.points[spans.starts + 1]], 21), kind="stable"
    )
    for start in range(0, len(order), _ENTRIES_PER_STEP):
        some = order[start : start + _ENTRIES_PER_STEP].tolist()
        execute_values(connection, statement, [[c[i] for i in some] for c in columns], row)


def find_entries(connection: Connection, words: Iterable[str]) -> dict[str, Saved]:
    listed = func.json_each(as_json(words)).table_valued("value")
    rows = connection.execute(
        select(entries).select_from(listed).join(entries, entries.c.word == listed.c.value)
    )
    return {row.word: Saved(*row) for row in rows}


def read_entries(connection: Connection, repeated_frequency: int) -> Entries:
    """The whole dictionary, and after it the barred words."""
    tag = case((entries.c.source == JIEBA, func.coalesce(entries.c.pos, "")), else_="")
    is_chosen = case((entries.c.source.in_((USER, ADOPTED)), 1), else_=0)
    query = select(entries.c.word, entries.c.frequency, tag, is_chosen)
    words, frequencies, tags, chosen = read_columns(connection, query)
    removed = read_barred(connection)
    return Entries(
        Spans.of(words + removed),
        np.append(frequencies, np.full(len(removed), UNLISTED)),
        np.array(tags + [""] * len(removed), TAG),
        np.append(chosen, np.zeros(len(removed))).astype(np.bool_),
        repeated_frequency,
    )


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
