"""CSV and TSV as spreadsheets and scripts save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, NamedTuple

from zhdb.base import limits
from zhdb.errors import BadRequestError

NUMBER = re.compile(r"\s*-?(?:[0０]|[1-9１-９]\d{0,17})(?:\.\d+)?(?:[eE][-+][0-9]{1,2})?\s*")

_DELIMITERS = ",\t;|"
_SAMPLED_ROWS = 200
_SENTENCE = re.compile(r"[，。！？；,!?]|\w{24}")

csv.field_size_limit(limits.BOOK_BYTES)


class Layout(NamedTuple):
    delimiter: str
    is_quoted: bool
    skipped: int  # rows before the first record
    columns: list[str]
    header: list[str] | None


def find_layout(file: IO[str], suffix: str, is_quoted: bool = True) -> Layout:
    stated = re.fullmatch(r'"?sep=(.)"?\s*', file.readline(100))
    choices = stated[1] if stated else "\t" + _DELIMITERS if suffix == ".tsv" else _DELIMITERS
    samples = {delimiter: _sample(file, delimiter, is_quoted) for delimiter in choices}
    delimiter = max(samples, key=lambda choice: _evenness(samples[choice]))
    rows, start = samples[delimiter], int(bool(stated))
    is_wide = _evenness(rows) > 0
    # A sheet may have a title above its table.
    fewest = 2 if is_wide and any(_filled(row) > 1 for row in rows[start:5]) else 1
    start = next((at for at in range(start, len(rows)) if _filled(rows[at]) >= fewest), start)
    if is_wide and start and not stated and _is_data(rows[start], rows[start + 1 :]):
        start = 0  # with no header below them, those were records
    while start < len(rows) and not rows[start]:
        start += 1
    if start >= len(rows):
        raise BadRequestError("it holds no records")
    first = rows[start]
    if not is_wide and re.fullmatch(r"[A-Za-z_]+(?:，\w+)+", first[0]):
        raise BadRequestError("its columns are divided by ，and not by the comma of CSV")
    if _is_data(first, rows[start + 1 :]):
        columns = [f"column{n}" for n in range(1, len(first) + 1)]
        return Layout(delimiter, is_quoted, start, columns, None)
    columns = [name.strip() or f"column{n}" for n, name in enumerate(first, 1)]
    if repeated := [name for name, count in Counter(columns).items() if count > 1]:
        raise BadRequestError(f"two of its columns are named '{repeated[0]}'; rename one")
    return Layout(delimiter, is_quoted, start + 1, columns, first)


def _reader(file: IO[str], delimiter: str, is_quoted: bool) -> "csv._reader":  # type: ignore[name-defined]
    file.seek(0)
    if not is_quoted:
        return csv.reader(file, delimiter=delimiter, quoting=csv.QUOTE_NONE)
    return csv.reader(file, delimiter=delimiter, strict=True, skipinitialspace=True)


def _sample(file: IO[str], delimiter: str, is_quoted: bool) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # which `read_rows` will meet again, and name
        rows.extend(islice(_reader(file, delimiter, is_quoted), _SAMPLED_ROWS))
    return rows


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _evenness(rows: list[list[str]]) -> int:
    """How many rows have the commonest number of cells; 0 if most have just one."""
    widths = Counter(len(row) for row in rows if row)
    most = max((count for width, count in widths.items() if width > 1), default=0)
    return most if 2 * (widths.total() - widths[1]) > widths.total() else 0


def _is_data(first: list[str], others: list[list[str]]) -> bool:
    """A column's name is no number or sentence, and does not come again in its column."""
    others = [row for row in others if [c.lstrip("\ufeff") for c in row] != first]
    full = [row for row in others if len(row) == len(first)]
    for name, *cells in zip(first, *full, strict=True):
        if cells and name.isalpha() and name != "NA" and all(map(NUMBER.fullmatch, cells)):
            return False  # a word above a column of numbers
    return any(NUMBER.fullmatch(cell) or _SENTENCE.search(cell) for cell in first if cell) or any(
        name == cell != "" for row in others for name, cell in zip(first, row, strict=False)
    )


def read_rows(file: IO[str], layout: Layout) -> Iterator[dict[str, str]]:
    reader, columns, line = _reader(file, layout.delimiter, layout.is_quoted), layout.columns, 0
    header, width = layout.header, len(columns)
    headers = (header, ["\ufeff" + header[0], *header[1:]]) if header else ()  # files were joined
    try:
        for _ in islice(reader, layout.skipped):
            line = reader.line_num
        for row in reader:
            if len(row) != width and "".join(row).strip(" \t\x1a\0"):
                if len(row) < width or any(row[width:]):
                    raise csv.Error(f"it has {len(row)} cells where {width} were expected")
            elif len(row) != width:
                row = []
            if row and row not in headers:
                yield dict(zip(columns, row, strict=False))
            line = reader.line_num
    except csv.Error as error:
        raise BadRequestError(
            f"the record on line {line + 1} is broken ({error}); look for a stray quote or comma"
        ) from None
