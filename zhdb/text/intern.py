"""Numbering the distinct strings among many spans, without making Python strings of them."""

import numpy as np

from zhdb.base.arrays import GOLDEN, Ints, Points
from zhdb.base.jit import kernel
from zhdb.text.spans import Spans

_PACKED_LENGTH = 3  # this many 21-bit code points are their own key, and need no comparing


def intern(spans: Spans) -> tuple[Spans, Ints]:
    """The distinct strings in order of first use, and which of them each span is."""
    numbers = np.empty(len(spans), np.int32)
    firsts = np.empty(len(spans), np.int32)
    done = distinct = 0
    bits = max(min(len(spans).bit_length() + 1, 17), min(len(spans).bit_length() - 2, 20))
    while True:
        table = np.zeros((1 << bits, 2), np.uint64)
        done, distinct = _intern(
            spans.points, spans.starts, spans.ends, table, bits, numbers, firsts, done, distinct
        )
        if done == len(spans):
            return spans[firsts[:distinct]], numbers
        bits += 2


@kernel
def _intern(
    points: Points,
    starts: Ints,
    ends: Ints,
    table: Ints,
    bits: int,
    numbers: Ints,
    firsts: Ints,
    done: int,
    known: int,
) -> tuple[int, int]:
    """Number the spans from `done` on until `table` is half full. Returns `done` and `known` anew.

    The `known` strings that an earlier, smaller table held are entered first.
    """
    distinct = 0
    for step in range(done - known, len(starts)):
        if 2 * distinct >= len(table):
            return step, distinct
        span = firsts[distinct] if step < done else step
        start, length = starts[span], ends[span] - starts[span]
        key = np.uint64(0)
        if length <= _PACKED_LENGTH:
            for offset in range(_PACKED_LENGTH):  # always three turns: no branch to mispredict
                point = points[np.uint64(min(start + offset, len(points) - 1))] + 1
                key = key << np.uint64(21) | np.uint64(point * (offset < length))
        else:
            for position in range(start, start + length):
                key = (key ^ key >> np.uint64(29) ^ np.uint64(points[position])) * GOLDEN
            key |= np.uint64(1) << np.uint64(63)
        slot = np.int64(key * GOLDEN >> np.uint64(64 - bits))
        while table[slot, 1]:
            if table[slot, 0] == key:
                if length <= _PACKED_LENGTH:
                    break
                other = firsts[np.int64(table[slot, 1]) - 1]
                same = ends[other] - starts[other] == length
                for offset in range(length):
                    same = same and points[start + offset] == points[starts[other] + offset]
                if same:
                    break
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot, 1]:
            firsts[distinct] = span
            distinct += 1
            table[slot, 0], table[slot, 1] = key, distinct
        numbers[span] = np.int64(table[slot, 1]) - 1
    return len(starts), distinct
