"""The store that serves `segment` and `evaluate` when the user has none."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path
from sqlalchemy import Connection

from zhdb.base.progress import notes, silent
from zhdb.errors import ZhdbError
from zhdb.indexing.writer import NewStore, writing
from zhdb.segment.version import analysis_version
from zhdb.store.connection import Store


@contextmanager
def default_store() -> Iterator[Connection]:
    """A store with no books and the default dictionary, kept in the user's cache folder."""
    with ExitStack() as stack:
        try:
            folder = user_cache_path("zhdb", ensure_exists=True)
            connection = stack.enter_context(_created_in(folder).reading())
        except (OSError, ZhdbError):  # the cache folder is read-only, full or damaged
            folder = Path(stack.enter_context(TemporaryDirectory()))
            connection = stack.enter_context(_created_in(folder).reading())
        yield connection


def _created_in(folder: Path) -> Store:
    store = Store(folder / f"default-{analysis_version()}.sqlite")
    if not store.exists():
        with writing(store, silent, NewStore()):
            notes.info(f"Compiled the default dictionary into {store.path}.")
    return store
