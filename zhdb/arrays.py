"""Names for the array types that pass between the packages, and the helpers they all need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.uint32]  # Unicode code points
Stream = NDArray[np.uint32]  # token ids in text order; BOUNDARY ends each clause, the last too
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

BOUNDARY = 0


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of `arange(start, start + length)` for each pair."""
    offsets = np.cumsum(lengths) - lengths
    indexes = np.repeat(starts - offsets, lengths)
    indexes += np.arange(len(indexes))
    return indexes


def run_heads(values: NDArray[Any]) -> Flags:
    """Which values differ from the one before."""
    heads = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=heads[1:])
    return heads


def join_streams(streams: list[Stream]) -> Stream:
    return np.concatenate(streams) if streams else np.zeros(0, np.uint32)
