"""Many short strings held as ranges of one array of code points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zhdb.base.arrays import BOUNDARY, Flags, Ints, Points, Stream, pieces, ranges
from zhdb.text.characters import folded, is_spelled, to_points, to_text

_SEPARATOR = "\n"  # no word holds one


@dataclass
class Spans:
    points: Points
    starts: Ints
    ends: Ints

    def __post_init__(self) -> None:
        # One type halves the memory of a large book, and the kernels are compiled only once.
        self.starts, self.ends = np.asarray(self.starts, np.int32), np.asarray(self.ends, np.int32)

    @classmethod
    def of(cls, words: Sequence[str]) -> "Spans":
        points = to_points(_SEPARATOR.join([*words, ""]))
        ends = np.flatnonzero(points == ord(_SEPARATOR))
        return cls(points, np.append(0, ends + 1)[:-1], ends)

    @classmethod
    def between(cls, points: Points, ends: Ints) -> "Spans":
        """Spans that follow one another with no gap."""
        edges = np.append(np.int32(0), ends)
        return cls(points, edges[:-1], edges[1:])

    @classmethod
    def chain(cls, *parts: "Spans") -> "Spans":
        """The strings of all of them, in an array of their own."""
        packed = [part.packed() for part in parts]
        lengths = np.concatenate([part.lengths for part in packed])
        ends = np.cumsum(lengths + 1) - 1
        return cls(np.concatenate([part.points for part in packed]), ends - lengths, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Ints | Flags) -> "Spans":
        indexes = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen
        return Spans(self.points, self.starts.take(indexes), self.ends.take(indexes))

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    @property
    def firsts(self) -> Points:
        return self.points.take(self.starts)

    @property
    def lasts(self) -> Points:
        return self.points.take(self.ends - 1)

    def folded(self, table: Points) -> "Spans":
        """The same ranges, with each character looked up in `table`."""
        return Spans(folded(self.points, table), self.starts, self.ends)

    def packed(self) -> "Spans":
        """The same strings in an array of their own, each followed by a line break."""
        lengths = self.lengths
        ends = (lengths + 1).cumsum() - 1
        is_packed = np.array_equal(ends, self.ends) and len(ends) + lengths.sum() == len(
            self.points
        )
        if is_packed and np.all(self.points.take(ends) == ord(_SEPARATOR)):
            return self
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
    """Turns a stream of word ids into the stream of the words' letters and digits."""

    def __init__(self, words: Spans, ids: Ints) -> None:
        counted = is_spelled(words.points)
        running = np.append(1, 1 + np.cumsum(counted))
        self._letters = np.append(np.uint32(BOUNDARY), words.points[counted])
        self._starts, self.lengths = np.zeros((2, ids.max(initial=0) + 1), np.int32)
        self._starts[ids] = running[words.starts]
        self.lengths[ids] = running[words.ends] - running[words.starts]
        self.lengths[BOUNDARY] = 1

    def spell(self, stream: Stream) -> Stream:
        letters, done = np.empty(self.size(stream), np.uint32), 0
        for piece in pieces(stream):
            places = ranges(self._starts.take(piece), self.lengths.take(piece))
            self._letters.take(
                places, out=letters[done : (done := done + len(places))], mode="clip"
            )
        return letters

    def size(self, stream: Stream) -> int:
        """The length of its spelling, with the boundaries."""
        return sum(int(self.lengths.take(piece).sum()) for piece in pieces(stream))

    def count_letters(self, stream: Stream) -> int:
        return self.size(stream) - (len(stream) - int(np.count_nonzero(stream)))
