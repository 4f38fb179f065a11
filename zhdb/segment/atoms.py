"""Atoms: runs of characters that no segmenter but `jieba` may cut, such as 3.14 and don't.

The decoders keep to the short ones, and `join_atoms` mends the rare long ones afterwards.
"""

import numpy as np
import regex

from zhdb.base.arrays import Bytes, Ints, Points
from zhdb.base.jit import leaf
from zhdb.text.characters import DIGIT, EMOJI, HAN, LETTER, MARK, kinds, to_text

_PERCENT, _APOSTROPHE, _COMMA, _DOT, _CURLY_APOSTROPHE = map(ord, "%',.’")
_DOUBLED = tuple(map(ord, "…⋯.—─-"))  # …… and —— are one mark each

_HOST = r"(?:[a-z0-9-]{1,63}+\.){1,8}"
_PATH = r"(?:[0-9a-z_#$%&*+/=@~-]|[.,:;?!'](?=[0-9a-z_/#%=&?])|\([0-9a-z_%-]*+\))++"
_ADDRESSES = (
    rf"[0-9a-z_.%+-]{{1,64}}+@{_HOST}[a-z]{{2,}}+",
    rf"(?:(?:https?|ftp)://|www\.){_PATH}",
    rf"{_HOST}(?:com|net|org|edu|gov|cn)(?![0-9a-z_])(?:/{_PATH})?",
)
_ADDRESS = rf"(?i:(?<![0-9a-z_])(?:{'|'.join(_ADDRESSES)}))"
_EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[0-9#*]\ufe0f?\u20e3)\X"
_LONG_ATOM = regex.compile(f"{_ADDRESS}|{_EMOJI}")
_LINE_FEED, _COLON, _SLASH, _KEYCAP = map(ord, "\n:/\u20e3")


def join_atoms(points: Points, ends: Ints) -> Ints:
    """Token `ends`, less those inside a web address, an e-mail address or an emoji."""
    spans: list[tuple[int, int]] = []
    start, end = _next_suspect_line(points, kinds(), 0)
    while start < end:
        atoms = _LONG_ATOM.finditer(to_text(points[start:end]))
        spans += [(start + atom.start(), start + atom.end()) for atom in atoms]
        start, end = _next_suspect_line(points, kinds(), end)
    if not spans:
        return ends
    starts, stops = np.array(spans).T
    latest = np.searchsorted(starts, ends) - 1  # the last atom that starts before each end
    kept: Ints = ends[(latest < 0) | (ends >= stops[latest])]
    return kept


@leaf
def _next_suspect_line(points: Points, kinds: Bytes, start: int) -> tuple[int, int]:
    """The first line from `start` on with ".x", ":/" or an emoji, which every long atom has."""
    is_suspect = False
    for at in range(start + 1, len(points)):
        before, point = points[at - 1], points[at]
        if point == _LINE_FEED:
            if is_suspect:
                return start, at
            start = at
        elif kinds[point] != HAN:
            is_suspect |= kinds[before] == EMOJI or point == _KEYCAP
            is_suspect |= before == _DOT and kinds[point] == LETTER
            is_suspect |= before == _COLON and point == _SLASH
    return start, len(points) if is_suspect else start


@leaf
def continues_atom(points: Points, kinds: Bytes, at: int) -> bool:
    """Whether the character `at` continues a number or a word in another script: 3.14, don't."""
    if at == 0:
        return False
    if points[at] == points[at - 1] and points[at] in _DOUBLED:
        return True
    left, right = kinds[points[at - 1]], kinds[points[at]]
    if right == MARK:
        return bool(left >= MARK)
    if MARK <= left <= LETTER and DIGIT <= right <= LETTER:
        return True
    if points[at] == _PERCENT:
        return bool(left == DIGIT)
    joint = at if MARK <= left <= LETTER else at - 1
    if joint == 0 or joint + 1 == len(points):
        return False
    mark, before, after = points[joint], kinds[points[joint - 1]], kinds[points[joint + 1]]
    if mark in (_APOSTROPHE, _CURLY_APOSTROPHE):
        return bool(before == LETTER and after == LETTER)
    if before != DIGIT or after != DIGIT or mark not in (_DOT, _COMMA):
        return False
    digits = 1
    while digits < 4 and joint + digits + 1 < len(points):
        if kinds[points[joint + digits + 1]] != DIGIT:
            break
        digits += 1
    return bool(mark == _DOT or digits == 3)
