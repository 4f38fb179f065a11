"""Standard error: notes, and a progress bar that appears only for work that takes a while."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from zhdb.corpus import Corpus
from zhdb.text.escaping import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 2.0  # in a log file, where a bar cannot be redrawn


def note(message: str) -> None:
    with suppress(OSError):
        sys.stdout.flush()  # so that a shared log has rows and notes in order
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class _ProgressBar:
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._lock = threading.Lock()
        self._quiet_until = time.monotonic() + (
            _QUIET_SECONDS if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES
        )

    def __call__(self, task: str, done: float) -> None:
        with self._lock:
            if time.monotonic() < self._quiet_until:
                return
            if not sys.stderr.isatty():
                note(f"{task}: {done:.0%}" if done else f"{task}...")
                self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_LINES
                return
            self._bar = self._bar or self._start()
            self._bar.update(self._bar.task_ids[0], description=task, completed=done)

    @staticmethod
    def _start() -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        bar = Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        bar.add_task("", total=1)
        bar.start()
        return bar

    def close(self) -> None:
        with self._lock:
            self._quiet_until = float("inf")
            if self._bar:
                self._bar.stop()


@contextmanager
def working_on(db: Path | None, timeout: float | None = None) -> Iterator[Corpus]:
    """The corpus, with its progress shown until the block ends."""
    bar = _ProgressBar()
    try:
        yield Corpus(db, bar, timeout=timeout)
    finally:
        bar.close()
