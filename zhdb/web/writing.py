"""The routes that write, for a program and for a page. `security.Gate` guards them all."""

import asyncio
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from fastapi.responses import JSONResponse, RedirectResponse

from zhdb.errors import BadRequestError, NotFoundError, ZhdbError
from zhdb.formats.sources import Source
from zhdb.rows import IngestError
from zhdb.web.answers import json_page
from zhdb.web.api import FAILURES
from zhdb.web.jobs import Job, spool
from zhdb.web.rendering import render
from zhdb.web.service import Served
from zhdb.web.verb_routes import page_model

Text = Annotated[str | None, Form()]
Words = Annotated[list[str], Form()]

api = APIRouter(prefix="/api", responses=FAILURES | page_model("written", dict[str, Any]))
pages = APIRouter(include_in_schema=False)


def ingest(
    service: Served,
    files: list[UploadFile],
    name: Text = None,
    text: Text = None,
    encoding: Text = None,
    chapters: Text = None,
    replace: Annotated[bool, Form()] = False,
) -> Job:
    """Add books. If any file is refused the status is 400, and the others are stored."""
    folder = Path(mkdtemp(prefix="zhdb-"))
    try:
        paths = [spool(upload, folder) for upload in files]
    except ZhdbError:
        shutil.rmtree(folder)
        raise
    options = {"name": name, "text": text, "encoding": encoding, "chapters": chapters}
    sources = [Source(path, called=path.name) for path in paths]
    return service.jobs.start(
        Job("ingest", {"paths": sources, "replace": replace, **options}), folder
    )


def remove(service: Served, books: Words) -> Job:
    """Take books out."""
    return service.jobs.start(Job("remove", {"books": books}))


def add_word(
    service: Served,
    word: Annotated[str, Form()],
    frequency: Annotated[int | None, Form()] = None,
    pos: Text = None,
) -> Job:
    """Add a word to the dictionary, and recount."""
    return service.jobs.start(
        Job("dictionary.add", {"word": word, "frequency": frequency, "pos": pos})
    )


def remove_words(service: Served, words: Words) -> Job:
    """Take words out of the dictionary, bar them, and recount."""
    return service.jobs.start(Job("dictionary.remove", {"words": words}))


def adopt(
    service: Served,
    only: Annotated[list[str] | None, Form()] = None,
    books: Annotated[list[str] | None, Form()] = None,
    where: Text = None,
) -> Job:
    """Add some of the words that `discover` finds to the dictionary, and recount."""
    if not only:
        raise BadRequestError("Name at least one word to adopt, in `only`.")
    asked = {"only": only, "books": books or None, "where": where, "limit": 0, "adopt": True}
    return service.jobs.start(Job("discover", asked))


def _add_routes(name: str, page: str, start: Any) -> None:
    @api.post(f"/{name}", operation_id=start.__name__, summary=start.__doc__)
    async def wait(request: Request, job: Annotated[Job, Depends(start)]) -> Response:
        result = await asyncio.shield(asyncio.wrap_future(job.outcome))
        found = result if isinstance(result, list) else [result] if result else []
        if any(getattr(row, "status", None) == "failed" for row in found):
            refusal = {"error": str(IngestError(found)), "rows": list(map(asdict, found))}
            return JSONResponse(refusal, 400)
        return json_page(request, map(asdict, found), len(found), job.notes)

    @pages.post(f"/manage/{page}")
    def watch(job: Annotated[Job, Depends(start)]) -> Response:
        return RedirectResponse(f"/jobs/{job.id}", 303)


_add_routes("ingest", "upload", ingest)
_add_routes("remove", "remove", remove)
_add_routes("dictionary/add", "add", add_word)
_add_routes("dictionary/remove", "bar", remove_words)
_add_routes("adopt", "adopt", adopt)


@pages.get("/manage")
def manage(request: Request, service: Served, remove: str | None = None) -> Response:
    values = {"books": service.corpus.books(), "is_writable": service.may_write, "removing": remove}
    return render(request, "manage.html", values)


@pages.get("/jobs/{id}")
def job_page(request: Request, service: Served, id: str) -> Response:
    if (job := service.jobs.by_id.get(id)) is None:
        raise NotFoundError(
            "The server no longer knows of this change. The list of books shows what it did."
        )
    error = job.outcome.exception() if (is_done := job.outcome.done()) else None
    result = job.outcome.result() if is_done and not error else None
    values = {"job": job, "is_done": is_done, "result": result, "error": error and str(error)}
    return render(request, "job.html", values)
