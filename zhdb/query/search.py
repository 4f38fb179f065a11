"""Finding a string, a run of words or a pattern in a selection, for `kwic` and `freq`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY, Ints, Stream
from zhdb.base.patterns import checked_pattern, confined, find_spans
from zhdb.base.progress import notes
from zhdb.errors import BadRequestError
from zhdb.query.excerpts import Excerpt, excerpts, uncut
from zhdb.query.terms import as_counted, query_ids
from zhdb.query.word_patterns import WordPattern
from zhdb.stats.association import find_sequence
from zhdb.store.selection import Selection
from zhdb.store.state import read_state
from zhdb.text.characters import among, lookalikes, plain_forms, to_points, to_text
from zhdb.text.cql import parse_cql

_MOST_CHAPTERS = 1000  # that are counted one by one
_ENDS = {"sentence": "。！？.!?\n", "paragraph": "\n"}
# What a regular expression's wildcards stop at. A space beside a Han character ends a clause.
_STOPS = {
    "clause": r"[^\p{L}\p{N}\p{M}\x20]|\x20(?:(?<=\p{Han}\x20)|(?=\p{Han}))",
    **{within: f"[{ends}\uffff]" for within, ends in _ENDS.items()},
}
_LIKE_CQL = re.compile(r"""^\s*(?:[(]?".*"|\[\s*(?:\]|word))""")
_LIKE_REGEX = re.compile(r"[|*+\\]|\.[^.\s]|\[.+\]|\{[\d,]+\}|^\^|.[$?]")


class Search(NamedTuple):
    query: str
    syntax: str = "string"  # or words, regex or cql
    within: str = "clause"

    @classmethod
    def of(cls, query: str, within: str, **flags: bool) -> "Search":
        chosen = [syntax for syntax, is_chosen in flags.items() if is_chosen]
        if len(chosen) > 1:
            raise BadRequestError("Give only one of --words, --regex and --cql.")
        if not query.strip():
            raise BadRequestError("The query is empty. Give a word or a phrase.")
        return cls(query, chosen[0] if chosen else "string", within)


class Matches(NamedTuple):
    """Those in one part of a book. Locating them costs more than counting them."""

    excerpt: Excerpt
    total: int
    locate: Callable[[], Ints]  # as `find_spans` gives them, in `excerpt.text`
    quick_counts: Callable[[], Ints] | None = None  # where there is a way without locating

    def by_document(self) -> Ints:
        """How many start in each document of the part."""
        if self.quick_counts:
            return self.quick_counts()
        return np.diff(np.searchsorted(self.locate()[0], self.excerpt.offsets), append=self.total)


def find_matches(connection: Connection, selection: Selection, search: Search) -> Iterator[Matches]:
    """In the order of the text, for each part that has any."""
    for find in _finders(connection, search):
        is_found = False
        for excerpt in excerpts(connection, selection):
            if (matches := find(excerpt)).total:
                is_found = True
                yield matches
        if is_found:
            return


def likely_syntax(query: str) -> str | None:
    """cql or regex, for a query that looks like a pattern."""
    return "cql" if _LIKE_CQL.search(query) else "regex" if _LIKE_REGEX.search(query) else None


def note_if_like_a_pattern(search: Search, has_aliases: bool = False) -> None:
    """For a search that found nothing."""
    likely = likely_syntax(search.query.replace("|", "") if has_aliases else search.query)
    if likely and search.syntax not in (likely, "cql"):
        notes.info(f"'{search.query}' looks like a pattern. To run it as one, add --{likely}.")


def _finders(connection: Connection, search: Search) -> Iterator[Callable[[Excerpt], Matches]]:
    """Each is tried only if those before it found nothing."""
    query, syntax, within = search
    if syntax == "cql":
        has_clauses = read_state(connection).settings.boundary != "none"
        pattern = WordPattern(connection, parse_cql(query), query)
        yield partial(_find_cql, pattern, None if has_clauses and within == "clause" else within)
    elif syntax == "regex":
        checked_pattern(query, "--regex")
        yield partial(_find_regex, confined(as_counted(connection, query), _STOPS[within]), query)
    else:
        ids = query_ids(connection, query)
        # `top` shows an n-gram with spaces that the text does not have, or has only by accident.
        if ids and (syntax == "words" or len(ids) > 1):
            yield partial(_find_words, ids)
        if syntax == "string":
            sought = as_counted(connection, query)
            for form in dict.fromkeys((sought, sought.strip())):  # a stray space is no part of it
                yield partial(_find_string, form, lookalikes(form))


def plain_text(text: str) -> str:
    """With each character as it counts."""
    return to_text(plain_forms().take(to_points(text)))


def _find_string(sought: str, variants: dict[str, str], excerpt: Excerpt) -> Matches:
    text, places = excerpt.cut(excerpt.counted_text)
    for variant, character in variants.items():
        text = text.replace(variant, character)

    def locate() -> Ints:
        starts = np.fromiter(map(re.Match.start, re.finditer(re.escape(sought), text)), np.int64)
        return uncut(np.array([starts, starts + len(sought)] * 2), places)

    if places is not None or "\n" in sought or len(excerpt.offsets) > _MOST_CHAPTERS:
        return Matches(excerpt, text.count(sought), locate)
    counts = np.array(
        [text.count(sought, *span) for span in pairwise([*excerpt.offsets.tolist(), None])]
    )
    return Matches(excerpt, int(counts.sum()), locate, lambda: counts)


def _find_regex(pattern: str, typed: str, excerpt: Excerpt) -> Matches:
    text, places = excerpt.cut(excerpt.counted_text)
    spans = find_spans(pattern, plain_text(text), "--regex", typed)
    return Matches(excerpt, spans.shape[1], lambda: uncut(spans, places))


def _find_words(ids: list[int], excerpt: Excerpt) -> Matches:
    starts = find_sequence(excerpt.stream, ids)
    matches = _in_words(
        excerpt, lambda: excerpt.boundaries, np.array([starts, starts + len(ids)] * 2)
    )
    if not excerpt.is_whole:
        return matches
    return matches._replace(
        quick_counts=lambda: np.diff(np.searchsorted(starts, excerpt.positions), append=len(starts))
    )


def _find_cql(pattern: WordPattern, within: str | None, excerpt: Excerpt) -> Matches:
    stream = excerpt.stream if within is None else _divided_stream(excerpt, within)

    def boundaries() -> Ints:
        return excerpt.boundaries if within is None else np.flatnonzero(stream == BOUNDARY)

    return _in_words(excerpt, boundaries, pattern.find(stream, boundaries))


def _divided_stream(excerpt: Excerpt, within: str) -> Stream:
    """The part's words, with a boundary after each clause, sentence or paragraph alone."""
    stream, (starts, ends) = excerpt.stream, excerpt.word_spans
    if within == "clause":
        breaks = np.flatnonzero(starts[1:] > ends[:-1]) + 1
    else:
        marks = np.flatnonzero(among(to_points(excerpt.text), _ENDS[within]))
        breaks = np.searchsorted(starts, marks)
        breaks = breaks[np.append(0, ends)[breaks] <= marks]  # not the point in 3.14
    return np.insert(stream[stream != BOUNDARY], np.append(breaks, len(starts)), BOUNDARY)


def _in_words(excerpt: Excerpt, boundaries: Callable[[], Ints], positions: Ints) -> Matches:
    """`positions` are spans of a stream that has the part's words and these boundaries."""

    def locate() -> Ints:
        starts, ends = excerpt.word_spans
        words = positions - np.searchsorted(boundaries(), positions[0])
        spans: Ints = np.empty_like(words)
        spans[0::2] = starts.take(words[0::2], mode="clip")
        spans[1::2] = ends.take(words[1::2] - 1, mode="clip")
        spans[3] = np.where(words[3] > words[2], spans[3], spans[2])  # a capture of no words
        return spans

    if excerpt.is_whole or not positions.size:
        return Matches(excerpt, positions.shape[1], locate)
    spans = locate()
    spans = spans[:, excerpt.holds(excerpt.offsets, spans[0])]
    return Matches(excerpt, spans.shape[1], lambda: spans)
