"""What can be checked in SQL alone."""

from collections.abc import Iterator

from sqlalchemy import Connection, Table, func, select

from zhdb.store.schema import VIEWS, book_words, books, lessons, streams, texts


def file_problems(connection: Connection) -> list[str]:
    findings = connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars()
    return [f"SQLite reports: {finding}" for finding in findings if finding != "ok"]


def table_problems(connection: Connection) -> Iterator[str]:
    for table in (texts, streams, lessons, book_words):
        strays = select(table.c.book_id).where(table.c.book_id.not_in(select(books.c.id)))
        if connection.execute(strays.limit(1)).first():
            yield f"The table {table.name} has rows of a book that is not stored."
    present = set(connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars())
    yield from (f"The view {name} is missing." for name in VIEWS if name not in present)


def count_rows(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0
