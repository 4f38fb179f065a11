"""Rows as a page of JSON, or whole as a CSV file."""

import json
import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from zhdb.base import limits
from zhdb.columns import Table
from zhdb.errors import BusyError, TooLargeError, ZhdbError
from zhdb.formats.tables import as_object, delimited
from zhdb.web.service import Service

_ROWS_PER_CHUNK = 2000
_CHARS_PER_CHUNK = 4_000_000
_DEADLINES_PER_DOWNLOAD = 20

_encode = json.JSONEncoder(ensure_ascii=False, default=bytes.hex, separators=(",", ":")).encode


def json_page(
    request: Request,
    rows: Iterable[Any],
    total: int | None,
    notes: list[str],
    next_offset: int | None = None,
) -> Response:
    """`rows` are ready for JSON."""
    following = None
    if next_offset is not None:
        url = request.url.remove_query_params("token").include_query_params(offset=next_offset)
        following = f"{url.path}?{url.query}"
    body = _encode({"rows": list(rows), "total": total, "next": following, "notes": notes})
    return Response(body.encode(errors="backslashreplace"), media_type="application/json")


def as_objects(table: Table) -> Iterator[dict[str, Any]]:
    return (as_object(table.columns, row) for row in table.rows)


def within_limits(rows: Iterable[Any], size: Callable[[Any], int] = lambda _: 0) -> list[Any]:
    found, chars = [], 0
    for row in rows:
        found.append(row)
        chars += size(row)
        if len(found) > limits.PAGE_ROWS or chars > limits.PAGE_CHARS:
            raise TooLargeError(
                f"One answer may have {limits.PAGE_ROWS:,} rows and {limits.PAGE_CHARS:,} "
                "characters. Page with limit and offset, or download them all as .csv."
            )
    return found


def text_size(row: Iterable[Any]) -> int:
    return sum([len(cell) for cell in row if isinstance(cell, str | bytes)])


class Download(StreamingResponse):
    """Each chunk has the deadline of a question. An early failure gets its status as usual.

    A later one ends the connection before the last chunk, which any client reports.
    """

    def __init__(self, service: Service, name: str, tables: Generator[Table, None, None]) -> None:
        """`tables` yields one, and holds its transaction until it is closed."""
        self._service, self._tables = service, tables
        try:
            with service.asking():
                columns, rows = next(tables)
                self._rows = iter(rows)
                first = "\ufeff" + delimited([columns]) + self._chunk()  # Excel needs the mark
        except BaseException:
            tables.close()
            raise
        headers = {"content-disposition": f'attachment; filename="{name}.csv"'}
        super().__init__(chain([first], self._rest()), media_type="text/csv", headers=headers)

    def _chunk(self) -> str:
        rows: list[Sequence[Any]] = []
        chars = 0
        while len(rows) < _ROWS_PER_CHUNK and chars < _CHARS_PER_CHUNK:
            some = list(islice(self._rows, 10))
            if not some:
                break
            rows += some
            chars += max(map(text_size, some[::9])) * len(some)
        return delimited(rows)

    def _rest(self) -> Iterator[str]:
        end = time.monotonic() + _DEADLINES_PER_DOWNLOAD * self._service.seconds
        try:
            while time.monotonic() < end:
                with self._service.asking():
                    chunk = self._chunk()
                if not chunk:
                    return
                yield chunk
            raise BusyError("The download took too long.")
        except ZhdbError as error:
            yield delimited([[f"INCOMPLETE: {error}"]])  # for a client that keeps what it has
            raise DownloadError(str(error)) from None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        except DownloadError as error:
            logging.getLogger("uvicorn.error").warning("A download failed: %s", error)
        finally:
            self._tables.close()


class DownloadError(Exception):
    """Too late for a status."""
