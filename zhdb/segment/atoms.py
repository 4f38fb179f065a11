"""Atoms: runs of characters that no segmenter but `jieba` may cut, such as 3.14 and don't."""

from zhdb.base.arrays import Bytes, Points
from zhdb.base.jit import kernel
from zhdb.text.characters import DIGIT, LETTER, MARK

_PERCENT, _APOSTROPHE, _COMMA, _DOT, _CURLY_APOSTROPHE = map(ord, "%',.’")


@kernel
def continues_atom(points: Points, kinds: Bytes, at: int) -> bool:
    """Whether the character `at` continues a number or a word in another script: 3.14, don't."""
    if at == 0:
        return False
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
