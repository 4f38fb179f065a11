"""`Corpus.dictionary`: the verbs of `zhdb dict`. An edit creates the store if there is none."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zhdb.base.progress import Progress
from zhdb.dictionary.entries import Listed, checked_entry, format_entry
from zhdb.errors import ZhdbError, checked_limit, require_choice
from zhdb.rows import Entry, Imported
from zhdb.settings import Settings
from zhdb.store import entries as dictionary
from zhdb.store.connection import Store
from zhdb.text.characters import plain

if TYPE_CHECKING:
    from zhdb.indexing.writer import Writer


class Dictionary:
    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress = store, progress

    def _editing(self) -> AbstractContextManager["Writer"]:
        from zhdb.indexing.edit import create_store
        from zhdb.indexing.writer import writing

        return writing(self._store, self._progress, partial(create_store, settings=Settings()))

    def add(self, word: str, frequency: int | None = None, pos: str | None = None) -> Entry:
        """Add a word, at `frequency` or at a higher one if that is needed to keep it whole."""
        from zhdb.indexing.edit import add_words

        entry = _checked(word, frequency, pos)
        with self._editing() as writer:
            add_words(writer, [entry])
            writer.flush()
            (saved,) = dictionary.list_entries(writer.connection, [entry.word], None, 1)
            return saved

    def remove(self, words: str | Iterable[str]) -> None:
        """Take words out, and keep `adaptive` from finding them, until they are added again."""
        from zhdb.indexing.edit import remove_words

        checked = [_checked(word).word for word in ([words] if isinstance(words, str) else words)]
        if checked:
            with self._editing() as writer:
                remove_words(writer, checked)

    def import_file(
        self, path: str | os.PathLike[str], *, replace: bool = False, encoding: str | None = None
    ) -> Imported:
        """Merge a dictionary file in, or with `replace` make it the whole dictionary."""
        from zhdb.formats.word_lists import read_dictionary
        from zhdb.indexing.edit import merge_dictionary, replace_dictionary

        listed = read_dictionary(Path(path), encoding)
        with self._editing() as writer:
            return (replace_dictionary if replace else merge_dictionary)(writer, listed)

    def show(
        self,
        words: str | Iterable[str] | None = None,
        *,
        source: str | None = None,
        limit: int | None = 20,
    ) -> list[Entry]:
        """These words' entries, or else the most frequent ones."""
        asked = [plain(word) for word in ([words] if isinstance(words, str) else words or ())]
        sources = None if source is None else [source]
        require_choice("source", source or dictionary.USER, dictionary.SOURCES)
        limit = None if asked else checked_limit(limit)
        with self._store.reading() as connection:
            return list(dictionary.list_entries(connection, asked or None, sources, limit))

    def lines(self, sources: Iterable[str] | None = None) -> Iterator[str]:
        """Lines for jieba's `load_userdict`: all entries, less the discovered unless named."""
        chosen = list(sources or ()) or [
            s for s in dictionary.SOURCES if s != dictionary.DISCOVERED
        ]
        for source in chosen:
            require_choice("source", source, dictionary.SOURCES)
        with self._store.reading() as connection:
            for row in dictionary.list_frequencies(connection, chosen):
                yield format_entry(*row) + "\n"

    def export(self, path: str | os.PathLike[str], sources: Iterable[str] | None = None) -> None:
        """Write `lines` to a file, as UTF-8."""
        from zhdb.formats.output import replacing

        with replacing(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(self.lines(sources))


def _checked(word: str, frequency: int | None = None, pos: str | None = None) -> Listed:
    try:
        return checked_entry(word, frequency, pos)
    except ZhdbError as error:
        raise ZhdbError(f"'{word[:40]}': {error}.") from None
