"""A dictionary compiled into a trie and arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.dictionary.trie import Trie, build_trie, by_number
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

UNLISTED = -1


class Entries(NamedTuple):
    """A dictionary, a column for each field. No word is in it twice."""

    words: Spans
    frequencies: Ints  # UNLISTED for a word that the user has barred
    tags: NDArray[np.bytes_]  # jieba's parts of speech; empty for an entry from elsewhere
    is_chosen: Flags  # the user asked for this very word, so it stays whole
    repeated_frequency: int  # of rows that a later row overwrote, which jieba counts in its total


class Lexicon(NamedTuple):
    """One trie holds each word as listed and as folded; the next two arrays are by word number."""

    codes: NDArray[np.int32]
    cells: NDArray[np.int32]
    frequencies: Ints  # of the word as listed
    is_chosen: Flags  # of the folded word
    totals: Ints  # the three properties below

    @property
    def total(self) -> int:
        """The sum of the frequencies."""
        return int(self.totals[0])

    @property
    def entry_count(self) -> int:
        return int(self.totals[1])

    @property
    def repeated_frequency(self) -> int:
        return int(self.totals[2])

    @property
    def trie(self) -> Trie:
        return Trie(self.codes, self.cells)

    def lists(self, words: Spans) -> Flags:
        """Which of these words are entries, as they are written."""
        is_entry: Flags = by_number(self.frequencies, self.trie.find(words), UNLISTED) != UNLISTED
        return is_entry


class FoldedEntries(NamedTuple):
    """By word number, with the entries that fold to one form taken together."""

    words: Spans
    frequencies: Floats  # 0 for a form that no entry folds to, and for a barred one
    tags: NDArray[np.bytes_]
    is_barred: Flags


def compile_lexicon(entries: Entries, fold: Points, extra: Spans) -> tuple[Lexicon, FoldedEntries]:
    """The `extra` words get a place in the trie, though they are no entries."""
    listed = entries.words
    words, numbers = intern(Spans.chain(listed, listed.folded(fold), extra.folded(fold)))
    numbers = numbers[: 2 * len(listed)]
    # Frequent words first, so that their weights share cache lines.
    order = np.argsort(
        -np.bincount(numbers, np.tile(entries.frequencies, 2), len(words)), kind="stable"
    )
    renumbered = np.empty(len(order), np.int64)
    renumbered[order] = np.arange(len(order))
    words, (as_listed, as_folded) = words[order], np.split(renumbered[numbers], 2)
    is_entry = entries.frequencies != UNLISTED

    frequencies = np.full(len(words), UNLISTED)
    frequencies[as_listed] = entries.frequencies
    tags = np.zeros(len(words), entries.tags.dtype)
    tags[as_folded] = entries.tags
    tags[as_listed] = entries.tags
    is_chosen, is_barred = np.zeros((2, len(words)), np.bool_)
    is_chosen[as_folded[entries.is_chosen]] = True
    is_barred[as_folded[~is_entry]] = True
    is_barred &= ~is_chosen
    masses = np.bincount(as_folded, np.maximum(entries.frequencies, 0.5), len(words)) * ~is_barred

    total = entries.frequencies[is_entry].sum()
    totals = np.array([total, np.count_nonzero(is_entry), entries.repeated_frequency])
    lexicon = Lexicon(*build_trie(words, masses), frequencies, is_chosen, totals)
    return lexicon, FoldedEntries(words, masses, tags, is_barred)
