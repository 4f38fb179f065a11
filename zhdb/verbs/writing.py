"""The verbs that change a store."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from zhdb import parameters as p
from zhdb import rows
from zhdb.base.rules import listed, verb
from zhdb.errors import BadRequestError, ConflictError
from zhdb.settings import SettingChanges, Settings
from zhdb.store import documents
from zhdb.store.books import find_books
from zhdb.store.state import read_state, write_state
from zhdb.verbs.base import Verbs, input_path, paths_in

if TYPE_CHECKING:
    pass


class Writing(Verbs):
    @verb
    def init(
        self,
        dictionary: p.BaseDictionary = None,
        encoding: p.Encoding = None,
        **settings: Unpack[SettingChanges],
    ) -> None:
        """Create the store, with jieba's dictionary or the one in this file."""
        from zhdb.formats.word_lists import read_dictionary
        from zhdb.indexing.writer import NewStore, writing

        chosen = Settings().changed(settings)
        base = None if dictionary is None else read_dictionary(Path(dictionary), encoding)
        with writing(
            self._store, self._progress, NewStore(chosen, base), recount_if_stale=False
        ) as writer:
            if not writer.is_new:
                raise ConflictError(
                    f"{self.path} is already a store. Change its settings with `zhdb rebuild`, "
                    "and its dictionary with `zhdb dict import --replace`."
                )

    @verb
    def ingest(
        self,
        paths: p.Paths,
        *,
        encoding: p.Encoding = None,
        name: p.NewName = None,
        replace: p.ReplaceBook = False,
        include: p.Include = None,
        text: p.TextColumn = None,
        chapters: p.Chapters = None,
        meta: p.Meta = None,
        **settings: Unpack[SettingChanges],
    ) -> list[rows.Ingested]:
        """Add files and folders, or as the book `name` an iterable of texts or of mappings.

        If any file is refused, the rest go in and `IngestError` is raised.
        """
        from zhdb.formats.fields import parse_fields
        from zhdb.indexing.ingest import ingest
        from zhdb.indexing.iterables import as_inputs
        from zhdb.indexing.new_books import Options

        options = Options(
            encoding, name, replace, listed(include), text, chapters, parse_fields(meta)
        )
        with as_inputs(paths, name, lambda given: map(input_path, paths_in(given))) as inputs:
            return ingest(self._store, inputs, options, settings, self._progress)

    @verb
    def meta(
        self,
        book: p.FieldsOf = None,
        fields: p.NewFields = None,
        *,
        file: p.FieldsFile = None,
        encoding: p.Encoding = None,
    ) -> dict[str, dict[str, Any]]:
        """Set fields of books, which recounts nothing. Returns the fields of each, by its name."""
        from zhdb.formats.fields import parse_fields, read_book_fields

        if (file is not None and book is not None) or (fields and book is None):
            raise BadRequestError("Give a book and its fields, or else --file.")
        changes = read_book_fields(Path(file), encoding) if file is not None else {}
        changes |= {book: parse_fields(fields)} if book is not None and fields else {}
        with self._store.writing() if changes else self._store.reading() as connection:
            names = [b.name for b in find_books(connection, listed(book or list(changes)))]
            for name, values in changes.items():
                documents.set_book_fields(connection, name, values)
            if changes:
                write_state(connection, read_state(connection))  # a new stamp, for the caches
            stored = documents.read_book_fields(connection)
            return {name: stored[name] for name in names}

    @verb
    def remove(self, books: p.RemovedBooks) -> None:
        """Take books out, leaving the counts as if they had never been added."""
        from zhdb.indexing.writer import remove_books, writing

        with writing(self._store, self._progress, erases=True) as writer:
            remove_books(writer, listed(books) or [])

    @verb
    def rebuild(self, **settings: Unpack[SettingChanges]) -> None:
        """Recount every book from its stored text, under any settings that are named."""
        from zhdb.indexing.writer import rebuild, writing

        with writing(self._store, self._progress, recount_if_stale=False) as writer:
            rebuild(writer, writer.state.settings.changed(settings))

    @verb
    def train(self, gold: p.GoldFiles, *, encoding: p.Encoding = None) -> rows.Trained:
        """Learn the standard of these segmented files, switch to `trained`, and recount."""
        from zhdb.formats.gold import read_gold
        from zhdb.indexing.train import train
        from zhdb.indexing.writer import NewStore, writing

        sentences = [s for path in paths_in(gold) for s in read_gold(Path(path), encoding)]
        if not sentences:
            raise BadRequestError("Give at least one file of segmented text to train on.")
        with writing(self._store, self._progress, NewStore()) as writer:
            return train(writer, sentences)
