"""From books' tokens to one vocabulary, and to the changes in the counts of both units."""

from collections.abc import Iterator, Sequence

import numpy as np

from zhdb.base.arrays import Ints, Stream, pack_fields, sort_together
from zhdb.stats.ngrams import Change, count_changes
from zhdb.text.intern import intern
from zhdb.text.spans import Spans, Speller


def pool_words(vocabularies: Sequence[Spans]) -> tuple[Spans, list[Ints]]:
    """The distinct words of several books, and for each book which of them its words are."""
    if not vocabularies:  # a removal need not wait for Numba to load
        return Spans.of([]), []
    words, numbers = intern(Spans.chain(*vocabularies))
    # By their first two characters, so that the store walks its index of words nearly in order.
    keys = pack_fields([words.firsts, words.points[words.starts + 1]], 21)
    order = sort_together(keys, np.arange(len(words)))[1]
    ranks = np.empty(len(words), np.int32)
    ranks[order] = np.arange(len(words))
    ends = np.cumsum([len(vocabulary) for vocabulary in vocabularies])
    return words[order].packed(), np.split(ranks.take(numbers), ends[:-1])


def count_both_units(
    added: list[Stream], removed: list[Stream], words: Spans, ids: Ints
) -> Iterator[tuple[str, Change]]:
    """`words` and their `ids` cover the streams. The lists are used up, to free their memory."""
    yield from (("word", change) for change in count_changes(added, removed))
    speller = Speller(words, ids)
    for side in (added, removed):
        for index, stream in enumerate(side):
            side[index] = speller.spell(stream)
    yield from (("char", change) for change in count_changes(added, removed))


def count_unit(unit: str, streams: list[Stream], words: Spans) -> Iterator[Change]:
    """From nothing. Word i has the id i + 1."""
    if unit == "char":
        streams = list(map(Speller(words, np.arange(1, len(words) + 1)).spell, streams))
    yield from count_changes(streams, [])
