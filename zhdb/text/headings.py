"""Lines that look like a chapter's heading: 第十二回, 卷二, 004 进城, 尾声, Chapter 4."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_DIGITS = {
    character: value
    for value, characters in enumerate(
        ("〇○零", "一壹", "二两兩贰貳", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖")
    )
    for character in characters
}
_UNITS = {**dict.fromkeys("十拾", 10), **dict.fromkeys("百佰", 100), **dict.fromkeys("千仟", 1000)}
_TENS = str.maketrans({"廿": "二十", "卅": "三十"})
_ROMAN = dict(zip("IVXLC", (1, 5, 10, 50, 100), strict=True))

_GAP = r"[^\S\n]"
_DIGIT = f"[0-9０-９廿卅{''.join(_DIGITS)}{''.join(_UNITS)}]"
_ONES = "[一二三四五六七八九]"
NUMERAL = f"{_DIGIT}{{1,12}}"
_SPACED_NUMBER = f"{_DIGIT}(?:{_GAP}?{_DIGIT}){{0,11}}"
CHINESE_HEADING = f"第 ?{NUMERAL} ?[回章]"

# What may stand before a heading on its line: a book's title, a volume's name, 正文, 番外.
_LEAD_IN = rf"(?:[^\s，。：、,.“”]{{1,12}}{_GAP}+){{0,2}}?(?:番外|正文)?"
_LABEL = re.compile(
    rf"第{_GAP}*(?P<number>{_SPACED_NUMBER}){_GAP}*(?P<unit>[回章节節话話幕出齣折篇卷部集段])"
    r"|C(?:hapter|HAPTER) (?P<latin>[0-9]+|[IVXLC]+)\b"
)
_NUMBERED = re.compile(rf"{_LEAD_IN}[【\[]?(?:{_LABEL.pattern})[】\]]?(?P<rest>.*)")
_WITHOUT_DI = re.compile(
    rf"(?:(?P<number>{NUMERAL})(?P<unit>[章回])|卷之?(?P<volume>{NUMERAL})|(?P<padded>0\d{{1,4}}))"
    rf"(?:(?:{_GAP}|[：:、.．])(?!\d).*)?"
)
_NAMED = re.compile(
    rf"(?:楔{_GAP}*子|引{_GAP}*子|序[章幕曲]|尾{_GAP}*[声聲]|[终終]章|[后後]{_GAP}*[记記]"
    rf"|番外篇?{_DIGIT}{{0,4}}|Prologue|Epilogue)(?:(?:{_GAP}|[：:·])[^。]*)?"
)
# A bare number, which is a heading only as one of a series: 一　灭门, （二）, 3., 骆驼祥子四.
_BARE = re.compile(
    rf"(?P<lead>(?!{NUMERAL}$)[^\W\d]{{2,8}}?|[（(]?)(?P<number>{NUMERAL})"
    rf"(?:[）)]|[、.．]?$|(?:[、.．]|{_GAP})[^。，；：]{{1,24}})"
)
_TIGHT = re.compile(  # 一麦场
    rf"(?P<number>[二三]?十{_ONES}?|[一二三][○〇]|{_ONES}{{1,2}})[^\s，。：；]{{1,12}}"
)
TIGHT = "bare, with no gap"
_MAY_BE_HEADING = re.compile(rf"第|Chapter|CHAPTER|logue|{_DIGIT}|[楔引序尾终終后後番]")
_RUNS_ON = tuple("中合里是的上下，。就便又也却则在所")  # 第四回中…
_LONGEST_LINE = 60
_LONGEST_TITLE = 30


class Heading(NamedTuple):
    start: int  # of its line
    end: int
    title: str
    series: str  # headings that are numbered together have the same
    number: int
    is_certain: bool  # else it is a heading only if its number fits


def find_headings(text: str) -> Iterator[Heading]:
    start = 0
    for line in text.split("\n"):
        title, end = line.strip(), start + len(line)
        is_short = len(title) <= _LONGEST_LINE
        if (_MAY_BE_HEADING.search(title, 0, 30) if is_short else title.startswith("第")) and (
            found := _parse(title)
        ):
            yield Heading(start, end, title[:_LONGEST_LINE], *found)
        start = end + 1


def label_of(title: str) -> str:
    """第一回 of 第一回 风雪; the whole title where it has no such number."""
    labels = [match for match in _LABEL.finditer(title) if match["unit"] not in tuple("卷部集")]
    return labels[0][0] if labels else title


def _parse(line: str) -> tuple[str, int, bool] | None:
    if match := _NUMBERED.match(line):
        if match["unit"] in tuple("卷部集篇") and (
            inner := _NUMBERED.match(match["rest"].lstrip())
        ):
            match = inner  # 第一卷 第三章
        rest, number = match["rest"], value_of(match["number"] or match["latin"])
        if rest.startswith(_RUNS_ON):
            return (
                None if re.search("[，。]", rest) else (match["unit"] or "chapter", number, False)
            )
        is_apart = not rest[:1].isalnum()
        is_title = not re.search("。|[，；].*[，；].*[，；]" if is_apart else "[，。；：“]", rest)
        is_short = len(rest) <= (_LONGEST_LINE - 10 if is_apart else _LONGEST_TITLE)
        is_plain = is_apart or (match["unit"] or "章") in "回章"  # not 第一部分, 第二天
        return match["unit"] or "chapter", number, is_title and is_short and is_plain
    if len(line) > _LONGEST_TITLE + 6 or line.endswith(("。", "，", "”")):
        return None
    if match := _WITHOUT_DI.fullmatch(line):
        series = match["unit"] or ("卷" if match["volume"] else "padded")
        return series, value_of(match["number"] or match["volume"] or match["padded"]), True
    if _NAMED.fullmatch(line):
        return "".join(line.split()), 0, True
    if match := _BARE.fullmatch(line):
        return f"bare {match['lead']}{match['number'].isdigit()}", value_of(match["number"]), False
    if match := _TIGHT.fullmatch(line):
        return TIGHT, value_of(match["number"]), False
    return None


def value_of(numeral: str) -> int:
    """一百十九 and 一一九 are both 119."""
    numeral = unicodedata.normalize("NFKC", "".join(numeral.split())).translate(_TENS)
    if numeral[0] in _ROMAN:
        values = [_ROMAN[letter] for letter in numeral]
        return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))
    total = digits = 0
    for character in numeral:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        else:
            digits = 10 * digits + (int(character) if character.isdigit() else _DIGITS[character])
    return total + digits
