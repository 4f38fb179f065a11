"""The API's reading routes. Most are made from the verbs; those here have other shapes."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.background import BackgroundTask

from zhdb import columns, rows
from zhdb import parameters as p
from zhdb.base import limits
from zhdb.base.guard import guarded
from zhdb.corpus import Corpus
from zhdb.errors import BusyError
from zhdb.store.views import VIEW_NAMES
from zhdb.web.answers import Download, as_objects, json_page, text_size, within_limits
from zhdb.web.jobs import spool
from zhdb.web.service import Served, Service
from zhdb.web.verb_routes import (
    HIGHEST,
    VERBS,
    Arguments,
    add_routes,
    page_model,
    query_parameters,
    refuse_unknown,
    with_parameters,
)

Limit = Annotated[int, Query(ge=0, le=HIGHEST, description="How many rows; 0 for all.")]
Offset = Annotated[int, Query(ge=0, le=HIGHEST, description="Skip this many rows.")]
Values = Annotated[list[str] | None, Query(description="For the query's question marks.")]
Segmenter = Literal[p.SEGMENTERS] | None  # type: ignore[valid-type]

_LOOK_UP_SECONDS = 0.002
_OBJECTS = page_model("any", dict[str, Any])
_STRINGS = page_model("strings", str)
_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}


class Failure(BaseModel):
    error: str


FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": Failure,
        "description": "400: a wrong request. 404: no such thing. 409: not for the store as it "
        "stands, or out of time. 413: past a limit. 401 and 403: not allowed.",
    }
}

router = APIRouter(prefix="/api", responses=FAILURES)


def sql_page(
    service: Service, query: str, values: Any, offset: int, limit: int
) -> tuple[columns.Table, int | None]:
    """And the total, unless very many rows are left."""
    with service.corpus.stream_sql(query, values or ()) as (names, found):
        skipped = sum(1 for _ in islice(found, offset))
        page = within_limits(islice(found, limit or None), text_size)
        left = sum(1 for _ in islice(found, limits.PAGE_ROWS))
    return columns.Table(names, page), None if left == limits.PAGE_ROWS else skipped + len(
        page
    ) + left


class _Statement(BaseModel, extra="forbid"):
    query: str
    parameters: list[str] = Field([], description="For the query's question marks.")
    limit: int = Field(0, ge=0, le=HIGHEST, description="How many rows; 0 for all.")
    offset: int = Field(0, ge=0, le=HIGHEST, description="Skip this many rows.")


_STATEMENT = [
    {"name": name, "in": "query", "required": name == "query", "schema": schema}
    for name, schema in _Statement.model_json_schema()["properties"].items()
]


@router.get("/sql", responses=_OBJECTS, openapi_extra={"parameters": _STATEMENT})
async def sql(request: Request) -> Response:
    """One read-only statement over the views."""
    # FastAPI's own parsing, and the passage to a thread, would each take longer than a look-up.
    given = {**request.query_params, "parameters": request.query_params.getlist("parameters")}
    given.pop("token", None)
    try:
        asked = _Statement.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    service: Service = request.app.state.service

    def answer(seconds: float) -> Response:
        with guarded(seconds):
            table, total = sql_page(
                service, asked.query, asked.parameters, asked.offset, asked.limit
            )
        end = asked.offset + asked.limit
        has_more = asked.limit and (total is None or end < total)
        return json_page(request, as_objects(table), total, [], end if has_more else None)

    with suppress(BusyError):
        return answer(_LOOK_UP_SECONDS)
    return await run_in_threadpool(answer, service.seconds)


@router.get("/sql.csv", responses=_CSV, response_class=Response)
def sql_csv(service: Served, query: str, parameters: Values = None) -> Response:
    """All the rows of one read-only statement."""
    return _query_download(service, "sql", query, parameters)


@router.get("/export", responses=_CSV, response_class=Response)
def export(service: Served, view: Literal[VIEW_NAMES]) -> Response:  # type: ignore[valid-type]
    """A whole view."""
    return _query_download(service, view, f"SELECT * FROM {view}", None)


def _query_download(service: Service, name: str, query: str, values: list[str] | None) -> Response:
    def tables() -> Generator[columns.Table, None, None]:
        with service.corpus.stream_sql(query, values or ()) as result:
            yield columns.Table(*result)

    return Download(service, name, tables())


@router.get("/segment", responses=_STRINGS)
def segment(request: Request, service: Served, text: str, segmenter: Segmenter = None) -> Response:
    """The tokens of a text, which join back into it."""
    refuse_unknown(request, ("text", "segmenter"))
    tokens = service.segmenter(segmenter).cut(text)
    return json_page(request, tokens, len(tokens), [])


@router.post("/segment", responses=_STRINGS)
def segment_long(
    request: Request,
    service: Served,
    text: Annotated[str, Body()],
    segmenter: Annotated[Segmenter, Body()] = None,
) -> Response:
    """The same, for a text that is too long for an address."""
    return segment(request, service, text, segmenter)


@router.get("/settings", responses=_OBJECTS)
def settings(request: Request, service: Served) -> Response:
    """The settings that the store counts with."""
    return json_page(request, [asdict(service.corpus.settings())], 1, [])


@router.get("/meta", responses=_OBJECTS)
def meta(request: Request, service: Served, book: str | None = None) -> Response:
    """The fields of one book, or of all."""
    refuse_unknown(request, ["book"])
    found = service.corpus.meta(book)
    return json_page(request, as_objects(columns.of_book_fields(found)), len(found), [])


@router.get("/paragraphs", responses=page_model("paragraphs", list[str]))
def paragraphs(
    request: Request,
    service: Served,
    books: Annotated[list[str] | None, Query()] = None,
    where: str | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Response:
    """The stored tokens of each paragraph."""
    refuse_unknown(request, ("books", "where", "limit", "offset"))
    with service.asking() as notes:
        found = islice(service.corpus.paragraphs(books, where=where), offset, None)
        page = within_limits(islice(found, limit or None), lambda tokens: 50 * len(tokens))
        has_more = next(found, None) is not None
    total = None if has_more or (offset and not page) else offset + len(page)
    return json_page(request, page, total, notes, offset + limit if has_more else None)


@router.get("/check", responses=_STRINGS)
def check(request: Request, service: Served) -> Response:
    """What differs from a recount of the stored text; nothing, in a sound store."""
    with service.asking() as notes, service.costly():
        problems = service.corpus.check()
    return json_page(request, problems, len(problems), notes)


@router.post("/evaluate", responses=_OBJECTS)
def evaluate(request: Request, service: Served, gold: UploadFile, learn: bool = False) -> Response:
    """Score the segmenters on a file of segmented text."""
    with service.asking() as notes, service.costly(), TemporaryDirectory() as folder:
        found = service.corpus.evaluate(spool(gold, Path(folder)), learn=learn)
    return json_page(
        request, as_objects(columns.tabulate(rows.Evaluation, found, {})), len(found), notes
    )


def _report(_: Request, service: Service, asked: Arguments) -> Response:
    with service.asking(), service.costly(), TemporaryDirectory() as folder:
        service.corpus.report(path := Path(folder, "report.html"), **asked)
        return HTMLResponse(path.read_bytes())


def _lm(_: Request, service: Service, asked: Arguments) -> Response:
    folder = TemporaryDirectory()  # which also goes when it is collected, after a failure
    with service.asking(), service.costly():
        service.corpus.lm(path := Path(folder.name, "model.arpa.gz"), **asked)
    done = BackgroundTask(folder.cleanup)
    return FileResponse(path, filename=path.name, media_type="application/gzip", background=done)


for _verb in VERBS:
    add_routes(router, _verb)
for _endpoint, _method, _type in (
    (_report, Corpus.report, "text/html"),
    (_lm, Corpus.lm, "application/gzip"),
):
    router.add_api_route(
        f"/{_method.__name__}",
        with_parameters(_endpoint, query_parameters(_method)),
        operation_id=_method.__name__,
        summary=(_method.__doc__ or "").split(". ")[0],
        response_class=Response,
        responses={200: {"content": {_type: {}}}},
    )
