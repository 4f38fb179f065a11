"""Dictionary files: jieba, Sogou, THUOCL, Rime, CC-CEDICT, word lists and spreadsheets."""

import re
from collections import Counter
from pathlib import Path

from zhdb.dictionary.entries import INVISIBLES, Listed
from zhdb.errors import BadRequestError
from zhdb.formats.decoding import read_text
from zhdb.formats.word_list_lines import WHOLE_NUMBER, parse_line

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
    except BadRequestError as error:
        raise type(error)(f"{path}: {error} Nothing was imported.") from None


def parse_dictionary(text: str) -> list[Listed]:
    rows = INVISIBLES.sub("", text).split("\n")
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
            entries += parse_line(line, columns, is_rime)
        except BadRequestError as error:
            hint = "; if it is a header, start it with #" if number == lines[0][0] else ""
            raise type(error)(f"line {number} ('{line[:40]}'): {error}{hint}.") from None
    if _ends_with_total(entries):
        entries.pop()
    if not entries:
        raise BadRequestError("it lists no words.")
    return _sum_readings(entries) if is_rime else entries


def _find_header(lines: list[tuple[int, str]]) -> tuple[int, list[str]]:
    """How many lines the header takes, titles above it included, and each column's role."""
    rows = (
        re.split("[\t,;，]" if re.search("[\t,;，]", line) else " +", line) for _, line in lines[:5]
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


def _rime_columns(header: list[str]) -> list[str]:
    named = re.findall(r"^\s*- (text|code|weight|stem)\b", "\n".join(header), re.MULTILINE)
    roles = {"text": "word", "weight": "frequency"}
    return [roles.get(name, "") for name in named or ("text", "code", "weight")]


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
