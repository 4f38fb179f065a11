"""Texts and records that a Python program hands over."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from zhdb.errors import BadRequestError
from zhdb.formats.sources import Source

_LIKE_A_PATH = re.compile(
    r"[^\n，。！？]*(?:\.[A-Za-z]\w{0,7}|[/\\][^\n，。！？]*)|[\w.~-]+(?a:(?<=\w))|-"
)


@contextmanager
def as_inputs(
    given: Any, name: str | None, as_paths: Callable[[Any], Iterable[Path | None]]
) -> Iterator[Iterable[Path | Source | None]]:
    if isinstance(given, str | os.PathLike):
        yield as_paths(given)
        return
    if isinstance(given, Mapping) or hasattr(given, "columns"):  # it would yield its keys
        raise BadRequestError('Give a list of records, such as frame.to_dict("records").')
    items = iter(given)
    first = list(islice(items, 100))
    if first and isinstance(first[0], Source):  # uploads
        yield [*first, *items]
    elif not _are_documents(first, name is not None):
        yield as_paths([*first, *items])
    elif name is None:
        raise BadRequestError("Records need a name for their book: give name=.")
    else:
        with TemporaryDirectory() as folder:
            yield [Source(_spool(chain(first, items), folder), is_utf8=True, called="the records")]


def _are_documents(first: list[Any], has_name: bool) -> bool:
    """By the first few items. Strings are paths, unless a book is named and they are unlike any."""
    if any(isinstance(item, Mapping) for item in first):
        return True
    if not has_name or any(isinstance(item, os.PathLike) for item in first):
        return False
    strings = [item for item in first if isinstance(item, str)]
    exist = any(map(os.path.exists, map(os.path.expanduser, strings)))
    return not exist and not all(map(_LIKE_A_PATH.fullmatch, strings))


def _spool(items: Iterable[Any], folder: str) -> Path:
    """As JSON Lines, since an iterator can be read only once and may not fit in memory."""
    encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    path = Path(folder, "records.jsonl")
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for item in items:
            if not isinstance(item, str | Mapping) and item is not None and item == item:
                raise BadRequestError(f"A record must be a string or a mapping, not {item!r:.40}.")
            file.write(encode(item) + "\n")
    return path


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)  # NumPy's, or a date
