"""The verbs that cut text, and find new words in it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from zhdb import parameters as p
from zhdb import rows
from zhdb.base.rules import listed, row_limit, verb
from zhdb.store.selection import select
from zhdb.store.state import read_state
from zhdb.verbs.base import Verbs

if TYPE_CHECKING:
    from zhdb.segment.segmenter import Segmenter


class Segmenting(Verbs):
    _segmenters: dict[str, tuple[str, "Segmenter"]]  # by name, with the store's stamp

    @verb
    def segmenter(self, name: p.SegmenterName = None) -> "Segmenter":
        """The store's own segmenter or the named one, with the dictionary as it is now."""
        with self._reading_or_default() as connection:
            return self._segmenter_in(connection, name)

    def _segmenter_in(self, connection: Connection, name: str | None = None) -> "Segmenter":
        from zhdb.store.compiled import load_segmenter, load_tables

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
        only: p.OnlyWords = None,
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
                    connection,
                    select(connection, names, where),
                    min_count,
                    limit,
                    self._progress,
                    listed(only),
                )
        with writing(self._store, self._progress) as writer:
            chosen = select(writer.connection, names, where)
            found = discover(
                writer.connection, chosen, min_count, limit, self._progress, listed(only)
            )
            edit.adopt(writer, found, count_words(writer.connection, chosen))
            return found

    def _reading_or_default(self) -> AbstractContextManager[Connection]:
        if self._is_named or self.path.exists():
            return self._store.reading()
        from zhdb.indexing.default_store import default_store

        return default_store()
