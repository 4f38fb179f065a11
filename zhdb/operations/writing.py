"""The one write path. Adding, replacing, removing and recounting are all a signed change in counts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection

from zhdb.arrays import Stream
from zhdb.errors import ZhdbError
from zhdb.operations.version import analysis_version
from zhdb.progress import Progress, notes
from zhdb.settings import Settings
from zhdb.stats.ngrams import count_changes
from zhdb.store import books, counts
from zhdb.store.connection import Store, driver
from zhdb.store.schema import UNITS
from zhdb.store.state import State, find_state, write_state
from zhdb.store.vocabulary import Vocabulary, read_spellings
from zhdb.text.spans import Spans, Speller
from zhdb.threads import map_ahead, run_ahead

if TYPE_CHECKING:  # these load Numba, which a removal does not need
    from zhdb.operations.analysis import Analysis, Analyzer
    from zhdb.operations.compiling import Compiled

# Books are merged before they are written, so that each row is written once. This bounds memory.
_MOST_PENDING_TOKENS = 170_000_000
_CHANGES_AHEAD = 24


class Writer:
    """One transaction's changes. `flush` brings the counts up to date with the books."""

    def __init__(self, connection: Connection, state: State, progress: Progress) -> None:
        self.connection, self.state, self.progress = connection, state, progress
        self.is_new = False  # this transaction created the store
        self._start_batch()

    def _start_batch(self) -> None:
        self._vocabulary = Vocabulary(self.connection)
        self._added: dict[str, list[Stream]] = {unit: [] for unit in UNITS}
        self._removed: dict[str, list[Stream]] = {unit: [] for unit in UNITS}
        self._added_books: set[int] = set()
        self._pending_tokens = 0

    @cached_property
    def compiled(self) -> "Compiled":
        from zhdb.operations.compiling import load_compiled

        return load_compiled(self.connection, self.state)

    def analyzer(self) -> "Analyzer":
        from zhdb.operations.analysis import Analyzer

        return Analyzer(self.state.settings, self.compiled)

    def add(self, book_id: int, analysis: "Analysis") -> None:
        ids = self._vocabulary.ids_for(analysis.words)
        book = analysis.with_ids(ids)
        books.save_tokens(self.connection, book_id, book, analysis.char_count, ids, analysis.counts)
        self._added_books.add(book_id)
        self._queue(self._added, book.stream, analysis.characters)

    def withdraw(self, book_id: int) -> None:
        """Take a book's tokens out. Its text stays."""
        if book_id in self._added_books:  # else its new words would be left in the vocabulary
            self.flush()
        stream = books.read_stream(self.connection, book_id)
        ids, words = read_spellings(self.connection, book_ids=[book_id])
        numbers = np.zeros(max(ids.max(initial=0), stream.max(initial=0)) + 1, np.uint32)
        numbers[ids] = np.arange(1, len(ids) + 1)
        books.delete_tokens(self.connection, book_id)
        self._queue(self._removed, stream, Speller(Spans.of(words)).spell(numbers[stream]))

    def _queue(self, side: dict[str, list[Stream]], words: Stream, characters: Stream) -> None:
        side["word"].append(words)
        side["char"].append(characters)
        self._pending_tokens += len(words) + len(characters)
        if self._pending_tokens > _MOST_PENDING_TOKENS:
            self.flush()

    def flush(self) -> None:
        if not self._pending_tokens:
            return
        added, removed = self._added, self._removed
        self._start_batch()  # frees the vocabulary's cache before the sorting needs the room
        for unit in UNITS:
            changes = run_ahead(count_changes(added.pop(unit), removed.pop(unit)), _CHANGES_AHEAD)
            counts.apply_changes(self.connection, unit, changes, self.progress)
        self._start_batch()

    def recount(self, analyse: Callable[[str], "Analysis | None"]) -> None:
        """Analyse every book again, and change those that differ. None means that one cannot."""
        stored = books.find_books(self.connection)
        texts = (books.read_text(self.connection, book.id) for book in stored)
        for done, (book, analysis) in enumerate(
            zip(stored, map_ahead(analyse, texts), strict=True)
        ):
            self.progress("Segmenting", (done + 1) / len(stored))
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
        from zhdb.operations.compiling import compile_dictionary, save_compiled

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
        state = find_state(connection)
        writer = Writer(connection, state or State(Settings(), analysis_version(), 0), progress)
        if state is None:
            if create is None:
                raise ZhdbError(f"{store.path} has lost its settings. Restore it from a backup.")
            writer.is_new = True
            create(writer)
        elif state.analysis != analysis_version() and recount_if_stale:
            notes.info("Another version of zhdb made these counts. Recounting first.")
            writer.rebuild(state.settings)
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
