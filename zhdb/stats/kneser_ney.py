"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998, equation 26).

The boundary before a clause is its start symbol. A model's highest order is estimated from how
often each n-gram occurs, and the orders below from its continuations: how many different tokens
it was seen after. Both estimates are made at each order, so one run gives the models of all orders.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints
from zhdb.base.jit import leaf
from zhdb.base.threads import Result, map_ahead
from zhdb.stats.context_tree import IS_ASKED, TRAINS, Branch, ContextTree, unpack_cell

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

_OCCURRENCES, _CONTINUATIONS, _LAST_CHILD = range(3)


class Estimates(NamedTuple):
    """For each asked token of a tree, at one order. The next order overwrites them."""

    highest: Floats  # its probability in the model of this order
    lower: Floats  # and at this order of any longer model
    backoff: Floats  # the share of `lower` that its context leaves to the order below
    is_listed: Flags  # it is the first use of an n-gram that the model keeps


class Smoothing(NamedTuple):
    discounts: Floats  # for occurrences and for continuations: what is taken from 0, 1, 2 and more
    min_count: int  # an n-gram that occurs fewer times is pruned, and all of it is taken
    ngrams: int  # how many are kept


def discounts(seen: Ints) -> Floats:
    """From how many n-grams have a count of 1, 2, 3 and 4."""
    if seen.all():
        k = np.arange(1, 4)
        estimates = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        if np.all(estimates > 0):
            return np.append(0, estimates)
    return np.append(0, FALLBACK_DISCOUNTS)


def fit(tree: ContextTree, max_order: int, min_count: int = 1) -> list[Smoothing]:
    """For each order. Unigrams are never pruned."""

    def count(lowest: int, branch: Branch, depth: int) -> tuple[Ints, int]:
        seen = np.zeros((2, 6), np.int64)
        return seen, _count_counts(branch.cells, depth, lowest, _new_node(tree), seen)

    orders = []
    for depth in range(max_order):
        lowest = min_count if depth else 1
        found = _on_branches(partial(count, lowest), tree, depth)
        seen = sum((some for some, _ in found), np.zeros((2, 6)))
        taken = np.array([discounts(row[1:5]) for row in seen])
        orders.append(Smoothing(taken, lowest, sum(kept for _, kept in found)))
    return orders


def estimate(tree: ContextTree, orders: list[Smoothing], base: Floats) -> Iterator[Estimates]:
    """For each order. `base` has each asked token's probability at order 0, and is used up."""
    size = len(base)
    estimates = Estimates(
        np.empty(size), base, np.empty(size, np.float32), np.empty(size, np.bool_)
    )

    def interpolate(order: Smoothing, branch: Branch, depth: int) -> None:
        out = Estimates(*(array[branch.asked] for array in estimates))
        _interpolate(branch.cells, depth, order, _new_node(tree), out)

    for depth, order in enumerate(orders):
        _on_branches(partial(interpolate, order), tree, depth)
        yield estimates


def _on_branches(
    work: Callable[[Branch, int], Result], tree: ContextTree, depth: int
) -> list[Result]:
    branches = tree.branches if depth else [tree.root]
    return list(map_ahead(lambda branch: work(branch, depth), branches, lambda b: len(b.cells)))


class _Node(NamedTuple):
    """Scratch space, for the counts of one context."""

    counts: Ints  # by token: its occurrences, its continuations, and the last child that had it
    followers: Ints  # the tokens that have any
    totals: Floats  # of each kind of count
    freed: Floats  # and how much of that is taken


def _new_node(tree: ContextTree) -> _Node:
    counts = np.zeros((tree.types, 3), np.int32)
    return _Node(counts, np.empty(tree.types + 1, np.uint32), np.zeros(2), np.zeros(2))


@leaf
def _count_node(
    cells: Ints, start: int, depth: int, counts: Ints, followers: Ints
) -> tuple[int, int]:
    """Count the training tokens of the node at `start`. Returns its end, and how many differ.

    A context that reaches its clause's start has no children, so each use is a continuation.
    """
    size, child, end = 0, start, start
    while end < len(cells):
        token, _, shared = unpack_cell(cells[end])
        if shared < depth and end > start:
            break
        child = end if shared <= depth else child
        if cells[end] & TRAINS:
            followers[size] = token
            size += counts[token, _OCCURRENCES] == 0
            counts[token, _OCCURRENCES] += 1
            counts[token, _CONTINUATIONS] += counts[token, _LAST_CHILD] != child + 1
            counts[token, _LAST_CHILD] = child + 1
        end += 1
    return end, size


@leaf
def _is_alone(cells: Ints, start: int, depth: int) -> bool:
    return start + 1 == len(cells) or unpack_cell(cells[start + 1])[2] < depth


@leaf
def _count_counts(cells: Ints, depth: int, min_count: int, node: _Node, seen: Ints) -> int:
    """Add to `seen` how many n-grams have each count up to 5. Returns how many are not pruned."""
    counts, followers = node.counts, node.followers
    alone, kept, start = 0, 0, 0
    while start < len(cells):
        if _is_alone(cells, start, depth):  # as most are, from order 4 up
            alone += (cells[start] & TRAINS) * (unpack_cell(cells[start])[1] >= depth)
            start += 1
            continue
        start, size = _count_node(cells, start, depth, counts, followers)
        for index in range(size):
            token = followers[index]
            kept += counts[token, _OCCURRENCES] >= min_count
            for kind in (_OCCURRENCES, _CONTINUATIONS):
                seen[kind, min(counts[token, kind], 5)] += 1
                counts[token, kind] = 0
    seen[_OCCURRENCES, 1] += alone
    seen[_CONTINUATIONS, 1] += alone
    return kept + alone * (min_count <= 1)


@leaf
def _taken(counts: Ints, token: int, kind: int, order: Smoothing) -> float:
    count = counts[token, kind]
    is_pruned = counts[token, _OCCURRENCES] < order.min_count
    return float(count) if is_pruned else float(order.discounts[kind, min(count, 3)])


@leaf
def _interpolate(cells: Ints, depth: int, order: Smoothing, node: _Node, out: Estimates) -> None:
    """P(token | context) = (count - taken + all that is taken × P(token | shorter)) / total."""
    counts, followers, totals, freed = node
    asked, at = 0, 0
    while at < len(cells):
        if not cells[at] & IS_ASKED:
            at += 1
            continue
        start = at
        while start and unpack_cell(cells[start])[2] >= depth:
            start -= 1
        end, size = start + 1, 0
        if unpack_cell(cells[start])[1] >= depth:
            end, size = _count_node(cells, start, depth, counts, followers)
        for kind in (_OCCURRENCES, _CONTINUATIONS):
            total, taken = 0.0, 0.0
            for index in range(size):
                total += counts[followers[index], kind]
                taken += _taken(counts, followers[index], kind, order)
            totals[kind], freed[kind] = (total, taken) if size else (1.0, 1.0)
        for index in range(at, end):
            if cells[index] & IS_ASKED:
                token, below = unpack_cell(cells[index])[0], out.lower[asked]
                for kind in (_OCCURRENCES, _CONTINUATIONS):
                    kept = counts[token, kind] - _taken(counts, token, kind, order)
                    result = out.highest if kind == _OCCURRENCES else out.lower
                    result[asked] = (kept + freed[kind] * below) / totals[kind]
                out.backoff[asked] = freed[_CONTINUATIONS] / totals[_CONTINUATIONS]
                is_kept = counts[token, _OCCURRENCES] >= order.min_count
                out.is_listed[asked] = is_kept and counts[token, _LAST_CHILD] > 0
                counts[token, _LAST_CHILD] = 0
                asked += 1
        for index in range(size):
            counts[followers[index], _OCCURRENCES] = counts[followers[index], _CONTINUATIONS] = 0
        at = end
