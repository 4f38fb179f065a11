"""`kwic`: key word in context."""

import bisect
import heapq
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY
from zhdb.query.terms import as_counted, query_ids
from zhdb.rows import Concordance, Context
from zhdb.stats.association import find_sequence
from zhdb.store import books
from zhdb.text.chapters import find_chapters
from zhdb.text.characters import lookalikes
from zhdb.text.tokenized import unpack_marks


class _Hits(NamedTuple):
    """The matches in one book. Locating them costs more than counting them."""

    book: str
    total: int
    locate: Callable[[int | None], tuple[str, list[tuple[int, int]]]]  # the text, and spans in it


class _Hit(NamedTuple):
    key: str
    book: str
    start: int
    end: int
    text: str


def kwic(
    connection: Connection,
    query: str,
    names: Sequence[str] | None,
    whole_words: bool,
    width: int,
    sort: str,
    limit: int | None,
) -> Concordance:
    ids = query_ids(connection, query)
    chosen = books.find_books(connection, names)
    found = Concordance()
    # `top` shows an n-gram with spaces that the text does not have, or has only by accident.
    if ids and (whole_words or len(ids) > 1):
        found = _collect((_word_hits(connection, b, ids) for b in chosen), width, sort, limit)
    if not whole_words and not found.total:
        sought = as_counted(connection, query)
        variants = lookalikes(sought)
        hits = (_substring_hits(connection, book, sought, variants) for book in chosen)
        found = _collect(hits, width, sort, limit)
    return found


def _substring_hits(
    connection: Connection, book: books.Stored, sought: str, variants: dict[str, str]
) -> _Hits:
    """It searches the text as counted, which has the same length as the text as written."""
    simplified = books.read_simplified(connection, book.id)
    text = counted = simplified or books.read_reflowed(connection, book.id)
    for variant, character in variants.items():
        counted = counted.replace(variant, character)

    def locate(most: int | None) -> tuple[str, list[tuple[int, int]]]:
        matches = islice(re.finditer(re.escape(sought), counted), most)
        written = books.read_reflowed(connection, book.id) if simplified else text
        return written, [match.span() for match in matches]

    return _Hits(book.name, counted.count(sought), locate)


def _word_hits(connection: Connection, book: books.Stored, ids: list[int]) -> _Hits:
    stream = books.read_stream(connection, book.id)
    positions = find_sequence(stream, ids)

    def locate(most: int | None) -> tuple[str, list[tuple[int, int]]]:
        starts, ends = unpack_marks(books.read_marks(connection, book.id))
        boundaries = np.flatnonzero(stream == BOUNDARY)
        firsts = positions[:most] - np.searchsorted(boundaries, positions[:most])
        spans = zip(starts[firsts].tolist(), ends[firsts + len(ids) - 1].tolist(), strict=True)
        return books.read_reflowed(connection, book.id), list(spans)

    return _Hits(book.name, len(positions), locate)


def _collect(hits: Iterator[_Hits], width: int, sort: str, limit: int | None) -> Concordance:
    found = Concordance()
    best: list[_Hit] = []
    for book, count, locate in hits:
        found.total += count
        room = None if limit is None or sort != "position" else limit - len(best)
        if not count or room == 0:
            continue
        text, spans = locate(room)
        if sort == "position":
            best += [_Hit("", book, start, end, text) for start, end in spans]
            continue
        if sort == "left":  # by the nearest character first
            keys = [text[max(start - width, 0) : start][::-1] for start, _ in spans]
        else:
            keys = [text[end : end + width] for _, end in spans]
        firsts = heapq.nsmallest(limit or len(keys), range(len(keys)), key=keys.__getitem__)
        best += [_Hit(keys[index], book, *spans[index], text) for index in firsts]
        best = best if limit is None else sorted(best)[:limit]
    chapters = {book: find_chapters(text) for book, text in {h.book: h.text for h in best}.items()}
    found += (_context(hit, width, *chapters[hit.book]) for hit in sorted(best))
    return found


def _context(hit: _Hit, width: int, chapter_starts: list[int], chapters: list[str]) -> Context:
    """A context stops at its paragraph's edge."""
    _, book, start, end, text = hit
    chapter = bisect.bisect_right(chapter_starts, start)
    return Context(
        book,
        chapters[chapter - 1] if chapter else None,
        text[max(start - width, 0) : start].rpartition("\n")[2].lstrip(),
        text[start:end],
        text[end : end + width].partition("\n")[0].rstrip(),
    )
