"""A double-array trie (Aoe 1989) that maps words to their numbers.

The child of the node in cell `n` under a character is cell `cells[n, BASE] + codes[character]`,
provided that cell's PARENT is `n`. The root is cell 0, and code 0 is a character in no word.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Floats, Ints, Points, pack_fields, run_heads, sort_together
from zhdb.base.jit import kernel, leaf
from zhdb.text.spans import Spans

BASE, PARENT, WORD = range(3)
NO_WORD = -1

_CODE_BITS = 21
_ONE, _ALL = np.uint64(1), np.uint64(2**64 - 1)


class Trie(NamedTuple):
    codes: NDArray[np.int32]  # by code point; the last stands for every later one
    cells: NDArray[np.int32]

    def find(self, words: Spans) -> Ints:
        """Each word's number, or NO_WORD."""
        found = np.empty(len(words), np.int64)
        _find(self, words.points, words.starts, words.ends, found)
        return found


EMPTY_TRIE = Trie(np.zeros(1, np.int32), np.full((1, 3), NO_WORD, np.int32))


def by_number(values: NDArray[Any], numbers: Ints, missing: object) -> NDArray[Any]:
    """The values for what `Trie.find` returned, with `missing` for NO_WORD."""
    found = np.full(len(numbers), missing, values.dtype)
    is_word = numbers != NO_WORD
    found[is_word] = values[numbers[is_word]]
    return found


def build_trie(words: Spans, heat: Floats) -> Trie:
    """Number `words` by position. Those with more `heat` are laid out close together."""
    if not len(words):
        return EMPTY_TRIE
    codes = _code_by_use(words, heat)
    parents, labels, word_nodes = _grow_nodes(words, codes)
    first_child = np.cumsum(np.bincount(parents + 1, minlength=len(parents) + 1), dtype=np.int32)
    child_counts = np.diff(first_child)
    # Nodes with many children are the hardest to fit, so they go first and the rest fill the gaps.
    size_classes = np.frexp(child_counts)[1].astype(np.int8)
    order = np.argsort(-size_classes, kind="stable")[: np.count_nonzero(child_counts)]
    bases = np.zeros(len(parents), np.int32)
    alphabet = int(codes.max()) + 1
    room = 4 * len(parents) + 2 * alphabet
    while not _place(
        labels, first_child, order, size_classes, bases, np.zeros(room // 64 + 2, np.uint64)
    ):
        room *= 2
    slots = np.append(np.int32(0), bases[parents[1:]] + labels[1:])
    cells = np.full((bases.max() + alphabet, 3), NO_WORD, np.int32)
    cells[slots, BASE] = bases
    cells[slots[1:], PARENT] = slots[parents[1:]]
    cells[slots[word_nodes], WORD] = np.arange(len(words))
    return Trie(codes, cells)


def _code_by_use(words: Spans, heat: Floats) -> NDArray[np.int32]:
    ordered = np.sort(words.points)
    alphabet = ordered[run_heads(ordered)]
    codes = np.zeros(alphabet[-1] + 2, np.int32)
    codes[alphabet] = np.arange(len(alphabet))
    use = sum(np.bincount(codes[ends], heat, len(alphabet)) for ends in (words.firsts, words.lasts))
    codes[alphabet[np.argsort(-use, kind="stable")]] = np.arange(1, len(alphabet) + 1)
    return codes


def _grow_nodes(words: Spans, codes: NDArray[np.int32]) -> tuple[Ints, Ints, Ints]:
    """Each node's parent and label, sorted by both, and the node at which each word ends."""
    levels = [np.array([-1 << _CODE_BITS])]  # the root
    word_nodes = np.zeros(len(words), np.int64)
    lengths, growing = words.lengths, np.arange(len(words))
    node_count = 1
    for depth in range(lengths.max()):
        growing = growing[lengths[growing] > depth]
        labels = codes[words.points[words.starts[growing] + depth]]
        edges = pack_fields([word_nodes[growing], labels], _CODE_BITS)
        edges, ordered = sort_together(edges, growing)
        heads = run_heads(edges)
        word_nodes[ordered] = node_count - 1 + heads.cumsum()
        levels.append(edges[heads])
        node_count += len(levels[-1])
    edges = np.concatenate(levels)
    parents, labels = edges >> _CODE_BITS, edges & ((1 << _CODE_BITS) - 1)
    return parents.astype(np.int32), labels.astype(np.int32), word_nodes.astype(np.int32)


@kernel
def _place(
    labels: Ints,
    first_child: Ints,
    order: Ints,
    size_classes: Ints,
    bases: Ints,
    taken: NDArray[np.uint64],
) -> bool:
    """Give each node a base at which its children's cells are free; False if `taken` is too short.

    The search goes back to the start only once for each size class, which keeps it linear.
    `taken` has a bit for each cell, so that 64 bases are tried at once.
    """
    base = size_class = 0
    for node in order:
        if size_classes[node] != size_class:
            base, size_class = 0, size_classes[node]
        first, last = first_child[node], first_child[node + 1]
        clashes = _ALL
        while clashes == _ALL:
            if base + labels[last - 1] + 128 >= 64 * len(taken):
                return False
            clashes, child = np.uint64(0), first
            while child < last and clashes != _ALL:
                word, bit = (base + labels[child]) >> 6, np.uint64((base + labels[child]) & 63)
                clashes |= taken[word] >> bit | taken[word + 1] << _ONE << (np.uint64(63) - bit)
                child += 1
            base += 64 * int(clashes == _ALL)
        while clashes & _ONE:
            base, clashes = base + 1, clashes >> _ONE
        bases[node] = base
        for child in range(first, last):
            taken[(base + labels[child]) >> 6] |= _ONE << np.uint64((base + labels[child]) & 63)
    return True


@leaf
def child_of(trie: Trie, node: int, symbol: int) -> int:
    """The node that `symbol` leads to; 0, the root, if there is none."""
    codes, cells = trie
    child = cells[node, BASE] + codes[min(symbol, len(codes) - 1)]
    return int(child) if child > 0 and cells[child, PARENT] == node else 0


@leaf
def find_word(trie: Trie, symbols: Points, start: int, end: int) -> int:
    """The number of the word between two positions, or NO_WORD."""
    node = 0
    for position in range(start, end):
        node = child_of(trie, node, symbols[position])
        if not node:
            break
    return int(trie.cells[node, WORD])


@leaf
def _find(trie: Trie, points: Points, starts: Ints, ends: Ints, found: Ints) -> None:
    for word in range(len(starts)):
        found[word] = find_word(trie, points, starts[word], ends[word])
