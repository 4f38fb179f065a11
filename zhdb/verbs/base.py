"""What the verbs share: the store, and reading the arguments that name files."""

import glob
import os
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path

from zhdb import parameters as p
from zhdb.base.progress import Progress
from zhdb.base.rules import Arguments, verb
from zhdb.rows import Listing, Row, Rows
from zhdb.store.connection import Store


class Verbs:
    path: Path
    _is_named: bool  # by the user, so that it must exist
    _store: Store
    _progress: Progress


def listing(method: Callable[Arguments, Listing[Row]]) -> Callable[Arguments, Rows[Row]]:
    """A verb that may have millions of rows. It returns a list, and `lazily` gets them singly."""
    checked = verb(method)

    @wraps(method)
    def collected(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Rows[Row]:
        return Rows.of(checked(*args, **kwargs))

    vars(collected)["lazily"] = checked
    return collected


def paths_in(given: p.AnyPath | Iterable[p.AnyPath]) -> list[p.AnyPath]:
    paths = [given] if isinstance(given, str | os.PathLike) else list(given)
    if os.name != "nt":
        return paths
    # No shell has expanded *.txt there.
    return [found for path in paths for found in _matches(path) or [path]]


def _matches(pattern: p.AnyPath) -> list[p.AnyPath]:
    return [] if Path(pattern).exists() else [*sorted(glob.glob(str(pattern)))]  # noqa: PTH207


def input_path(given: p.AnyPath) -> Path | None:
    """None for standard input."""
    return None if str(given) == "-" else Path(given).expanduser()


def words_in(given: p.Stopwords) -> list[str]:
    if not isinstance(given, str | os.PathLike):
        return list(given or ())
    from zhdb.formats.word_lists import read_stopwords

    return read_stopwords(Path(given))
