"""Lines that a site has put into a book again and again."""

import re
import unicodedata
from collections import Counter

from zhdb.text.characters import plain

_SIGNS = (
    r"www\.|https?:|\.(?:com|net|org|cn|cc)\b|txt|本书来自|本书由|小说网|书屋网|电子书|最新章节|"
    "免费下载|免费阅读|首发|请收藏|手机阅读|未完待续|扫描|校对"
)
_SIGN = re.compile(_SIGNS)
_HAS_LATIN = re.compile("[A-Za-zＡ-Ｚａ-ｚ]")
_LINE_LENGTHS = range(4, 100)
_FEWEST_REPEATS = 3


def find_advertisement(text: str) -> tuple[str, int, str] | None:
    """The commonest such line, its count, and a pattern that matches it in any case or width."""
    lines = Counter(line.strip() for line in text.split("\n") if len(line) in _LINE_LENGTHS)
    counts: Counter[str] = Counter()
    for line, count in lines.items():
        if count > 1 or _HAS_LATIN.search(line):
            counts[unicodedata.normalize("NFKC", line).lower()] += count
    for key, count in counts.most_common():
        if count >= _FEWEST_REPEATS and _SIGN.search(key):
            line = next(a for a in lines if unicodedata.normalize("NFKC", a).lower() == key)
            pattern = re.sub(r"\W", ".", plain(line).lower())
            return line, count, pattern if pattern == pattern.upper() else f"(?i){pattern}"
    return None
