"""A Kneser-Ney model in backoff form: its n-grams listed, as in an ARPA file, and looked up.

Tokens are numbered from 1, and 0 is the end of a sentence. After the last token come the unknown
one and the start of a sentence.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, GOLDEN, Floats, Ints, Stream
from zhdb.base.jit import kernel, leaf
from zhdb.stats.context_tree import build_tree
from zhdb.stats.kneser_ney import estimate, fit

_NEVER = -99.0  # how ARPA files write the log of 0
_NGRAMS_PER_BATCH = 1 << 16
_BITS_PER_DIGIT = math.log2(10)


class Ngrams(NamedTuple):
    """Some of one order. Both figures are logs to base 10."""

    tokens: Ints  # a row for each
    probabilities: Floats
    backoffs: Floats  # 0 if nothing follows it


class Listing(NamedTuple):
    sizes: list[int]  # by order
    batches: Iterator[Ngrams]  # in order, made as they are read


def base_probability(types: int) -> float:
    """At order 0, each token is as likely as the end of a sentence or the unknown token."""
    return 1 / (types + 2)


def list_ngrams(stream: Stream, types: int, order: int, min_count: int = 1) -> Listing:
    """`stream` starts with a boundary, and has each of `types` tokens."""
    tree = build_tree(stream, order - 1, len(stream), 0, has_ends=True)
    smoothing, base = fit(tree, order, min_count), base_probability(types)
    unknown, start = types + 1, types + 2

    def batches() -> Iterator[Ngrams]:
        # An n-gram's backoff comes with the next order, by the place of the token after it.
        backoffs = np.ones(len(stream) + 1, np.float32)
        orders = estimate(tree, smoothing, np.full(len(tree.asked), base))
        estimates = next(orders)
        specials = [math.log10(estimates.backoff[0] * base), _NEVER]
        for n in range(1, order + 1):
            ends = tree.asked[estimates.is_listed]
            probabilities = estimates.lower[estimates.is_listed].astype(np.float32)
            backoffs[:] = 1
            if n < order:
                estimates = next(orders)
                backoffs[tree.asked] = estimates.backoff
            if n == 1:
                after_start = math.log10(backoffs[np.argmax(stream != BOUNDARY)])
                yield Ngrams(
                    np.array([[unknown], [start]], np.uint32),
                    *np.array([specials, [0, after_start]], np.float32),
                )
            for first in range(0, len(ends), _NGRAMS_PER_BATCH):
                some = slice(first, first + _NGRAMS_PER_BATCH)
                tokens, weights = _gather(stream, ends[some], n, start, backoffs)
                yield Ngrams(tokens, np.log10(probabilities[some]), np.log10(weights))

    return Listing([s.ngrams + 2 * (n == 0) for n, s in enumerate(smoothing)], batches())


@kernel
def _gather(
    stream: Stream, ends: Ints, n: int, start: int, backoffs: Floats
) -> tuple[Ints, Floats]:
    tokens, weights = np.empty((len(ends), n), np.uint32), np.empty(len(ends), np.float32)
    for row in range(len(ends)):
        for place in range(n):
            tokens[row, place] = stream[ends[row] - n + 1 + place]
        weights[row] = backoffs[ends[row] + 1]
    for row in range(len(ends)):
        if n > 1 and tokens[row, 0] == BOUNDARY:
            tokens[row, 0] = start
        if tokens[row, n - 1] == BOUNDARY:
            weights[row] = 1
    return tokens, weights


class Table(NamedTuple):
    """A hash table of n-grams by a 64-bit hash, as in KenLM's probing model (Heafield 2011).

    `keys` and `logs` are views of the same rows, so that one read from memory fetches both.
    """

    keys: Ints  # column 0 is the hash, and 0 in an empty row
    logs: Floats  # columns 2 and 3 are the probability and the backoff
    order: int
    unknown: int


def build_table(listing: Listing, types: int) -> Table:
    rows = np.zeros((sum(listing.sizes) * 2, 2), np.uint64)
    table = Table(rows, rows.view(np.float32), len(listing.sizes), types + 1)
    for batch in listing.batches:
        _insert(table, batch, *np.zeros((2, len(batch.tokens)), np.uint64))
    return table


@leaf
def _extended(key: np.uint64, token: int) -> np.uint64:
    mixed = (key ^ key >> np.uint64(32) ^ np.uint64(token + 1)) * GOLDEN
    return (mixed ^ mixed >> np.uint64(29)) * GOLDEN | np.uint64(1)


@leaf
def _first_row(rows: Ints, key: np.uint64) -> int:
    return int((key >> np.uint64(32)) * np.uint64(len(rows)) >> np.uint64(32))


@leaf
def _row_of(rows: Ints, key: np.uint64) -> int:
    """Its own, or the empty one where it would be."""
    row = np.int64(_first_row(rows, key))
    while rows[row, 0] != key and rows[row, 0]:
        row = row + 1 if row + 1 < len(rows) else np.int64(0)
    return int(row)


@leaf
def _insert(table: Table, batch: Ngrams, keys: Ints, seen: Ints) -> None:
    for index in range(len(keys)):
        for place in range(batch.tokens.shape[1]):
            keys[index] = _extended(keys[index], batch.tokens[index, place])
    for index in range(len(keys)):  # alone, so that many reads from memory overlap
        seen[index] = table.keys[_first_row(table.keys, keys[index]), 0]
    for index in range(len(keys)):
        row = _row_of(table.keys, keys[index])
        table.keys[row, 0] = keys[index]
        table.logs[row, 2], table.logs[row, 3] = batch.probabilities[index], batch.backoffs[index]


@kernel
def score_texts(stream: Stream, text_ends: Ints, table: Table) -> Floats:
    """For each text: its tokens, its bits and its unknown tokens."""
    keys, wanted, seen = np.zeros((3, len(stream)), np.uint64)
    logs, backoffs = np.zeros((2, len(stream)), np.float32)
    _look_up(stream, table, keys, wanted, seen, logs, backoffs)
    scores, first = np.zeros((len(text_ends), 3)), 1
    for text, last in enumerate(text_ends):
        scores[text, 0] = last - first
        for at in range(first, last):
            scores[text, 1] -= logs[at] * _BITS_PER_DIGIT
            scores[text, 2] += stream[at] == table.unknown
        first = last
    return scores


@leaf
def _look_up(
    stream: Stream,
    table: Table,
    keys: Ints,
    wanted: Ints,
    seen: Ints,
    logs: Floats,
    backoffs: Floats,
) -> None:
    """Fill in `logs`, an order at a time. The other arrays are of the n-gram that ends there.

    A token's probability is that of its n-gram if the model has it, and otherwise what it was at
    the order below, times its context's backoff. A boundary is the end, and then the next start.
    """
    start_key = _extended(np.uint64(0), table.unknown + 1)
    start_backoff = table.logs[_row_of(table.keys, start_key), 3]
    rows, values = table.keys, table.logs
    for n in range(1, table.order + 1):
        for at in range(1, len(stream)):  # alone, so that many reads from memory overlap
            is_sought = np.uint64(n == 1 or (keys[at - 1] != 0) & (wanted[at] != 0))
            wanted[at] = _extended(keys[at - 1], stream[at]) * is_sought
            seen[at] = rows[_first_row(rows, wanted[at]), 0]
        for at in range(len(stream) - 1, -1, -1):
            row = _row_of(rows, wanted[at]) if wanted[at] and seen[at] else -1
            if row >= 0 and rows[row, 0]:
                logs[at], backoffs[at] = values[row, 2], values[row, 3]
            else:
                logs[at], backoffs[at], wanted[at] = logs[at] + backoffs[at - 1], 0, 0
            keys[at] = wanted[at]
            if stream[at] == BOUNDARY:
                keys[at], backoffs[at] = start_key * np.uint64(n == 1), start_backoff * (n == 1)
