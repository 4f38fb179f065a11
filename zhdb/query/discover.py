"""`discover`: the words that the books use and the dictionary lacks."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection

from zhdb.base.progress import Progress
from zhdb.base.threads import map_ahead
from zhdb.query.excerpts import excerpts
from zhdb.rows import Discovery, Rows
from zhdb.segment.discovery import Sightings, pool_sightings, sight_words
from zhdb.settings import Settings
from zhdb.store import books, parts
from zhdb.store.compiled import load_tables
from zhdb.store.selection import Selection
from zhdb.store.state import read_state
from zhdb.text.cleaning import clean

_VOLUME_CHARS = 300_000  # shorter books are studied together, as chapters of one would be

Volume = list[tuple[books.Stored, str]]


def discover(
    connection: Connection,
    selection: Selection,
    min_count: int,
    limit: int | None,
    progress: Progress,
    only: Collection[str] | None = None,
) -> Rows[Discovery]:
    state = read_state(connection)
    # Whatever the store counts by, new words show best against the punctuation.
    settings = Settings(script=state.settings.script, ignore=state.settings.ignore)
    tables = load_tables(connection, state)

    def study(texts: Volume) -> Sightings:
        return sight_words(
            tables, {book.id: clean(text, settings, book.kind).points for book, text in texts}
        )

    sightings, done, total = [], 0, sum(book.chars for book in selection.books)
    for sighted in map_ahead(study, _volumes(connection, selection)):
        sightings.append(sighted)
        done += int(sighted.char_counts[1].sum())
        progress("Looking for words", min(done / max(1.3 * total, 1), 1))
    found = (
        [row for row in pool_sightings(sightings) if row.count >= min_count] if sightings else []
    )
    found = found if only is None else [row for row in found if row.word in only]
    return Rows(sorted(found, key=lambda row: (-row.score, row.word))[:limit], len(found))


def _volumes(connection: Connection, selection: Selection) -> Iterator[Volume]:
    short: dict[books.Stored, str] = {}
    size = 0
    for excerpt in excerpts(connection, selection):
        read = parts.read_text if selection.ids is None else parts.read_reflowed
        book, (text, _) = excerpt.book, excerpt.cut(read(connection, excerpt.key))
        chars = book.chars if selection.ids is None and book.kind == "text" else len(text)
        if chars >= _VOLUME_CHARS:
            yield [(book, text)]
            continue
        short[book], size = short.get(book, "") + text, size + chars
        if size >= _VOLUME_CHARS:
            yield list(short.items())
            short, size = {}, 0
    if short:
        yield list(short.items())
