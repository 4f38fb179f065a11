"""From a book's text to the code points that are segmented."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Points
from zhdb.base.patterns import find_all
from zhdb.settings import Settings
from zhdb.text.characters import (
    DIGIT,
    EMOJI,
    INVISIBLE,
    MARK,
    PRIVATE,
    kinds,
    plain_forms,
    to_points,
    to_text,
)
from zhdb.text.documents import END, Kind
from zhdb.text.script import simplify
from zhdb.text.spacing import close_spaces
from zhdb.text.wraps import unwrap

CLASSIC_FIRST, CLASSIC_LAST = 0x4E00, 0x9FA5
_JOINER = 0x200D
_ACCENTED = re.compile("[^\u0300-\u036f][\u0300-\u036f\u3099\u309a]{1,8}")


class Audit(NamedTuple):
    """What the cleaning did, for the user to be told."""

    joined_lines: int
    closed_spaces: int
    private_use: int  # characters that stand for glyphs which only one font knows
    ignored: int  # letters and digits that --ignore left out
    matched: frozenset[str]  # the patterns that found any


@dataclass(frozen=True)
class Cleaned:
    reflowed: str  # the text as contexts show it: mended, but otherwise as written
    simplified: str | None  # the same under --script simplified, character for character
    kept: Flags  # which of its characters are in `points`
    points: Points
    audit: Audit


def clean(text: str, settings: Settings, kind: Kind = "text") -> Cleaned:
    reflowed, joined_lines, closed_spaces = _visible(text), 0, 0
    if not settings.is_presegmented:
        unwrapped = reflowed if kind == "records" else unwrap(reflowed)
        joined_lines = (
            _count_lines(reflowed) - _count_lines(unwrapped) if unwrapped is not reflowed else 0
        )
        reflowed, closed_spaces = close_spaces(unwrapped)
    points = plain_forms().take(to_points(reflowed))
    simplified = simplify(to_text(points)) if settings.script == "simplified" else None
    forms = {reflowed, to_text(points), simplified or reflowed} if settings.ignore else set()
    points = to_points(simplified) if simplified else points
    is_ignored, matched = _matches(settings.ignore, forms, len(points))
    point_kinds = kinds().take(points)
    ends = np.flatnonzero(points == ord(END)) if kind != "text" else np.zeros(0, np.int64)
    points[is_ignored] = ord("\n")
    points[ends] = ord("\n")
    kept = np.ones(len(points), np.bool_)
    if settings.boundary == "none":
        is_classic = (points >= CLASSIC_FIRST) & (points <= CLASSIC_LAST)
        is_classic[ends] = True  # a line break, so that no word spans two documents
        if settings.is_presegmented:
            points[~is_classic] = ord(" ")
        else:
            kept, points = is_classic, points[is_classic]
    private_use = int(np.count_nonzero(point_kinds == PRIVATE))
    ignored = int(np.count_nonzero(point_kinds[is_ignored] >= DIGIT))
    audit = Audit(joined_lines, closed_spaces, private_use, ignored, matched)
    return Cleaned(reflowed, simplified, kept, points, audit)


def _visible(text: str) -> str:
    """Without zero-width characters, and with e + ´ as é."""
    points = to_points(text)
    point_kinds = kinds().take(points)
    if np.any(is_invisible := point_kinds == INVISIBLE):
        joiners = np.flatnonzero(points[:-1] == _JOINER)
        is_invisible[joiners] = point_kinds[joiners + 1] != EMOJI  # it makes one emoji of several
        text = to_text(points[~is_invisible])
    if np.any(point_kinds == MARK):
        text = _ACCENTED.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
    return text


def _count_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _matches(patterns: tuple[str, ...], forms: set[str], size: int) -> tuple[Flags, frozenset[str]]:
    """A pattern may be written for the text as it stands, or as it is counted."""
    is_matched, matched = np.zeros(size, np.bool_), set()
    for pattern in patterns:
        for form in forms:
            for match in find_all(pattern, form, "--ignore"):
                is_matched[match.start() : match.end()] = True
                matched.add(pattern)
    return is_matched, frozenset(matched)
