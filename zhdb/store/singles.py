"""The trigrams that occur once, which are six in seven of them, packed in blocks.

A block has trigrams with one first token and a range of second ones. Its key is the first token
and the start of that range, `low`. Its JSON array has (second - low) × radix + third for each, in
order. With a radix of 100, (7, 50, 3) and (7, 52, 99) are [3,299] under the key (7, 50). The views
unpack them with `json_each`, so any SQLite client can.

Bigrams stay as rows, because joins look them up one by one, which blocks made ten times as slow.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Bytes, Flags, Ints, run_heads
from zhdb.base.jit import kernel, leaf
from zhdb.errors import MismatchError
from zhdb.store.bulk import execute_values, parse_integers
from zhdb.store.connection import driver
from zhdb.store.schema import Counts

# Longer blocks are quicker to write at first, and slower to change and to look into.
_BLOCK = 48
_BLOCKS_PER_BATCH = 10_000
_LONGEST_ITEM = 20  # bytes, with a comma or brackets

_OPEN, _CLOSE, _COMMA, _LINE_FEED, _ZERO = b"[],\n0"
_JOINED = "group_concat(gram), group_concat(radix), CAST(group_concat(items, '') AS BLOB)"

Fetched = list[Any]  # blocks as SQLite joins them


class Singles(NamedTuple):
    """In order."""

    pairs: Ints  # the first two tokens, packed
    thirds: Ints


class Blocks(NamedTuple):
    """Rows to write, by column."""

    keys: Ints
    highs: Ints  # the highest second token of each
    radixes: Ints
    masks: Ints  # bit t % 63 is set for each third token t, so that a search can pass most by
    items: list[str]


def find_blocks(connection: Connection, counts: Counts, pairs: Ints) -> tuple[Ints, Fetched]:
    """The keys of the blocks where these sorted pairs belong, and all that those blocks hold.

    Where a first token has no block yet, the key is that of one from 0.
    """
    name, pairs = counts.singles.name, pairs[run_heads(pairs)]
    below = f"SELECT gram FROM {name} WHERE gram <= column1 ORDER BY gram DESC LIMIT 1"
    query = f"SELECT group_concat(ifnull(({below}), 0)) FROM (VALUES {{values}})"
    found = parse_integers(",".join(row[0] for row in execute_values(connection, query, [pairs])))
    keys = np.maximum(np.sort(found), _first_keys(counts, pairs))
    keys = keys[run_heads(keys)]
    query = f"SELECT {_JOINED} FROM (VALUES {{values}}) CROSS JOIN {name} ON gram = column1"
    return keys, execute_values(connection, query, [keys])


def _first_keys(counts: Counts, pairs: Ints) -> Ints:
    keys: Ints = pairs >> counts.bits << counts.bits
    return keys


def read_range(connection: Connection, counts: Counts, first: int, last: int) -> Singles:
    """Those whose first token's id is from `first` to `last`."""
    query = f"SELECT {_JOINED} FROM {counts.singles.name} WHERE gram >= ? AND gram < ?"
    span = first << counts.bits, (last + 1) << counts.bits
    return _unpack(driver(connection).execute(query, span).fetchall())


def read_all(connection: Connection, counts: Counts) -> Iterator[Singles]:
    some = (
        f"SELECT * FROM {counts.singles.name} WHERE gram > ? ORDER BY 1 LIMIT {_BLOCKS_PER_BATCH}"
    )
    done = -1
    while True:
        query = driver(connection).execute(f"SELECT max(gram), {_JOINED} FROM ({some})", [done])
        done, *row = query.fetchone()
        if done is None:
            return
        yield _unpack([row])


def are_findable(connection: Connection, counts: Counts) -> bool:
    """Whether each block's `high` and `mask` cover its trigrams, which the view would else hide."""
    second = f"(gram & {(1 << counts.bits) - 1}) + value / radix"
    hidden = f"{second} > high OR NOT mask >> value % radix % 63 & 1"
    query = f"SELECT 1 FROM {counts.singles.name}, json_each(items) WHERE {hidden}"
    return driver(connection).execute(query).fetchone() is None


def _unpack(rows: Fetched) -> Singles:
    rows = [row for row in rows if row[0]]
    keys, radixes = (parse_integers(",".join(row[at] for row in rows)) for at in (0, 1))
    text = np.frombuffer(bytearray().join(row[2] for row in rows), np.uint8)
    pairs, thirds = np.empty((2, np.count_nonzero((text < _ZERO) | (text > _ZERO + 9))), np.int64)
    size = _parse(text, keys, radixes, pairs, thirds)
    if size < 0:
        raise MismatchError
    return Singles(pairs[:size], thirds[:size])


@leaf
def _parse(text: Bytes, keys: Ints, radixes: Ints, pairs: Ints, thirds: Ints) -> int:
    """Returns how many there are, or -1 if zhdb did not write this."""
    size, block, value, has_digit = 0, 0, 0, False
    for byte in text:
        if _ZERO <= byte <= _ZERO + 9:
            value, has_digit = value * 10 + (byte - _ZERO), True
        elif byte != _OPEN:
            if not has_digit or block == len(keys) or radixes[block] < 1 or value < 0:
                return -1
            step = np.int64(np.uint64(value) // np.uint64(radixes[block]))
            pairs[size], thirds[size] = keys[block] + step, value - step * radixes[block]
            size, block, value, has_digit = size + 1, block + (byte == _CLOSE), 0, False
    return size if block == len(keys) else -1


@kernel
def _locate(stored: Singles, pairs: Ints, sought: Ints) -> tuple[Ints, Flags]:
    """For each of these sorted trigrams, whose third tokens are `sought`: its place among
    `stored`, and whether it is there.
    """
    places, is_there = np.empty(len(pairs), np.int64), np.zeros(len(pairs), np.bool_)
    known, thirds = stored
    at = 0
    for index, pair in enumerate(pairs):
        while at < len(known) and (
            known[at] < pair or (known[at] == pair and thirds[at] < sought[index])
        ):
            at += 1
        places[index] = at
        is_there[index] = at < len(known) and known[at] == pair and thirds[at] == sought[index]
    return places, is_there


@kernel
def _merged(stored: Singles, gone: Ints, new: Singles, places: Ints) -> Singles:
    """Less those at the places `gone`, and with `new` before those at `places`."""
    pairs, thirds = np.empty((2, len(stored.pairs) - len(gone) + len(places)), np.int64)
    size, dropped, added = 0, 0, 0
    for at in range(len(stored.pairs) + 1):
        while added < len(places) and places[added] == at:
            pairs[size], thirds[size] = new.pairs[added], new.thirds[added]
            size, added = size + 1, added + 1
        if dropped < len(gone) and gone[dropped] == at:
            dropped += 1
        elif at < len(stored.pairs):
            pairs[size], thirds[size] = stored.pairs[at], stored.thirds[at]
            size += 1
    return Singles(pairs, thirds)


def _pack(counts: Counts, keys: Ints, singles: Singles) -> Blocks:
    """Each goes into the last of the blocks `keys` that is not after it. A long one is divided."""
    starts, keys = _divide(keys, singles.pairs)
    radixes, masks = np.empty((2, len(keys)), np.int64)
    text = np.empty(_LONGEST_ITEM * len(singles.pairs), np.uint8)
    size = _format(singles, starts, keys, radixes, masks, text)
    highs = singles.pairs[starts[1:] - 1] & ((1 << counts.bits) - 1)
    return Blocks(keys, highs, radixes, masks, str(text[:size].data, "ascii").split("\n")[:-1])


@kernel
def _divide(keys: Ints, pairs: Ints) -> tuple[Ints, Ints]:
    """Where each new block starts, and its key. No second token is in two blocks."""
    starts, new_keys = np.empty((2, len(pairs) + 1), np.int64)
    size, start = 0, 0
    for block in range(len(keys)):
        end = start
        while end < len(pairs) and (block + 1 == len(keys) or pairs[end] < keys[block + 1]):
            end += 1
        key, pieces = keys[block], (end - start) // _BLOCK + 1
        step = (end - start) // pieces + 1
        while start < end:
            starts[size], new_keys[size] = start, key
            size, start = size + 1, min(start + step, end)
            while start < end and pairs[start] == pairs[start - 1]:
                start += 1
            key = pairs[min(start, end - 1)]
    starts[size] = len(pairs)
    return starts[: size + 1], new_keys[:size]


@leaf
def _format(
    singles: Singles, starts: Ints, keys: Ints, radixes: Ints, masks: Ints, text: Bytes
) -> int:
    """A JSON array on each line. Returns how long they are."""
    (pairs, thirds), size, ten = singles, 0, np.uint64(10)
    for block in range(len(keys)):
        radix, mask = 1, 0
        for at in range(starts[block], starts[block + 1]):
            radix, mask = max(radix, thirds[at] + 1), mask | 1 << thirds[at] % 63
        radixes[block], masks[block], text[size] = radix, mask, _OPEN
        digits, limit = 1, ten  # the values only grow
        for at in range(starts[block], starts[block + 1]):
            value = np.uint64((pairs[at] - keys[block]) * radix + thirds[at])
            while value >= limit:
                digits, limit = digits + 1, limit * ten
            for place in range(size + digits, size, -1):
                text[np.uint64(place)], value = _ZERO + np.uint8(value % ten), value // ten
            size += digits + 1
            text[size] = _COMMA
        text[size], text[size + 1] = _CLOSE, _LINE_FEED
        size += 2
    return size


def write_blocks(connection: Connection, counts: Counts, blocks: Blocks, emptied: Ints) -> None:
    name = counts.singles.name
    execute_values(connection, f"DELETE FROM {name} WHERE gram IN (VALUES {{values}})", [emptied])
    statement = (
        f"INSERT OR FAIL INTO {name} VALUES {{values}} ON CONFLICT (gram) "
        "DO UPDATE SET high = excluded.high, radix = excluded.radix, "
        "mask = excluded.mask, items = excluded.items"
    )
    columns = [
        *(column.tolist() for column in (blocks.keys, blocks.highs, blocks.radixes, blocks.masks)),
        blocks.items,
    ]
    execute_values(connection, statement, columns)


def with_change(
    counts: Counts,
    fetched: tuple[Ints, Fetched] | None,
    change: Singles,
    deltas: Ints,
    in_rows: Ints,
) -> tuple[Ints, Blocks, Ints]:
    """The old count of each trigram of a change, the blocks to write, and the keys to delete.

    `in_rows` has their counts as rows, or 0. `fetched` has the blocks of all that are or will
    be seen once.
    """
    if fetched is None:  # the store is empty
        new = Singles(*(column[deltas == 1] for column in change))
        keys = _first_keys(counts, new.pairs)
        return in_rows, _pack(counts, keys[run_heads(keys)], new), keys[:0]
    keys, stored = fetched[0], _unpack(fetched[1])
    places, is_there = _locate(stored, *change)
    old = in_rows + is_there
    is_single = old + deltas == 1
    new = Singles(*(column[is_single] for column in change))
    blocks = _pack(counts, keys, _merged(stored, places[is_there], new, places[is_single]))
    return old, blocks, np.setdiff1d(keys, blocks.keys, assume_unique=True)
