"""Asking the verbs on a visitor's behalf: with a deadline, and few costly ones at once."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends, Request

from zhdb.base.guard import guarded, seconds_left
from zhdb.corpus import Corpus
from zhdb.errors import BusyError
from zhdb.stats.ngrams import STORED_ORDERS
from zhdb.store.idle import IdleConnections
from zhdb.web.jobs import Jobs

if TYPE_CHECKING:
    from zhdb.segment.segmenter import Segmenter

_COSTLY_AT_ONCE = 2
_ANSWERS_KEPT = 32

_NOTES: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class NoteCollector(logging.Handler):
    """Gives each note to the request during which it was made."""

    def emit(self, record: logging.LogRecord) -> None:
        if (found := _NOTES.get()) is not None:
            found.append(record.getMessage())


def is_costly(verb: Callable[..., Any], asked: Mapping[str, Any]) -> bool:
    """Whether it holds a whole selection in memory."""
    if verb not in (Corpus.entropy, Corpus.top):
        return verb in (Corpus.matrix, Corpus.compare, Corpus.discover, Corpus.score)
    reading = ["books", "where", "by", "by_book", "held_out", "bound"]
    reading += ["stopwords"] if verb is Corpus.entropy else []
    return (
        any(map(asked.get, reading))
        or asked.get("n", asked.get("max_order", 1)) not in STORED_ORDERS
    )


class Service:
    def __init__(self, corpus: Corpus, seconds: float, may_write: bool) -> None:
        self.corpus, self.seconds, self.may_write = corpus, seconds, may_write
        self.idle = corpus._store.idle = IdleConnections()
        self.jobs = Jobs(corpus.path)
        self._costly, self._loading = threading.Semaphore(_COSTLY_AT_ONCE), threading.Lock()
        self._kept = lru_cache(_ANSWERS_KEPT)(self._call)

    @contextmanager
    def asking(self) -> Iterator[list[str]]:
        """Around all the work of a request. It yields the notes."""
        token = _NOTES.set(notes := list[str]())
        try:
            with guarded(self.seconds):
                yield notes
        finally:
            _NOTES.reset(token)

    @contextmanager
    def costly(self) -> Iterator[None]:
        """Around work that holds a whole selection in memory."""
        if not self._costly.acquire(timeout=seconds_left()):
            raise BusyError("The server is busy with other long questions. Try again.")
        try:
            yield
        finally:
            self._costly.release()

    def kept(self, verb: Callable[..., Any], **arguments: Any) -> Any:
        """For a short answer, which is kept until the store changes."""
        hashable = {k: tuple(v) if isinstance(v, list) else v for k, v in arguments.items()}
        answer, notes = self._kept(self.corpus._stamp(), verb, **hashable)
        if (found := _NOTES.get()) is not None:
            found += notes
        return answer

    def _call(
        self, _: Hashable, verb: Callable[..., Any], **arguments: Any
    ) -> tuple[Any, list[str]]:
        token = _NOTES.set(notes := list[str]())
        try:
            with self.costly() if is_costly(verb, arguments) else nullcontext():
                return verb(self.corpus, **arguments), notes
        finally:
            _NOTES.reset(token)

    def segmenter(self, name: str | None = None) -> "Segmenter":
        with self._loading:  # after a write, only one request loads it afresh
            return self.corpus.segmenter(name)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
