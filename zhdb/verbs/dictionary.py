"""`Corpus.dictionary`: the verbs of `zhdb dict`. An edit creates the store if there is none."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from zhdb import parameters as p
from zhdb.base.progress import Progress
from zhdb.base.rules import listed, row_limit, verb
from zhdb.dictionary.entries import DISCOVERED, Listed, checked_entry, format_entry
from zhdb.errors import BadRequestError
from zhdb.rows import Entry, Imported
from zhdb.store.connection import Store
from zhdb.text.characters import plain

if TYPE_CHECKING:
    from zhdb.indexing.writer import Writer


class Dictionary:
    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress = store, progress

    def _editing(self) -> AbstractContextManager["Writer"]:
        from zhdb.indexing.writer import NewStore, writing

        return writing(self._store, self._progress, NewStore())

    @verb
    def add(self, word: p.Word, frequency: p.Frequency = None, pos: p.PartOfSpeech = None) -> Entry:
        """Add a word, at `frequency` or at a higher one if that is needed to keep it whole."""
        from zhdb.indexing.edit import add_word

        entry = _checked(word, frequency, pos)
        with self._editing() as writer:
            return add_word(writer, entry)

    @verb
    def remove(self, words: p.Words) -> None:
        """Take words out, and keep `adaptive` from finding them, until they are added again."""
        from zhdb.indexing.edit import remove_words

        if checked := [_checked(word).word for word in listed(words) or ()]:
            with self._editing() as writer:
                remove_words(writer, checked)

    @verb
    def import_file(
        self, path: p.WordList, *, replace: p.ReplaceDictionary = False, encoding: p.Encoding = None
    ) -> Imported:
        """Merge a dictionary file in, or with `replace` make it the whole dictionary."""
        from zhdb.formats.word_lists import read_dictionary
        from zhdb.indexing.edit import merge_dictionary, replace_dictionary

        entries = read_dictionary(Path(path), encoding)
        with self._editing() as writer:
            return (replace_dictionary if replace else merge_dictionary)(writer, entries)

    @verb
    def show(
        self, words: p.SomeWords = None, *, source: p.Source = None, limit: p.Limit = 20
    ) -> list[Entry]:
        """These words' entries, or else the most frequent ones."""
        from zhdb.store.entries import list_entries

        asked = [plain(word) for word in listed(words) or ()]
        limit = None if asked else row_limit(limit)
        with self._store.reading() as connection:
            return list(list_entries(connection, asked or None, listed(source), limit))

    @verb
    def lines(self, sources: p.Sources = None) -> Iterator[str]:
        """Lines for jieba's `load_userdict`: all entries, less the discovered unless named."""
        return (format_entry(*entry) + "\n" for entry in self._entries(sources))

    @verb
    def export(self, path: p.AnyPath, sources: p.Sources = None) -> None:
        """Write those entries as UTF-8: as CSV, TSV or for Rime if the suffix says so."""
        from zhdb.formats.output import replacing
        from zhdb.formats.word_lists import dictionary_lines

        with replacing(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(dictionary_lines(Path(path).name, self._entries(sources)))

    def _entries(self, sources: p.Sources) -> Iterator[Listed]:
        from zhdb.store.entries import list_frequencies

        chosen = listed(sources) or [source for source in p.SOURCES if source != DISCOVERED]
        with self._store.reading() as connection:
            yield from map(Listed._make, list_frequencies(connection, chosen))


def _checked(word: str, frequency: int | None = None, pos: str | None = None) -> Listed:
    try:
        return checked_entry(word, frequency, pos)
    except BadRequestError as error:
        raise type(error)(f"'{word[:40]}': {error}.") from None
