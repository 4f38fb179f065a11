"""Rime dictionaries (.dict.yaml): a YAML header, then rows whose fields only tabs divide."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from zhdb.base.progress import notes
from zhdb.dictionary.entries import Listed, checked_entry
from zhdb.errors import BadRequestError
from zhdb.formats.decoding import read_text

SUFFIX = ".dict.yaml"

_HEADER_END = re.compile(r"^\.\.\.[ \t]*$", re.MULTILINE)


def is_rime(text: str) -> bool:
    end = _HEADER_END.search(text)
    return bool(end and re.search(r"^name\s*:", text[: end.start()], re.MULTILINE))


def parse_rime(text: str, folder: Path) -> list[Listed]:
    """A word's readings are summed. As in Rime, an imported table's own imports are not read."""
    header = _header(text)
    entries = list(_rows(text, header))
    for name in header.get("import_tables") or ():
        path = folder / f"{name}{SUFFIX}"
        imported = read_text(path) if path.is_file() else ""
        if not is_rime(imported):
            raise BadRequestError(f"it imports the table {name}, but {path} is no Rime dictionary.")
        try:
            entries += _rows(imported, _header(imported))
        except BadRequestError as error:
            raise type(error)(f"in {path.name}, {error}") from None
    totals: dict[str, int | None] = {}
    for word, weight, _ in entries:
        totals[word] = totals.get(word) if weight is None else (totals.get(word) or 0) + weight
    return [Listed(word, total, None) for word, total in totals.items()]


def _header(text: str) -> dict[str, Any]:
    try:
        header = yaml.load(_HEADER_END.split(text, 1)[0].expandtabs(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise BadRequestError(f"its header is not YAML ({' '.join(str(error).split())}).") from None
    if not isinstance(header, dict):
        raise BadRequestError("its header is not YAML.")
    return header


def _rows(text: str, header: dict[str, Any]) -> Iterator[Listed]:
    columns = [str(name) for name in header.get("columns") or ("text", "code", "weight")]
    head, body = _HEADER_END.split(text, 1)
    has_comments = True
    for number, line in enumerate(body.split("\n"), head.count("\n") + 1):
        if has_comments and line.startswith("#"):
            has_comments = line.strip() != "# no comment"
            continue
        fields = dict(zip(columns, line.split("\t"), strict=False))
        if not fields.get("text", "").strip():
            if line.strip():
                notes.info(
                    f"Line {number} lists white space, which is never a word. It was left out."
                )
            continue
        try:
            yield checked_entry(fields["text"], _weight(fields.get("weight", "").strip()), None)
        except BadRequestError as error:
            raise type(error)(f"line {number} ('{line[:40]}'): {error}.") from None


def _weight(field: str) -> int | None:
    if not field or field.endswith("%"):  # a reading's share of the word's uses
        return None
    try:
        return math.ceil(float(field))
    except (ValueError, OverflowError):
        raise BadRequestError(f"the weight '{field[:30]}' is not a number") from None


def rime_lines(name: str, entries: Iterable[Listed]) -> Iterator[str]:
    """With no codes, which Rime works out from the characters."""
    header = {"name": name, "version": "1", "sort": "by_weight", "columns": ["text", "weight"]}
    yield yaml.safe_dump(
        header, allow_unicode=True, sort_keys=False, explicit_start=True, explicit_end=True
    )
    yield "# no comment\n"  # so that a word may start with #
    yield from (f"{word}\t{frequency}\n" for word, frequency, _ in entries)
