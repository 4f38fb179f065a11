"""The one interface to every segmenter."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from zhdb.base.arrays import Ints, Points
from zhdb.base.jit import kernel, specialised
from zhdb.base.threads import in_blocks, map_ahead, without_collecting
from zhdb.segment.atoms import join_atoms
from zhdb.text.characters import NEWLINE, SPACE, kinds, to_points, to_text
from zhdb.text.intern import intern
from zhdb.text.spans import Spans
from zhdb.text.tokenized import Learned

_LINE_FEED = ord("\n")
_LONG_TEXT = 10_000
_CHARS_PER_PIECE = 1 << 18


class Segmenter:
    """Cuts text with the dictionary as it was when this was made. Threads may share one.

    Most segmenters are just a `decoder`, which takes code points and then `tables`, and returns
    the position after each token. One that learns from books overrides the last three methods.
    """

    def __init__(self, decoder: Callable[..., Ints], *tables: object) -> None:
        self._decoder, self._tables = decoder, tables
        self._find_ends = specialised(decoder, to_points(""), *tables)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_find_ends"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Segmenter.__init__(self, self._decoder, *self._tables)

    def with_tables(self, *tables: object) -> "Segmenter":
        """A plain segmenter with this one's decoder, and other tables of the same types."""
        other = Segmenter(self._find_ends, *tables)  # which is specialised already
        other._decoder = self._decoder
        return other

    def cut(self, text: str) -> list[str]:
        """The tokens of `text`, punctuation and white space included: they join back into it."""
        if len(text) < _LONG_TEXT:
            start, ends = 0, self.token_ends(to_points(text)).tolist()
            return [text[start : (start := end)] for end in ends]
        return _strings(text, *intern(self.tokens(to_points(text))))

    def cut_many(self, texts: Iterable[str]) -> list[list[str]]:
        """The same as `cut` on each, and for short texts several times as fast."""

        def cut_joined(some: list[str]) -> tuple[str, Spans, Ints, Ints]:
            points = to_points(text := "\n".join([*some, ""]))
            breaks = np.cumsum(np.fromiter(map(len, some), np.int64, len(some)) + 1)
            is_end = np.zeros(len(points) + 1, np.bool_)
            is_end[self.token_ends(points)] = is_end[breaks - 1] = is_end[breaks] = True
            ends = np.flatnonzero(is_end[1:]) + 1
            return text, *intern(Spans.between(points, ends)), np.searchsorted(ends, breaks)

        cut: list[list[str]] = []
        pieces = in_blocks([texts] if isinstance(texts, str) else texts, len, _CHARS_PER_PIECE)
        with without_collecting():
            for text, types, numbers, breaks in map_ahead(cut_joined, pieces):
                tokens, start = _strings(text, types, numbers), -1
                cut += [tokens[start + 1 : (start := end)] for end in breaks.tolist()]
        return cut

    def tokens(self, points: Points) -> Spans:
        return Spans.between(points, self.token_ends(points))

    def token_ends(self, points: Points) -> Ints:
        return join_atoms(points, self._find_ends(points, *self._tables))

    def cut_lines(self, text: str, delimiter: str = " ") -> Iterator[str]:
        """`text` with `delimiter` between tokens and no other white space but its line feeds.

        It comes in pieces of whole lines, which are cut on every core.
        """

        def cut_piece(piece: str) -> str:
            points = to_points(piece)
            ends = self.token_ends(points)
            return to_text(_delimit(points, ends, kinds(), to_points(delimiter)))

        return map_ahead(cut_piece, _pieces(text), len)

    def segment_book(self, points: Points) -> tuple[Spans, Callable[[Spans], set[Learned]]]:
        """A whole book's tokens, and a function that picks the learned words among their types."""
        return self.tokens(points), lambda types: set()

    def for_new_text(self, read_learned: Callable[[], Mapping[str, float]]) -> "Segmenter":
        """This segmenter, knowing each stored learned word and its highest share of a book."""
        return self

    def affected_by(self, edited: Sequence[str], old_total: int) -> Callable[[Points], bool]:
        """A test of whether an edit to these entries may have changed a book's tokens."""
        return lambda points: True  # a new total changes every word's probability


def _strings(text: str, types: Spans, numbers: Ints) -> list[str]:
    """Making a string costs more than finding it, so each distinct one is made once."""
    spans = zip(types.starts.tolist(), types.ends.tolist(), strict=True)
    tokens: list[str] = np.array([text[a:b] for a, b in spans], object).take(numbers).tolist()
    return tokens


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHARS_PER_PIECE) + 1 or len(text)
        yield text[start:end]
        start = end


@kernel
def _delimit(points: Points, ends: Ints, kinds: Ints, delimiter: Points) -> Points:
    """`points` with `delimiter` between the tokens of each line, less the tokens that are blank."""
    delimited = np.empty(len(points) + len(ends) * len(delimiter), np.uint32)
    size, start, in_line = 0, 0, False
    for end in ends:
        if points[end - 1] == _LINE_FEED:
            delimited[size], size, in_line = _LINE_FEED, size + 1, False
        elif not SPACE <= kinds[points[start]] <= NEWLINE:
            for index in range(len(delimiter) * in_line):
                delimited[size], size = delimiter[index], size + 1
            for position in range(start, end):
                delimited[size], size = points[position], size + 1
            in_line = True
        start = end
    return delimited[:size]
