"""Segmenting text that is not in the store, and scoring the result."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from zhdb.base.progress import notes, silent
from zhdb.errors import ZhdbError
from zhdb.rows import Evaluation
from zhdb.segment import adaptive
from zhdb.segment.evaluation import score
from zhdb.segment.version import analysis_version
from zhdb.settings import SEGMENTERS, Settings
from zhdb.store.compiled import load_compiled, load_segmenter
from zhdb.store.connection import Store
from zhdb.store.state import read_state
from zhdb.text.characters import to_points


@contextmanager
def default_store() -> Iterator[Connection]:
    """A store with no books and the default dictionary, kept in the user's cache folder."""
    from platformdirs import user_cache_path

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
        from zhdb.indexing.edit import create_store
        from zhdb.indexing.writer import writing

        with writing(store, silent, partial(create_store, settings=Settings())):
            notes.info(f"Compiled the default dictionary into {store.path}.")
    return store


def evaluate(
    connection: Connection,
    path: Path,
    names: Sequence[str] | None,
    learn: bool,
    encoding: str | None,
) -> list[Evaluation]:
    from zhdb.formats.gold import read_gold

    sentences = read_gold(path, encoding)
    text = "\n".join(sentence.text for sentence in sentences)
    gold = [word for sentence in sentences for word in sentence.words]
    state = read_state(connection)
    compiled = load_compiled(connection, state)
    own_first = (name for name in (state.settings.segmenter, *SEGMENTERS) if name != "spaces")
    rows = []
    for name in dict.fromkeys(names or own_first):
        if learn and name == "adaptive":
            spans = adaptive.learn(to_points(text), *compiled)[0]
            tokens = [text[a:b] for a, b in zip(spans.starts, spans.ends, strict=True)]
        else:
            tokens = load_segmenter(connection, compiled, name).cut(text)
        rows.append(score(name, tokens, gold, compiled.lexicon))
    return rows
