"""The public API: each verb opens the files that it is given and a transaction, and delegates.

A verb imports what it needs when it is called, so that a quick question stays quick.
"""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from sqlalchemy import Connection

from zhdb import parameters as p
from zhdb import rows
from zhdb.base.progress import Progress, silent
from zhdb.dictionary_api import Dictionary
from zhdb.errors import BadRequestError, ConflictError
from zhdb.parameters import listed, row_limit, verb
from zhdb.settings import SettingChanges, Settings
from zhdb.store import documents
from zhdb.store.books import find_books, list_books
from zhdb.store.connection import Store
from zhdb.store.selection import select
from zhdb.store.state import read_state
from zhdb.store.user_sql import Parameters, Result, run_query

if TYPE_CHECKING:
    from zhdb.segment.segmenter import Segmenter

DEFAULT_STORE = "zhdb.sqlite"


class Corpus:
    """A store, by its path: else that in ZHDB_DB, else zhdb.sqlite in the working folder.

    Nothing stays open between calls, so there is nothing to close, threads may share one, and each
    call sees what other processes have written. A `limit` of None means all rows. A write waits
    for any other writer, or raises `BusyError` after `timeout` seconds.
    """

    @verb
    def __init__(
        self,
        path: p.AnyPath | None = None,
        progress: Progress = silent,
        *,
        timeout: p.WriterTimeout = None,
    ) -> None:
        named = os.environ.get("ZHDB_DB") or None if path is None else path
        self.path = Path(DEFAULT_STORE if named is None else named).expanduser().absolute()
        self._is_named = named is not None
        self._store, self._progress = Store(self.path, timeout), progress
        self._segmenters: dict[str, tuple[str, Segmenter]] = {}
        self.dictionary = Dictionary(self._store, progress)

    def __getstate__(self) -> dict[str, Any]:
        """For `multiprocessing`. The other process loads its own segmenters."""
        return vars(self) | {"_segmenters": {}}

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"

    # Writing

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
        with as_inputs(paths, name, lambda given: map(_input_path, _paths(given))) as inputs:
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

        sentences = [s for path in _paths(gold) for s in read_gold(Path(path), encoding)]
        if not sentences:
            raise BadRequestError("Give at least one file of segmented text to train on.")
        with writing(self._store, self._progress, NewStore()) as writer:
            return train(writer, sentences)

    # The store itself

    def settings(self) -> Settings:
        with self._store.reading() as connection:
            return read_state(connection).settings

    def books(self) -> list[rows.Book]:
        with self._store.reading() as connection:
            return list_books(connection)

    @verb
    def documents(
        self, books: p.Books = None, *, where: p.Where = None, limit: p.Limit = 0
    ) -> list[rows.Document]:
        """The chapters, records and joined files of the books."""
        from zhdb.query.documents import list_documents

        with self._store.reading() as connection:
            chosen = select(connection, listed(books), where)
            return list_documents(connection, chosen, row_limit(limit))

    def check(self) -> list[str]:
        """What differs from a recount of the stored text; nothing, in a sound store."""
        from zhdb.indexing.verify import check

        return check(self._store, self._progress)

    def sql(
        self, query: p.Statement, parameters: Parameters = (), *, timeout: p.QueryTimeout = None
    ) -> list[dict[str, Any]]:
        """The rows of a read-only query."""
        with self.stream_sql(query, parameters, timeout=timeout) as result:
            return [dict(zip(result.columns, row, strict=True)) for row in result.rows]

    @verb
    @contextmanager
    def stream_sql(
        self, query: p.Statement, parameters: Parameters = (), *, timeout: p.QueryTimeout = None
    ) -> Iterator[Result]:
        """`columns`, and an iterator of `rows` that lasts as long as the `with` block."""
        with (
            self._store.reading() as connection,
            run_query(connection, query, parameters, timeout) as result,
        ):
            yield result

    # Segmenting

    @verb
    def segmenter(self, name: p.SegmenterName = None) -> "Segmenter":
        """The store's own segmenter or the named one, with the dictionary as it is now."""
        from zhdb.store.compiled import load_segmenter, load_tables

        with self._reading_or_default() as connection:
            state = read_state(connection)
            name = name or state.settings.segmenter
            stamp, segmenter = self._segmenters.get(name, (None, None))
            if segmenter is None or stamp != state.stamp:
                segmenter = load_segmenter(connection, load_tables(connection, state), name)
                self._segmenters[name] = state.stamp, segmenter
            return segmenter

    def segment(self, text: str, segmenter: p.SegmenterName = None) -> list[str]:
        """The tokens of one text. For many, keep a `segmenter()` and call its `cut`."""
        return self.segmenter(segmenter).cut(text)

    @verb
    def paragraphs(self, books: p.Books = None, *, where: p.Where = None) -> Iterator[list[str]]:
        """The stored tokens of each paragraph, with its punctuation."""
        from zhdb.query.segment import stored_paragraphs

        with self._store.reading() as connection:
            yield from stored_paragraphs(connection, select(connection, listed(books), where))

    @verb
    def evaluate(
        self,
        gold: p.Gold,
        segmenters: p.SegmenterNames = None,
        *,
        learn: p.Learn = False,
        encoding: p.Encoding = None,
    ) -> list[rows.Evaluation]:
        """Score segmenters on a gold file. With `learn`, they take it for a book."""
        from zhdb.formats.gold import read_gold
        from zhdb.query.evaluate import evaluate

        with self._reading_or_default() as connection:
            return evaluate(connection, read_gold(Path(gold), encoding), listed(segmenters), learn)

    @verb
    def discover(
        self,
        books: p.Books = None,
        *,
        where: p.Where = None,
        limit: p.Limit = 100,
        min_count: p.MinCount = 2,
        adopt: p.Adopt = False,
    ) -> list[rows.Discovery]:
        """Words that the dictionary lacks, best first. `adopt` adds those listed, and recounts."""
        from zhdb.indexing import edit
        from zhdb.indexing.writer import writing
        from zhdb.query.discover import discover
        from zhdb.query.documents import count_words

        names, limit = listed(books), row_limit(limit)
        if not adopt:
            with self._store.reading() as connection:
                return discover(
                    connection, select(connection, names, where), min_count, limit, self._progress
                )
        with writing(self._store, self._progress) as writer:
            chosen = select(writer.connection, names, where)
            found = discover(writer.connection, chosen, min_count, limit, self._progress)
            edit.adopt(writer, found, count_words(writer.connection, chosen))
            return found

    def _reading_or_default(self) -> AbstractContextManager[Connection]:
        if self._is_named or self.path.exists():
            return self._store.reading()
        from zhdb.indexing.default_store import default_store

        return default_store()

    # Questions

    @verb
    def entropy(
        self,
        unit: p.UnitOrBoth = None,
        max_order: p.MaxOrder = 3,
        *,
        books: p.Books = None,
        where: p.Where = None,
        by: p.By = None,
        by_book: p.ByBook = False,
        size: p.EqualSize = None,
        held_out: p.HeldOut = False,
        against: p.UnseenText = None,
        encoding: p.Encoding = None,
    ) -> list[rows.Entropy]:
        """A row for each unit and order, and with `by` or `by_book` for each group."""
        from zhdb.query.entropy import Question, entropy

        units = p.UNITS if unit is None else [unit]
        if by is not None and by_book:
            raise BadRequestError(
                "Give --by or --by-book. For both: --by \"book || ' ' || author\"."
            )
        question = Question(units, max_order, by_book, by is not None, size, held_out)
        with self._store.reading() as connection:
            by = "book" if by_book and where is not None else by
            chosen = select(connection, listed(books), where, by)
            if against is not None:
                from zhdb.indexing.ingest import analyse_file

                unseen = analyse_file(connection, _input_path(against), encoding)
                question = question._replace(against=unseen)
            return entropy(connection, chosen, question, self._progress)

    @verb
    def top(
        self,
        n: p.Order = 1,
        unit: p.Unit = "word",
        limit: p.Limit = 20,
        *,
        books: p.Books = None,
        where: p.Where = None,
        by: p.By = None,
        stopwords: p.Stopwords = None,
        min_length: p.MinLength = 1,
        contains: p.Contains = "",
    ) -> list[rows.Ngram]:
        """The most frequent n-grams. `stopwords` is a file's path, or the words themselves."""
        from zhdb.query.top import make_filter, top

        with self._store.reading() as connection:
            wanted = make_filter(connection, _words_in(stopwords), min_length, contains)
            chosen = select(connection, listed(books), where, by)
            return top(connection, unit, n, row_limit(limit), chosen, wanted)

    @verb
    def kwic(
        self,
        query: p.Query,
        *,
        books: p.Books = None,
        where: p.Where = None,
        words: p.WholeWords = False,
        width: p.Width = 15,
        sort: p.Sort = "position",
        limit: p.Limit = 50,
    ) -> rows.Concordance:
        """A string in its contexts; with `words`, whole words that spaces divide."""
        from zhdb.query.kwic import kwic

        with self._store.reading() as connection:
            chosen = select(connection, listed(books), where)
            return kwic(connection, query, chosen, words, width, sort, row_limit(limit))

    @verb
    def collocations(
        self,
        word: p.Node,
        *,
        books: p.Books = None,
        where: p.Where = None,
        window: p.Window = 5,
        measure: p.Measure = "logdice",
        min_count: p.MinTogether = 3,
        limit: p.Limit = 20,
    ) -> list[rows.Collocate]:
        """The words that stand within `window` words of `word`, in the same clause."""
        from zhdb.query.collocations import collocations

        with self._store.reading() as connection:
            chosen, limit = select(connection, listed(books), where), row_limit(limit)
            return collocations(connection, word, chosen, window, measure, min_count, limit)

    @verb
    def keywords(
        self,
        book: p.Book = None,
        *,
        books: p.Books = None,
        where: p.Where = None,
        against: p.Reference = None,
        against_where: p.ReferenceWhere = None,
        min_count: p.MinCount = 1,
        limit: p.Limit = 20,
    ) -> list[rows.Keyword]:
        """The words that a selection uses more than the rest does, or than another."""
        from zhdb.query.keywords import keywords

        with self._store.reading() as connection:
            names, limit = listed([*(listed(book) or ()), *(listed(books) or ())]), row_limit(limit)
            return keywords(
                connection, names, where, listed(against), against_where, min_count, limit
            )

    # Files

    @verb
    def export(
        self, folder: p.Folder, format: p.ExportFormat = "csv", views: p.Views = None
    ) -> list[Path]:
        """Write the SQL views, or the named ones, as CSV or Parquet. Returns the files."""
        from zhdb.query.export import export

        with self._store.reading() as connection:
            return export(connection, Path(folder), format, listed(views), self._progress)

    @verb
    def report(self, path: p.Page) -> None:
        """Write one HTML page that needs nothing else."""
        from zhdb.formats.output import replacing
        from zhdb.query.report import gather
        from zhdb.report.page import render

        with replacing(Path(path)) as draft, self._store.reading() as connection:
            draft.write_text(render(gather(connection, self.path.stem, self._progress)), "utf-8")


def _paths(given: p.AnyPath | Iterable[p.AnyPath]) -> list[p.AnyPath]:
    paths = [given] if isinstance(given, str | os.PathLike) else list(given)
    if os.name != "nt":
        return paths
    # No shell has expanded *.txt there.
    return [found for path in paths for found in _matches(path) or [path]]


def _matches(pattern: p.AnyPath) -> list[p.AnyPath]:
    return [] if Path(pattern).exists() else [*sorted(glob.glob(str(pattern)))]  # noqa: PTH207


def _input_path(given: p.AnyPath) -> Path | None:
    """None for standard input."""
    return None if str(given) == "-" else Path(given).expanduser()


def _words_in(given: p.Stopwords) -> list[str]:
    if not isinstance(given, str | os.PathLike):
        return list(given or ())
    from zhdb.formats.word_lists import read_stopwords

    return read_stopwords(Path(given))
