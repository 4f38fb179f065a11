"""Every token of a text, sorted so that those which follow the same context stand together.

The context is read backwards from the token, and ends at the boundary that starts its clause. So
each run with k tokens of context in common is a node of a tree, and is made of the runs with
k + 1. In 他说道, 她说道 and 他说话, the node of 说 holds 道, 话 and 道, and its children are
the nodes of 他说 and 她说. One array serves every order, at four bytes a token.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Ints, Stream
from zhdb.base.jit import kernel, leaf
from zhdb.base.threads import map_ahead
from zhdb.errors import TooLargeError

# A cell has the token in its top 24 bits; how much context it has, and how much of that it shares
# with the cell before, in 3 bits each; and these two flags.
TRAINS, IS_ASKED = 1, 2

_MOST_TYPES, _MOST_TOKENS = 2**24, 2**31 - 1
_CELLS_PER_BRANCH = 1 << 19


class Branch(NamedTuple):
    """Whole nodes of one token of context, which a thread can work on alone."""

    cells: Ints
    asked: slice  # of `ContextTree.asked`


class ContextTree(NamedTuple):
    root: Branch
    branches: list[Branch]
    asked: Ints  # where the asked tokens stand in the stream, in the order of their cells
    types: int  # every token is below this


@leaf
def pack_cell(token: int, reach: int, shared: int, flags: int) -> int:
    return token << 8 | reach << 5 | shared << 2 | flags


@leaf
def unpack_cell(cell: int) -> tuple[int, int, int]:
    """Its token, the length of its context, and how much of that it shares with the one before."""
    return cell >> 8, cell >> 5 & 7, cell >> 2 & 7


def build_tree(
    stream: Stream, depth: int, train_end: int, asked_start: int, has_ends: bool
) -> ContextTree:
    """`stream` starts with a boundary. `depth` is the longest context, up to 7.

    With `has_ends`, the boundary that ends a clause is a token too.
    """
    types = int(stream.max()) + 1
    if types > _MOST_TYPES or len(stream) > _MOST_TOKENS:
        raise TooLargeError(
            f"A language model takes at most {_MOST_TOKENS:,} tokens of {_MOST_TYPES:,} types. "
            "Choose less text with --book or --where."
        )
    cells, edges = _by_last_token(stream, types, has_ends)
    edges = edges[np.append(True, np.diff(edges) > 0)]
    cuts = np.searchsorted(edges, range(0, len(cells), _CELLS_PER_BRANCH), "right") - 1
    spans = [edges[a : b + 1] for a, b in pairwise(np.unique([*cuts, len(edges) - 1]))]

    def sort(edges: Ints) -> Ints:
        return _sort(stream, cells, edges, depth, types, train_end, asked_start)

    asked = list(map_ahead(sort, spans, lambda edges: edges[-1] - edges[0]))
    firsts = np.cumsum([0, *map(len, asked)]).tolist()
    return ContextTree(
        Branch(cells, slice(0, firsts[-1])),
        [Branch(cells[e[0] : e[-1]], slice(*firsts[n : n + 2])) for n, e in enumerate(spans)],
        np.concatenate([np.zeros(0, np.int32), *asked]),
        types,
    )


@kernel
def _by_last_token(stream: Stream, types: int, has_ends: bool) -> tuple[Ints, Ints]:
    """The tokens' places, by the token before each, and where each of those groups starts."""
    edges = np.zeros(types + 1, np.int64)
    for at in range(1, len(stream)):
        before = stream[at - 1]
        edges[before + 1] += stream[at] != BOUNDARY or (has_ends and before != BOUNDARY)
    edges = np.cumsum(edges)
    places, filled = np.empty(edges[-1], np.uint32), edges.copy()
    for at in range(1, len(stream)):
        before = stream[at - 1]
        if stream[at] != BOUNDARY or (has_ends and before != BOUNDARY):
            places[filled[before]] = at
            filled[before] += 1
    return places, edges


@kernel
def _sort(
    stream: Stream,
    cells: Ints,
    edges: Ints,
    depth: int,
    types: int,
    train_end: int,
    asked_start: int,
) -> Ints:
    """Turn the places between `edges` into sorted cells, depth first. Returns the asked places."""
    size = edges[-1] - edges[0]
    tokens, spare = np.empty((2, np.diff(edges).max()), np.uint32)
    counts, distinct = np.zeros(types, np.int32), np.empty(types + 1, np.uint32)
    asked, asked_size = np.empty(size, np.int32), 0
    # The runs yet to be sorted, the next on top: where each ends, and how much context it shares.
    run_ends, run_depths = np.empty((2, size + 1), np.int32)
    top = len(edges) - 1
    run_ends[1 : top + 1], run_depths[: top + 1] = edges[:0:-1], 1
    start, shared = edges[0], 0
    while top:
        end, known = run_ends[top], run_depths[top]
        top -= 1
        if end - start > 1 and known < depth and stream[cells[start] - known] != BOUNDARY:
            children = _divide(stream, cells[start:end], known + 1, tokens, spare, counts, distinct)
            for child in range(children - 1, -1, -1):
                top += 1
                run_ends[top], run_depths[top] = start + counts[distinct[child]], known + 1
                counts[distinct[child]] = 0
            continue
        reach = min(known, depth)
        while reach < depth and stream[cells[start] - reach] != BOUNDARY:
            reach += 1
        for index in range(start, end):
            place = cells[index]
            asked[asked_size] = place
            asked_size += place >= asked_start
            flags = TRAINS * (place < train_end) + IS_ASKED * (place >= asked_start)
            cells[index] = pack_cell(stream[place], reach, shared, flags)
            shared = reach
        start, shared = end, run_depths[top] - 1
    return asked[:asked_size].copy()


@leaf
def _divide(
    stream: Stream, places: Ints, back: int, tokens: Ints, spare: Ints, counts: Ints, distinct: Ints
) -> int:
    """Group `places` by the token `back` before each. Returns how many groups there are.

    It leaves their tokens in `distinct`, and in `counts` where each token's group ends.
    """
    for index in range(len(places)):  # alone, so that many reads from memory overlap
        spare[index] = places[index]
        tokens[index] = stream[places[index] - back]
    groups = 0
    for index in range(len(places)):
        distinct[groups] = tokens[index]
        groups += counts[tokens[index]] == 0
        counts[tokens[index]] += 1
    start = 0
    for group in range(groups):
        counts[distinct[group]], start = start, start + counts[distinct[group]]
    for index in range(len(places)):
        places[counts[tokens[index]]] = spare[index]
        counts[tokens[index]] += 1
    return groups
