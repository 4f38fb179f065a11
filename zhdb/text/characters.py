"""Text as arrays of code points, and the kind of each character."""

import unicodedata
from codecs import utf_32_le_encode
from functools import cache

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Points

# Ordered, so that `kind >= DIGIT` means "makes a token a word".
PUNCTUATION, SPACE, NEWLINE, INVISIBLE, PRIVATE, EMOJI, MARK, DIGIT, LETTER, HAN = range(10)

UNICODE_SIZE = 0x110000
LETTER_PLANES_END = 0x40000  # no letter, digit or Han character lies beyond

_POINT = np.dtype("<u4")

_KIND_PATTERNS = {
    SPACE: r"[\p{Zs}\t]+",
    NEWLINE: r"[\n\r\v\f\x85\u2028\u2029]+",
    EMOJI: r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]+",
    MARK: r"\p{M}+",
    DIGIT: r"\p{Nd}+",
    LETTER: r"[[\p{L}\p{Nl}]--[\u02b0-\u02ff]]+",  # less ˇ and its kin, which serve as ornaments
    HAN: r"\p{Script=Han}+",
    INVISIBLE: r"\p{Default_Ignorable_Code_Point}+",
    PRIVATE: r"\p{Co}+",
}

# Text copied from a PDF has radicals for the characters that look like them. Unicode maps the
# Kangxi radicals and the compatibility ideographs to those characters, but not these.
_SIMPLIFIED_RADICALS = (
    "⺁⺎⺏⺒⺓⺟⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "厂兀尣巳幺母民虎西见角贝车長镸长门青韦页风飞食首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
)
_PLAIN_FORMS = {
    **{ord(c) + 0xFEE0: ord(c) for c in map(chr, range(128)) if c.isalnum()},
    **{
        point: ord(unicodedata.normalize("NFKC", chr(point)))
        for point in (*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB00), *range(0x2F800, 0x2FA1E))
    },
    **str.maketrans(*_SIMPLIFIED_RADICALS),
    0x3000: ord(" "),
    0xA0: ord(" "),
}


def to_points(text: str) -> Points:
    # A bytearray, so that the array is writable and the kernels see one array type.
    return np.frombuffer(bytearray(utf_32_le_encode(text, "surrogatepass")[0]), _POINT)


def to_text(points: Points) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")


@cache
def kinds() -> NDArray[np.uint8]:
    """The kind of every code point."""
    import regex

    table = np.zeros(UNICODE_SIZE, np.uint8)
    characters = to_text(np.arange(LETTER_PLANES_END, dtype=np.uint32))
    for kind, pattern in _KIND_PATTERNS.items():
        for match in regex.finditer(pattern, characters, regex.VERSION1):
            table[match.start() : match.end()] = kind
    table[0xE0000:0xE1000] = INVISIBLE  # tags and variation selectors
    table[0xF0000:] = PRIVATE
    return table


@cache
def plain_forms() -> Points:
    """For every code point, the one it counts as: Ａ is A, and the radical ⼤ is 大."""
    table = np.arange(UNICODE_SIZE, dtype=np.uint32)
    table[list(_PLAIN_FORMS)] = list(_PLAIN_FORMS.values())
    return table


def is_spelled(points: Points) -> Flags:
    """Which characters of a word are counted: not the dot in 哈利·波特, but a listed emoji."""
    point_kinds = kinds().take(points)
    spelled: Flags = (point_kinds >= DIGIT) | (point_kinds == EMOJI)
    return spelled


def among(points: Points, characters: str) -> Flags:
    table = np.zeros(ord(max(characters)) + 2, np.bool_)
    table[to_points(characters)] = True
    return table.take(points, mode="clip")


def folded(points: Points, table: Points) -> Points:
    """`points` looked up in `table`; those beyond its end stay as they are."""
    if points.max(initial=0) < len(table):
        return table.take(points)
    return np.where(points < len(table), table.take(points, mode="clip"), points)


def plain(word: str) -> str:
    return word.translate(_PLAIN_FORMS)


def lookalikes(word: str) -> dict[str, str]:
    """The other characters that count as those of `word`, each with the one that it counts as."""
    points = set(map(ord, word))
    return {chr(a): chr(b) for a, b in _PLAIN_FORMS.items() if b in points and a != b}
