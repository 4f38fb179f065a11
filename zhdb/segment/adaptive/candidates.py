"""The strings that might be words of a book: its tokens, and short runs of them that recur."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Ints, Points, run_heads, sort_together
from zhdb.text.characters import HAN, kinds
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

MIN_COUNT = 2

# For runs of so many tokens, the most characters. Pairs may be long for foreign names.
_LONGEST_RUNS = {2: 6, 3: 4, 4: 4}
_LOOSEST_BOND = 40  # no run is a word if even its rarest token is this much more frequent


@dataclass(frozen=True)
class Candidates:
    words: Spans
    as_token: Ints  # how often each was one token; 0 for what is not Han
    counts: Ints  # how often each was a token or a run
    occurrences: tuple[tuple[Spans, Ints], ...]  # where words were seen, and which each was

    @property
    def size(self) -> int:
        """Han tokens in the book."""
        return int(self.as_token.sum())

    def neighbours(self, chosen: Ints) -> tuple[Ints, Points, Points]:
        """For each occurrence of a chosen word: its index in `chosen`, and its two neighbours."""
        indexes = np.full(len(self.words), -1, np.int32)
        indexes[chosen] = np.arange(len(chosen))
        found = []
        for places, numbers in self.occurrences:
            word_indexes = indexes.take(numbers)
            is_chosen = word_indexes >= 0
            found.append((word_indexes[is_chosen], *neighbours_of(places[is_chosen])))
        word_indexes, before, after = map(np.concatenate, zip(*found, strict=True))
        return word_indexes, before, after


def neighbours_of(uses: Spans) -> tuple[Points, Points]:
    """The character before and after each span; 0 at the text's edge."""
    before = uses.points.take(uses.starts - 1, mode="clip") * (uses.starts > 0)
    after = uses.points.take(uses.ends, mode="clip") * (uses.ends < len(uses.points))
    return before, after


def is_han(words: Spans) -> Flags:
    found: Flags = (kinds().take(words.firsts) == HAN) & (kinds().take(words.lasts) == HAN)
    return found


def find_candidates(tokens: Spans, must_hold: Callable[[Spans], Flags] | None = None) -> Candidates:
    """`must_hold` picks among distinct tokens; runs without one of those are then passed over."""
    types, numbers = intern(tokens)
    as_token = np.bincount(numbers, minlength=len(types)) * is_han(types)
    runs = _recurring_runs(tokens, numbers, as_token, must_hold and must_hold(types))
    # The same string may be a token in one place and a run, or different runs, in others.
    starts, ends = np.append(types.starts, runs.starts), np.append(types.ends, runs.ends)
    words, word_indexes = intern(
        Spans(tokens.points, starts, ends)
    )  # the tokens keep their numbers
    run_word_indexes = word_indexes[len(types) :]
    as_token = np.append(as_token, np.zeros(len(words) - len(types), np.int64))
    counts = as_token + np.bincount(run_word_indexes, minlength=len(words))
    return Candidates(words, as_token, counts, ((tokens, numbers), (runs, run_word_indexes)))


class _Runs(NamedTuple):
    """Occurrences of runs of tokens, all of one size."""

    firsts: Ints  # the index of each one's first token
    numbers: Ints  # equal for equal runs
    rarest: Ints  # the count of its rarest token


def _recurring_runs(tokens: Spans, numbers: Ints, counts: Ints, wanted: Flags | None) -> Spans:
    """Every occurrence of each run of Han tokens that recurs. `counts` is 0 for the other tokens.

    Runs grow a token at a time, and only those that recur can grow into longer ones that do. In
    云/不/归/来 and 云/不/归/去, the pairs 云不 and 不归 recur; so does 云不归; and no run of four.
    """
    token_counts = np.append(counts.astype(np.int32).take(numbers), np.zeros(3, np.int32))
    may_start = (token_counts[:-1] >= MIN_COUNT) & (token_counts[1:] >= MIN_COUNT)
    if wanted is not None:
        is_wanted = wanted.take(numbers)
        may_start[: len(numbers)] &= is_wanted | np.roll(is_wanted, -1)
    firsts = np.flatnonzero(may_start)
    runs = _Runs(firsts, numbers.take(firsts), token_counts.take(firsts))
    starts, ends = [], []
    for size in _LONGEST_RUNS:
        runs, run_counts = _grown(runs, size, tokens, numbers, token_counts)
        bonded = runs.firsts.compress(run_counts * _LOOSEST_BOND >= runs.rarest)
        starts.append(tokens.starts.take(bonded))
        ends.append(tokens.ends.take(bonded + (size - 1)))
    return Spans(tokens.points, np.concatenate(starts), np.concatenate(ends))


def _grown(
    runs: _Runs, size: int, tokens: Spans, numbers: Ints, token_counts: Ints
) -> tuple[_Runs, Ints]:
    """The runs that still recur with one more token, which makes `size`, and the count of each."""
    lasts = runs.firsts + (size - 1)
    lengths = tokens.ends.take(lasts, mode="clip") - tokens.starts.take(runs.firsts)
    last_counts = token_counts.take(lasts)
    kept = np.flatnonzero((last_counts >= MIN_COUNT) & (lengths <= _LONGEST_RUNS[size]))

    keys = runs.numbers.take(kept).astype(np.int64) * (numbers.max(initial=0) + 1)
    keys, kept = sort_together(keys + numbers.take(lasts.take(kept)), kept)
    counts = np.diff(np.flatnonzero(run_heads(keys)), append=len(keys))

    recurs = np.flatnonzero(np.repeat(counts >= MIN_COUNT, counts))
    kept, run_numbers = kept.take(recurs), np.repeat(np.arange(len(counts)), counts).take(recurs)
    rarest = np.minimum(runs.rarest.take(kept), last_counts.take(kept))
    return _Runs(runs.firsts.take(kept), run_numbers, rarest), counts.take(run_numbers)


def neighbour_counts(word_indexes: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    """How often each word has each neighbour: the word and the count, for every such pair."""
    pairs = np.sort(word_indexes.astype(np.int64) << 32 | neighbours)
    heads = np.flatnonzero(run_heads(pairs))
    return pairs[heads] >> 32, np.diff(heads, append=len(pairs))
