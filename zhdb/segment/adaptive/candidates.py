"""The strings that recur in a book, and how each behaves there.

Strings grow a character at a time. The occurrences of 杨 are grouped by the next character, which
gives 杨过 and 杨康; a group of one is dropped, and the others grow on. So each string's occurrences
lie together and in order, whichever way the text was cut.
"""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.base.jit import kernel, leaf
from zhdb.segment.adaptive.common import AFTER, BEFORE
from zhdb.text.spans import Spans

LONGEST = 8  # characters
MIN_COUNT = 2

# Columns of `Candidates.behaviour`. The first are counts of the string's occurrences.
COUNT, AS_TOKENS, AS_ONE_TOKEN = range(3)
# Counts of its pieces: less its last or first character; its first or last two; its first or last.
PREFIX, SUFFIX, FIRST_PAIR, LAST_PAIR, FIRST_CHAR, LAST_CHAR = range(3, 9)
SPREAD = 9  # the mean log gap between occurrences: a character keeps to the scenes that he is in
# For each side, from LEFT or RIGHT: occurrences at a clause's edge; distinct neighbours; the
# commonest one's count; its context score; and the sum of all neighbours' scores.
AT_EDGE, DISTINCT, COMMONEST, COMMONEST_SCORE, SCORES = range(5)
LEFT, RIGHT = 10, 15
_COLUMNS = 20

_LEAST_ASSOCIATION = 3.0  # times as frequent as its two ends would meet by chance
_LOOSEST_BOND = 30  # a rare string is no word if even its rarer end is this much more frequent
_FREQUENT = 20


class Candidates(NamedTuple):
    words: Spans
    behaviour: Floats  # a row for each


class _Book(NamedTuple):
    symbols: Points  # folded; 0 for what is not Han, and for one more place at each end
    tokens_before: Ints  # how many tokens end at or before each place
    contexts: Floats
    tally: Ints  # scratch, by symbol: all 0 between uses


def find_candidates(tokens: Spans, is_han: Flags, contexts: Floats) -> Candidates:
    """`tokens` are the cut of a folded book, whose Han characters are flagged."""
    symbols = np.zeros(len(tokens.points) + 2, np.uint32)
    np.multiply(tokens.points, is_han, out=symbols[1:-1])
    is_end = np.zeros(len(symbols), np.int32)
    is_end[tokens.ends + 1] = is_end[1] = 1
    tally = np.zeros(symbols.max() + 1, np.int32)
    places, lengths, behaviour = _survey(
        _Book(symbols, is_end.cumsum(dtype=np.int32), contexts, tally)
    )
    return Candidates(Spans(tokens.points, places - 1, places - 1 + lengths), behaviour)


@kernel
def _survey(book: _Book) -> tuple[Ints, Ints, Floats]:
    """Each candidate's first place, its length and its behaviour."""
    places = np.flatnonzero(book.symbols).astype(np.int32)
    places, edges = _grow(book, places, np.array([0, len(places)], np.int32), 0)
    shorter = char_counts = pair_counts = _counts_by_place(book, places, edges)
    firsts, lengths, rows = (
        [np.zeros(0, np.int32)],
        [np.zeros(0, np.int32)],
        [np.zeros((0, _COLUMNS))],
    )
    size = len(places)
    for length in range(2, LONGEST + 1):
        places, edges = _grow(book, places, edges, length - 1)
        counts = _counts_by_place(book, places, edges)
        pair_counts = counts if length == 2 else pair_counts
        groups = _promising(book, places, edges, length, shorter, char_counts, size)
        behaviour = np.zeros((len(groups), _COLUMNS))
        for index, group in enumerate(groups):
            row, first = behaviour[index], places[edges[group]]
            _describe(book, places[edges[group] : edges[group + 1]], length, row)
            row[PREFIX], row[SUFFIX] = shorter[first], shorter[first + 1]
            row[FIRST_PAIR], row[LAST_PAIR] = pair_counts[first], pair_counts[first + length - 2]
            row[FIRST_CHAR], row[LAST_CHAR] = char_counts[first], char_counts[first + length - 1]
        firsts.append(places[edges[groups]])
        lengths.append(np.full(len(groups), length, np.int32))
        rows.append(behaviour)
        shorter = counts
    return _joined(firsts), _joined(lengths), _joined(rows)


@kernel
def _joined(arrays: list[Floats]) -> Floats:
    size = sum([len(array) for array in arrays])
    joined, done = np.empty((size, *arrays[0].shape[1:]), arrays[0].dtype), 0
    for array in arrays:
        joined[done : done + len(array)] = array
        done += len(array)
    return joined


@kernel
def _grow(book: _Book, places: Ints, edges: Ints, offset: int) -> tuple[Ints, Ints]:
    """Divide each group of places by the character at `offset`, keeping the groups that recur.

    Group i is `places[edges[i] : edges[i + 1]]`.
    """
    symbols, tally = book.symbols, book.tally
    grown, grown_edges = np.empty_like(places), np.zeros(len(places) // 2 + 1, np.int32)
    following = np.empty(len(places), np.uint32)
    for index in range(len(places)):
        following[index] = symbols[places[index] + offset]
    groups = 0
    for group in range(len(edges) - 1):
        first, stop = edges[group], edges[group + 1]
        for index in range(first, stop):
            tally[following[index]] += 1
        tally[0] = 0
        for index in range(first, stop):
            symbol = following[index]
            if tally[symbol] >= MIN_COUNT:  # a new group: its count gives way to its next free slot
                grown_edges[groups + 1] = grown_edges[groups] + tally[symbol]
                tally[symbol] = ~grown_edges[groups]
                groups += 1
            if tally[symbol] < 0:
                grown[~tally[symbol]] = places[index]
                tally[symbol] -= 1
        for index in range(first, stop):
            tally[following[index]] = 0
    return grown[: grown_edges[groups]], grown_edges[: groups + 1]


@kernel
def _counts_by_place(book: _Book, places: Ints, edges: Ints) -> Ints:
    """At each group's places, its size."""
    counts = np.zeros(len(book.symbols), np.int32)
    for group in range(len(edges) - 1):
        for index in range(edges[group], edges[group + 1]):
            counts[places[index]] = edges[group + 1] - edges[group]
    return counts


@kernel
def _promising(
    book: _Book, places: Ints, edges: Ints, length: int, shorter: Ints, char_counts: Ints, size: int
) -> Ints:
    """The groups that are no accident, and are sometimes a whole token or several."""
    groups, found = np.empty(len(edges), np.int32), 0
    for group in range(len(edges) - 1):
        count, first = edges[group + 1] - edges[group], places[edges[group]]
        prefix, suffix = float(shorter[first]), float(shorter[first + 1])
        by_chance = (
            min(prefix * char_counts[first + length - 1], suffix * char_counts[first]) / size
        )
        is_bonded = count >= _FREQUENT or count * _LOOSEST_BOND >= min(prefix, suffix)
        if is_bonded and count >= _LEAST_ASSOCIATION * by_chance:
            aligned, index = 0, edges[group]
            while aligned < MIN_COUNT and index < edges[group + 1]:
                aligned += _tokens_in(book.tokens_before, places[index], length) > 0
                index += 1
            groups[found] = group
            found += aligned >= MIN_COUNT
    return groups[:found]


@leaf
def _tokens_in(tokens_before: Ints, place: int, length: int) -> int:
    """How many tokens a string is; 0 if it starts or ends inside one."""
    start, end = tokens_before[place], tokens_before[place + length]
    is_aligned = (start > tokens_before[place - 1]) & (end > tokens_before[place + length - 1])
    return int((end - start) * is_aligned)


@leaf
def _describe(book: _Book, places: Ints, length: int, row: Floats) -> None:
    row[COUNT] = len(places)
    for index, place in enumerate(places):
        tokens = _tokens_in(book.tokens_before, place, length)
        row[AS_TOKENS] += tokens > 0
        row[AS_ONE_TOKEN] += tokens == 1
        if index:
            row[SPREAD] += np.log(np.float32(place - places[index - 1])) / (len(places) - 1)
    _describe_side(book, places, -1, BEFORE, row[LEFT:])
    _describe_side(book, places, length, AFTER, row[RIGHT:])


@leaf
def _describe_side(book: _Book, places: Ints, offset: int, side: int, row: Floats) -> None:
    symbols, _, contexts, tally = book
    for place in places:
        symbol = symbols[place + offset]
        if symbol == 0:
            row[AT_EDGE] += 1
            continue
        score = contexts[min(symbol, len(contexts) - 1), side]
        tally[symbol] += 1
        row[DISTINCT] += tally[symbol] == 1
        row[SCORES] += score
        if tally[symbol] > row[COMMONEST]:
            row[COMMONEST], row[COMMONEST_SCORE] = tally[symbol], score
    for place in places:
        tally[symbols[place + offset]] = 0
