"""Dictionary files: jieba, Sogou, THUOCL, Rime, CC-CEDICT, word lists and spreadsheets."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from zhdb import limits
from zhdb.errors import ZhdbError
from zhdb.text.characters import plain
from zhdb.text.decoding import read_text


class Listed(NamedTuple):
    word: str
    frequency: int | None
    pos: str | None


_NUMBER = (
    r"\d{1,3}(?:[,'’ \xa0\u202f]\d{3})+(?:\.0{1,2})?|\d+(?:\.0{1,2})?|\d(?:\.\d+)?[eE]\+?\d\d?"
)
_TAG = r"[A-Za-z][A-Za-z_,]*"
_WHOLE_NUMBER = re.compile(_NUMBER)
_WHOLE_TAG = re.compile(_TAG)
_SPACED = re.compile(rf"(.+?)(?: ({_NUMBER.replace(' ', '')})(?: ({_TAG}))?| ([a-z]{{1,4}}))?")
_CEDICT = re.compile(r"(\S+) (\S+) \[[^\]]*\] ?(?:\{[^}]*\} ?)?/.*")
_DELIMITED = re.compile(r'"[^"]*"\s*([,;])|[^,;]*?(?<! \d)(?<! \d\d)(?<! \d{3})([,;])')
_SPACE_BESIDE_HAN = re.compile(
    r"[\u2e80-\U0003ffff] | [\u2e80-\U0003ffff]| [-+]?[\d.,]+ | [-+.]?\d+[.,]| -\d"
)
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd]")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\xad]")
_LONGEST_LINE = 10_000

_COLUMN_NAMES = {
    "word": "word words term token ngram 词 词语 单词 词汇 词条 词组 詞 詞語 單詞 詞彙 詞條",
    "frequency": "frequency freq count weight 词频 频率 频次 频数 次数 出现次数 权重 "
    "詞頻 頻率 頻次 次數",
    "pos": "pos tag flag 词性 詞性",
}
_COLUMNS = {name: role for role, names in _COLUMN_NAMES.items() for name in names.split()}


def read_dictionary(path: Path, encoding: str | None = None) -> list[Listed]:
    """Every entry of the file, in order. A word may be listed more than once."""
    text = read_text(path, encoding)
    try:
        return parse_dictionary(text)
    except ZhdbError as error:
        raise ZhdbError(f"{path}: {error} Nothing was imported.") from None


def parse_dictionary(text: str) -> list[Listed]:
    rows = _INVISIBLE.sub("", text).split("\n")
    is_rime = "..." in rows and any(row.startswith("name:") for row in rows[: rows.index("...")])
    first = rows.index("...") + 1 if is_rime else 0
    lines = [
        (number, row)
        for number, row in enumerate(rows[first:], first + 1)
        if row.strip(' \t\u3000\xa0,;"') and not row.lstrip(' \t"').startswith(("#", "sep=", "```"))
    ]
    header_end, columns = _find_header(lines)
    if is_rime:
        columns = _rime_columns(rows[:first])
    entries: list[Listed] = []
    for number, line in lines[header_end:]:
        try:
            entries += _parse_line(line, columns, is_rime)
        except (ZhdbError, csv.Error) as error:
            hint = "; if it is a header, start it with #" * (number == lines[0][0])
            raise ZhdbError(f"line {number} ('{line[:40]}'): {error}{hint}.") from None
    if _ends_with_total(entries):
        entries.pop()
    if not entries:
        raise ZhdbError("it lists no words.")
    return _sum_readings(entries) if is_rime else entries


def checked_entry(word: str, frequency: int | None, pos: str | None) -> Listed:
    if frequency is not None and not 0 <= frequency <= limits.FREQUENCY:
        raise ZhdbError(f"the frequency must be from 0 to the limit of {limits.FREQUENCY:,}")
    if pos and not pos.isprintable():
        raise ZhdbError("the part of speech holds a control character")
    return Listed(_checked_word(word), frequency, pos or None)


def _checked_word(word: str) -> str:
    """`word` in the form in which it is counted."""
    word = " ".join(plain(_INVISIBLE.sub("", word)).split())
    if not word:
        raise ZhdbError("the word is empty")
    if len(word) > limits.WORD_LENGTH:
        raise ZhdbError(f"the word is over the limit of {limits.WORD_LENGTH} characters")
    if _UNPRINTABLE.search(word):
        raise ZhdbError("the word holds a damaged or control character")
    return word if word.isalpha() else unicodedata.normalize("NFC", word)


def format_entry(word: str, frequency: int, pos: str | None) -> str:
    """A line as jieba's `load_userdict` reads it, which takes one tag of lower-case letters."""
    tag = re.match("[a-z]*", (pos or "").lower())
    return f"{word} {frequency} {tag[0] if tag else ''}".rstrip()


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
    if '"' in line:
        cells = next(
            csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t")
        )
    else:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _find_header(lines: list[tuple[int, str]]) -> tuple[int, list[str]]:
    """How many lines the header takes, titles above it included, and each column's role."""
    heads = [_cells(line[:1000]) or line.split() for _, line in lines[:5]]
    for index, cells in enumerate(heads):
        roles = [_COLUMNS.get(cell.lower(), "") for cell in cells]
        if any(_WHOLE_NUMBER.fullmatch(cell) for cell in cells):
            break
        if "word" not in roles and "frequency" in roles[1:] and "" in roles:
            roles[roles.index("")] = "word"
        if "word" in roles and ("frequency" in roles or "pos" in roles):
            return index + 1, roles
    if heads and heads[0][:1] and heads[0][0].lower() == "word" and not any(heads[0][1:]):
        return 1, []
    return 0, []


def _rime_columns(header: list[str]) -> list[str]:
    named = re.findall(r"^\s*- (text|code|weight|stem)\b", "\n".join(header), re.MULTILINE)
    roles = {"text": "word", "weight": "frequency"}
    return [roles.get(name, "") for name in named or ("text", "code", "weight")]


def _parse_line(line: str, columns: list[str], is_rime: bool) -> Iterator[Listed]:
    if len(line) > _LONGEST_LINE:
        raise ZhdbError(f"the word is over the limit of {limits.WORD_LENGTH} characters")
    if "[" in line and (match := _CEDICT.fullmatch(line.strip())):
        for form in dict.fromkeys(match.groups()):
            yield checked_entry(form, None, None)
        return
    cells = _cells(line) or ([line] if is_rime else None)
    if cells is None:
        word, frequency, pos = _spaced_fields(line, columns)
    elif columns:
        if any(cells[len(columns) :]) and not is_rime:
            raise ZhdbError("it has more cells than the header; quote a cell that holds a comma")
        word, frequency, pos = _named_fields(cells, columns)
    else:
        word, frequency, pos = _unnamed_fields([cell for cell in cells if cell], line)
    if is_rime and frequency.endswith("%"):  # a reading's share of the word's uses
        frequency = ""
    yield checked_entry(word, _frequency(frequency), pos.strip(","))


def _named_fields(cells: list[str], columns: list[str]) -> tuple[str, str, str]:
    named = dict(zip(columns, cells, strict=False))
    return named.get("word", ""), named.get("frequency", ""), named.get("pos", "")


def _spaced_fields(line: str, columns: list[str]) -> tuple[str, str, str]:
    cells = line.split()
    if len(cells) == len(columns) and columns[:2] != ["word", "frequency"]:
        return _named_fields(cells, columns)
    match = _SPACED.fullmatch(" ".join(cells))
    if not match or _SPACE_BESIDE_HAN.search(match[1]):
        raise ZhdbError("expected a word, then a whole number and a part of speech, both optional")
    return match[1], match[2] or "", match[3] or match[4] or ""


def _unnamed_fields(cells: list[str], line: str) -> tuple[str, str, str]:
    if (
        not cells or _SPACE_BESIDE_HAN.search(cells[0]) or (len(cells) == 1 and " " in cells[0])
    ):  # tabs and spaces mixed
        return _spaced_fields(" ".join(cells), [])
    word, rest = cells[0], " ".join(cells[1:]).split()
    tags = [cell for cell in rest if _WHOLE_TAG.fullmatch(cell)]
    numbers = [cell for cell in rest if cell not in tags]
    if word.isdigit() and not numbers:
        raise ZhdbError("it has a number where the word should be")
    if len(tags) > 1 or any(f"{number}\t" in line for number in numbers[:-1]):
        raise ZhdbError("its columns are unclear; add a header row that names word and frequency")
    return word, ",".join(numbers), "".join(tags)


def _frequency(cell: str) -> int | None:
    if not cell:
        return None
    if not _WHOLE_NUMBER.fullmatch(cell) or len(cell) > 30:
        raise ZhdbError(f"the frequency '{cell[:30]}' is not a whole number")
    number = cell if cell.isdigit() else Decimal(re.sub(r"[,'’\s]", "", cell))
    return int(number)


def _ends_with_total(entries: list[Listed]) -> bool:
    """A spreadsheet's last row may be the sum of the others."""
    is_named = bool(entries) and entries[-1].word.lower() in (
        "total",
        "sum",
        "合计",
        "总计",
        "總計",
    )
    return is_named and entries[-1].frequency == sum(e.frequency or 0 for e in entries[:-1])


def _sum_readings(entries: list[Listed]) -> list[Listed]:
    """Rime lists a word once for each way to read it."""
    totals: Counter[str] = Counter()
    for entry in entries:
        if entry.frequency is not None:
            totals[entry.word] += entry.frequency
    return [Listed(word, totals.get(word), None) for word in dict.fromkeys(e.word for e in entries)]
