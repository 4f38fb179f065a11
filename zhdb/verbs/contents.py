"""The verbs that say what a store holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from zhdb import parameters as p
from zhdb import rows
from zhdb.base.rules import listed, row_limit, verb
from zhdb.settings import Settings
from zhdb.store.books import list_books
from zhdb.store.memo import remembered
from zhdb.store.selection import describe_fields, select
from zhdb.store.state import read_state
from zhdb.store.user_sql import Parameters, Result, run_query
from zhdb.verbs.base import Verbs, listing

if TYPE_CHECKING:
    pass


class Contents(Verbs):
    def settings(self) -> Settings:
        with self._store.reading() as connection:
            return read_state(connection).settings

    def _stamp(self) -> str:
        """It is new after every change."""
        with self._store.reading() as connection:
            return read_state(connection).stamp

    def books(self) -> list[rows.Book]:
        with self._store.reading() as connection:
            return list_books(connection)

    @listing
    def documents(
        self, books: p.Books = None, *, where: p.Where = None, limit: p.Limit = 0
    ) -> rows.Listing[rows.Document]:
        """The chapters, records and joined files of the books."""
        from zhdb.query.documents import list_documents

        with self._store.reading() as connection:
            chosen = select(connection, listed(books), where)
            return (yield from list_documents(connection, chosen, row_limit(limit)))

    @verb
    def fields(self, books: p.Books = None) -> list[rows.Field]:
        """The fields that `where` and `by` can use, and their values."""
        with self._store.reading() as connection:
            names = listed(books)
            key = "fields", tuple(names or ())
            return list(remembered(connection, key, lambda: describe_fields(connection, names)))

    @verb
    def passage(
        self, book: p.OneBook, number: p.Number = 1, start: p.Start = 0, chars: p.Chars = None
    ) -> rows.Rows[rows.Paragraph]:
        """The paragraphs of one document, or of so many of its characters."""
        from zhdb.query.passage import passage

        with self._store.reading() as connection:
            return passage(
                connection, select(connection, [book], f"number = {number:d}"), start, chars
            )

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
