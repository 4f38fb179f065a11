"""Partial counts on their way from the task that made them to the task that sums them.

An n-gram's key is a hash of all its tokens' text, so tasks agree on it without a shared vocabulary,
and the n-grams that start with 的 are spread like any others. A spill file has one shard for each
range of keys, and each shard has its own words.
"""

import io
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from zhdb.base.arrays import GOLDEN, Ints, ranges, run_heads, sort_together
from zhdb.indexing.count import pool_words
from zhdb.stats.ngrams import STORED_ORDERS, Change
from zhdb.text.spans import Spans

_HALF = np.uint64(32)


class Shard(NamedTuple):
    words: Spans  # token i is `words[i]`. Empty for characters, which are their code points
    orders: list[Ints]  # a row for each token and each value of a `Change`


def spill(
    file: IO[bytes], changes: Iterable[Change], words: Spans | None, shards: int
) -> list[int]:
    """Word i has the id i + 1. Returns where each shard starts in the file, and the last ends."""
    hashes = None if words is None else np.append(np.uint64(0), _hashed(words))
    pieces: dict[int, list[tuple[Ints, Ints]]] = {n: [] for n in STORED_ORDERS}
    for tokens, values, _ in changes:
        keys = np.zeros(len(tokens[0]), np.uint64)
        for place in tokens:
            keys ^= (keys >> _HALF) ^ (
                place.view(np.uint64) if hashes is None else hashes.take(place)
            )
            keys *= GOLDEN
        targets = ((keys >> _HALF) * np.uint64(shards) >> _HALF).astype(np.uint16)
        rows = np.array([*tokens, *values], np.uint32).take(np.argsort(targets, kind="stable"), 1)
        pieces[len(tokens)].append(
            (rows, np.append(0, np.cumsum(np.bincount(targets, None, shards))))
        )
    edges = [0]
    for shard in range(shards):
        orders = [
            np.hstack(
                [_no_rows(n), *(rows[:, at[shard] : at[shard + 1]] for rows, at in pieces[n])]
            )
            for n in STORED_ORDERS
        ]
        own = Spans.of([]) if words is None else _renumbered(orders, words)
        for array in (own.points, own.ends, *orders):
            np.save(file, array)
        edges.append(file.tell())
    return edges


def _no_rows(n: int) -> Ints:
    return np.zeros((n + (1 if n == STORED_ORDERS[-1] else 2), 0), np.uint32)


def _hashed(words: Spans) -> Ints:
    offsets = ranges(np.zeros(len(words), np.int64), words.lengths)
    letters = words.points.take(ranges(words.starts.astype(np.int64), words.lengths))
    mixed = (letters + (offsets << 21)).view(np.uint64) * GOLDEN
    mixed = (mixed ^ (mixed >> _HALF)) * GOLDEN
    sums = np.append(np.uint64(0), np.cumsum(mixed))
    hashes: Ints = np.diff(sums[np.append(0, np.cumsum(words.lengths))])
    return hashes


def _renumbered(orders: list[Ints], words: Spans) -> Spans:
    """The words that `orders` use, whose tokens then index those."""
    is_used = np.zeros(len(words) + 1, np.bool_)
    for n, rows in enumerate(orders, 1):
        is_used[rows[:n]] = True
    indexes = np.cumsum(is_used, dtype=np.uint32) - np.uint32(1)
    for n, rows in enumerate(orders, 1):
        rows[:n] = indexes.take(rows[:n])
    return words[is_used[1:]].packed()


def read_shard(data: bytes) -> Shard:
    file = io.BytesIO(data)
    points, ends, *orders = (np.load(file) for _ in range(2 + len(STORED_ORDERS)))
    return Shard(Spans(points, np.append(0, ends + 1)[:-1], ends), orders)


def summed(shards: list[Shard], has_words: bool) -> tuple[Spans | None, Iterator[Change]]:
    """The whole counts of one range of keys, and their words: word i has the id i + 1."""
    words = None
    if has_words:
        words, numbers = pool_words([shard.words for shard in shards])
        for shard, own in zip(shards, numbers, strict=True):
            for n, rows in enumerate(shard.orders, 1):
                rows[:n] = own.take(rows[:n]) + 1

    def changes() -> Iterator[Change]:
        for n in STORED_ORDERS:
            rows = np.hstack([_no_rows(n), *(shard.orders.pop(0) for shard in shards)])
            if rows.size:
                keys, order = sort_together(
                    _keys(rows[:n]), np.arange(rows.shape[1], dtype=np.int32)
                )
                heads = np.flatnonzero(run_heads(keys))
                values = [
                    np.add.reduceat(row.take(order), heads, dtype=np.int64) for row in rows[n:]
                ]
                yield Change(list(rows[:n].take(order[heads], 1)), values, n / len(STORED_ORDERS))

    return words, changes()


def _keys(tokens: Ints) -> Ints:
    """One integer for each n-gram."""
    keys: Ints = tokens[0].astype(np.int64)
    for place in tokens[1:]:
        bits = int(place.max()).bit_length()
        if int(keys.max()).bit_length() + bits > 63:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys << bits | place
    return keys
