"""Names for the array types that pass between the packages, and the helpers they all need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.uint32]  # Unicode code points
Stream = NDArray[np.uint32]  # token ids in text order; BOUNDARY ends each clause, the last too
# Of any width. NumPy's stubs get arithmetic's dtypes wrong, so these two speak only to the reader.
Ints = NDArray[Any]
Floats = NDArray[Any]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

BOUNDARY = 0
# Fibonacci hashing's multiplier. Stored models of the trained segmenter depend on its value.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)

_PIECE = 1 << 18


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of `arange(start, start + length)` for each pair."""
    indexes: Ints = (starts - lengths.cumsum() + lengths).repeat(lengths)
    indexes += np.arange(len(indexes))
    return indexes


def run_heads(values: NDArray[Any]) -> Flags:
    """Which values differ from the one before."""
    heads = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=heads[1:])
    return heads


def join_streams(streams: list[Stream]) -> Stream:
    return np.concatenate(streams) if streams else np.zeros(0, np.uint32)


def positions_in(values: Ints, sought: Ints) -> Ints:
    """Where each of `sought` stands among the distinct `values`, which hold them all."""
    order = np.argsort(values)
    return order[np.searchsorted(values, sought, sorter=order)]


def pack_fields(fields: list[Ints], bits: int) -> Ints:
    """One integer from several of `bits` bits each, the first highest. They must fit in 63."""
    keys = fields[0].astype(np.int64)
    for field in fields[1:]:
        keys <<= bits
        keys |= field
    return keys


def unpack_fields(keys: Ints, count: int, bits: int) -> list[Ints]:
    mask = (1 << bits) - 1
    return [(keys >> (bits * place)) & mask for place in reversed(range(count))]


def sort_together(keys: Ints, places: Ints) -> tuple[Ints, Ints]:
    """Both in the order of `keys`, which are 64-bit and may be overwritten."""
    bits = int(places.max(initial=0)).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys)
        return keys[order], places[order]
    keys <<= bits  # sorting values is several times as fast as finding their order
    keys |= places
    keys.sort()
    places = (keys & ((1 << bits) - 1)).astype(places.dtype)
    keys >>= bits
    return keys, places


def pieces(stream: Stream) -> list[Stream]:
    """Short views of it. NumPy copies indexes as 64-bit integers, which must fit in the cache."""
    return np.split(stream, range(_PIECE, len(stream), _PIECE))


def look_up(table: Ints, stream: Stream) -> Ints:
    """`table[stream]`."""
    found = np.empty(len(stream), table.dtype)
    for indexes, out in zip(pieces(stream), pieces(found), strict=True):
        table.take(indexes, out=out, mode="clip")
    return found


def tally(stream: Stream, fewest: int = 1) -> Ints:
    """`np.bincount`, with 0 for the boundary."""
    counts = np.zeros(max(int(stream.max(initial=0)) + 1, fewest), np.int64)
    np.add.at(counts, stream, 1)
    counts[BOUNDARY] = 0
    return counts
