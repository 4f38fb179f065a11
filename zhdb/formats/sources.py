"""Finding books among the paths that a user names, and reading one."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from zhdb.errors import BadRequestError
from zhdb.formats.decoding import Decoded, decode, read_bytes
from zhdb.formats.epub import read_epub

BOOK_SUFFIXES = (".txt", ".text", ".epub")


@dataclass(frozen=True)
class Source:
    path: Path | None  # None is standard input
    problem: str | None = None  # what already stands in the way of reading it

    @property
    def label(self) -> str:
        return storable(str(self.path)) if self.path else "standard input"

    @property
    def stem(self) -> str:
        return storable(self.path.stem) if self.path else "stdin"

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
        data = read_bytes(self.path or sys.stdin.buffer)
        if self.path and self.path.suffix.lower() == ".epub":
            return read_epub(data)
        return decode(data, encoding)


def storable(name: str) -> str:
    """A file name's undecodable bytes written as escapes, since SQLite holds only valid text."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def find_sources(paths: Iterable[Path | None]) -> tuple[list[Source], list[str]]:
    """The books at `paths`, and the names of the files passed over inside folders."""
    sources: list[Source] = []
    passed_over: list[str] = []
    for path in paths:
        if path is None:
            sources.append(Source(None))
        elif path.is_dir():
            found, others = _search_folder(path)
            sources += found or [Source(path, "the folder holds no .txt or .epub file")]
            passed_over += others
        else:
            sources.append(_file_source(path))
    return sources, passed_over


def _file_source(path: Path) -> Source:
    return Source(path, None if path.exists() else "there is no such file or folder")


def _search_folder(root: Path) -> tuple[list[Source], list[str]]:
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
            if path.suffix.lower() in BOOK_SUFFIXES and not path.is_fifo():
                sources.append(_file_source(path))
            else:
                others.append(storable(str(path)))
    return sources, others


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"
