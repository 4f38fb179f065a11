"""Chapter headings: 第十二回, 第3章, Chapter 4."""

import re

_NUMBER = "[0-9０-９〇○零一二三四五六七八九十百千两兩廿卅]{1,12}"
CHINESE_HEADING = f"第 ?{_NUMBER} ?[回章]"
_HEADING = re.compile(rf"{CHINESE_HEADING}|C(?:hapter|HAPTER) [0-9IVXLC]+\b")

# What may stand before a heading on its line: indentation, a title, a volume's name.
_LEAD_IN = re.compile(r"\n[^\S\n]*(?:[^\s，。：、,.]{1,12}[^\S\n]+){0,2}[【\[]?\Z")
_LONGEST_LEAD_IN = 60


def find_chapters(text: str) -> tuple[list[int], list[str]]:
    """Where each chapter starts, and its number as written."""
    starts, names = [], []
    for match in _HEADING.finditer(text):
        before = text[max(match.start() - _LONGEST_LEAD_IN, 0) : match.start()]
        if match.start() < _LONGEST_LEAD_IN:
            before = "\n" + before
        runs_on = text.startswith(
            ("中", "合", "里", "是", "，", "。", "的"), match.end()
        )  # 第四回中…
        if not runs_on and _LEAD_IN.search(before):
            starts.append(match.start())
            names.append(match[0])
    return starts, names
