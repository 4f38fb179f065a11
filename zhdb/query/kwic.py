"""`kwic`: key word in context."""

import bisect
import heapq
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY
from zhdb.query.excerpts import Excerpt, excerpts
from zhdb.query.terms import as_counted, query_ids
from zhdb.rows import Concordance, Context
from zhdb.stats.association import find_sequence
from zhdb.store import documents, parts
from zhdb.store.selection import Selection
from zhdb.text.characters import lookalikes
from zhdb.text.headings import label_of
from zhdb.text.tokenized import unpack_marks


class _Hits(NamedTuple):
    """The matches in one part of a book. Locating them costs more than counting them."""

    excerpt: Excerpt
    total: int
    locate: Callable[[int | None], tuple[str, list[tuple[int, int]]]]  # the text, and spans in it


class _Hit(NamedTuple):
    key: str
    book: str
    document_id: int
    offset: int
    context: tuple[str, str, str]
    is_titled: bool  # else its title would only repeat the name of the book or its file


def kwic(
    connection: Connection,
    query: str,
    selection: Selection,
    whole_words: bool,
    width: int,
    sort: str,
    limit: int | None,
) -> Concordance:
    ids, total = query_ids(connection, query), 0
    best: list[_Hit] = []
    # `top` shows an n-gram with spaces that the text does not have, or has only by accident.
    if ids and (whole_words or len(ids) > 1):
        hits = (_word_hits(connection, each, ids) for each in excerpts(connection, selection))
        total, best = _collect(hits, width, sort, limit)
    if not whole_words and not total:
        sought = as_counted(connection, query)
        variants = lookalikes(sought)
        hits = (
            _substring_hits(connection, each, sought, variants)
            for each in excerpts(connection, selection)
        )
        total, best = _collect(hits, width, sort, limit)
    titles = documents.read_titles(connection, {hit.document_id for hit in best})
    found = Concordance(_context(hit, titles[hit.document_id]) for hit in best)
    found.total = total
    return found


def _substring_hits(
    connection: Connection, excerpt: Excerpt, sought: str, variants: dict[str, str]
) -> _Hits:
    """It searches the text as counted, which has the same length as the text as written."""
    simplified = parts.read_simplified(connection, excerpt.key)
    text = simplified or parts.read_reflowed(connection, excerpt.key)
    counted, places = excerpt.cut(text)
    for variant, character in variants.items():
        counted = counted.replace(variant, character)

    def locate(most: int | None) -> tuple[str, list[tuple[int, int]]]:
        starts = [match.start() for match in islice(re.finditer(re.escape(sought), counted), most)]
        starts = starts if places is None else places[starts].tolist()
        written = parts.read_reflowed(connection, excerpt.key) if simplified else text
        return written, [(start, start + len(sought)) for start in starts]

    return _Hits(excerpt, counted.count(sought), locate)


def _word_hits(connection: Connection, excerpt: Excerpt, ids: list[int]) -> _Hits:
    stream = parts.read_stream(connection, excerpt.key)
    positions = find_sequence(stream, ids)
    if excerpt.ids is not None:
        positions = positions[excerpt.holds(excerpt.positions, positions)]

    def locate(most: int | None) -> tuple[str, list[tuple[int, int]]]:
        starts, ends = unpack_marks(parts.read_marks(connection, excerpt.key))
        boundaries = np.flatnonzero(stream == BOUNDARY)
        firsts = positions[:most] - np.searchsorted(boundaries, positions[:most])
        spans = zip(starts[firsts].tolist(), ends[firsts + len(ids) - 1].tolist(), strict=True)
        return parts.read_reflowed(connection, excerpt.key), list(spans)

    return _Hits(excerpt, len(positions), locate)


def _collect(
    hits: Iterator[_Hits], width: int, sort: str, limit: int | None
) -> tuple[int, list[_Hit]]:
    total = 0
    best: list[_Hit] = []
    for excerpt, count, locate in hits:
        total += count
        room = None if limit is None or sort != "position" else limit - len(best)
        if not count or room == 0:
            continue
        text, spans = locate(room)
        if sort == "position":
            keys = [""] * len(spans)
        elif sort == "left":  # by the nearest character first
            keys = [text[max(start - width, 0) : start][::-1] for start, _ in spans]
        else:
            keys = [text[end : end + width] for _, end in spans]
        offsets, book = excerpt.offsets.tolist(), excerpt.book
        is_titled = book.kind == "files" or (book.kind == "text" and len(offsets) > 1)
        for index in heapq.nsmallest(limit or len(keys), range(len(keys)), key=keys.__getitem__):
            start, end = spans[index]
            at = bisect.bisect_right(offsets, start) - 1
            context = (  # which stops at its paragraph's edge
                text[max(start - width, 0) : start].rpartition("\n")[2].lstrip(),
                text[start:end],
                text[end : end + width].partition("\n")[0].rstrip(),
            )
            place = excerpt.first_id + at, start - offsets[at]
            best.append(_Hit(keys[index], book.name, *place, context, is_titled))
        best = best if limit is None else sorted(best)[:limit]
    return total, sorted(best)


def _context(hit: _Hit, title: str | None) -> Context:
    chapter = title if hit.is_titled else None
    number = hit.document_id & (2**documents.NUMBER_BITS - 1)
    return Context(hit.book, chapter and label_of(chapter), *hit.context, number, hit.offset)
