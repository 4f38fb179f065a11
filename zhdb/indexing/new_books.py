"""A book on its way in: its first reading, and saving it once it is analysed."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from zhdb.errors import BadRequestError, ZhdbError
from zhdb.formats.records import is_table
from zhdb.formats.sources import Source
from zhdb.indexing import audit
from zhdb.indexing.plan import Step
from zhdb.indexing.reading import Block, FilesReading, Reading, TextReading, naming
from zhdb.indexing.record_reading import RecordsReading
from zhdb.indexing.writer import Writer
from zhdb.rows import Ingested
from zhdb.store import books, documents, parts
from zhdb.text.tokenized import Analysis

NO_TEXT = "it has no countable text"


class Options(NamedTuple):
    encoding: str | None
    name: str | None = None
    replace: bool = False
    include: Sequence[str] | None = None
    text_column: str | None = None
    chapters: str | None = None
    fields: Mapping[str, Any] | None = None


@dataclass
class NewBook:
    """One file, or the files that --name joins."""

    sources: list[Source]
    reading: Reading
    outcome: Ingested | None = None

    @property
    def label(self) -> str:
        return _label(self.sources)

    @property
    def location(self) -> str | None:
        first, *more = self.sources
        return None if more or first.called else first.location

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)

    def refuse(self, reason: str | None) -> None:
        self.outcome = Ingested(self.label, "failed", reason=reason)


def _label(sources: list[Source]) -> str:
    return sources[0].label + (f" and {len(sources) - 1:,} more" if len(sources) > 1 else "")


def first_reading(options: Options, keep: bool, sources: list[Source]) -> NewBook | Ingested:
    """Unless `keep`, a file is read again when its turn comes."""
    reading: Reading
    try:
        tables = [s for s in sources if options.text_column or _is_table(s, sources)]
        if tables and len(tables) < len(sources):
            raise BadRequestError(f"--name cannot join text files with a table, {tables[0].label}")
        if options.chapters is not None and (tables or len(sources) > 1):
            raise BadRequestError("--chapters divides one text file, not records or joined files")
        if tables:
            reading = RecordsReading(sources, options.encoding, options.text_column)
        elif len(sources) > 1:
            reading = FilesReading(sources, options.encoding, keep)
        else:
            reading = TextReading(sources[0], options.encoding, keep)
            if reading.markup and reading.is_blank and not sources[0].is_named:
                return Ingested(_label(sources), "skipped", reason="it holds only markup")
    except ZhdbError as error:
        return Ingested(_label(sources), "failed", reason=str(error))
    return NewBook(sources, reading)


def _is_table(source: Source, among: list[Source]) -> bool:
    with naming(source, among):
        return is_table(source)


def save(
    writer: Writer,
    file: NewBook,
    step: Step,
    pattern: str | None,
    analysed: Iterator[tuple[Block, Analysis]],
    name: str | None,
) -> None:
    connection, reading, old = writer.connection, file.reading, step.overwrites
    name = old.name if old else name or _free_name(writer, file.sources[0])
    if old:
        writer.withdraw(old)
    book_id = books.save_book(
        connection,
        old.id if old else None,
        name=name,
        path=file.location,
        chapter_pattern=pattern,
        **{
            key: getattr(reading, key)
            for key in ("digest", "encoding", "damaged", "kind", "columns")
        },
    )
    totals: Any = Counter()
    warnings: tuple[str, ...] = ()
    for block, analysis in analysed:
        key = parts.add_text(connection, book_id, block.part)
        documents.add_documents(connection, key, block.titles, block.fields)
        totals.update(audit.figures(analysis))
        warnings = warnings or audit.advertisement_warnings(block.part.text, writer.state.settings)
        if pattern and len(block.titles) == 1 and reading.kind == "text":
            warnings += ("--chapters found fewer than two headings, so it is one document.",)
        writer.add(key, analysis)
    if not totals["words"] and not old:
        writer.remove(books.books_with(connection, "name", name)[0])
        file.refuse(NO_TEXT)
        return
    file.outcome = Ingested(
        file.label,
        step.status,
        name,
        encoding=reading.encoding,
        damaged=reading.damaged,
        markup=reading.markup,
        warnings=reading.warnings + warnings,
        kind=reading.kind,
        text_column=reading.text_column,
        **totals,
    )


def _free_name(writer: Writer, source: Source) -> str:
    stem, folder = source.stem, "" if source.called else Path(source.location or "").parent.name
    names = itertools.chain(
        [stem],
        [f"{stem} ({folder})"] if folder else [],
        (f"{stem} ({n})" for n in itertools.count(2)),
    )
    return next(name for name in names if not books.books_with(writer.connection, "name", name))
