"""Rows on standard output, in each format. All stream, and only `table` cuts a value short."""

import json
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from rich.cells import cell_len

from zhdb.cli.options import Format
from zhdb.columns import tabulate
from zhdb.formats.tables import as_object, delimited
from zhdb.text.escaping import for_reading, json_safe

Row = Sequence[Any]

_LABELS = ("group", "a", "b")
_ROWS_PER_BATCH = 1000  # the first batch sets the widths of a table's columns
_LONGEST_CELL = 200  # characters: every row is padded to the widest
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])")


def print_rows(
    rows: Iterable[Any],
    kind: type,
    format: Format,
    asked: Mapping[str, Any] | None = None,
    without: Collection[str] = (),
    right: str = "",
) -> None:
    """Dataclass rows. `asked` has the verb's arguments, and `without` globs of columns to hide."""
    columns, cells = tabulate(kind, rows, asked or {}, without)
    print_table(columns, cells, format, right, _LABELS)


def print_table(
    columns: list[str],
    rows: Iterable[Row],
    format: Format,
    right: str = "",
    labels: Collection[str] = (),
) -> None:
    """`right` names a column of text that is aligned as numbers are.

    In a table, a number in one of the columns `labels` is a name: 1950, not 1,950.
    """
    if format is Format.TABLE and set(labels) & set(columns):
        are_labels = [name in labels for name in columns]
        rows = (
            [
                str(v) if is_label and type(v) is int else v
                for is_label, v in zip(are_labels, row, strict=True)
            ]
            for row in rows
        )
    remaining = iter(rows)
    batches = iter(lambda: list(islice(remaining, _ROWS_PER_BATCH)), [])
    first = next(batches, [])  # before any output, so that an early error leaves none
    if format is Format.JSON:
        _print_json(columns, chain([first] if first else [], batches))
    elif format in (Format.CSV, Format.TSV):
        head: list[Row] = [columns]
        for batch in chain([head, first], batches):
            sys.stdout.write(delimited(batch, "," if format is Format.CSV else "\t"))
    else:
        _print_aligned(columns, first, batches, format is Format.MARKDOWN, right)


def _print_json(columns: list[str], batches: Iterable[list[Row]]) -> None:
    is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    encode = json.JSONEncoder(ensure_ascii=not is_unicode, default=bytes.hex).encode
    opening = "["
    for batch in batches:
        objects = (as_object(columns, row) for row in batch)
        sys.stdout.write(opening + json_safe(",\n ".join(map(encode, objects))))
        opening = ",\n "
    sys.stdout.write("[]\n" if opening == "[" else "]\n")


def _print_aligned(
    columns: list[str], first: list[Row], rest: Iterable[list[Row]], markdown: bool, right: str
) -> None:
    def show(row: Row) -> list[str]:
        cells = [_for_console(value) for value in row]
        if markdown:
            return [_MARKDOWN_SPECIAL.sub(r"\\\g<0>", cell) for cell in cells]
        return [c if len(c) <= _LONGEST_CELL else c[: _LONGEST_CELL - 1] + "…" for c in cells]

    head, shown = show(columns), [show(row) for row in first]
    widths = [
        max(3 if markdown else 0, *(cell_len(cell[:_LONGEST_CELL]) for cell in cells))
        for cells in zip(head, *shown, strict=True)
    ]
    to_right = [
        name == right or any(type(row[index]) in (int, float) for row in first)
        for index, name in enumerate(columns)
    ]

    def line(cells: list[str]) -> str:
        padded = [
            " " * (width - cell_len(cell)) + cell
            if is_right
            else cell + " " * (width - cell_len(cell))
            for cell, width, is_right in zip(cells, widths, to_right, strict=True)
        ]
        return f"| {' | '.join(padded)} |\n" if markdown else "  ".join(padded).rstrip(" ") + "\n"

    rule = [
        "-" * (width - 1) + (":" if is_right and markdown else "-")
        for width, is_right in zip(widths, to_right, strict=True)
    ]
    sys.stdout.write("".join(map(line, [head, rule, *shown])))
    for batch in rest:
        sys.stdout.write("".join(line(show(row)) for row in batch))


def _for_console(value: Any) -> str:
    """What the console cannot show is escaped here, so that the columns still line up."""
    encoding = sys.stdout.encoding or "utf-8"
    return for_reading(value).encode(encoding, "backslashreplace").decode(encoding)
