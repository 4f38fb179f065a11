"""Many short strings held as ranges of one array of code points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zhdb.arrays import BOUNDARY, Flags, Ints, Points, Stream, ranges
from zhdb.text.characters import DIGIT, kinds, to_points, to_text

_SEPARATOR = "\n"  # no word holds one
_TOKENS_PER_STEP = 1 << 18  # keeps the index arrays in cache, and small for a large book


@dataclass(frozen=True)
class Spans:
    points: Points
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, words: Sequence[str]) -> "Spans":
        points = to_points(_SEPARATOR.join([*words, ""]))
        ends = np.flatnonzero(points == ord(_SEPARATOR))
        return cls(points, np.append(0, ends + 1)[:-1], ends)

    @classmethod
    def between(cls, points: Points, ends: Ints) -> "Spans":
        """Spans that follow one another with no gap."""
        edges = np.append(0, ends)
        return cls(points, edges[:-1], edges[1:])

    @classmethod
    def chain(cls, first: "Spans", second: "Spans") -> "Spans":
        """The strings of both, in an array of their own."""
        first, second = first.packed(), second.packed()
        return cls(
            np.append(first.points, second.points),
            np.append(first.starts, second.starts + len(first.points)),
            np.append(first.ends, second.ends + len(first.points)),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Ints | Flags) -> "Spans":
        return Spans(self.points, self.starts[chosen], self.ends[chosen])

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    @property
    def firsts(self) -> Points:
        return self.points[self.starts]

    @property
    def lasts(self) -> Points:
        return self.points[self.ends - 1]

    def packed(self) -> "Spans":
        """The same strings copied into an array of their own, each followed by a line break."""
        lengths = self.lengths
        ends = np.cumsum(lengths + 1) - 1
        points = self.points.take(ranges(self.starts, lengths + 1), mode="clip")
        points[ends] = ord(_SEPARATOR)
        return Spans(points, ends - lengths, ends)

    def strings(self) -> list[str]:
        return to_text(self.packed().points).split(_SEPARATOR)[:-1]

    def count(self, flags: Flags) -> Ints:
        """How many of each span's characters are flagged; `flags` runs beside `points`."""
        running = np.append(0, np.cumsum(flags))
        counts: Ints = running[self.ends] - running[self.starts]
        return counts


class Speller:
    """Turns a stream of words into the stream of their letters and digits.

    Word id i stands for `words[i - 1]`.
    """

    def __init__(self, words: Spans) -> None:
        counted = kinds()[words.points] >= DIGIT
        running = np.append(1, 1 + np.cumsum(counted))
        self._letters = np.append(np.uint32(BOUNDARY), words.points[counted])
        self._starts = np.append(0, running[words.starts])
        self.lengths = np.append(1, running[words.ends] - running[words.starts])

    def spell(self, stream: Stream) -> Stream:
        steps = np.split(stream, range(_TOKENS_PER_STEP, len(stream), _TOKENS_PER_STEP))
        return np.concatenate(
            [self._letters[ranges(self._starts[step], self.lengths[step])] for step in steps]
        )
