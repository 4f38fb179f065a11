"""Finding books among the paths that a user names, and reading one."""

import gzip
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePath
from typing import IO, cast

from zhdb.errors import BadRequestError
from zhdb.formats.books import read_book
from zhdb.formats.decoding import Decoded, explaining_io, read_bytes, unzipped
from zhdb.text.headings import NUMERAL, value_of

_DEFAULT_GLOBS = ("*.txt", "*.text", "*.epub")
TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet")
_TABLE_GLOBS = tuple(f"*{suffix}{gz}" for suffix in TABLE_SUFFIXES for gz in ("", ".gz"))


@dataclass(frozen=True)
class Source:
    path: Path | None  # None is standard input
    problem: str | None = None  # what already stands in the way of reading it
    is_named: bool = True  # else it was found in a folder
    is_utf8: bool = False  # for certain, since zhdb wrote it
    called: str | None = None  # in messages, if the file only holds what was handed over

    @property
    def label(self) -> str:
        if self.called:
            return self.called
        return storable(str(self.path)) if self.path else "standard input"

    @property
    def _name(self) -> Path:
        """Less any .gz."""
        name = Path(self.path.name if self.path else "stdin")
        return Path(name.stem) if name.suffix.lower() == ".gz" else name

    @property
    def stem(self) -> str:
        return storable(self._name.stem)

    @property
    def suffix(self) -> str:
        return self._name.suffix.lower()

    @cached_property
    def location(self) -> str | None:
        """What tells this file from others with the same stem; a pipe has nothing."""
        return storable(str(self.path.resolve())) if self.path and self.path.is_file() else None

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size if self.path and not self.problem else 0

    def read(self, encoding: str | None) -> Decoded:
        if self.problem:
            raise BadRequestError(self.problem)
        data = read_bytes(self.path) if self.path and self.location else self._piped
        return read_book(unzipped(data), self.suffix, encoding)

    @cached_property
    def _piped(self) -> bytes:
        return read_bytes(self.path or sys.stdin.buffer)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """To be read in pieces, any number of times."""
        if self.problem:
            raise BadRequestError(self.problem)
        with explaining_io(), self._open() as file:
            is_gzip = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_gzip else file

    def _open(self) -> IO[bytes]:
        return self.path.open("rb") if self.path and self.location else BytesIO(self._piped)


def storable(name: str) -> str:
    """A file name's undecodable bytes written as escapes, since SQLite holds only valid text."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def find_sources(
    paths: Iterable[Path | Source | None], include: Sequence[str] | None
) -> tuple[list[Source], list[str]]:
    """The books at `paths`, and the names of the files passed over inside folders."""
    sources: list[Source] = []
    passed_over: list[str] = []
    for path in paths:
        if not isinstance(path, Path):
            sources.append(path or Source(None))
        elif path.is_dir():
            found, others = _search_folder(path, include or _DEFAULT_GLOBS)
            if not found and not include:  # beside novels, a table is more likely their catalogue
                found, others = _search_folder(path, _TABLE_GLOBS)
            wanted = (
                f"file like {' or '.join(include)}"
                if include
                else ".txt or .epub file, and no table; name others with --include"
            )
            sources += found or [Source(path, f"the folder holds no {wanted}")]
            passed_over += others
        else:
            sources.append(_file_source(path))
    return sources, passed_over


def in_natural_order(sources: Iterable[Source]) -> list[Source]:
    """2 before 10, and 第二章 before 第十章."""

    def key(source: Source) -> list[str | int]:
        pieces = re.split(f"({NUMERAL})", source.label)
        return [value_of(piece) if at % 2 else piece for at, piece in enumerate(pieces)]

    return sorted(sources, key=key)


def _file_source(path: Path, is_named: bool = True) -> Source:
    return Source(path, None if path.exists() else "there is no such file or folder", is_named)


def _search_folder(root: Path, globs: Sequence[str]) -> tuple[list[Source], list[str]]:
    sources: list[Source] = []
    others: list[str] = []

    def unreadable(error: OSError) -> None:
        sources.append(Source(Path(error.filename), f"it cannot be read ({error.strerror})"))

    seen = set()
    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := Path(folder).resolve()) in seen:  # a link back to a folder already searched
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
        for path in (Path(folder, name) for name in sorted(names) if not _is_hidden(name)):
            if _is_wanted(path.relative_to(root), globs) and not path.is_fifo():
                sources.append(_file_source(path, is_named=False))
            else:
                others.append(storable(str(path)))
    return sources, others


def wanted_among(inside: Sequence[PurePath], include: Sequence[str] | None) -> list[PurePath]:
    """What `find_sources` would take from a folder with these files."""
    visible = [path for path in inside if not any(map(_is_hidden, path.parts))]
    found = [path for path in visible if _is_wanted(path, include or _DEFAULT_GLOBS)]
    return found if found or include else [p for p in visible if _is_wanted(p, _TABLE_GLOBS)]


def _is_wanted(inside: PurePath, globs: Sequence[str]) -> bool:
    names = inside.as_posix().lower(), inside.name.lower()
    return any(fnmatchcase(name, glob.lower()) for glob in globs for name in names)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"
