"""Dividing a book into chapters: which of the lines that look like headings are."""

from collections import Counter, defaultdict
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from zhdb.base.patterns import find_all
from zhdb.text.documents import Part
from zhdb.text.headings import TIGHT, Heading, find_headings

_CHAPTER_SERIES = ("回", "章")
_FEWEST_BARE = 3
_FEWEST_SURE = 8
_MOST_SKIPPED = 2  # numbers, between two headings of a series
_LONGEST_ENTRY = 60  # characters after a line of the contents, up to the next


class Chapter(NamedTuple):
    start: int
    title: str


def divide(text: str, stem: str, pattern: str | None = None) -> tuple[Part, list[str | None]]:
    """The text with its chapters marked, and the title of each document."""
    chapters = find_chapters(text, pattern)
    if not chapters:
        return Part(text), [stem]
    first = 0 if text[: chapters[0].start].strip() else 1
    starts = (0, *(chapter.start for chapter in chapters[first:]))
    return Part(text, "text", first, starts), [None, *(c.title for c in chapters)][first:]


def find_chapters(text: str, pattern: str | None = None) -> list[Chapter]:
    """With `pattern`, each line that it matches starts one."""
    if pattern is not None:
        matches = (match for match in find_all(pattern, text, "--chapters") if match[0].strip())
        starts = {text.rfind("\n", 0, m.end() - len(m[0].lstrip())) + 1 for m in matches}
        return [Chapter(s, text[s : s + 200].partition("\n")[0].strip()) for s in sorted(starts)]
    found = list(find_headings(text))
    headings = _with_fitting(
        _outside_contents(text, [h for h in found if not h.series.startswith("bare")])
    )
    bare = _outside_contents(text, [h for h in found if h.series.startswith("bare")])
    if sum(heading.series in _CHAPTER_SERIES for heading in headings) < _FEWEST_BARE:
        series = _best_series(bare, len(text))
        if len(series) > 2 * sum(heading.number > 0 for heading in headings):
            headings = sorted([*headings, *series])
    return _merged(text, headings)


def _has_body(text: str, heading: Heading, following: Heading | None) -> bool:
    body = text[heading.end : following.start if following else heading.end + 10 * _LONGEST_ENTRY]
    is_run_in = heading.end - heading.start > 2 * _LONGEST_ENTRY
    return is_run_in or len(body.strip()) > _LONGEST_ENTRY or any(mark in body for mark in "。！？")


def _outside_contents(text: str, headings: list[Heading]) -> list[Heading]:
    """The contents are a run of headings with no text between, whose numbers come again."""
    remaining = Counter((heading.series, heading.number) for heading in headings)
    kept, run = [], 0
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        remaining[heading.series, heading.number] -= 1
        comes_again = remaining[heading.series, heading.number] > 0
        has_body = _has_body(text, heading, following)
        is_repeated_at_once = following is not None and following[3:5] == heading[3:5]
        # The last entry may have the preface after it, and so seem to have a body.
        is_last_entry = run > 0 and comes_again and heading.number > 1
        is_entry = (
            is_last_entry if has_body else (comes_again and not is_repeated_at_once) or run > 1
        )
        if not is_entry:
            kept.append(heading)
        run = run + 1 if is_entry and not has_body else 0
    return kept


def _with_fitting(headings: list[Heading]) -> list[Heading]:
    """The certain ones, and each doubtful one that fills a gap in its series."""
    next_certain: list[int | None] = []
    upcoming: dict[str, int] = {}
    for heading in reversed(headings):
        next_certain.append(upcoming.get(heading.series))
        if heading.is_certain:
            upcoming[heading.series] = heading.number
    kept, last, sizes = [], defaultdict[str, int](int), Counter(h.series for h in headings)
    for heading, after in zip(headings, reversed(next_certain), strict=True):
        fits = heading.number == last[heading.series] + 1 != after
        is_series = heading.series in upcoming or sizes[heading.series] >= 3 * _FEWEST_BARE
        if heading.is_certain or (fits and is_series and heading.series in _CHAPTER_SERIES):
            kept.append(heading)
            last[heading.series] = heading.number
    return kept


def _best_series(headings: list[Heading], size: int) -> list[Heading]:
    """The longest series that counts up through most of the book. A numbered list does not."""
    by_series: dict[str, list[Heading]] = defaultdict(list)
    for heading in headings:
        series = by_series[heading.series]
        last = series[-1].number if series else 0
        if 0 < heading.number - last <= 1 + _MOST_SKIPPED or (
            heading.number == 1 and last >= _FEWEST_BARE
        ):
            series.append(heading)
    # Any line of verse may start with a numeral.
    tight = {heading.title for heading in headings if heading.series == TIGHT}
    if len({heading.number for heading in by_series[TIGHT]}) < max(_FEWEST_SURE, len(tight) / 2):
        del by_series[TIGHT]
    best = max(by_series.values(), key=len, default=[])
    if len(best) < _FEWEST_BARE or (len(best) < _FEWEST_SURE and best[0].number > 1):
        return []
    for heading in headings:  # the last few may be written another way
        follows = heading.start > best[-1].start and heading.number == best[-1].number + 1
        if follows and heading.series != TIGHT:
            best.append(heading)
    edges = [0, *(heading.start for heading in best), size]
    lengths = [b - a for a, b in pairwise(edges)]
    is_spread = max(lengths) < (0.6 if len(best) < _FEWEST_SURE else 0.3) * size
    return best if is_spread and median(lengths[1:]) > _LONGEST_ENTRY else []


def _merged(text: str, headings: list[Heading]) -> list[Chapter]:
    """A volume's heading, or a copy of a chapter's own, belongs to the chapter that it opens."""
    chapters, start = [], None
    headings = [next(same) for _, same in groupby(headings, lambda h: "".join(h.title.split()))]
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        start = heading.start if start is None else start
        opens_next = following and (
            heading.series != following.series or heading.number == following.number
        )
        if not (opens_next and following and not text[heading.end : following.start].strip()):
            chapters.append(Chapter(start, heading.title))
            start = None
    return chapters
