"""Rows as JSON, and as CSV or TSV that a spreadsheet opens safely."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from zhdb.text.escaping import printable, spreadsheet_safe

# What a formula, bytes, a list or a mapping would look like if it were written as it is.
_SUSPECT = re.compile(r"""[\n,\t"]\s*(?:[=+@\[{-]|b['"])""")


def delimited(rows: Sequence[Sequence[Any]], delimiter: str = ",") -> str:
    text = _written(rows, delimiter)
    if _SUSPECT.search("\n" + text) or printable(text) != text:
        text = _written((map(_cell, row) for row in rows), delimiter)
    return text


def _written(rows: Iterable[Iterable[Any]], delimiter: str) -> str:
    csv.writer(lines := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(rows)
    return lines.getvalue()


def _cell(value: Any) -> Any:
    value = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
    if type(value) is str:
        return spreadsheet_safe(printable(value))
    return value.hex() if type(value) is bytes else value


def as_object(columns: Sequence[str], row: Sequence[Any]) -> dict[str, Any]:
    """For JSON, which has no infinity."""
    return {
        name: None if type(value) is float and not math.isfinite(value) else value
        for name, value in zip(columns, row, strict=True)
    }
