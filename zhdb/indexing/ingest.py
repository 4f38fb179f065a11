"""Adding files: which are new books, which update a stored one, and which are refused."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import map_ahead
from zhdb.errors import BadRequestError, ConflictError, ZhdbError
from zhdb.formats.decoding import DAMAGED, Decoded, checked_encoding
from zhdb.formats.sources import Source, find_sources, storable
from zhdb.indexing.analyse import Analyzer
from zhdb.indexing.writer import NewStore, Writer, writing
from zhdb.rows import Ingested, IngestError
from zhdb.settings import SettingChanges, Settings
from zhdb.store import books
from zhdb.store.compiled import load_tables
from zhdb.store.connection import Store
from zhdb.store.state import read_state
from zhdb.text.tokenized import Analysis

_BYTES_PER_TRANSACTION = 300 * limits.MIB  # the most work that an interruption can undo
_NAMES_SHOWN = 3


class Options(NamedTuple):
    encoding: str | None
    name: str | None
    replace: bool


class _Read(NamedTuple):
    decoded: Decoded
    digest: str
    analysis: Analysis | None  # None where the text is known to be stored


def text_digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode("utf-8")).hexdigest()


def ingest(
    store: Store,
    paths: Iterable[Path | None],
    options: Options,
    changes: SettingChanges,
    progress: Progress,
) -> list[Ingested]:
    new = NewStore(Settings().changed(changes))
    checked_encoding(options.encoding)
    sources, passed_over = find_sources(paths)
    if options.name is not None:
        if len(sources) != 1 or not options.name.strip():
            raise BadRequestError("--name gives one book a name. Give it one file and a name.")
        options = options._replace(name=storable(options.name))
    if others := [name for name in passed_over if not Path(name).name.startswith(store.path.name)]:
        more = f" and {len(others) - _NAMES_SHOWN:,} more" if len(others) > _NAMES_SHOWN else ""
        notes.info(
            f"Passed over, as neither .txt nor .epub: {', '.join(others[:_NAMES_SHOWN])}{more}."
        )
    outcomes: list[Ingested] = []
    if all(source.problem for source in sources):  # a mistyped path must not create a store
        outcomes = [Ingested(source.label, "failed", reason=source.problem) for source in sources]
    for batch in _batches(sources[len(outcomes) :]):
        with writing(store, progress, new) as writer:
            _require_settings(writer.state.settings, changes)
            read = partial(_read, writer.analyzer(), books.read_digests(writer.connection), options)
            results = map_ahead(read, batch, lambda source: source.size)
            for source, result in zip(batch, results, strict=True):
                outcomes.append(_store(writer, source, result, options))
                progress("Segmenting", len(outcomes) / len(sources))
    if any(outcome.status == "failed" for outcome in outcomes):
        raise IngestError(outcomes)
    return outcomes


def analyse_file(connection: Connection, path: Path | None, encoding: str | None) -> Analysis:
    """The file as an ingest would cut it. Nothing is stored."""
    source, state = Source(path), read_state(connection)
    try:
        text = source.read(encoding).text
    except ZhdbError as error:
        raise type(error)(f"{source.label}: {error}.") from None
    analysis = Analyzer(state.settings, load_tables(connection, state)).analyse(text)
    if not analysis.words:
        raise BadRequestError(f"{source.label} has no countable text.")
    return analysis


def _batches(sources: list[Source]) -> Iterator[list[Source]]:
    batch: list[Source] = []
    size = 0
    for source in sources:
        if batch and size + source.size > _BYTES_PER_TRANSACTION:
            yield batch
            batch, size = [], 0
        batch.append(source)
        size += source.size
    if batch:
        yield batch


def _require_settings(stored: Settings, changes: SettingChanges) -> None:
    if (asked := stored.changed(changes)) != stored:
        raise ConflictError(
            f"This store counts with {stored}, not {asked}. "
            "Leave the settings out, or change them for every book with `zhdb rebuild`."
        )


def _read(analyzer: Analyzer, stored: set[str], options: Options, source: Source) -> _Read | str:
    """The file's text and tokens, or the reason why it cannot be read."""
    try:
        decoded = source.read(options.encoding)
    except ZhdbError as error:
        return str(error)
    digest = text_digest(decoded.text)
    return _Read(decoded, digest, None if digest in stored else analyzer.analyse(decoded.text))


def _store(writer: Writer, source: Source, read: _Read | str, options: Options) -> Ingested:
    if isinstance(read, str):
        return Ingested(source.label, "failed", reason=read)
    connection, (text, encoding, damaged) = writer.connection, read.decoded
    if twins := books.books_with(connection, "digest", read.digest):
        return Ingested(source.label, "skipped", twins[0].name)
    # The text may have been stored when the batch began, and replaced since.
    analysis = read.analysis or writer.analyzer().analyse(text)
    if not analysis.words:
        return Ingested(source.label, "failed", reason="it has no countable text")

    location = source.location
    column, value = ("name", options.name) if options.name else ("path", location)
    earlier = books.books_with(connection, column, value) if value else []
    extended = [book for book in earlier if _extends(text, books.read_text(connection, book.id))]
    status: Literal["added", "updated", "replaced"]
    if extended or (options.replace and len(earlier) == 1):
        book_id, name = (extended or earlier)[0][:2]
        status = "updated" if extended else "replaced"
        writer.withdraw(book_id)
    elif earlier:
        return Ingested(source.label, "failed", reason=_refusal(earlier))
    else:
        book_id, name, status = None, options.name or _free_name(writer, source), "added"
    fields = {"name": name, "digest": read.digest, "path": location, "encoding": encoding}
    writer.add(books.save_text(connection, book_id, text, damaged=damaged, **fields), analysis)
    return Ingested(
        source.label,
        status,
        name,
        encoding=encoding,
        chars=analysis.tokenized.chars,
        words=analysis.tokenized.words,
        damaged=damaged,
        private_use=analysis.private_use,
        ignored=analysis.ignored,
    )


def _extends(text: str, stored: str) -> bool:
    """The stored text may end in half a character, if its download was cut short."""
    return text.lstrip().startswith(stored.strip().rstrip(DAMAGED))


def _refusal(earlier: list[books.Stored]) -> str:
    names = " and ".join(f"'{book.name}'" for book in earlier)
    replace = "--replace" if len(earlier) == 1 else "--replace with --name"
    return (
        f"its text differs from that of {names}, of which the store may hold the only copy; "
        f"use {replace} to overwrite that, or a new --name to keep both"
    )


def _free_name(writer: Writer, source: Source) -> str:
    stem, folder = source.stem, Path(source.location or "").parent.name
    names = itertools.chain(
        [stem],
        [f"{stem} ({folder})"] if folder else [],
        (f"{stem} ({n})" for n in itertools.count(2)),
    )
    return next(name for name in names if not books.books_with(writer.connection, "name", name))
