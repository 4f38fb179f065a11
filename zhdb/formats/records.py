"""Tables of records, in any of the formats, and the types of their values."""

import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from zhdb.base import limits
from zhdb.errors import BadRequestError
from zhdb.formats import delimited
from zhdb.formats.decoding import checked_encoding, encoding_of
from zhdb.formats.json_values import read_values
from zhdb.formats.sources import TABLE_SUFFIXES, Source
from zhdb.parameters import BUILT_IN_FIELDS

Record = dict[str, Any]

MISSING = frozenset(
    r"NA N/A n/a na NaN nan null NULL None \N - — #N/A #DIV/0! #VALUE! #REF! #NUM!".split()
) | {""}

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_PARQUET_START = b"PAR1"
_SAMPLED_BYTES = 4 * limits.MIB


def _start(source: Source) -> bytes:
    with source.opened() as file:
        return file.read(400).replace(b"\0", b"")


def is_table(source: Source) -> bool:
    if source.suffix in TABLE_SUFFIXES:
        return True
    start = _start(source)
    return start.startswith(_PARQUET_START) or bool(_JSON_START.match(start))


class Table:
    """A file of records, which may be gone through any number of times."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source, start = source, _start(source)
        self.is_parquet = start.startswith(_PARQUET_START) or source.suffix == ".parquet"
        self.encoding = "parquet" if self.is_parquet else self._encoding(encoding)
        self.layout: delimited.Layout | None = None  # of CSV, whose values are all strings
        if not (self.is_parquet or "json" in source.suffix or _JSON_START.match(start)):
            self.layout = self._layout()

    def _encoding(self, named: str | None) -> str:
        if self.source.is_utf8:
            return "utf-8"
        with self.source.opened() as file:
            sample = file.read(_SAMPLED_BYTES)
            while sample.isascii() and b"\0" not in sample and (more := file.read(_SAMPLED_BYTES)):
                sample = more
        if not sample.strip():
            raise BadRequestError("it holds no records")
        found = encoding_of(sample, checked_encoding(named))
        return "utf-8-sig" if found == "utf-8" else found

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        with self.source.opened() as file:
            yield io.TextIOWrapper(file, self.encoding, "replace")

    def _layout(self) -> delimited.Layout:
        with self._text() as file:
            try:
                layout = delimited.find_layout(file, self.source.suffix)
                if layout.delimiter == "\t":
                    deque(delimited.read_rows(file, layout), maxlen=0)
            except BadRequestError:  # a script's TSV has quotes that mean nothing
                file.seek(0)
                layout = delimited.find_layout(file, self.source.suffix, is_quoted=False)
                return layout._replace(is_quoted=layout.delimiter != "\t")
            return layout

    def __iter__(self) -> Iterator[Record]:
        if self.is_parquet:
            yield from self._parquet()
            return
        with self._text() as file:
            if self.layout:
                yield from delimited.read_rows(file, self.layout)
            else:
                yield from map(_as_record, _unwrapped(read_values(file)))

    def _parquet(self) -> Iterator[Record]:
        import pyarrow.parquet

        with self.source.opened() as file:
            try:
                for batch in pyarrow.parquet.ParquetFile(file).iter_batches(4096):
                    yield from batch.to_pylist()
            except pyarrow.ArrowException as error:
                raise BadRequestError(f"it is not readable Parquet ({error})") from None


def _unwrapped(values: Iterator[Any]) -> Iterable[Any]:
    """The records of {"total": 2, "data": [{…}, {…}]}."""
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0], dict):
        lists = [v for v in first[0].values() if type(v) is list and v and type(v[0]) is dict]
        has_text = any(type(v) is str and len(v) > 20 for v in first[0].values())
        if len(lists) == 1 and not has_text:
            return lists[0]
    return chain(first, values)


def _as_record(value: Any) -> Record:
    if type(value) is dict:
        return value
    if value is None or type(value) is str:
        return {"text": value}
    raise BadRequestError(f"a record must be an object or a string, not {str(value)[:40]}")


def typed(value: str) -> int | float | str | None:
    """007 is a code and stays text."""
    if not delimited.NUMBER.fullmatch(value):
        return value or None
    return int(value) if value.strip().lstrip("-").isdigit() else float(value)


@dataclass
class ColumnType:
    """Numeric if most values are numbers. One slip must not make `year > 1950` compare text."""

    numbers: int = 0
    others: int = 0
    has_codes: bool = False  # such as 007

    def add(self, values: Iterable[str]) -> "ColumnType":
        for value, count in Counter(values).items():
            if delimited.NUMBER.fullmatch(value):
                self.numbers += count
            elif value.strip() not in MISSING:
                self.others += count
                self.has_codes |= value.strip().isdigit()
        return self

    @property
    def is_numeric(self) -> bool:
        return self.numbers > self.others and not self.has_codes

    def read(self, value: str) -> int | float | str | None:
        if not self.is_numeric:
            return value or None
        return None if value.strip() in MISSING else typed(value)


def field_name(column: str, prefix: str) -> str:
    """A name that SQL and a JSON path can hold, and that is no built-in field's."""
    name = re.sub(r'["\\\x00-\x1f\ud800-\udfff]', "_", column.strip()) or "_"
    return prefix + name if name.lower() in BUILT_IN_FIELDS else name


def text_column(records: Iterable[Mapping[str, Any]]) -> str:
    """The one that plainly holds the text. A category weighs little, since its values repeat."""
    values: dict[str, set[str]] = {}
    for record in records:
        for column, value in record.items():
            lines = value if type(value) is list else [value]
            values.setdefault(column, set()).update(map(str, filter(None, lines)))
    if list(values) == ["text"]:  # as plain strings are, even if the first are all empty
        return "text"
    for letters in ("[\u3400-\u9fff]", r"[^\W\d_]"):
        sizes = {c: len(re.findall(letters, "".join(texts))) for c, texts in values.items()}
        if any(sizes.values()):
            best = max(sizes, key=sizes.__getitem__)
            second = max((size for column, size in sizes.items() if column != best), default=0)
            if sizes[best] >= 4 * second or best.lower() in ("text", "content", "正文"):
                return best
            break
    if not values:
        raise BadRequestError("it holds no records")
    raise BadRequestError(
        f"it is unclear which column holds the text; name one with --text: {', '.join(values)}"
    )
