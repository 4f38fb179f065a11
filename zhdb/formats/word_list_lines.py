"""One line of a dictionary file, in any of the formats."""

import csv
import re
from collections.abc import Iterator
from decimal import Decimal

from zhdb.base import limits
from zhdb.dictionary.entries import Listed, checked_entry
from zhdb.errors import BadRequestError, TooLargeError

_NUMBER = "|".join(
    (
        r"\d{1,3}(?:[,'’ \xa0\u202f]\d{3})+(?:\.0{1,2})?",  # 1,234
        r"\d+(?:\.0{1,2})?",  # 50.0, but not 1.000, which may be a thousand
        r"\d(?:\.\d+)?[eE]\+?\d\d?",  # 1.2E+08
    )
)
_TAG = r"[A-Za-z][A-Za-z_,]*"
WHOLE_NUMBER = re.compile(_NUMBER)
_WHOLE_TAG = re.compile(_TAG)
# With no number before it, only a short lower-case word is a tag: Harry Potter is one entry.
_SPACED = re.compile(rf"(.+?)(?: ({_NUMBER.replace(' ', '')})(?: ({_TAG}))?| ([a-z]{{1,4}}))?")
_CEDICT = re.compile(r"(\S+) (\S+) \[\[?[^\]]*\]\]? ?(?:\{[^}]*\} ?)?/.*")
# A comma or semicolon divides cells, unless it is in a number after a space: 江湖 1,234.
_DELIMITED = re.compile(r'"[^"]*"\s*([,;])|[^,;]*?(?<! \d)(?<! \d\d)(?<! \d{3})([,;])')
# Only Latin words may hold spaces. A space beside Han or a broken number shows a further field.
_SEVERAL_FIELDS = re.compile(
    r"[\u2e80-\U0003ffff] | [\u2e80-\U0003ffff]| [-+]?[\d.,]+ | [-+.]?\d+[.,]| -\d"
)
_GUARD = re.compile("^'(?=[=+@-])")  # what keeps a spreadsheet from running a cell
_WORD_SEPARATORS = re.compile(r"[、,，;；\s]+")
_HAN_WORD = re.compile(r"[·\u3400-\u9fff\U00020000-\U0003ffff]+")
_LONGEST_NAME = 4
_LONGEST_LINE = 10_000


def parse_line(line: str, columns: list[str]) -> Iterator[Listed]:
    """`columns` has each cell's role, where a header has named them."""
    if not columns and (words := _several_words(line)):
        yield from (checked_entry(word, None, None) for word in words)
        return
    if len(line) > _LONGEST_LINE:
        raise TooLargeError(f"the word is over the limit of {limits.WORD_LENGTH} characters")
    if "[" in line and (match := _CEDICT.fullmatch(line.strip())):
        for form in dict.fromkeys(match.groups()):
            yield checked_entry(form, None, None)
        return
    cells = _cells(line)
    if cells is None:
        word, frequency, pos = _spaced_fields(line, columns)
    elif columns:
        if any(cells[len(columns) :]):
            raise BadRequestError(
                "it has more cells than the header; quote a cell that holds a comma"
            )
        word, frequency, pos = _named_fields(cells, columns)
    else:
        word, frequency, pos = _unnamed_fields([cell for cell in cells if cell], line)
    yield checked_entry(_GUARD.sub("", word), _frequency(frequency), pos.strip(","))


def _several_words(line: str) -> list[str]:
    """令狐冲、任盈盈. With commas or spaces it takes three, since a proverb may have two halves."""
    if line[-1:].isascii() and line[-1:].isalnum() and "、" not in line:
        return []
    words = [word for word in _WORD_SEPARATORS.split(line) if word]
    if "、" in line and not any(map(WHOLE_NUMBER.fullmatch, words)):
        return [word for word in re.split("[、,，;；]", line.strip()) if word.strip()]
    is_proverb = "，" in line and len({*map(len, words)}) == 1 and len(words[0]) >= _LONGEST_NAME
    is_list = len(words) > 2 and "\t" not in line and all(map(_HAN_WORD.fullmatch, words))
    return words if is_list and not is_proverb else []


def _cells(line: str) -> list[str] | None:
    """The cells of a line with tabs, commas or semicolons; None if only spaces divide it."""
    if "\t" in line:
        delimiter = "\t"
    elif match := _DELIMITED.match(line):
        delimiter = match[1] or match[2]
    elif re.search(r"，\s*\d+\s*(，|$)", line):
        delimiter = "，"
    elif line.startswith('"') and len(line.strip()) > 1:
        delimiter = ","
    else:
        return None
    try:
        reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
        cells = next(reader) if '"' in line else line.split(delimiter)
    except csv.Error:
        raise BadRequestError("its quotation marks do not pair up") from None
    return [cell.strip() for cell in cells]


def _named_fields(cells: list[str], columns: list[str]) -> tuple[str, str, str]:
    named = dict(zip(columns, cells, strict=False))
    return named.get("word", ""), named.get("frequency", ""), named.get("pos", "")


def _spaced_fields(line: str, columns: list[str]) -> tuple[str, str, str]:
    cells = line.split()
    if len(cells) == len(columns) and columns[:2] != ["word", "frequency"]:
        return _named_fields(cells, columns)
    match = _SPACED.fullmatch(" ".join(cells))
    if not match or _SEVERAL_FIELDS.search(match[1]):
        raise BadRequestError(
            "expected a word, then a whole number and a part of speech, both optional"
        )
    return match[1], match[2] or "", match[3] or match[4] or ""


def _unnamed_fields(cells: list[str], line: str) -> tuple[str, str, str]:
    is_one_cell = len(cells) == 1 and " " in cells[0]
    if not cells or is_one_cell or _SEVERAL_FIELDS.search(cells[0]):  # tabs and spaces mixed
        return _spaced_fields(" ".join(cells), [])
    word, rest = cells[0], " ".join(cells[1:]).split()
    tags = [cell for cell in rest if _WHOLE_TAG.fullmatch(cell)]
    numbers = [cell for cell in rest if cell not in tags]
    if word.isdigit() and not numbers:
        raise BadRequestError("it has a number where the word should be")
    if len(tags) > 1 or any(f"{number}\t" in line for number in numbers[:-1]):
        raise BadRequestError(
            "its columns are unclear; add a header row that names word and frequency"
        )
    return word, ",".join(numbers), "".join(tags)


def _frequency(cell: str) -> int | None:
    if not cell:
        return None
    if not WHOLE_NUMBER.fullmatch(cell) or len(cell) > 30:
        raise BadRequestError(f"the frequency '{cell[:30]}' is not a whole number")
    number = cell if cell.isdigit() else Decimal(re.sub(r"[,'’\s]", "", cell))
    return int(number)
