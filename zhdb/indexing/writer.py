"""The one write path: to add, replace, remove or recount is to make a signed change in counts."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Stream
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import map_ahead, run_ahead
from zhdb.dictionary.entries import BASE, JIEBA, Listed
from zhdb.dictionary.jieba_data import default_dictionary
from zhdb.dictionary.merging import Edit, as_base
from zhdb.indexing.analyse import Analyzer
from zhdb.indexing.audit import note_unmatched
from zhdb.indexing.count import count_both_units, pool_words
from zhdb.segment.tables import Language, Tables, compile_language
from zhdb.segment.version import analysis_version
from zhdb.settings import Settings
from zhdb.store import books, compiled, counts, entries, parts, vocabulary
from zhdb.store.connection import Store, as_committed, driver
from zhdb.store.parts import Key
from zhdb.store.state import State, find_state, read_state, write_state
from zhdb.text.documents import Part
from zhdb.text.spans import Spans
from zhdb.text.tokenized import Analysis

# Books are merged before they are written, so that each row is written once. This bounds memory.
_MOST_PENDING_TOKENS = 70_000_000
_CHANGES_AHEAD = 36


class NewStore(NamedTuple):
    """What to start from, if the store does not exist yet."""

    settings: Settings = Settings()
    dictionary: Sequence[Listed] | None = None  # else jieba's


class Writer:
    """One transaction's changes. `flush` brings the counts up to date with the books."""

    def __init__(self, connection: Connection, state: State, progress: Progress) -> None:
        self.connection, self.state, self.progress = connection, state, progress
        self.is_new = False  # this transaction created the store
        self.matched_patterns: set[str] = set()  # of --ignore, in the books that it added
        self._has_counted = False  # it has changed the count tables
        self._start_batch()

    def _start_batch(self) -> None:
        self._added: dict[Key, Analysis] = {}
        self._removed: list[Stream] = []
        self._pending_tokens = 0

    @cached_property
    def tables(self) -> Tables:
        return compiled.load_tables(self.connection, self.state)

    def analyzer(self) -> Analyzer:
        return Analyzer(self.state.settings, self.tables)

    def create(self, new: NewStore) -> None:
        self.is_new, self.state = True, replace(self.state, settings=new.settings)
        default = default_dictionary()
        with ThreadPoolExecutor(1) as executor:
            language = executor.submit(compile_language, default)
            is_default = new.dictionary is None
            self.set_base(
                Edit(JIEBA, *default) if is_default else as_base(new.dictionary or (), BASE)
            )
        self.tables = compiled.compile_stored(self.connection, self.state, language.result())
        compiled.write_arrays(self.connection, self.tables.arrays())

    def set_base(self, base: Edit) -> None:
        """Make these entries the whole dictionary."""
        entries.clear_entries(self.connection)
        entries.save_entries(self.connection, *base)
        repeated = sum(base.frequencies) - entries.total_frequency(self.connection)
        self.state = replace(self.state, repeated_frequency=repeated)

    def compile(self, stored_language: Language | None = None) -> None:
        """Bring the stored tables up to date with the entries."""
        self.tables = compiled.compile_stored(self.connection, self.state, stored_language)
        compiled.write_arrays(self.connection, self.tables.arrays(stored_language is None))

    def add(self, key: Key, analysis: Analysis) -> None:
        self._added[key] = analysis
        self.matched_patterns |= analysis.audit.matched
        self._count_pending(analysis.tokenized.stream)

    def withdraw(self, book: books.Stored) -> None:
        """Take a book's tokens out. Its text stays."""
        for _, key in parts.find_parts(self.connection, [book]):
            self._withdraw_part(key)

    def remove(self, book: books.Stored) -> None:
        self.withdraw(book)
        books.delete_book(self.connection, book.id)

    def _withdraw_part(self, key: Key) -> None:
        self._added.pop(key, None)
        self._removed.append(parts.take_tokens(self.connection, key))
        self._count_pending(self._removed[-1])

    def _count_pending(self, stream: Stream) -> None:
        self._pending_tokens += len(stream)
        if self._pending_tokens > _MOST_PENDING_TOKENS:
            self.flush()

    def flush(self) -> None:
        connection, added, removed = self.connection, self._added, self._removed
        self._start_batch()
        if not added and not removed:
            return
        words, numbers = pool_words([book.words for book in added.values()])
        ids, new_words = vocabulary.assign_ids(connection, words.strings())
        tokenized = {
            key: added.pop(key).tokenized.with_ids(ids.take(part_numbers))
            for key, part_numbers in zip(list(added), numbers, strict=True)
        }
        old_ids, old_words = vocabulary.spellings_in(connection, removed)
        changes = count_both_units(
            [book.stream for book in tokenized.values()],
            removed,
            Spans.chain(words, Spans.of(old_words)),
            np.append(ids, old_ids),
        )
        changes = run_ahead(changes, _CHANGES_AHEAD)  # the other core sorts while this one writes
        vocabulary.add_words(connection, new_words)
        parts.save_tokens(connection, tokenized)
        del tokenized, new_words, old_words
        with nullcontext() if self._has_counted else as_committed(connection) as committed:
            counts.apply_changes(connection, changes, self.progress, committed)
        self._has_counted = True

    def recount(self, analyse: Callable[[Part], Analysis | None]) -> None:
        """Analyse every part again, and change those that differ. None means that one cannot."""
        found = parts.find_parts(self.connection, books.find_books(self.connection))
        texts = (parts.read_part(self.connection, key, book.kind) for book, key in found)
        analyses = zip(found, map_ahead(analyse, texts, lambda part: len(part.text)), strict=True)
        for done, ((book, key), analysis) in enumerate(analyses, 1):
            self.progress("Segmenting", done / len(found))
            if analysis is not None and not self._is_current(key, analysis):
                self._withdraw_part(key)
                self.add(key, analysis)
                if not analysis.words and book.kind == "text":
                    notes.warning(f"Nothing in {book.name} is counted under these settings.")

    def _is_current(self, key: Key, analysis: Analysis) -> bool:
        part = analysis.tokenized
        marks = parts.read_marks(self.connection, key)
        return marks == part.marks and parts.read_learned(self.connection, key) == part.learned

    def rebuild(self, settings: Settings) -> None:
        """Trust nothing but the books' text and the dictionary's entries."""
        self.state = replace(self.state, settings=settings, analysis=analysis_version())
        self.compile()
        counts.clear(self.connection)
        self._has_counted = True
        self._start_batch()
        self.recount(self.analyzer().analyse)


@contextmanager
def writing(
    store: Store,
    progress: Progress,
    new: NewStore | None = None,
    recount_if_stale: bool = True,
    erases: bool = False,
) -> Iterator[Writer]:
    """A transaction on an up-to-date store. Without `new`, the store must exist."""
    with store.writing(new is not None, erases) as connection:
        state = find_state(connection) if new else read_state(connection)
        writer = Writer(connection, state or State(Settings(), analysis_version(), 0), progress)
        if state is None and new is not None:
            writer.create(new)
        elif writer.state.analysis != analysis_version() and recount_if_stale:
            notes.info("Another version of zhdb made these counts. Recounting first.")
            writer.rebuild(writer.state.settings)
            writer.flush()
            write_state(connection, writer.state)
        yield writer
        writer.flush()
        if driver(connection).total_changes:
            write_state(connection, writer.state)
        progress("Saving", 0)


def remove_books(writer: Writer, names: Sequence[str]) -> None:
    for book in books.find_books(writer.connection, names):
        writer.remove(book)


def rebuild(writer: Writer, settings: Settings) -> None:
    writer.rebuild(settings)
    if books.find_books(writer.connection):
        note_unmatched(settings.ignore, writer.matched_patterns)
