"""`freq`: how often each of some queries matches, in each group."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base import limits
from zhdb.base.arrays import Floats, Ints
from zhdb.errors import TooLargeError
from zhdb.query.excerpts import excerpts
from zhdb.query.search import Matches, Search, find_matches, note_if_like_a_pattern, plain_text
from zhdb.rows import Frequency
from zhdb.store.documents import read_all_sizes
from zhdb.store.memo import remembered
from zhdb.store.selection import Selection


class Documents(NamedTuple):
    """Those of a selection, in the order of their ids."""

    ids: Ints
    words: Ints
    groups: Ints  # indexes into `labels`
    labels: list[Any]


class Strip(NamedTuple):
    """Places in the selected text, as shares of its length."""

    matches: dict[str, Floats]  # by query
    books: dict[str, float]  # where each starts


def freq(
    connection: Connection, selection: Selection, searches: Sequence[Search]
) -> list[Frequency]:
    chosen = _documents(connection, selection)
    size = len(chosen.labels)
    if size * len(searches) > limits.CELLS:
        raise TooLargeError(f"That would make more than the limit of {limits.CELLS:,} rows.")

    def by_group(values: Ints) -> list[int]:
        sums: list[int] = np.bincount(chosen.groups, values, size).astype(np.int64).tolist()
        return sums

    rows, words = [], by_group(chosen.words)
    for search in searches:
        found = {
            syntax: _per_document(find_matches(connection, selection, way), chosen.ids)
            for syntax, way in _ways(search).items()
        }
        if not any(counts.any() for counts in found.values()):
            note_if_like_a_pattern(search, has_aliases=True)
        counts = found[search.syntax]
        both = [by_group(found[s]) if s in found else [None] * size for s in ("words", "string")]
        columns = zip(
            chosen.labels, by_group(counts), words, by_group(counts > 0), *both, strict=True
        )
        rows += [
            Frequency(search.query, label, count, _per_million(count, total), used, total, *uses)
            for label, count, total, used, *uses in columns
        ]
    return rows


def freq_by_match(
    connection: Connection, selection: Selection, searches: Sequence[Search], limit: int | None
) -> list[Frequency]:
    """`limit` is for each query."""
    rows, words = [], int(_documents(connection, selection).words.sum())
    for search in searches:
        counts: Counter[str] = Counter()
        documents: Counter[str] = Counter()
        for matches in find_matches(connection, selection, _ways(search)[search.syntax]):
            text, spans = plain_text(matches.excerpt.counted_text), matches.locate()
            slots = [text[start:end] for start, end in spans[2:].T.tolist()]
            counts.update(slots)
            in_documents = zip(slots, _document_indexes(matches, spans).tolist(), strict=True)
            documents.update(slot for slot, _ in set(in_documents))
        if not counts:
            note_if_like_a_pattern(search, has_aliases=True)
        rows += [
            Frequency(search.query, slot, count, _per_million(count, words), documents[slot], words)
            for slot, count in sorted(counts.items(), key=lambda row: (-row[1], row[0]))[:limit]
        ]
    return rows


def dispersion_strip(
    connection: Connection, selection: Selection, searches: Sequence[Search]
) -> Strip:
    starts: dict[str, int] = {}
    shifts, size = {}, 0  # for each part: what to add to an offset in each of its documents
    for excerpt in excerpts(connection, selection):
        starts.setdefault(excerpt.book.name, size)
        lengths = np.zeros(len(excerpt.offsets), np.int64)
        lengths[excerpt.indexes] = np.diff(excerpt.offsets, append=len(excerpt.text))[
            excerpt.indexes
        ]
        shifts[excerpt.key] = size + np.cumsum(lengths) - lengths - excerpt.offsets
        size += int(lengths.sum())

    def places(search: Search) -> Iterator[Floats]:
        yield np.zeros(0)
        for matches in find_matches(connection, selection, _ways(search)[search.syntax]):
            spans, excerpt = matches.locate(), matches.excerpt
            indexes = _document_indexes(matches, spans)
            yield (spans[0] + shifts[excerpt.key][indexes]) / size

    return Strip(
        {search.query: np.concatenate([*places(search)]) for search in searches},
        {book: start / max(size, 1) for book, start in starts.items()},
    )


def _ways(search: Search) -> dict[str, Search]:
    """A plain query is counted both as words and as a string. In it, | divides aliases."""
    if search.syntax in ("regex", "cql"):
        return {search.syntax: search}
    aliases = sorted({alias.strip() for alias in search.query.split("|")} - {""}, key=len)[::-1]
    if len(aliases) < 2:
        return {
            syntax: Search([search.query, *aliases][-1], syntax) for syntax in ("words", "string")
        }
    words = (" ".join(f'[word=="{word}"]' for word in a.replace('"', "").split()) for a in aliases)
    strings = (re.escape(alias).replace("\\ ", " ?") for alias in aliases)
    return {"words": Search("|".join(words), "cql"), "string": Search("|".join(strings), "regex")}


def _documents(connection: Connection, selection: Selection) -> Documents:
    book_ids = tuple(book.id for book in selection.books)
    ids, words = remembered(
        connection, ("sizes", book_ids), lambda: read_all_sizes(connection, book_ids)
    )
    if selection.groups is None:
        return Documents(ids, words, np.zeros(len(ids), np.int64), [None])
    groups = np.full(len(ids), -1)
    for number, members in enumerate(selection.groups.values()):
        groups[np.searchsorted(ids, members)] = number
    is_chosen = groups >= 0
    return Documents(ids[is_chosen], words[is_chosen], groups[is_chosen], [*selection.groups])


def _document_indexes(matches: Matches, spans: Ints) -> Ints:
    """Which of the part's documents each match starts in."""
    return np.asarray(np.searchsorted(matches.excerpt.offsets, spans[0], "right") - 1)


def _per_document(found: Iterator[Matches], ids: Ints) -> Ints:
    counts = np.zeros(len(ids), np.int64)
    for matches in found:
        excerpt = matches.excerpt
        places = np.searchsorted(ids, excerpt.first_id + excerpt.indexes)
        counts[places] = matches.by_document()[excerpt.indexes]
    return counts


def _per_million(count: int, words: int) -> float:
    return count / words * 1e6 if words else 0.0
