"""Regular expressions that a user wrote, which may run for ever."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import numpy as np
import regex

from zhdb.base import limits
from zhdb.base.arrays import Ints
from zhdb.base.guard import check_deadline, seconds_left
from zhdb.errors import BadRequestError, TooLargeError

_SECONDS = 2.0
_CHARS_PER_SECOND = 1_000_000

# One piece of a pattern: an escape, a class in brackets, a count or a single character.
_PIECE = re.compile(
    r"\\[pPN]\{[^}]*\}|\\[pP]?.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{\d+,?\d*\}|.", re.S
)
_WILDCARD = re.compile(r"\.|\[\^.*|\\[SDX]|\\P.*", re.S)


@lru_cache(64)
def checked_pattern(pattern: str, option: str) -> "regex.Pattern[str]":
    """`^` and `$` match at each paragraph."""
    if _unrolled_size(pattern) > limits.PATTERN_SIZE:
        raise TooLargeError(
            f"{option} repeats too much: written out in full, it would pass the limit of "
            f"{limits.PATTERN_SIZE:,} items."
        )
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise BadRequestError(f"{option} '{pattern}' is no regular expression: {error}.") from None


def _unrolled_size(pattern: str) -> int:
    """`regex` compiles x{1000} as a thousand copies of x, and no timeout covers that."""
    groups: list[list[int]] = [[]]  # the sizes of the items so far, in each open group
    for piece in _PIECE.findall(pattern):
        if piece == "(":
            groups.append([])
        elif piece == ")" and len(groups) > 1:
            size = sum(groups.pop())
            groups[-1].append(size)
        elif piece[0] == "{" and len(piece) > 1 and groups[-1]:
            groups[-1][-1] *= max(int(re.findall(r"\d{1,9}", piece)[0]), 1)
        else:
            groups[-1].append(1)
    return sum(map(sum, groups))


def confined(pattern: str, stops: str) -> str:
    """The pattern, with wildcards that do not match `stops`, and no class that matches a newline.

    `stops` is a pattern for one character. Confined to the clause, 把.*了 ends before a comma, and
    道：“.* may pass the two marks that it names.
    """

    def guarded(found: re.Match[str]) -> str:
        piece = found[0]
        if _WILDCARD.fullmatch(piece):
            return f"(?:(?!{stops}){piece})"
        is_class = piece[0] == "[" or piece[:2] in (r"\s", r"\W", r"\p", r"\n", r"\R")
        return f"(?:(?![\\n\\uffff]){piece})" if is_class else piece

    return _PIECE.sub(guarded, pattern)


def find_all(
    pattern: str, text: str, option: str, typed: str | None = None
) -> Iterator["regex.Match[str]"]:
    """`typed` is what the user wrote, if the pattern was made from that."""
    check_deadline()
    timeout = min(_SECONDS + len(text) / _CHARS_PER_SECOND, seconds_left() + 0.1)
    try:
        yield from checked_pattern(pattern, option).finditer(text, timeout=timeout, concurrent=True)
    except TimeoutError:
        raise BadRequestError(
            f"{option} '{typed or pattern}' was stopped after {timeout:.0f} s. A repetition "
            "inside a repetition can take for ever: write the pattern more simply."
        ) from None


def find_spans(pattern: str, text: str, option: str, typed: str) -> Ints:
    """Four rows: where each match starts and ends, and its first capture, or else itself again.

    Empty matches are left out.
    """
    matches = find_all(pattern, text, option, typed)
    if (compiled := checked_pattern(pattern, option)).groups:
        spans = (match.span() + match.span(1) for match in matches)
        found = np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 4).T
    else:
        whole = chain.from_iterable(map(regex.Match.span, matches))
        found = np.tile(np.fromiter(whole, np.int64).reshape(-1, 2).T, (2, 1))
    found = found[:, found[1] > found[0]]
    return found[:, ::-1] if compiled.flags & regex.REVERSE else found
