"""`kwic`: key word in context."""

import bisect
import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.errors import TooLargeError
from zhdb.query.search import Matches, Search, find_matches, note_if_like_a_pattern
from zhdb.rows import Context, Listing
from zhdb.store import documents
from zhdb.store.selection import Selection
from zhdb.text.headings import label_of


class View(NamedTuple):
    """Which of the matches to show, and how."""

    width: int | None  # None: the whole paragraph
    sort: str
    offset: int
    limit: int | None
    sample: int | None = None
    seed: int = 0


class _Hit(NamedTuple):
    key: str
    book: str
    document_id: int
    offset: int
    context: tuple[str, str, str]
    is_titled: bool  # else its title would only repeat the name of the book or its file


_HITS_PER_STEP = 5000
_LONGEST_KEY = 50  # characters of context by which matches are sorted


def kwic(
    connection: Connection, selection: Selection, search: Search, view: View
) -> Listing[Context]:
    total, drawn = 0, None
    if view.sample is not None:
        size = sum(matches.total for matches in find_matches(connection, selection, search))
        drawn = np.sort(
            np.random.default_rng(view.seed).choice(size, min(view.sample, size), False)
        )
    end = None if view.limit is None else view.offset + view.limit
    is_sorted = view.sort != "position"
    best: list[_Hit] = []
    for matches in find_matches(connection, selection, search):
        first, total = total, total + matches.total
        # Indexes among this part's matches, and how many that are kept came before them.
        indexes: Sequence[int] = range(matches.total)
        before = first
        if drawn is not None:
            before, after = np.searchsorted(drawn, [first, total]).tolist()
            indexes = (drawn[before:after] - first).tolist()
        if is_sorted:
            if min(len(best) + len(indexes), end or total) > limits.SORTED_MATCHES:
                raise TooLargeError(
                    f"At most {limits.SORTED_MATCHES:,} matches can be sorted. Draw a --sample."
                )
            best += _hits(matches, indexes, view, end)
            best = best if end is None else heapq.nsmallest(end, best, attrgetter("key"))
        else:
            page = slice(
                max(view.offset - before, 0), None if end is None else max(end - before, 0)
            )
            yield from _contexts(connection, _hits(matches, indexes[page], view, None))
    best.sort(key=attrgetter("key"))
    yield from _contexts(connection, islice(best, view.offset, None))
    if not total:
        note_if_like_a_pattern(search)
    return total


def _contexts(connection: Connection, hits: Iterator[_Hit]) -> Iterator[Context]:
    while some := list(islice(hits, _HITS_PER_STEP)):
        titles = documents.read_titles(connection, {hit.document_id for hit in some})
        yield from (_context(hit, titles[hit.document_id]) for hit in some)


def _hits(matches: Matches, indexes: Sequence[int], view: View, most: int | None) -> Iterator[_Hit]:
    """Of the matches at `indexes`, the first `most` in the view's order."""
    if not indexes:
        return
    excerpt, text = matches.excerpt, matches.excerpt.text
    starts, ends = matches.locate()[:2].take(indexes, axis=1).tolist()
    width = len(text) if view.width is None else view.width
    reach = min(width, _LONGEST_KEY)
    if view.sort == "position":
        keys = [""] * len(starts)
    elif view.sort == "left":  # by the nearest character first
        keys = [text[max(start - reach, 0) : start][::-1] for start in starts]
    elif view.sort == "right":
        keys = [text[end : end + reach] for end in ends]
    else:
        keys = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    offsets, book = excerpt.offsets.tolist(), excerpt.book
    is_titled = book.kind == "files" or (book.kind == "text" and len(offsets) > 1)
    for index in heapq.nsmallest(most or len(keys), range(len(keys)), key=keys.__getitem__):
        start, end = starts[index], ends[index]
        at = bisect.bisect_right(offsets, start) - 1
        place = excerpt.first_id + at, start - offsets[at]
        yield _Hit(keys[index], book.name, *place, around(text, start, end, width), is_titled)


def around(text: str, start: int, end: int, width: int) -> tuple[str, str, str]:
    """A context stops at its paragraph's edge."""
    low, high = max(start - width, 0), end + width
    low = max(text.rfind("\n", low, start) + 1, low)
    high = found if (found := text.find("\n", end, high)) >= 0 else high
    return text[low:start].lstrip(), text[start:end], text[end:high].rstrip()


def _context(hit: _Hit, title: str | None) -> Context:
    chapter = title if hit.is_titled else None
    number = hit.document_id & (2**documents.NUMBER_BITS - 1)
    return Context(hit.book, chapter and label_of(chapter), *hit.context, number, hit.offset)
