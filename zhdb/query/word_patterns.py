"""Running a CQL query: each word becomes a character for its class, and `regex` does the rest."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY, Flags, Ints, Stream, ranges, run_heads
from zhdb.base.patterns import checked_pattern, confined, find_all, find_spans
from zhdb.errors import BadRequestError, TooLargeError
from zhdb.query.excerpts import uncut
from zhdb.query.terms import as_counted
from zhdb.store.frequencies import word_totals
from zhdb.store.memo import remembered
from zhdb.store.vocabulary import find_ids, highest_id, read_spellings
from zhdb.text.characters import to_points
from zhdb.text.cql import Condition, Pattern, required

_MOST_CLASSES = 255  # so that each is one byte
_PUNCTUATION = re.compile("[，。！？；：、“”‘’（）《》…—,;:!|]+")
_PLAIN_WORDS = re.compile(r"[\w|]+")


class WordPattern:
    """Words that meet the same conditions are one class. Class 0 is the boundary's alone."""

    def __init__(self, connection: Connection, pattern: Pattern, typed: str) -> None:
        self._connection, self._typed = connection, typed
        self._size = highest_id(connection) + 1
        meets = {item: self._words(item) for item in pattern if isinstance(item, Condition)}
        classes = np.ones(self._size, np.uint8)
        classes[BOUNDARY] = 0
        for flags in meets.values():
            classes = _divided(classes, flags)
        members = {item: _classes_of(item, classes, meets[item]) for item in meets}
        self._classes = classes
        self._anchor = self._rarest([meets[condition] for condition in required(pattern)])
        self._regex = "".join(
            item if isinstance(item, str) else _one_of(members[item]) for item in pattern
        )

    def find(self, stream: Stream, boundaries: Callable[[], Ints]) -> Ints:
        """For each match, where it starts and ends in the stream, and where its capture does."""
        if self._anchor is None:
            return self._run(stream)
        # Only the clauses that have the anchor need be read.
        edges, anchors = boundaries(), np.flatnonzero(stream == self._anchor)
        clauses = np.searchsorted(edges, anchors)
        clauses = clauses[run_heads(clauses)]
        starts = np.where(clauses > 0, edges[clauses - 1] + 1, 0)
        places = ranges(starts, edges[clauses] + 1 - starts)
        return uncut(self._run(stream.take(places)), places)

    def _run(self, stream: Stream) -> Ints:
        text = str(self._classes.take(stream).data, "latin-1")
        return find_spans(self._regex, text, "--cql", self._typed)

    def _rarest(self, conditions: list[Flags]) -> int | None:
        """Of the conditions that one word alone meets, that word."""
        ids = np.array([flags.argmax() for flags in conditions if np.count_nonzero(flags) == 1])
        return int(ids[word_totals(self._connection, ids).argmin()]) if len(ids) else None

    def _words(self, condition: Condition) -> Flags:
        """By word id."""
        operands = [self._words(operand) for operand in condition.operands]
        if condition.operator in ("pattern", "literal"):
            flags = np.zeros(self._size, np.bool_)
            flags[self._ids(condition)] = True
        elif condition.operator == "any":
            flags = np.ones(self._size, np.bool_)
        elif condition.operator == "!":
            flags = ~operands[0]
        else:
            flags = (np.all if condition.operator == "&" else np.any)(operands, axis=0)
        flags[BOUNDARY] = False
        return flags

    def _ids(self, condition: Condition) -> Ints:
        text = as_counted(self._connection, condition.text)
        if condition.operator == "literal":
            return find_ids(self._connection, [text])
        if _PUNCTUATION.fullmatch(text):
            raise BadRequestError(
                f"CQL matches words, and '{text}' is none. To pass over punctuation give "
                "--within sentence, and to find it, --regex."
            )
        if _PLAIN_WORDS.fullmatch(text):
            return find_ids(self._connection, text.split("|"))
        checked_pattern(text, "In --cql,")
        ids, lines, starts = self._vocabulary
        whole_line = "^(?:" + confined(text, r"\n") + ")$"
        found = [match.start() for match in find_all(whole_line, lines, "--cql", self._typed)]
        return ids[np.searchsorted(starts, found)]

    @cached_property
    def _vocabulary(self) -> tuple[Ints, str, Ints]:
        """The ids, their words as the lines of one text, and where each line starts."""

        def load() -> tuple[Ints, str, Ints]:
            ids, words = read_spellings(self._connection)
            lines = "\n".join(words)
            starts = np.append(0, np.flatnonzero(to_points(lines) == ord("\n")) + 1)
            return np.append(ids, BOUNDARY), lines, starts

        return remembered(self._connection, "vocabulary", load)


def _divided(classes: Ints, flags: Flags) -> Ints:
    """Each class in two, by `flags`, and numbered afresh when the numbers run out."""
    halves = classes.astype(np.uint16) * 2 + flags
    if halves.max() <= _MOST_CLASSES:
        return halves.astype(np.uint8)
    numbers = np.cumsum(np.bincount(halves) > 0) - 1
    if numbers[-1] > _MOST_CLASSES:
        raise TooLargeError(
            f"The CQL query tells apart more than {_MOST_CLASSES} kinds of word. "
            'Put alternatives in one pair of quotes: "江湖|武林".'
        )
    divided: Ints = numbers.astype(np.uint8).take(halves)
    return divided


def _classes_of(condition: Condition, classes: Ints, flags: Flags) -> Ints:
    if condition.operator == "any":
        return np.arange(1, classes.max(initial=1) + np.intp(1))
    return np.flatnonzero(np.bincount(classes[flags]))


def _one_of(classes: Ints) -> str:
    return "[" + "".join(f"\\x{number:02x}" for number in classes) + "]" if len(classes) else "(?!)"
