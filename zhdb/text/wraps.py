"""Joining lines that were broken only to fit a page.

A file may be wrapped in one chapter and not in the next, so a width holds for a *zone*: a run of
lines none of which is wider. A zone is wrapped when its lines keep breaking off in mid-clause at
that same width, which headings, verse and whole paragraphs do not.

Headlines and posts can be of one width too, so the lines that look wrapped are joined only if,
taken together, they also read on. Doubt leaves them apart.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats, Ints, ranges, run_heads
from zhdb.text.characters import DIGIT, HAN, LETTER, NEWLINE, SPACE, among, kinds, to_points
from zhdb.text.continuity import PAUSES, Continuity
from zhdb.text.headings import CHINESE_HEADING

_NARROWEST_CHARS = 16  # a couplet of seven-character lines takes 15
_WIDEST_CHARS = 200
_RAGGED_CHARS = 3  # hanging punctuation and half-width marks move the right margin this far
_WIDEST_PAGE = 45  # characters: lines of one greater width may be posts that were cut short
_FEWEST_RAGGED = 4
_ODDS_IF_EXACT, ODDS_IF_RAGGED, _ODDS_IF_NOT_PROSE = -1.5, 3.0, 12.0  # the least, in nats
_NARROWEST_LATIN = 40
_WIDEST_LATIN = 132
_SPACED_HEADING = re.compile(rf"{CHINESE_HEADING}(?:\s|\w{{1,30}}[ \u3000]\w)")


@dataclass(frozen=True)
class _Lines:
    """The lines that are not blank. Each array has one item for each line."""

    kinds: NDArray[np.uint8]  # these two have an item for each character
    is_ascii: Flags
    starts: Ints
    inks: Ints  # where the first character that is not a space stands
    ink_ends: Ints
    ends: Ints
    gaps: Ints  # line breaks before the next line
    runs_on: Flags  # the next line is not indented, so it may continue this one
    is_open: Flags  # ends in a letter, digit or Han character
    has_han: Flags
    is_heading: Flags
    has_pause: Flags  # has a comma or full stop inside it, as prose does
    continuity: Continuity


def unwrap(text: str) -> str:
    """`text` with each hard-wrapped paragraph on one line."""
    joined = _join_lines(text)
    # A text that was wrapped in part may have been wrapped again, at another width.
    return text if joined is text else _join_lines(joined)


def _join_lines(text: str) -> str:
    if "\n" not in text.strip():
        return text
    lines = _find_lines(text)
    if not np.any(lines.is_open & (lines.ends - lines.starts >= _NARROWEST_CHARS)):
        return text
    joined = _wrapped_at_margin(lines, lines.ends - lines.starts, 1)
    narrow = np.flatnonzero(lines.is_ascii)
    narrow_counts = np.searchsorted(narrow, lines.ends) - np.searchsorted(narrow, lines.starts)
    joined |= _wrapped_at_margin(lines, 2 * (lines.ends - lines.starts) - narrow_counts, 2)
    joined |= _wrapped_raggedly(lines, joined)
    spaced = _wrapped_between_words(lines) & ~joined
    if not (joined.any() or spaced.any()):
        return text
    # A space that ends every line is padding; one that ends a few belongs to the text.
    padded = 2 * np.sum(joined & (lines.ink_ends < lines.ends)) > np.sum(joined)
    pieces, resume = [], 0
    for line in np.flatnonzero(joined | spaced).tolist():
        stop = lines.ink_ends[line] if padded or spaced[line] else lines.ends[line]
        pieces += [text[resume:stop], " " if spaced[line] else ""]
        resume = lines.inks[line + 1]
    return "".join([*pieces, text[resume:]])


def _find_lines(text: str) -> _Lines:
    points = to_points(f"\n{text}\n")
    point_kinds = kinds().take(points)
    is_blank = (point_kinds == SPACE) | (point_kinds == NEWLINE)
    # Lines lie between those runs of blanks that hold a line feed.
    edges = np.flatnonzero(np.diff(is_blank, prepend=False, append=False)).reshape(-1, 2)
    feeds = np.flatnonzero(points == ord("\n"))
    runs = np.searchsorted(edges[:, 0], feeds, "right") - 1
    firsts = np.flatnonzero(run_heads(runs))
    lasts = np.append(firsts[1:], len(feeds)) - 1
    starts, inks = feeds[lasts[:-1]] + 1, edges[runs[firsts[:-1]], 1]
    ink_ends, leads = edges[runs[firsts[1:]], 0], inks - starts
    pauses = np.flatnonzero(among(points, PAUSES))
    is_heading = np.zeros(len(starts), np.bool_)
    for line in np.flatnonzero(points[inks] == ord("第")):
        is_heading[line] = _SPACED_HEADING.match(text, inks[line] - 1) is not None
    return _Lines(
        point_kinds[1:],
        points[1:] < 0x80,
        starts=starts - 1,  # less the line feed that was put first
        inks=inks - 1,
        ink_ends=ink_ends - 1,
        ends=feeds[firsts[1:]] - 1,
        gaps=np.append((lasts - firsts + 1)[1:-1], 0),
        runs_on=np.append(leads[1:] <= leads.min(), False),  # a margin on every line is no indent
        is_open=point_kinds[ink_ends - 1] >= DIGIT,
        has_han=np.maximum.reduceat(point_kinds, starts) == HAN,
        is_heading=is_heading,
        has_pause=np.searchsorted(pauses, ink_ends - 1) > np.searchsorted(pauses, inks),
        continuity=Continuity(points[1:]),
    )


def _rhythms(lines: _Lines, chosen: Ints) -> Floats:
    """Equal where lines pause at the same places, as verse does; 0 for a line with no pause."""
    lengths = (lines.ink_ends - lines.inks)[chosen]
    is_pause = lines.kinds.take(ranges(lines.inks[chosen], lengths)) <= SPACE
    offsets = ranges(np.zeros_like(lengths), lengths)[is_pause]
    line_indexes = np.repeat(np.arange(len(chosen)), lengths)[is_pause]
    return np.bincount(line_indexes, np.sqrt(offsets + 0.5), len(chosen))


def _wrapped_at_margin(lines: _Lines, widths: Ints, per_char: int) -> Flags:
    """Which lines of Chinese text continue on the next. A Han character is `per_char` wide."""
    joined = np.zeros(len(widths), np.bool_)
    # A heading runs on only if it is itself too long, and then its remainder is short.
    stands_apart = lines.is_heading & (np.roll(widths, -1) >= widths - 1)
    stands_apart |= np.roll(lines.is_heading, -1)
    for gap in (1, 2):  # some files leave a blank line after every line
        continues = lines.runs_on & (lines.gaps == gap) & ~stands_apart
        broken = continues & lines.is_open & lines.has_han
        twins, margins = _find_twins(lines, widths, per_char, continues, broken)
        for margin in _spikes(widths[broken], np.unique(margins), per_char):
            if len(witnesses := twins[margins == margin]) >= gap:
                full = _full_lines(widths, margin, per_char, witnesses, continues, broken)
                if _reads_on(lines, full, broken, is_exact=margin <= _WIDEST_PAGE * per_char):
                    joined |= full
    return joined


def _wrapped_raggedly(lines: _Lines, joined: Flags) -> Flags:
    """Which other lines break off within a band of widths, as after a change of font."""
    widths, ragged = lines.ink_ends - lines.starts, np.zeros(len(joined), np.bool_)
    in_prose = lines.is_open & lines.has_pause
    at_one_width = np.bincount(widths[joined & in_prose]).max(initial=0)
    if np.sum(joined & in_prose) < 0.9 * in_prose.sum() and at_one_width < 0.5 * in_prose.sum():
        joined = np.zeros_like(joined)  # their one width was chance, so they are evidence here too
    may_run_on = lines.runs_on & ~joined & ~lines.is_heading & ~np.roll(lines.is_heading, -1)
    for gap in (1, 2):
        continues = may_run_on & (lines.gaps == gap) & lines.has_han
        broken = continues & lines.is_open
        full = in_band(widths, broken & lines.has_pause) & continues
        if _reads_on(lines, full, broken, is_exact=False):
            # A line that ends in a mark may end its paragraph, unless paragraphs are indented.
            ragged |= full if not lines.runs_on[:-1].all() else full & broken
    return ragged


def in_band(widths: Ints, broken: Flags) -> Flags:
    """Which widths are in the band at which the `broken` lines end, if there is one."""
    usual = widths[broken & (widths >= _NARROWEST_CHARS) & (widths <= _WIDEST_CHARS)]
    if len(usual) < _FEWEST_RAGGED:
        return np.zeros(len(widths), np.bool_)
    middle = np.median(usual)
    found: Flags = (widths >= max(_NARROWEST_CHARS, 0.7 * middle)) & (widths <= 1.4 * middle)
    return found & (np.count_nonzero(found & broken) >= 0.7 * len(usual))


def _reads_on(lines: _Lines, full: Flags, broken: Flags, is_exact: bool) -> bool:
    """The evidence needed falls as the layout gets harder to explain in any other way."""
    breaks = np.flatnonzero(full & broken)
    if len(breaks) < max(2, 0.4 * np.count_nonzero(full)):  # a wrap seldom falls at a clause's end
        return False
    odds = lines.continuity.log_odds(lines.ink_ends[breaks] - 1, lines.inks[breaks + 1])
    rhythms = _rhythms(lines, np.flatnonzero(full))
    is_verse = np.mean(rhythms[1:] == rhythms[:-1]) > 0.5
    is_prose = np.mean(lines.has_pause[breaks]) > 0.6 and not is_verse
    # Paragraphs end with a full stop, which reviews and posts often lack.
    remainders = np.flatnonzero(full[:-1] & ~full[1:]) + 1
    if not is_prose or np.mean(lines.is_open[remainders]) > 0.25:
        return odds > _ODDS_IF_NOT_PROSE
    widths = lines.ink_ends - lines.starts
    explains_all = len(breaks) >= 0.9 * np.count_nonzero(lines.is_open & lines.has_pause)
    ends_short = np.mean(widths[remainders] < widths[breaks].min()) > 0.7
    return odds > (_ODDS_IF_EXACT if is_exact and explains_all and ends_short else ODDS_IF_RAGGED)


def _find_twins(
    lines: _Lines, widths: Ints, per_char: int, continues: Flags, broken: Flags
) -> tuple[Ints, Ints]:
    """Lines of prose that share their width with a neighbour, and so suggest a margin there.

    The neighbour is the next line or, where paragraphs are short, the next that breaks off.
    """
    adjacent = np.flatnonzero(continues[:-1] & continues[1:] & (broken[:-1] | broken[1:]))
    breaks = np.flatnonzero(broken)
    firsts, seconds = np.append(adjacent, breaks[:-1]), np.append(adjacent + 1, breaks[1:])
    margins = np.maximum(widths[firsts], widths[seconds])
    widest_between = np.append(widths[adjacent], np.maximum.reduceat(widths, breaks)[:-1])
    alike = (np.abs(widths[firsts] - widths[seconds]) < per_char) & (widest_between <= margins)
    alike &= (margins >= _NARROWEST_CHARS * per_char) & (margins <= _WIDEST_CHARS * per_char)
    firsts, seconds, margins = firsts[alike], seconds[alike], margins[alike]
    rhythms = _rhythms(lines, firsts)
    is_prose = (rhythms != _rhythms(lines, seconds)) | ((rhythms == 0) & (seconds == firsts + 1))
    return firsts[is_prose], margins[is_prose]


def _spikes(widths: Ints, margins: Ints, per_char: int) -> Iterator[int]:
    """The margins at which far more lines break off than at the widths around them.

    In a list of unpunctuated sentences, neighbours have one width by chance and there is no spike.
    """
    farthest = (_WIDEST_CHARS + 20) * per_char
    tally = np.bincount(np.minimum(widths, farthest), minlength=farthest)
    around = per_char * np.array([*range(-12, -_RAGGED_CHARS), *range(_RAGGED_CHARS + 1, 13)])
    for margin in margins.tolist():
        if tally[margin] > 5 * np.percentile(tally[margin + around], 80):
            yield margin


def _full_lines(
    widths: Ints, margin: int, per_char: int, twins: Ints, continues: Flags, broken: Flags
) -> Flags:
    """Which lines reach `margin`, inside the zones that are wrapped there.

    With a margin of 35, the widths 35 35 12 | 80 | 35 9 make two zones, which the 80 divides. The
    first has twins, so its two full lines are joined; the second has none, and is left alone.
    """
    ragged = _RAGGED_CHARS * per_char
    too_wide = widths > margin + ragged
    near = ~too_wide & (widths >= margin - ragged)
    at_margin = (widths <= margin) & (widths > margin - per_char)
    elsewhere = ~near & ~too_wide & (widths > margin // 2)
    zones = np.cumsum(too_wide)

    def per_zone(chosen: Flags | Ints) -> Ints:
        return np.bincount(zones[chosen], minlength=zones[-1] + 1)

    has_twins = per_zone(twins) > 0
    breaks_at_margin = per_zone(broken & near) > 2 * per_zone(broken & elsewhere)
    is_even = 4 * per_zone(at_margin & continues) >= per_zone(near)
    full: Flags = (has_twins & breaks_at_margin & is_even)[zones] & near & continues

    # Where the margin is exact, a line just short of it is a title or a line of verse.
    is_exact = np.sum(full & broken & ~at_margin) <= 1 + np.sum(full & broken) / 20
    return full & at_margin if is_exact else full


def _wrapped_between_words(lines: _Lines) -> Flags:
    """Which lines of English, or the like, end because the next word would not fit."""
    widths = lines.ink_ends - lines.starts
    following = lines.kinds[np.roll(lines.inks, -1)]
    latin = ~lines.has_han & ~np.roll(lines.has_han, -1) & (lines.gaps == 1)
    latin &= (widths <= _WIDEST_LATIN) & (lines.runs_on | (lines.inks > lines.starts))
    broken: Flags = latin & lines.is_open & (following == LETTER)
    if not broken.any():
        return broken
    margin = np.percentile(widths[broken], 90)
    spaces = np.append(np.flatnonzero(lines.kinds == SPACE), len(lines.kinds))
    word_ends = np.minimum(spaces[np.searchsorted(spaces, lines.inks)], lines.ink_ends)
    # Typesetters even out the margin, so a line may stop well short of it.
    full = widths + 1 + np.roll(word_ends - lines.inks, -1) > 0.8 * margin
    is_wrapped = margin >= _NARROWEST_LATIN and np.mean(full[broken]) > 0.8
    wrapped: Flags = latin & full & is_wrapped
    return wrapped
