"""The strings that might be words of a book: its tokens, and short runs of them that recur."""

from dataclasses import dataclass

import numpy as np

from zhdb.arrays import Flags, Ints, Points, run_heads
from zhdb.segment.interning import intern
from zhdb.text.characters import HAN, kinds
from zhdb.text.spans import Spans

FEWEST_USES = 2

# For runs of so many tokens, the most characters. Pairs may be long for foreign names.
_LONGEST_RUNS = {2: 6, 3: 4, 4: 4}


@dataclass(frozen=True)
class Candidates:
    words: Spans
    as_token: Ints  # how often each was one token
    counts: Ints  # how often each was a token or a run
    uses: Spans  # every place where a word was seen
    owners: Ints  # for each use, its word; -1 if that was dropped as too rare
    size: int  # Han tokens in the book

    def neighbours(self, chosen: Ints) -> tuple[Ints, Points, Points]:
        """For each use of a chosen word: its index in `chosen`, and the characters either side."""
        indexes = np.full(len(self.words) + 1, -1, np.int32)
        indexes[chosen] = np.arange(len(chosen))
        owners = indexes.take(self.owners)
        found = np.flatnonzero(owners >= 0)
        return owners[found], *neighbours_of(self.uses[found])


def neighbours_of(uses: Spans) -> tuple[Points, Points]:
    """The character before and after each span; 0 at the text's edge."""
    before = uses.points.take(uses.starts - 1, mode="clip") * (uses.starts > 0)
    after = uses.points.take(uses.ends, mode="clip") * (uses.ends < len(uses.points))
    return before, after


def is_han(words: Spans) -> Flags:
    found: Flags = (kinds().take(words.firsts) == HAN) & (kinds().take(words.lasts) == HAN)
    return found


def gather(tokens: Spans) -> Candidates:
    han = is_han(tokens)
    firsts = np.flatnonzero(han)
    starts, ends = [tokens.starts[firsts]], [tokens.ends[firsts]]
    han = np.append(han, False)
    for size, longest in _LONGEST_RUNS.items():
        firsts = firsts[han[firsts + size - 1]]
        run_starts, run_ends = tokens.starts[firsts], tokens.ends[firsts + size - 1]
        short = np.flatnonzero(run_ends - run_starts <= longest)
        firsts = firsts[short]
        starts.append(run_starts[short])
        ends.append(run_ends[short])
    uses = Spans(tokens.points, np.concatenate(starts), np.concatenate(ends))
    words, owners = intern(uses)
    as_token = np.bincount(owners[: len(starts[0])], minlength=len(words))
    counts = np.bincount(owners, minlength=len(words))
    kept = (as_token > 0) | (counts >= FEWEST_USES)
    renumbered = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
    return Candidates(
        words[kept], as_token[kept], counts[kept], uses, renumbered.take(owners), len(starts[0])
    )


def neighbour_counts(owners: Ints, neighbours: Points) -> tuple[Ints, Ints]:
    """How often each word has each neighbour: the word and the count, for every such pair."""
    pairs = np.sort(owners.astype(np.int64) << 32 | neighbours)
    heads = np.flatnonzero(run_heads(pairs))
    return pairs[heads] >> 32, np.diff(heads, append=len(pairs))
