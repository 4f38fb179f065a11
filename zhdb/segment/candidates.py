"""The strings that might be words of a book: its tokens, and short runs of them that recur."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from zhdb.base.arrays import Flags, Ints, Points, run_heads, sort_together
from zhdb.text.characters import HAN, kinds
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

FEWEST_USES = 2

# For runs of so many tokens, the most characters. Pairs may be long for foreign names.
_LONGEST_RUNS = {2: 6, 3: 4, 4: 4}
_LOOSEST_BOND = 40  # no run is a word if even its rarest token is this much more frequent


@dataclass(frozen=True)
class Candidates:
    words: Spans
    as_token: Ints  # how often each was one token; 0 for what is not Han
    counts: Ints  # how often each was a token or a run
    uses: tuple[tuple[Spans, Ints], ...]  # places where words were seen, and which word each was

    @property
    def size(self) -> int:
        """Han tokens in the book."""
        return int(self.as_token.sum())

    def neighbours(self, chosen: Ints) -> tuple[Ints, Points, Points]:
        """For each use of a chosen word: its index in `chosen`, and the characters either side."""
        indexes = np.full(len(self.words), -1, np.int32)
        indexes[chosen] = np.arange(len(chosen))
        found = []
        for places, numbers in self.uses:
            owners = indexes.take(numbers)
            is_chosen = owners >= 0
            found.append((owners[is_chosen], *neighbours_of(places[is_chosen])))
        owners, before, after = map(np.concatenate, zip(*found, strict=True))
        return owners, before, after


def neighbours_of(uses: Spans) -> tuple[Points, Points]:
    """The character before and after each span; 0 at the text's edge."""
    before = uses.points.take(uses.starts - 1, mode="clip") * (uses.starts > 0)
    after = uses.points.take(uses.ends, mode="clip") * (uses.ends < len(uses.points))
    return before, after


def is_han(words: Spans) -> Flags:
    found: Flags = (kinds().take(words.firsts) == HAN) & (kinds().take(words.lasts) == HAN)
    return found


def gather(tokens: Spans, must_hold: Callable[[Spans], Flags] | None = None) -> Candidates:
    """`must_hold` picks among distinct tokens; runs without one of those are then passed over."""
    types, numbers = intern(tokens)
    as_token = np.bincount(numbers, minlength=len(types)) * is_han(types)
    runs = _recurring_runs(tokens, numbers, as_token, must_hold and must_hold(types))
    # The same string may be a token in one place and a run, or different runs, in others.
    starts, ends = np.append(types.starts, runs.starts), np.append(types.ends, runs.ends)
    words, owners = intern(Spans(tokens.points, starts, ends))  # the tokens keep their numbers
    run_owners = owners[len(types) :]
    as_token = np.append(as_token, np.zeros(len(words) - len(types), np.int64))
    counts = as_token + np.bincount(run_owners, minlength=len(words))
    return Candidates(words, as_token, counts, ((tokens, numbers), (runs, run_owners)))


def _recurring_runs(tokens: Spans, numbers: Ints, counts: Ints, wanted: Flags | None) -> Spans:
    """Every use of each run of Han tokens that recurs. `counts` is 0 for the other tokens."""
    uses = np.append(counts.astype(np.int32).take(numbers), np.zeros(3, np.int32))
    may_start = (uses[:-1] >= FEWEST_USES) & (uses[1:] >= FEWEST_USES)
    if wanted is not None:
        is_wanted = wanted.take(numbers)
        may_start[: len(numbers)] &= is_wanted | np.roll(is_wanted, -1)
    firsts = np.flatnonzero(may_start)
    run_numbers, rarest = numbers.take(firsts), uses.take(firsts)
    starts, ends = [], []
    for size, longest in _LONGEST_RUNS.items():
        lasts = firsts + (size - 1)
        length = tokens.ends.take(lasts, mode="clip") - tokens.starts.take(firsts)
        kept = np.flatnonzero((uses.take(lasts) >= FEWEST_USES) & (length <= longest))
        keys = run_numbers.take(kept).astype(np.int64) * len(counts)
        keys += numbers.take(lasts.take(kept))
        keys, kept = sort_together(keys, kept)
        heads = np.flatnonzero(run_heads(keys))
        run_counts = np.diff(heads, append=len(keys))
        rarest = np.minimum(rarest, uses.take(lasts)).take(kept)
        # Only the runs that recur can grow into longer ones that do.
        recurs = np.flatnonzero(np.repeat(run_counts >= FEWEST_USES, run_counts))
        run_numbers = np.repeat(np.arange(len(heads)), run_counts).take(recurs)
        firsts, rarest = firsts.take(kept.take(recurs)), rarest.take(recurs)
        bonded = firsts.compress(run_counts.take(run_numbers) * _LOOSEST_BOND >= rarest)
        starts.append(tokens.starts.take(bonded))
        ends.append(tokens.ends.take(bonded + (size - 1)))
    return Spans(tokens.points, np.concatenate(starts), np.concatenate(ends))


def neighbour_counts(owners: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    """How often each word has each neighbour: the word and the count, for every such pair."""
    pairs = np.sort(owners.astype(np.int64) << 32 | neighbours)
    heads = np.flatnonzero(run_heads(pairs))
    return pairs[heads] >> 32, np.diff(heads, append=len(pairs))
