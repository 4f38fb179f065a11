"""The one write path: to add, replace, remove or recount is to make a signed change in counts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Stream
from zhdb.base.progress import Progress, notes
from zhdb.base.threads import map_ahead, run_ahead
from zhdb.indexing.count import count_both_units, pool_words
from zhdb.segment.version import analysis_version
from zhdb.settings import Settings
from zhdb.store import books, counts, vocabulary
from zhdb.store.connection import Store, driver
from zhdb.store.state import State, find_state, read_state, write_state
from zhdb.text.spans import Spans

if TYPE_CHECKING:  # these load Numba, which a removal does not need
    from zhdb.indexing.analyse import Analysis, Analyzer
    from zhdb.store.compiled import Compiled

# Books are merged before they are written, so that each row is written once. This bounds memory.
_MOST_PENDING_TOKENS = 70_000_000
_CHANGES_AHEAD = 36


class Writer:
    """One transaction's changes. `flush` brings the counts up to date with the books."""

    def __init__(self, connection: Connection, state: State, progress: Progress) -> None:
        self.connection, self.state, self.progress = connection, state, progress
        self.is_new = False  # this transaction created the store
        self._start_batch()

    def _start_batch(self) -> None:
        self._added: dict[int, Analysis] = {}
        self._removed: list[Stream] = []
        self._pending_tokens = 0

    @cached_property
    def compiled(self) -> "Compiled":
        from zhdb.store.compiled import load_compiled

        return load_compiled(self.connection, self.state)

    def analyzer(self) -> "Analyzer":
        from zhdb.indexing.analyse import Analyzer

        return Analyzer(self.state.settings, self.compiled)

    def add(self, book_id: int, analysis: "Analysis") -> None:
        self._added[book_id] = analysis
        self._count_pending(analysis.tokenized.stream)

    def withdraw(self, book_id: int) -> None:
        """Take a book's tokens out. Its text stays."""
        self._added.pop(book_id, None)
        self._removed.append(books.read_stream(self.connection, book_id))
        books.delete_tokens(self.connection, book_id)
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
            book_id: added.pop(book_id).tokenized.with_ids(ids.take(book_numbers))
            for book_id, book_numbers in zip(list(added), numbers, strict=True)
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
        books.save_tokens(connection, tokenized)
        del tokenized, new_words, old_words
        counts.apply_changes(connection, changes, self.progress)

    def recount(self, analyse: Callable[[str], "Analysis | None"]) -> None:
        """Analyse every book again, and change those that differ. None means that one cannot."""
        stored = books.find_books(self.connection)
        texts = (books.read_text(self.connection, book.id) for book in stored)
        analyses = zip(stored, map_ahead(analyse, texts, len), strict=True)
        for done, (book, analysis) in enumerate(analyses, 1):
            self.progress("Segmenting", done / len(stored))
            if analysis is not None and not self._is_current(book.id, analysis):
                self.withdraw(book.id)
                self.add(book.id, analysis)
                if not analysis.words:
                    notes.warning(f"Nothing in {book.name} is counted under these settings.")

    def _is_current(self, book_id: int, analysis: "Analysis") -> bool:
        book = analysis.tokenized
        lessons = (set(book.found), set(book.glued))
        marks = books.read_marks(self.connection, book_id)
        return marks == book.marks and books.read_lessons(self.connection, book_id) == lessons

    def rebuild(self, settings: Settings) -> None:
        """Trust nothing but the books' text and the dictionary's entries."""
        from zhdb.store.compiled import compile_dictionary, save_compiled

        self.state = replace(self.state, settings=settings, analysis=analysis_version())
        self.compiled = compile_dictionary(self.connection, self.state.surplus)
        save_compiled(self.connection, *self.compiled)
        counts.clear(self.connection)
        self._start_batch()
        self.recount(self.analyzer().analyse)


@contextmanager
def writing(
    store: Store,
    progress: Progress,
    create: Callable[[Writer], None] | None = None,
    recount_if_stale: bool = True,
) -> Iterator[Writer]:
    """A transaction on an up-to-date store. `create` fills in a store that does not exist yet."""
    with store.writing(create is not None) as connection:
        state = find_state(connection) if create else read_state(connection)
        writer = Writer(connection, state or State(Settings(), analysis_version(), 0), progress)
        if state is None and create is not None:
            writer.is_new = True
            create(writer)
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
        writer.withdraw(book.id)
        books.delete_book(writer.connection, book.id)
