"""What is to become one book: read once to know it, and again, a part at a time, to store it."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TypeVar

from zhdb.base.threads import in_blocks
from zhdb.errors import ConflictError, ZhdbError
from zhdb.formats.decoding import DAMAGED
from zhdb.formats.sources import Source
from zhdb.text.chapters import divide
from zhdb.text.documents import END, ENDINGS, Kind, Part

Item = TypeVar("Item")

_CHARS_PER_PART = 5_000_000  # of joined files: more would teach no more names


class Block(NamedTuple):
    part: Part
    titles: Sequence[str | None]
    fields: Sequence[str] | None = None  # JSON objects


class TextDigest:
    """Of a book's text. The digest of joined files or records goes on with that of their fields."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, part: Part) -> "TextDigest":
        self._hash.update((part.text.strip() if part.kind == "text" else part.text).encode())
        return self

    def __str__(self) -> str:
        return self._hash.hexdigest()


class Reading(ABC):
    kind: Kind
    digest = encoding = ""
    damaged = markup = 0
    text_column: str | None = None
    warnings: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.columns: list[str] = []

    @abstractmethod
    def blocks(self, stem: str, pattern: str | None) -> Iterator[Block]: ...

    def digest_of_first(self, documents: int) -> str | None:
        """What the digest would be, were there only so many documents."""
        return None

    def require_unchanged(self, is_same: bool, label: str) -> None:
        if not is_same:
            raise ConflictError(f"{label} changed while it was being read. Try again.")


def joined(texts: Iterable[str], kind: Kind) -> str:
    return ENDINGS[kind].join([*(text.replace(END, DAMAGED) for text in texts), ""])


class TextReading(Reading):
    kind = "text"

    def __init__(self, source: Source, encoding: str | None, keep: bool) -> None:
        super().__init__()
        self._source, self._named_encoding = source, encoding
        decoded = source.read(encoding)
        text, self.encoding, self.damaged, self.markup = decoded
        self.digest, self.is_blank = str(TextDigest().add(Part(text))), not text.strip()
        self._kept, self.length = text if keep else None, len(text)

    def text(self) -> str:
        if self._kept is not None:
            return self._kept
        text = self._source.read(self._named_encoding).text
        self.require_unchanged(str(TextDigest().add(Part(text))) == self.digest, self._source.label)
        return text

    def blocks(self, stem: str, pattern: str | None) -> Iterator[Block]:
        yield Block(*divide(self.text(), stem, pattern))


class FilesReading(Reading):
    """Text files, each a document."""

    kind = "files"

    def __init__(self, sources: Sequence[Source], encoding: str | None, keep: bool) -> None:
        super().__init__()
        self._files: list[tuple[str, TextReading]] = []
        for source in sources:
            with naming(source, sources):
                self._files.append((source.stem, TextReading(source, encoding, keep)))
        readings = [reading for _, reading in self._files]
        self.encoding = ", ".join(dict.fromkeys(reading.encoding for reading in readings))
        self.damaged = sum(reading.damaged for reading in readings)
        self.markup = sum(reading.markup for reading in readings)
        self.digest = self.digest_of_first(len(sources))

    def digest_of_first(self, documents: int) -> str:
        texts, titles = TextDigest(), TextDigest()
        for block in self._blocks(documents):
            texts.add(block.part)
            titles.add(Part(joined(map(str, block.titles), self.kind), self.kind))
        return f"{texts}:{titles}"

    def blocks(self, stem: str, pattern: str | None) -> Iterator[Block]:
        return self._blocks(len(self._files))

    def _blocks(self, documents: int) -> Iterator[Block]:
        files, first = ((stem, file.text()) for stem, file in islice(self._files, documents)), 1
        total = sum(file.length for _, file in self._files)
        even = total // (total // _CHARS_PER_PART + 1) + 1  # no part is left a scrap to learn from
        for block in in_blocks(files, lambda file: len(file[1]), even):
            titles, texts = zip(*block, strict=True)
            yield Block(Part(joined(texts, self.kind), self.kind, first), titles)
            first += len(block)


@contextmanager
def naming(source: Source, among: Sized) -> Iterator[None]:
    """Where there are several files, an error says which."""
    try:
        yield
    except ZhdbError as error:
        if len(among) == 1:
            raise
        raise type(error)(f"in {source.label}, {error}") from None
