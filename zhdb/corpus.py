"""The public API. Its methods are in `verbs/`."""

import os
from pathlib import Path
from typing import Any

from zhdb import parameters as p
from zhdb.base.progress import Progress, silent
from zhdb.base.rules import verb
from zhdb.store.connection import Store
from zhdb.verbs.contents import Contents
from zhdb.verbs.dictionary import Dictionary
from zhdb.verbs.modelling import Modelling
from zhdb.verbs.questions import Questions
from zhdb.verbs.segmenting import Segmenting
from zhdb.verbs.sharing import Sharing
from zhdb.verbs.writing import Writing

DEFAULT_STORE = "zhdb.sqlite"


class Corpus(Writing, Contents, Modelling, Segmenting, Questions, Sharing):
    """A store, by its path: else that in ZHDB_DB, else zhdb.sqlite in the working folder.

    Nothing stays open between calls, so there is nothing to close, threads may share one, and each
    call sees what other processes have written. A `limit` of None means all rows. A write waits
    for any other writer, or raises `BusyError` after `timeout` seconds.
    """

    @verb
    def __init__(
        self,
        path: p.AnyPath | None = None,
        progress: Progress = silent,
        *,
        timeout: p.WriterTimeout = None,
    ) -> None:
        named = os.environ.get("ZHDB_DB") or None if path is None else path
        self.path = Path(DEFAULT_STORE if named is None else named).expanduser().absolute()
        self._is_named = named is not None
        self._store, self._progress = Store(self.path, timeout), progress
        self._segmenters = {}
        self.dictionary = Dictionary(self._store, progress)

    def __getstate__(self) -> dict[str, Any]:
        """For `multiprocessing`. The other process loads its own segmenters."""
        return vars(self) | {"_segmenters": {}}

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"
