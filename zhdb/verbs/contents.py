"""The verbs that say what a store holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from zhdb import parameters as p
from zhdb import rows
from zhdb.parameters import listed, row_limit, verb
from zhdb.settings import Settings
from zhdb.store.books import list_books
from zhdb.store.selection import select
from zhdb.store.state import read_state
from zhdb.store.user_sql import Parameters, Result, run_query
from zhdb.verbs.base import Verbs

if TYPE_CHECKING:
    pass


class Contents(Verbs):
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
