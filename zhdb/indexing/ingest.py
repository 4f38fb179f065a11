"""Adding files: read them all, plan what becomes of each, and then store them."""

import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import map_ahead
from zhdb.errors import BadRequestError, ConflictError, ZhdbError
from zhdb.formats.decoding import DAMAGED, Decoded, checked_encoding
from zhdb.formats.sources import Source, find_sources, storable
from zhdb.indexing import audit
from zhdb.indexing.analyse import Analyzer
from zhdb.indexing.plan import Incoming, Step, plan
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
_NO_TEXT = "it has no countable text"


class Options(NamedTuple):
    encoding: str | None
    name: str | None
    replace: bool
    include: Sequence[str] | None


@dataclass
class _File:
    source: Source
    encoding: str | None
    digest: str = ""
    kept: Decoded | None = None
    outcome: Ingested | None = None

    def read(self) -> Decoded:
        decoded = self.kept or self.source.read(self.encoding)
        if decoded is not self.kept and self.digest not in ("", text_digest(decoded.text)):
            raise ConflictError(f"{self.source.label} changed while it was being read. Try again.")
        return decoded

    def refuse(self, reason: str | None) -> None:
        self.outcome = Ingested(self.source.label, "failed", reason=reason)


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
    sources, passed_over = find_sources(paths, options.include)
    if options.name is not None:
        if len(sources) != 1 or not options.name.strip():
            raise BadRequestError("--name gives one book a name. Give it one file and a name.")
        options = options._replace(name=storable(options.name))
    _note_passed_over(passed_over, store, options)
    keep = sum(source.size for source in sources) <= _BYTES_PER_TRANSACTION
    files = list(
        map_ahead(partial(_first_reading, options.encoding, keep), sources, lambda s: s.size)
    )
    matched: set[str] = set()
    # With nothing to store, as after a mistyped path, no store is created.
    while waiting := [file for file in files if file.outcome is None]:
        with writing(store, progress, new) as writer:
            _require_settings(writer.state.settings, changes)
            _store_some(writer, waiting, options, len(files))
            matched |= writer.matched_patterns
    outcomes = [file.outcome for file in files if file.outcome]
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
        text = source.read(encoding).text
    except ZhdbError as error:
        raise type(error)(f"{source.label}: {error}.") from None
    analysis = Analyzer(state.settings, load_tables(connection, state)).analyse(text)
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


def _first_reading(encoding: str | None, keep: bool, source: Source) -> _File:
    """Unless `keep`, a file is read again when its turn comes. A pipe cannot be."""
    file = _File(source, encoding)
    try:
        decoded = file.read()
    except ZhdbError as error:
        file.refuse(str(error))
        return file
    if decoded.markup and not decoded.text.strip() and not source.is_named:
        file.outcome = Ingested(source.label, "skipped", reason="it holds only markup")
    file.digest, file.kept = (
        text_digest(decoded.text),
        decoded if keep or not source.location else None,
    )
    return file


def _store_some(writer: Writer, waiting: list[_File], options: Options, total: int) -> None:
    """One transaction's worth. The plan covers the files of later ones too."""
    connection, analyzer = writer.connection, writer.analyzer()
    stored = books.read_digests(connection)
    incoming = [_incoming(connection, file, stored, options) for file in waiting]
    for file, text in zip(waiting, incoming, strict=True):
        may_overwrite = text.earlier and stored.get(file.digest) not in text.earlier
        if may_overwrite and not analyzer.has_words(file.read().text):
            file.refuse(_NO_TEXT)
    pairs = [(file, text) for file, text in zip(waiting, incoming, strict=True) if not file.outcome]
    steps = plan([text for _, text in pairs], stored, options.replace)
    work = _first_batch(
        [(file, step) for (file, _), step in zip(pairs, steps, strict=True)], stored
    )
    for _, step in work:
        if step.overwrites:
            books.release_digest(connection, step.overwrites.id)

    def analysed(job: tuple[_File, Step]) -> tuple[Decoded, Analysis] | None:
        if job[1].status in ("skipped", "failed"):
            return None
        decoded = job[0].read()
        return decoded, analyzer.analyse(decoded.text)

    results = map_ahead(analysed, work, lambda job: job[0].source.size)
    for done, ((file, step), result) in enumerate(zip(work, results, strict=True), 1):
        if result:
            _store(writer, file, step, *result, options.name)
        elif step.status == "failed":
            file.refuse(step.reason)
        elif twins := books.books_with(connection, "digest", file.digest):
            file.outcome = Ingested(file.source.label, "skipped", twins[0].name)
        else:  # its twin in this run was refused
            file.refuse(_NO_TEXT)
        file.kept = None
        writer.progress("Segmenting", (total - len(waiting) + done) / total)


def _incoming(
    connection: Connection, file: _File, stored: Mapping[str, books.Stored], options: Options
) -> Incoming:
    column, value = ("name", options.name) if options.name else ("path", file.source.location)
    earlier = books.books_with(connection, column, value) if value and stored else []
    changed = [] if stored.get(file.digest) in earlier else earlier
    extended = (b for b in changed if _extends(file.read().text, books.read_text(connection, b.id)))
    return Incoming(file.digest, earlier, next(extended, None))


def _first_batch(
    work: list[tuple[_File, Step]], stored: Mapping[str, books.Stored]
) -> list[tuple[_File, Step]]:
    """All of it, if a text moves from one book to another: a crash in between would lose it."""
    overwritten = {step.overwrites for _, step in work if step.overwrites}
    if any(stored.get(file.digest) in overwritten for file, _ in work):
        return work
    sizes = itertools.accumulate(file.source.size for file, _ in work)
    return work[: max(1, sum(size <= _BYTES_PER_TRANSACTION for size in sizes))]


def _store(
    writer: Writer, file: _File, step: Step, decoded: Decoded, analysis: Analysis, name: str | None
) -> None:
    if not analysis.words and not step.overwrites:
        file.refuse(_NO_TEXT)
        return
    book_id, name = (
        step.overwrites[:2] if step.overwrites else (None, name or _free_name(writer, file.source))
    )
    if book_id is not None:
        writer.withdraw(book_id)
    text, encoding, damaged, markup = decoded
    fields = {
        "name": name,
        "digest": file.digest,
        "path": file.source.location,
        "encoding": encoding,
    }
    writer.add(
        books.save_text(writer.connection, book_id, text, damaged=damaged, **fields), analysis
    )
    file.outcome = Ingested(
        file.source.label,
        step.status,
        name,
        encoding=encoding,
        chars=analysis.tokenized.chars,
        words=analysis.tokenized.words,
        damaged=damaged,
        private_use=analysis.audit.private_use,
        ignored=analysis.audit.ignored,
        markup=markup,
        joined_lines=analysis.audit.joined_lines,
        closed_spaces=analysis.audit.closed_spaces,
        warnings=audit.advertisement_warnings(text, writer.state.settings),
    )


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


def _free_name(writer: Writer, source: Source) -> str:
    stem, folder = source.stem, Path(source.location or "").parent.name
    names = itertools.chain(
        [stem],
        [f"{stem} ({folder})"] if folder else [],
        (f"{stem} ({n})" for n in itertools.count(2)),
    )
    return next(name for name in names if not books.books_with(writer.connection, "name", name))
