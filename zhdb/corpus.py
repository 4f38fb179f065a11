"""The public API. Each verb loads only what it needs, so that a quick question stays quick."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from sqlalchemy import Connection

from zhdb import rows
from zhdb.base import limits
from zhdb.base.progress import Progress, silent
from zhdb.errors import ZhdbError, checked_limit, require_choice, require_range
from zhdb.settings import SEGMENTERS, SettingChanges, Settings
from zhdb.store import books as stored_books
from zhdb.store.connection import Store
from zhdb.store.schema import UNITS
from zhdb.store.state import read_state
from zhdb.store.user_sql import Parameters, Result, run_query

if TYPE_CHECKING:
    from zhdb.dictionary_api import Dictionary
    from zhdb.segment.segmenters import Segmenter

AnyPath = str | os.PathLike[str]
Names = str | Iterable[str] | None  # one book, several, or all

DEFAULT_STORE = "zhdb.sqlite"


class Corpus:
    """A store, by its path: else that in ZHDB_DB, else zhdb.sqlite in the working folder.

    Nothing stays open between calls, so there is nothing to close, threads may share one, and each
    call sees what other processes have written. A `limit` of None means all rows.
    """

    def __init__(self, path: AnyPath | None = None, progress: Progress = silent) -> None:
        named = os.environ.get("ZHDB_DB") or None if path is None else path
        self.path = Path(DEFAULT_STORE if named is None else named).expanduser().absolute()
        self._is_named = named is not None
        self._store, self._progress = Store(self.path), progress
        self._segmenters: dict[str, tuple[str, Segmenter]] = {}

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"

    # Writing

    def init(
        self,
        dictionary: AnyPath | None = None,
        encoding: str | None = None,
        **settings: Unpack[SettingChanges],
    ) -> None:
        """Create the store, with jieba's dictionary or the one in this file."""
        from zhdb.formats.word_lists import read_dictionary
        from zhdb.indexing.edit import create_store
        from zhdb.indexing.writer import writing

        chosen = Settings().changed(settings)
        base = None if dictionary is None else read_dictionary(Path(dictionary), encoding)
        create = partial(create_store, settings=chosen, base=base)
        with writing(self._store, self._progress, create, recount_if_stale=False) as writer:
            if not writer.is_new:
                raise ZhdbError(
                    f"{self.path} is already a store. Change its settings with `zhdb rebuild`, "
                    "and its dictionary with `zhdb dict import --replace`."
                )

    def ingest(
        self,
        paths: AnyPath | Iterable[AnyPath],
        *,
        encoding: str | None = None,
        name: str | None = None,
        replace: bool = False,
        **settings: Unpack[SettingChanges],
    ) -> list[rows.Ingested]:
        """Add files and folders. If any is refused, the rest go in and `IngestError` is raised."""
        from zhdb.indexing.ingest import Options, ingest

        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        return ingest(
            self._store, listed, Options(encoding, name, replace), settings, self._progress
        )

    def remove(self, books: str | Iterable[str]) -> None:
        """Take books out, leaving the counts as if they had never been added."""
        from zhdb.indexing.writer import remove_books, writing

        with writing(self._store, self._progress) as writer:
            remove_books(writer, _listed(books) or [])

    def rebuild(self, **settings: Unpack[SettingChanges]) -> None:
        """Recount every book from its stored text, under any settings that are named."""
        from zhdb.indexing.writer import writing

        with writing(self._store, self._progress, recount_if_stale=False) as writer:
            writer.rebuild(writer.state.settings.changed(settings))

    @property
    def dictionary(self) -> "Dictionary":
        from zhdb.dictionary_api import Dictionary

        return Dictionary(self._store, self._progress)

    # The store itself

    def settings(self) -> Settings:
        with self._store.reading() as connection:
            return read_state(connection).settings

    def books(self) -> list[rows.Book]:
        with self._store.reading() as connection:
            return stored_books.list_books(connection)

    def check(self) -> list[str]:
        """What differs from a recount of the stored text; nothing, in a sound store."""
        from zhdb.indexing.verify import check

        return check(self._store, self._progress)

    def sql(self, query: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        """The rows of a read-only query."""
        with self.stream_sql(query, parameters) as result:
            return [dict(zip(result.columns, row, strict=True)) for row in result.rows]

    @contextmanager
    def stream_sql(self, query: str, parameters: Parameters = ()) -> Iterator[Result]:
        """`columns`, and an iterator of `rows` that lasts as long as the `with` block."""
        with (
            self._store.reading() as connection,
            run_query(connection, query, parameters) as result,
        ):
            yield result

    # Segmenting

    def segmenter(self, name: str | None = None) -> "Segmenter":
        """The store's own segmenter or the named one, with the dictionary as it is now."""
        from zhdb.store.compiled import load_compiled, load_segmenter

        with self._reading_or_default() as connection:
            state = read_state(connection)
            name = name or state.settings.segmenter
            require_choice("segmenter", name, SEGMENTERS)
            stamp, segmenter = self._segmenters.get(name, (None, None))
            if segmenter is None or stamp != state.stamp:
                segmenter = load_segmenter(connection, load_compiled(connection, state), name)
                self._segmenters[name] = state.stamp, segmenter
            return segmenter

    def segment(self, text: str, segmenter: str | None = None) -> list[str]:
        """The tokens of one text. For many, keep a `segmenter()` and call its `cut`."""
        return self.segmenter(segmenter).cut(text)

    def evaluate(
        self,
        gold: AnyPath,
        segmenters: Names = None,
        *,
        learn: bool = False,
        encoding: str | None = None,
    ) -> list[rows.Evaluation]:
        """Score segmenters on a gold file. With `learn`, `adaptive` takes it for a book."""
        from zhdb.indexing.default_store import evaluate

        names = _listed(segmenters)
        for name in names or ():
            require_choice("segmenter", name, SEGMENTERS)
        with self._reading_or_default() as connection:
            return evaluate(connection, Path(gold), names, learn, encoding)

    def discover(
        self,
        books: Names = None,
        *,
        limit: int | None = 100,
        min_count: int = 2,
        adopt: bool = False,
    ) -> list[rows.Discovery]:
        """Words that the dictionary lacks, best first. `adopt` adds those listed, and recounts."""
        from zhdb.indexing.writer import writing
        from zhdb.query import discover as discovering

        names, limit = _listed(books), checked_limit(limit)
        if not adopt:
            with self._store.reading() as connection:
                return discovering.discover(connection, names, min_count, limit, self._progress)
        with writing(self._store, self._progress) as writer:
            found = discovering.discover(writer.connection, names, min_count, limit, self._progress)
            discovering.adopt(writer, found, names)
            return found

    def _reading_or_default(self) -> AbstractContextManager[Connection]:
        if self._is_named or self.path.exists():
            return self._store.reading()
        from zhdb.indexing.default_store import default_store

        return default_store()

    # Questions

    def entropy(
        self,
        unit: str | None = None,
        max_order: int = 3,
        *,
        books: Names = None,
        by_book: bool = False,
        size: int | None = None,
        held_out: bool = False,
        against: AnyPath | None = None,
        encoding: str | None = None,
    ) -> list[rows.Entropy]:
        """A row for each unit and order, and with `by_book` for each book."""
        from zhdb.query.entropy import Question, measure

        units = UNITS if unit is None else [unit]
        require_choice("unit", units[0], UNITS)
        require_range("order", max_order, 1, limits.ORDER)
        require_range("size", 1 if size is None else size, 1)
        file = None if against is None else Path(against)
        question = Question(
            units, max_order, _listed(books), by_book, size, held_out, file, encoding
        )
        with self._store.reading() as connection:
            return measure(connection, question, self._progress)

    def top(
        self,
        n: int = 1,
        unit: str = "word",
        limit: int | None = 20,
        *,
        books: Names = None,
        stopwords: AnyPath | Iterable[str] = (),
        min_length: int = 1,
        contains: str = "",
    ) -> list[rows.Ngram]:
        """The most frequent n-grams. `stopwords` is a file's path, or the words themselves."""
        from zhdb.query.top import make_filter, top

        require_choice("unit", unit, UNITS)
        require_range("order", n, 1, limits.ORDER)
        require_range("minimum length", min_length, 0, limits.WORD_LENGTH)
        with self._store.reading() as connection:
            wanted = make_filter(connection, stopwords, min_length, contains)
            return top(connection, unit, n, checked_limit(limit), _listed(books), wanted)

    def kwic(
        self,
        query: str,
        *,
        books: Names = None,
        words: bool = False,
        width: int = 15,
        sort: str = "position",
        limit: int | None = 50,
    ) -> rows.Concordance:
        """A string in its contexts; with `words`, whole words that spaces divide."""
        from zhdb.query.kwic import SORTS, kwic

        require_choice("sort", sort, SORTS)
        require_range("width", width, 0)
        with self._store.reading() as connection:
            return kwic(connection, query, _listed(books), words, width, sort, checked_limit(limit))

    def collocations(
        self,
        word: str,
        *,
        books: Names = None,
        window: int = 5,
        measure: str = "logdice",
        min_count: int = 3,
        limit: int | None = 20,
    ) -> list[rows.Collocate]:
        """The words that stand within `window` words of `word`, in the same clause."""
        from zhdb.query.collocations import MEASURES, collocations

        require_choice("measure", measure, MEASURES)
        require_range("window", window, 1, limits.WINDOW)
        require_range("minimum count", min_count, 1)
        with self._store.reading() as connection:
            names, limit = _listed(books), checked_limit(limit)
            return collocations(connection, word, names, window, measure, min_count, limit)

    def keywords(
        self, book: str, *, against: Names = None, min_count: int = 1, limit: int | None = 20
    ) -> list[rows.Keyword]:
        """The words that `book` uses more than the other books, or the chosen ones, do."""
        from zhdb.query.collocations import keywords

        with self._store.reading() as connection:
            return keywords(connection, book, _listed(against), min_count, checked_limit(limit))

    # Files

    def export(self, folder: AnyPath, format: str = "csv", views: Names = None) -> list[Path]:
        """Write the SQL views, or the named ones, as CSV or Parquet. Returns the files."""
        from zhdb.query.export import export

        with self._store.reading() as connection:
            return export(connection, Path(folder), format, _listed(views), self._progress)

    def report(self, path: AnyPath) -> None:
        """Write one HTML page that needs nothing else."""
        from zhdb.formats.output import replacing
        from zhdb.query.report import gather
        from zhdb.report.page import render

        with replacing(Path(path)) as draft, self._store.reading() as connection:
            draft.write_text(render(gather(connection, self.path.stem, self._progress)), "utf-8")


def _listed(names: Names) -> list[str] | None:
    return [names] if isinstance(names, str) else list(names or ()) or None
