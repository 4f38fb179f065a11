"""Tables of records as a book: a document for each record, learned from in fixed blocks."""

import hashlib
import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from zhdb.base import limits
from zhdb.base.threads import in_blocks
from zhdb.errors import BadRequestError, TooLargeError
from zhdb.formats import decoding
from zhdb.formats.decoding import DAMAGED
from zhdb.formats.html import without_tags
from zhdb.formats.records import ColumnType, Record, Table, field_name, text_column
from zhdb.formats.sources import Source
from zhdb.indexing.reading import Block, Reading, TextDigest, joined, naming
from zhdb.text.documents import Part

_RECORDS_PER_BLOCK = 50_000
_CHARS_PER_BLOCK = 2_000_000
_SAMPLED_RECORDS = 2000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Row = tuple[str, Record, Table]  # a record's text, its other values, and where it came from


class RecordsReading(Reading):
    kind = "records"

    def __init__(self, sources: Sequence[Source], encoding: str | None, column: str | None) -> None:
        super().__init__()
        self._tables: list[Table] = []
        for source in sources:
            with naming(source, sources):
                self._tables.append(Table(source, encoding))
        self.encoding = ", ".join(
            dict.fromkeys(t.encoding.removesuffix("-sig") for t in self._tables)
        )
        self.text_column = self._column = column or text_column(
            islice(self._tables[0], _SAMPLED_RECORDS)
        )
        self._types: dict[str, ColumnType] = {}
        self.digest = self._survey(None)
        self._names = {column: field_name(column, "record_") for column in self._types}
        self.columns = list(self._names.values())
        if len({name.lower() for name in self.columns}) < len(self.columns):
            raise BadRequestError(
                f"two of its columns would have one name: {', '.join(self.columns)}"
            )
        self.warnings = tuple(
            f"The column '{column}' is the field {name}."
            for column, name in self._names.items()
            if name != column
        ) + tuple(
            f"The column '{column}' has numbers, but text in {kind.others:,} of its cells."
            for column, kind in self._types.items()
            if kind.is_numeric and kind.others
        )

    def _rows(self) -> Iterator[Row]:
        for table in self._tables:
            with naming(table.source, self._tables):
                yield from self._rows_of(table)

    def _rows_of(self, table: Table) -> Iterator[Row]:
        has_column, others = False, {}
        for number, record in enumerate(table, 1):
            has_column = has_column or self._column in record
            if not has_column:
                others.update(record)
            text = record.pop(self._column, None)
            yield text if type(text) is str else self._as_text(text, number), record, table
        if others and not has_column:
            raise BadRequestError(
                f"it has no column '{self._column}'; give --text one of: {', '.join(others)}"
            )

    def _as_text(self, value: Any, number: int) -> str:
        lines = value if type(value) is list else [value]
        if any(isinstance(line, dict | list | bytes) for line in lines):
            raise BadRequestError(
                f"in record {number:,}, '{self._column}' is neither text nor a list of lines"
            )
        return "\n".join(str(line) for line in lines if line is not None and line == line)

    def _parts(self, most: int | None) -> Iterator[tuple[Part, list[Row], int]]:
        """With how many characters of markup each had."""
        first, rows = 1, islice(self._rows(), most)
        for block in in_blocks(rows, lambda row: len(row[0]), _CHARS_PER_BLOCK, _RECORDS_PER_BLOCK):
            if len(block[-1][0].encode(errors="replace")) > limits.BOOK_BYTES:
                raise TooLargeError(
                    f"a record is over the limit of {limits.BOOK_BYTES // limits.MIB} MiB"
                )
            text, markup = joined((row[0] for row in block), self.kind), 0
            if without_tags(text)[1]:  # one at a time, or a stray < could swallow its neighbours
                texts, dropped = zip(*(without_tags(row[0]) for row in block), strict=True)
                text, markup = joined(texts, self.kind), sum(dropped)
            text = _UNSTORABLE.sub(DAMAGED, decoding.normalize_breaks(text))
            text = decoding.without_shifted_runs(text, block[0][2].encoding)
            yield Part(text, self.kind, first), block, markup
            first += len(block)

    def _survey(self, most: int | None) -> str:
        """The digest of so many records. With all of them, it also sizes up the columns."""
        texts, fields, size = TextDigest(), hashlib.sha256(), 0
        for part, block, markup in self._parts(most):
            texts.add(part)
            records = [row[1] for row in block]
            fields.update("".join(map(repr, records)).encode())
            if most is None:
                self.damaged += part.text.count(DAMAGED)
                self.markup, size = self.markup + markup, size + len(part.text) - 3 * len(block)
                untyped = [record for _, record, table in block if table.layout]
                for column in {column: None for record in records for column in record}:
                    values = (record.get(column, "") for record in untyped)
                    self._types.setdefault(column, ColumnType()).add(values)
        if most is None:
            decoding.require_little_damage(self.damaged, size, self.encoding)
        return f"{texts}:{fields.hexdigest()}"

    def digest_of_first(self, documents: int) -> str:
        return self._survey(documents)

    def blocks(self, stem: str, pattern: str | None) -> Iterator[Block]:
        texts, stems = TextDigest(), {table: table.source.stem for table in self._tables}
        for part, block, _ in self._parts(None):
            texts.add(part)
            titles = [stems[row[2]] for row in block] if len(stems) > 1 else [stem] * len(block)
            yield Block(part, titles, self._fields(block))
        self.require_unchanged(self.digest.startswith(str(texts)), self._tables[0].source.label)

    def _fields(self, block: list[Row]) -> list[str]:
        names, types = self._names, self._types
        objects = [
            {
                names[column]: read
                for column, value in record.items()
                if column in names
                and (read := types[column].read(value) if table.layout else _finite(value))
                is not None
            }
            for _, record, table in block
        ]
        encode = json.JSONEncoder(ensure_ascii=False, default=str, separators=(",", ":")).encode
        return _UNSTORABLE.sub(DAMAGED, "\n".join(map(encode, objects))).split("\n")


def _finite(value: Any) -> Any:
    """JSON has no NaN, though Parquet has."""
    if type(value) is float:
        return value if math.isfinite(value) else None
    if type(value) is dict:
        return {str(key): _finite(item) for key, item in value.items()}
    return list(map(_finite, value)) if type(value) in (list, tuple) else value
