"""From a book's text to the code points that are segmented, and from tokens to clauses."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import regex

from zhdb.base.arrays import Flags, Points
from zhdb.settings import Settings
from zhdb.text.characters import (
    DIGIT,
    EMOJI,
    HAN,
    INVISIBLE,
    MARK,
    PRIVATE,
    SPACE,
    kinds,
    plain_forms,
    to_points,
)
from zhdb.text.script import simplify
from zhdb.text.spans import Spans
from zhdb.text.wraps import unwrap

_CLASSIC_FIRST, _CLASSIC_LAST = 0x4E00, 0x9FA5
_JOINER = 0x200D
_ACCENTED = re.compile("[^\u0300-\u036f][\u0300-\u036f\u3099\u309a]{1,8}")


@dataclass(frozen=True)
class Cleaned:
    reflowed: str  # the text as contexts show it: unwrapped, otherwise as written
    kept: Flags  # which of its characters are in `points`
    points: Points
    ignored: int  # letters and digits that --ignore left out
    private: int  # private-use characters, which stand for glyphs that only one font knows


def clean(text: str, settings: Settings) -> Cleaned:
    presegmented = settings.is_presegmented
    reflowed = text if presegmented else unwrap(text)
    points = to_points(reflowed)
    point_kinds = kinds().take(points)
    if np.any(point_kinds == MARK):  # e + ´ is é
        reflowed = _ACCENTED.sub(lambda match: unicodedata.normalize("NFC", match[0]), reflowed)
        points = to_points(reflowed)
        point_kinds = kinds().take(points)
    forms = [reflowed]
    if settings.script == "simplified":
        forms.append(simplify(reflowed))
        points = to_points(forms[-1])
    ignored = _matches(settings.ignore, forms)
    points = plain_forms().take(points)
    points[ignored] = ord("\n")
    if settings.boundary == "none":
        kept = (points >= _CLASSIC_FIRST) & (points <= _CLASSIC_LAST)
        if presegmented:
            points[~kept] = ord(" ")
            kept = point_kinds != INVISIBLE
    else:
        kept = point_kinds != INVISIBLE
        joiners = np.flatnonzero(points[:-1] == _JOINER)
        kept[joiners] = point_kinds[joiners + 1] == EMOJI  # it makes one emoji of several
    return Cleaned(
        reflowed,
        kept,
        points if kept.all() else points[kept],
        ignored=int(np.count_nonzero(point_kinds[ignored] >= DIGIT)),
        private=int(np.count_nonzero(point_kinds == PRIVATE)),
    )


def _matches(patterns: tuple[str, ...], forms: list[str]) -> Flags:
    matched = np.zeros(len(forms[0]), np.bool_)
    for pattern in patterns:
        for form in forms:
            for match in regex.finditer(pattern, form, regex.MULTILINE):
                matched[match.start() : match.end()] = True
    return matched


def clause_ends(tokens: Spans, is_word: Flags, settings: Settings) -> Flags:
    """For each word among `tokens`, whether a boundary follows it."""
    words = np.flatnonzero(is_word)
    ends = np.zeros(len(words), np.bool_)
    ends[-1:] = True
    if settings.boundary == "none":
        return ends
    gaps = np.flatnonzero(np.diff(words) > 1)
    before, after = words[gaps], words[gaps + 1]
    others = np.flatnonzero(~is_word)
    stops = others[kinds()[tokens[others].firsts] != SPACE]
    ends[gaps] = np.searchsorted(stops, after) > np.searchsorted(stops, before)
    if not settings.is_presegmented:
        ends[gaps] |= (kinds()[tokens[before].lasts] == HAN) | (
            kinds()[tokens[after].firsts] == HAN
        )
    return ends
