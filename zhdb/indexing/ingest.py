"""Adding files: read them all, plan what becomes of each, and then store them."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.patterns import checked_pattern
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import map_ahead
from zhdb.errors import BadRequestError, ConflictError, ZhdbError
from zhdb.formats.decoding import DAMAGED, checked_encoding
from zhdb.formats.records import is_table
from zhdb.formats.sources import Source, find_sources, in_natural_order, storable
from zhdb.indexing import audit
from zhdb.indexing.analyse import Analyzer
from zhdb.indexing.new_books import NO_TEXT, NewBook, Options, first_reading, save
from zhdb.indexing.plan import Incoming, Step, plan
from zhdb.indexing.reading import Block
from zhdb.indexing.record_reading import RecordsReading
from zhdb.indexing.writer import NewStore, Writer, writing
from zhdb.rows import Ingested, IngestError
from zhdb.settings import SettingChanges, Settings
from zhdb.store import books, documents, parts
from zhdb.store.compiled import load_tables
from zhdb.store.connection import Store
from zhdb.store.state import read_state
from zhdb.text.documents import Part
from zhdb.text.tokenized import Analysis

_BYTES_PER_TRANSACTION = 300 * limits.MIB  # the most work that an interruption can undo
_NAMES_SHOWN = 3


def ingest(
    store: Store,
    paths: Iterable[Path | Source | None],
    options: Options,
    changes: SettingChanges,
    progress: Progress,
) -> list[Ingested]:
    new = NewStore(Settings().changed(changes))
    checked_encoding(options.encoding)
    if options.chapters is not None:
        checked_pattern(options.chapters, "--chapters")
    sources, passed_over = find_sources(paths, options.include)
    groups = [[source] for source in sources]
    if options.name is not None:
        if not sources or not options.name.strip():
            raise BadRequestError("--name gives one book a name. Give it files and a name.")
        options = options._replace(name=storable(options.name))
        groups = [in_natural_order({s.location or s: s for s in sources}.values())]
    _note_passed_over(passed_over, store, options)
    keep = sum(source.size for source in sources) <= _BYTES_PER_TRANSACTION
    found = list(map_ahead(partial(first_reading, options, keep), groups, lambda g: g[0].size))
    files = [file for file in found if isinstance(file, NewBook)]
    matched: set[str] = set()
    # With nothing to store, as after a mistyped path, no store is created.
    while waiting := [file for file in files if file.outcome is None]:
        with writing(store, progress, new) as writer:
            _require_settings(writer.state.settings, changes)
            _store_some(writer, waiting, options, len(files))
            matched |= writer.matched_patterns
    outcomes = [o for file in found if (o := file.outcome if isinstance(file, NewBook) else file)]
    if stored := {outcome.name or "" for outcome in outcomes if outcome.words}:
        audit.note_unmatched(writer.state.settings.ignore, matched)
        outcomes = _with_overlaps(store, outcomes, stored)
    if any(outcome.status == "failed" for outcome in outcomes):
        raise IngestError(outcomes)
    return outcomes


def analyse_file(connection: Connection, path: Path | None, encoding: str | None) -> Analysis:
    """The file as an ingest would cut it. Nothing is stored."""
    source, state = Source(path), read_state(connection)
    try:
        if is_table(source):
            blocks = RecordsReading([source], encoding, None).blocks("", None)
            part = Part("".join(block.part.text for block in blocks), "records")
        else:
            part = Part(source.read(encoding).text)
    except ZhdbError as error:
        raise type(error)(f"{source.label}: {error}.") from None
    analysis = Analyzer(state.settings, load_tables(connection, state)).analyse(part)
    if not analysis.words:
        raise BadRequestError(f"{source.label} has no countable text.")
    return analysis


def _note_passed_over(names: list[str], store: Store, options: Options) -> None:
    if others := [name for name in names if not Path(name).name.startswith(store.path.name)]:
        more = f" and {len(others) - _NAMES_SHOWN:,} more" if len(others) > _NAMES_SHOWN else ""
        why = (
            "as no --include matches"
            if options.include
            else "as neither .txt nor .epub (see --include)"
        )
        notes.info(f"Passed over, {why}: {', '.join(others[:_NAMES_SHOWN])}{more}.")


def _require_settings(stored: Settings, changes: SettingChanges) -> None:
    if (asked := stored.changed(changes)) != stored:
        raise ConflictError(
            f"This store counts with {stored}, not {asked}. "
            "Leave the settings out, or change them for every book with `zhdb rebuild`."
        )


def _store_some(writer: Writer, waiting: list[NewBook], options: Options, total: int) -> None:
    """One transaction's worth. The plan covers the files of later ones too."""
    connection, analyzer = writer.connection, writer.analyzer()
    stored = books.read_digests(connection)
    incoming = [_incoming(connection, file, stored, options) for file in waiting]
    for file, text in zip(waiting, incoming, strict=True):
        may_overwrite = text.earlier and stored.get(text.digest) not in text.earlier
        blocks = file.reading.blocks("", None)
        if may_overwrite and not any(analyzer.has_words(block.part.text) for block in blocks):
            file.refuse(NO_TEXT)
    pairs = [(file, text) for file, text in zip(waiting, incoming, strict=True) if not file.outcome]
    steps = plan([text for _, text in pairs], stored, options.replace)
    work = _first_batch(
        [(file, step) for (file, _), step in zip(pairs, steps, strict=True)], stored
    )
    jobs: list[tuple[NewBook, Step, str | None]] = []
    overwritten = {step.overwrites for step in steps}
    for file, step in work:
        pattern, twin = options.chapters, stored.get(file.reading.digest)
        if step.overwrites:
            books.release_digest(connection, step.overwrites.id)
            pattern = pattern or books.read_chapter_pattern(connection, step.overwrites.id)
        elif pattern and twin and pattern != books.read_chapter_pattern(connection, twin.id):
            # The same text, to be divided anew.
            step = step if twin in overwritten else Step("updated", twin)
            overwritten.add(twin)
        jobs.append((file, step, pattern))

    def all_blocks() -> Iterator[tuple[int, Block]]:
        for index, (file, step, pattern) in enumerate(jobs):
            if step.status not in ("skipped", "failed"):
                stem = options.name if file.location is None else None
                for block in file.reading.blocks(stem or file.sources[0].stem, pattern):
                    yield index, block

    results = map_ahead(
        lambda job: (*job, analyzer.analyse(job[1].part)),
        all_blocks(),
        lambda job: 3 * len(job[1].part.text),
    )
    for index, analysed in itertools.groupby(results, lambda result: result[0]):
        file, step, pattern = jobs[index]
        save(writer, file, step, pattern, (result[1:] for result in analysed), options.name)
        writer.progress("Segmenting", (total - len(waiting) + index + 1) / total)
    for file, step, _ in jobs:
        twins = [] if file.outcome else books.books_with(connection, "digest", file.reading.digest)
        if step.status == "failed":
            file.refuse(step.reason)
        elif twins:
            file.outcome = Ingested(file.label, "skipped", twins[0].name)
        elif not file.outcome:  # its twin in this run was refused, or it has no records
            file.refuse(NO_TEXT)
        if options.fields and file.outcome and file.outcome.name:
            documents.set_book_fields(connection, file.outcome.name, options.fields)


def _incoming(
    connection: Connection, file: NewBook, stored: Mapping[str, books.Stored], options: Options
) -> Incoming:
    digest = file.reading.digest
    column, value = ("name", options.name) if options.name else ("path", file.location)
    earlier = books.books_with(connection, column, value) if value and stored else []

    def is_extended(book: books.Stored) -> bool:
        if book.kind == "text":
            ((_, key),) = parts.find_parts(connection, [book])
            start = next(file.reading.blocks("", None), None)
            return start is not None and _extends(start.part.text, parts.read_text(connection, key))
        size = documents.count_documents(connection, book.id)
        return stored.get(file.reading.digest_of_first(size) or "") == book

    changed = [] if stored.get(digest) in earlier else earlier
    return Incoming(digest, earlier, next(filter(is_extended, changed), None))


def _first_batch(
    work: list[tuple[NewBook, Step]], stored: Mapping[str, books.Stored]
) -> list[tuple[NewBook, Step]]:
    """All of it, if a text moves from one book to another: a crash in between would lose it."""
    overwritten = {step.overwrites for _, step in work if step.overwrites}
    if any(stored.get(file.reading.digest) in overwritten for file, _ in work):
        return work
    sizes = itertools.accumulate(file.size for file, _ in work)
    return work[: max(1, sum(size <= _BYTES_PER_TRANSACTION for size in sizes))]


def _with_overlaps(store: Store, outcomes: list[Ingested], stored: set[str]) -> list[Ingested]:
    found: dict[str | None, list[str]] = {}
    with store.reading() as connection:
        for name, warning in audit.overlap_warnings(connection, stored):
            found.setdefault(name, []).append(warning)
    return [
        replace(outcome, warnings=(*outcome.warnings, *found.get(outcome.name, ())))
        if outcome.words
        else outcome
        for outcome in outcomes
    ]


def _extends(text: str, stored: str) -> bool:
    """The stored text may end in half a character, if its download was cut short."""
    return text.lstrip().startswith(stored.strip().rstrip(DAMAGED))
