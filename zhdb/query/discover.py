"""`discover`: the words that the books use and the dictionary lacks."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from zhdb.base.progress import Progress
from zhdb.base.threads import map_ahead
from zhdb.rows import Discovery
from zhdb.segment.discovery import Sightings, pool_sightings, sight_words
from zhdb.settings import Settings
from zhdb.store import books
from zhdb.store.compiled import load_tables
from zhdb.store.state import read_state
from zhdb.text.cleaning import clean

_VOLUME_CHARS = 300_000  # shorter books are studied together, as chapters of one would be


def discover(
    connection: Connection,
    names: Sequence[str] | None,
    min_count: int,
    limit: int | None,
    progress: Progress,
) -> list[Discovery]:
    state = read_state(connection)
    chosen = books.find_books(connection, names)
    # Whatever the store counts by, new words show best against the punctuation.
    settings = Settings(script=state.settings.script, ignore=state.settings.ignore)
    tables = load_tables(connection, state)

    def study(texts: dict[int, str]) -> Sightings:
        return sight_words(tables, {key: clean(t, settings).points for key, t in texts.items()})

    volumes = list(_volumes(chosen))
    texts = (
        {book.id: books.read_text(connection, book.id) for book in volume} for volume in volumes
    )
    sightings = []
    for sighted in map_ahead(study, texts):
        sightings.append(sighted)
        progress("Looking for words", len(sightings) / len(volumes))
    found = (
        [row for row in pool_sightings(sightings) if row.count >= min_count] if sightings else []
    )
    return sorted(found, key=lambda row: (-row.score, row.word))[:limit]


def _volumes(chosen: list[books.Stored]) -> Iterator[list[books.Stored]]:
    short: list[books.Stored] = []
    for book in chosen:
        if book.chars >= _VOLUME_CHARS:
            yield [book]
            continue
        short.append(book)
        if sum(book.chars for book in short) >= _VOLUME_CHARS:
            yield short
            short = []
    if short:
        yield short
