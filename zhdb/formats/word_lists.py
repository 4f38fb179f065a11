"""Dictionary files (jieba, Sogou, THUOCL, CC-CEDICT, lists, spreadsheets) and stop word lists."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from sys import intern

from zhdb.base.progress import notes
from zhdb.dictionary.entries import INVISIBLES, Listed, format_entry
from zhdb.errors import BadRequestError
from zhdb.formats import rime
from zhdb.formats.decoding import read_text
from zhdb.formats.word_list_lines import WHOLE_NUMBER, parse_line
from zhdb.text.escaping import spreadsheet_safe

_COLUMN_NAMES = {
    "word": "word words term token ngram 词 词语 单词 词汇 词条 词组 詞 詞語 單詞 詞彙 詞條",
    "frequency": "frequency freq count weight 词频 频率 频次 频数 次数 出现次数 权重 "
    "詞頻 頻率 頻次 次數",
    "pos": "pos tag flag 词性 詞性",
}
_COLUMNS = {name: role for role, names in _COLUMN_NAMES.items() for name in names.split()}

_STOPWORD = re.compile(r"[^\s,，、;；|\"“”]+")
# A stray letter or two after a frequency. In a long list that is a slip, and not another format.
_TYPO = re.compile(r"\s*([^\s\d,;]{1,100})[\s,;]+(\d{1,12})([^\s\d,;.%万亿kKwWmM]{1,2})\s*")
_LINES_PER_TYPO = 100
_MOST_HEADER_LINES = 5
# What `parse_line` would take ten times as long to read, and would find nothing wrong with.
_USUAL_LINE = re.compile(r"([一-鿿]{1,100})(?:[ \t]([0-9]{1,12})(?:[ \t]([a-z]{1,4}))?)?")


def read_dictionary(path: Path, encoding: str | None = None) -> list[Listed]:
    """Every entry of the file, in order. A word may be listed more than once."""
    text = read_text(path, encoding)
    try:
        return parse_dictionary(text, path.parent)
    except BadRequestError as error:
        raise type(error)(f"{path}: {error} Nothing was imported.") from None


def parse_dictionary(text: str, folder: Path = Path()) -> list[Listed]:
    text = INVISIBLES.sub("", text)
    entries = (
        rime.parse_rime(text, folder) if rime.is_rime(text) else _parse_lines(_json_as_lines(text))
    )
    if not entries:
        raise BadRequestError("it lists no words.")
    return entries


def read_stopwords(path: Path) -> list[str]:
    """One to a line or several, with or without counts, or as a JSON array."""
    words = []
    for line in _json_as_lines(read_text(path)).split("\n"):
        first, *rest = _STOPWORD.findall(line) or [""]
        has_count = bool(rest) and not first.isdigit() and WHOLE_NUMBER.fullmatch(rest[0])
        words += [first] if has_count else [first, *rest]
    return words


def dictionary_lines(name: str, entries: Iterable[Listed]) -> Iterator[str]:
    """In the format that a file of this name should have: CSV, TSV, Rime's, or else jieba's."""
    if name.lower().endswith(".yaml"):
        yield from rime.rime_lines(name.partition(".")[0], entries)
    elif delimiter := {".csv": ",", ".tsv": "\t"}.get(Path(name).suffix.lower()):
        writer = csv.writer(table := io.StringIO(), delimiter=delimiter, lineterminator="\n")
        writer.writerow(["\ufeffword", "frequency", "pos"])  # Excel needs the byte order mark
        writer.writerows((spreadsheet_safe(w), f, spreadsheet_safe(p or "")) for w, f, p in entries)
        yield table.getvalue()
    else:
        yield from (format_entry(*entry) + "\n" for entry in entries)


def _json_as_lines(text: str) -> str:
    """An array of words, or an object of their frequencies. Any other text stays as it is."""
    try:
        listed = json.loads(text) if text.lstrip().startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return text
    if isinstance(listed, dict):
        return "\n".join(f"{word}\t{frequency}" for word, frequency in listed.items())
    if listed and not all(isinstance(word, str) for word in listed):
        raise BadRequestError("it is JSON, but not an array of words.")
    return "\n".join(listed) if listed else text


def _parse_lines(text: str) -> list[Listed]:
    lines = (
        (number, row)
        for number, row in enumerate(map(itemgetter(0), re.finditer(r"(?m)^.*", text)), 1)
        if row.strip(' \t\u3000\xa0,;"') and not row.lstrip(' \t"').startswith(("#", "sep=", "```"))
    )
    first = list(islice(lines, _MOST_HEADER_LINES))
    header_end, columns = _find_header(first)
    entries: list[Listed] = []
    typos: list[str] = []
    for number, line in chain(first[header_end:], lines):
        if not columns and (usual := _USUAL_LINE.fullmatch(line)):
            word, frequency, pos = usual.groups()
            entries.append(Listed(word, int(frequency) if frequency else None, pos and intern(pos)))
            continue
        try:
            entries += parse_line(line, columns)
        except BadRequestError as error:
            typo = _TYPO.fullmatch(line)
            if not typo or len(typos) >= text.count("\n") // _LINES_PER_TYPO:
                hint = "; if it is a header, start it with #" if number == first[0][0] else ""
                raise type(error)(f"line {number} ('{line[:40]}'): {error}{hint}.") from None
            entries += parse_line(f"{typo[1]}\t{typo[2]}", [])
            typos.append(
                f"Line {number} has '{typo[2]}{typo[3]}' for {typo[1]}. It was read as {typo[2]}."
            )
    for message in typos:
        notes.warning(message)
    return entries[:-1] if _ends_with_total(entries) else entries


def _find_header(lines: list[tuple[int, str]]) -> tuple[int, list[str]]:
    """How many lines the header takes, titles above it included, and each column's role."""
    rows = (
        re.split("[\t,;，]" if re.search("[\t,;，]", line) else " +", line) for _, line in lines
    )
    heads = [[cell.strip(' "') for cell in cells] for cells in rows]
    for index, cells in enumerate(heads):
        roles = [_COLUMNS.get(cell.lower(), "") for cell in cells]
        if any(WHOLE_NUMBER.fullmatch(cell) for cell in cells):
            break
        if "word" not in roles and "frequency" in roles[1:] and "" in roles:
            roles[roles.index("")] = "word"
        if "word" in roles and ("frequency" in roles or "pos" in roles):
            return index + 1, roles
    if heads and heads[0][0].lower() == "word" and not any(heads[0][1:]):
        return 1, []
    return 0, []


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
