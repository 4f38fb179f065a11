"""Closing spaces that are no part of Chinese text: former wraps, and those between its words."""

import numpy as np

from zhdb.base.arrays import Flags, Ints, Points, ranges
from zhdb.text.characters import HAN, NEWLINE, SPACE, among, kinds, to_points, to_text
from zhdb.text.continuity import PAUSES, Continuity, is_common
from zhdb.text.wraps import ODDS_IF_RAGGED, in_band

_FIRST_WIDE = 0x2010  # from the dashes and curly quotes on, a character needs no space beside it
_LONGEST_MEAN_WORD = 2.6  # characters
_FEWEST_WORD_GAPS = 3
_SAMPLED_GAPS = 5000


def close_spaces(text: str) -> tuple[str, int]:
    """The text, and how many runs of spaces were taken out."""
    points = to_points(text)
    point_kinds = kinds().take(points)
    edges = np.flatnonzero(np.diff(point_kinds == SPACE, prepend=False, append=False))
    starts, ends = edges[0::2], edges[1::2]
    sides = np.array([starts - 1, ends])
    is_inside = (
        (starts > 0)
        & (ends < len(points))
        & (point_kinds.take(sides, mode="clip") != NEWLINE).all(axis=0)
    )
    is_wide = points.take(sides, mode="clip") >= _FIRST_WIDE
    starts, ends = (side[is_inside & is_wide.any(axis=0)] for side in (starts, ends))
    if len(starts) < _FEWEST_WORD_GAPS:
        return text, 0
    if not _is_segmented(points, point_kinds == HAN, starts, ends):
        were_wraps = _were_wraps(points, np.flatnonzero(point_kinds == NEWLINE), starts, ends)
        starts, ends = starts[were_wraps], ends[were_wraps]
    return to_text(np.delete(points, ranges(starts, ends - starts))) if len(starts) else text, len(
        starts
    )


def _is_segmented(points: Points, is_han: Flags, starts: Ints, ends: Ints) -> bool:
    """Short runs with spaces between them are words of a text, unless they are a list of names."""
    between = np.flatnonzero(is_han[starts - 1] & is_han[ends])
    runs = np.count_nonzero(is_han[1:] & ~is_han[:-1]) + is_han[0]
    if (
        len(between) < max(_FEWEST_WORD_GAPS, 0.4 * runs)
        or is_han.sum() > _LONGEST_MEAN_WORD * runs
    ):
        return False
    pauses = np.count_nonzero(among(points, PAUSES))
    if pauses and np.count_nonzero(among(points[ends], PAUSES)) > max(
        pauses / 2, len(between) / 30
    ):
        return True  # only a segmenter puts a space before each comma
    between = between[:_SAMPLED_GAPS]
    lasts, nexts = points[starts[between] - 1], points[ends[between]]
    as_they_are, shuffled = (
        is_common(lasts, np.roll(nexts, shift)).sum() for shift in (0, len(nexts) // 2)
    )
    return bool(as_they_are >= max(0.1 * len(between), 2 * shuffled + 3))


def _were_wraps(points: Points, newlines: Ints, starts: Ints, ends: Ints) -> Flags:
    """Lone spaces that come at about one distance from each other, in text that reads on."""
    stops = np.sort(np.concatenate([[0], newlines + 1, ends]))
    widths = starts - stops[np.searchsorted(stops, starts, "right") - 1]
    is_lone = (ends - starts == 1) & (points[starts] == ord(" "))
    were_wraps: Flags = is_lone & in_band(widths, is_lone)
    in_clause = were_wraps & (kinds().take(points[starts - 1]) == HAN)
    if in_clause.sum() <= 0.4 * were_wraps.sum() or were_wraps.sum() < 0.5 * is_lone.sum():
        return np.zeros(len(starts), np.bool_)
    odds = Continuity(points).log_odds(starts[in_clause] - 1, ends[in_clause])
    return were_wraps if odds > ODDS_IF_RAGGED else np.zeros(len(starts), np.bool_)
