"""How strongly words go together, belong to a book, or are spread over books."""

import numpy as np

from zhdb.base.arrays import BOUNDARY, Floats, Ints, Stream


def find_sequence(stream: Stream, ids: list[int]) -> Ints:
    """Where the tokens `ids` stand in a row."""
    starts = np.flatnonzero(stream == ids[0])
    for offset, token in enumerate(ids[1:], 1):
        starts = starts[stream[starts + offset] == token]  # the final boundary stops any overrun
    return starts


def window_tokens(stream: Stream, starts: Ints, length: int, window: int, side: str) -> Stream:
    """The tokens within `window` of each match, on one side or both, and short of any boundary."""
    found = []
    edges = {"left": (starts, -1), "right": (starts + length - 1, 1)}
    for positions, step in edges.values() if side == "both" else [edges[side]]:
        for _ in range(window):
            positions = positions + step  # -1 is the final boundary
            tokens = stream[positions]
            positions = positions[tokens != BOUNDARY]
            found.append(tokens[tokens != BOUNDARY])
            if not len(positions):
                break
    return np.concatenate(found)


def log_dice(together: Ints, first: int, second: Ints) -> Floats:
    """Rychlý 2008. One use can stand near several, but a pair is never commoner than its words."""
    pairs = np.minimum(together, np.minimum(first, second))
    return np.asarray(14 + np.log2(2 * pairs / (first + second)))


def pointwise_information(together: Ints, slots: int, totals: Ints, size: int) -> Floats:
    """log₂ of observed over expected, where `slots` tokens were looked at."""
    return np.log2(together / (slots * (totals / size)))


def log_likelihood(inside: Ints, inside_size: int, outside: Ints, outside_size: int) -> Floats:
    """Dunning's G² for a 2 × 2 table; negative where the word is rarer inside than outside."""
    size, totals = inside_size + outside_size, inside + outside
    total = np.zeros(len(inside))
    for hits, row in ((inside, inside_size), (outside, outside_size)):
        for observed, column in ((hits, totals), (row - hits, size - totals)):
            seen = observed > 0
            total[seen] += observed[seen] * np.log(observed[seen] / (column[seen] / size * row))
    is_rarer = inside / max(inside_size, 1) < outside / max(outside_size, 1)
    return np.where(is_rarer, -2, 2) * np.maximum(total, 0)


def log_ratio(inside: Ints, inside_size: int, outside: Ints, outside_size: int) -> Floats:
    """log₂ of the ratio of relative frequencies, with 0.5 for a count of 0."""
    return np.log2((inside / inside_size) / (np.maximum(outside, 0.5) / outside_size))


def deviation_of_proportions(
    word_indexes: Ints, counts: Ints, book_shares: Floats, size: int
) -> Floats:
    """Gries's DP for each of `size` words: 0 if spread as the text is, near 1 if all in one place.

    The arrays have an item for each word and book that has it. Half the sum of the absolute
    differences equals the sum of the positive ones, so the other books are not needed.
    """
    shares = counts / np.bincount(word_indexes, counts, size)[word_indexes]
    return np.bincount(word_indexes, np.maximum(shares - book_shares, 0), size)


def branching_entropy(word_indexes: Ints, counts: Ints, totals: Ints) -> Floats:
    """Bits in a word's neighbour. What `counts` leaves out has a neighbour of its own each time."""
    repeated = np.bincount(word_indexes, counts * np.log2(counts), len(totals))
    entropy: Floats = np.maximum(np.log2(totals) - repeated / totals, 0)
    return entropy
