"""The web app, and the server that runs it."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

import zhdb
from zhdb.base.progress import notes
from zhdb.corpus import Corpus
from zhdb.errors import ZhdbError
from zhdb.web import api, errors, list_pages, pages, text_pages, writing
from zhdb.web.security import LOOPBACK, Access, Gate
from zhdb.web.service import NoteCollector, Service

__all__ = ["create_app", "list_pages", "serve", "text_pages"]  # importing the pages registers them

_SECONDS_KEPT_OPEN = 1.0


def create_app(corpus: Corpus, access: Access, seconds: float = 30) -> FastAPI:
    service = Service(corpus, seconds, access.may_write)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        notes.addHandler(collector := NoteCollector())
        housekeeping = asyncio.create_task(_keep_house(service))
        try:
            yield
        finally:
            housekeeping.cancel()
            service.jobs.stop()
            service.idle.close()
            notes.removeHandler(collector)

    app = FastAPI(
        title=corpus.path.stem,
        summary="Word and character statistics for Chinese text, from zhdb.",
        version=zhdb.__version__,
        docs_url=None,  # those pages load their scripts from the network
        redoc_url=None,
        lifespan=lifespan,
        # What people search for stays on their machine, whatever the environment says.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = service
    for router in (
        api.router,
        pages.router,
        writing.pages,
        *([writing.api] if access.may_write else []),
    ):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in errors.HANDLED:
        app.add_exception_handler(kind, errors.on_error)
    app.add_middleware(Gate, access)
    return app


async def _keep_house(service: Service) -> None:
    with suppress(ZhdbError):
        await asyncio.to_thread(service.segmenter)  # so that the first visitor need not wait
    while True:
        await asyncio.sleep(_SECONDS_KEPT_OPEN)
        service.idle.close()


def serve(
    corpus: Corpus,
    host: str,
    port: int,
    may_write: bool,
    seconds: float,
    announce: Callable[[str], None],
) -> None:
    if may_write and not corpus.path.exists():
        corpus.init()
    corpus.settings()  # which fails, or upgrades the store, before anything is promised
    access = Access(may_write, is_public=host not in LOOPBACK)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ZhdbError(
            f"Nothing can be served at {host}, port {port}: {error.strerror}. "
            "Try --port 0, for any free one."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = {"0.0.0.0": socket.gethostname(), "::": socket.gethostname()}.get(host, host)
    address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
    needs_token = access.may_write or access.is_public
    app = create_app(corpus, access, seconds)
    announce(
        f"Serving {corpus.path.name} at {address}"
        + (f"?token={access.token}" if needs_token else "")
    )
    if needs_token:
        announce(f"Token: {access.token}")
    notes.handlers.clear()  # a note is for the visitor
    notes.setLevel(logging.INFO)
    # No access log, which would hold the token and every search.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, proxy_headers=False, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])
