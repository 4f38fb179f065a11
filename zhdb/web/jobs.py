"""Writes, one at a time and each in a process of its own.

So the server goes on answering at full speed, and an ingest's memory goes when it ends.
"""

import logging
import multiprocessing
import secrets
import shutil
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from operator import attrgetter
from pathlib import Path, PureWindowsPath
from tempfile import mkdtemp
from typing import Any

from fastapi import UploadFile

from zhdb.base.progress import notes
from zhdb.corpus import Corpus
from zhdb.errors import BadRequestError, ZhdbError
from zhdb.rows import IngestError

_JOBS_KEPT = 100


@dataclass
class Job:
    verb: str  # of `Corpus`, such as dictionary.add
    arguments: dict[str, Any]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    task: str = ""
    share: float = 0
    notes: list[str] = field(default_factory=list)
    outcome: Future[Any] = field(default_factory=Future)


class Jobs:
    def __init__(self, path: Path) -> None:
        self._path, self._queue = path, ThreadPoolExecutor(1)
        self._process: multiprocessing.process.BaseProcess | None = None
        self.by_id: dict[str, Job] = {}

    def start(self, job: Job, folder: Path | None = None) -> Job:
        """`folder` is deleted when the job ends."""
        self.by_id = dict([*self.by_id.items(), (job.id, job)][-_JOBS_KEPT:])
        job.outcome = self._queue.submit(self._run, job)
        if folder:
            job.outcome.add_done_callback(lambda _: shutil.rmtree(folder, ignore_errors=True))
        return job

    def stop(self) -> None:
        """A write that is cut short leaves no trace."""
        self._queue.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.kill()

    def _run(self, job: Job) -> Any:
        context = multiprocessing.get_context("spawn")
        reader, writer = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(self._path, job.verb, job.arguments, writer))
        process.start()
        self._process = process
        writer.close()
        try:
            while True:
                kind, value = reader.recv()
                if kind == "result":
                    return value
                if kind == "error":
                    raise value
                if kind == "note":
                    job.notes.append(value)
                else:
                    job.task, job.share = value
        except EOFError:
            raise ZhdbError(
                "The write was stopped, perhaps for want of memory. Try again."
            ) from None
        finally:
            process.join()
            reader.close()


def _work(path: Path, verb: str, arguments: dict[str, Any], pipe: Connection) -> None:
    lock = threading.Lock()

    def send(kind: str, value: object) -> None:
        with lock:
            pipe.send((kind, value))

    class Forwarder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send("note", record.getMessage())

    notes.addHandler(Forwarder())
    notes.setLevel(logging.INFO)
    try:
        corpus = Corpus(path, lambda *progress: send("progress", progress))
        send("result", attrgetter(verb)(corpus)(**arguments))
    except IngestError as error:
        send("result", error.outcomes)
    except ZhdbError as error:
        send("error", error)


def spool(upload: UploadFile, folder: Path) -> Path:
    """Under its own name, which tells its format, in a folder of its own."""
    name = PureWindowsPath(upload.filename or "").name  # which knows both kinds of slash
    try:
        with (path := Path(mkdtemp(dir=folder), name)).open("xb") as file:
            shutil.copyfileobj(upload.file, file)
    except (OSError, ValueError) as error:
        raise BadRequestError(
            f"The file '{name:.80}' cannot be taken: {getattr(error, 'strerror', error)}."
        ) from None
    return path
