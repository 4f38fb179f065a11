"""The five segmenters, each a choice of tables for the same passes."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from zhdb.base.arrays import Floats, Ints, Points
from zhdb.base.jit import kernel, specialised
from zhdb.base.threads import map_ahead
from zhdb.dictionary.jieba_data import HAN_FIRST, HAN_LAST
from zhdb.dictionary.lexicon import UNLISTED, Language, Lexicon
from zhdb.segment import adaptive, passes
from zhdb.segment.model import Model
from zhdb.text.characters import DIGIT, NEWLINE, SPACE, kinds, plain_forms, to_points, to_text
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

_LINE_FEED = ord("\n")
_LONG_TEXT = 10_000
_CHARS_PER_PIECE = 1 << 18
_TIE_MARGIN = 1e-9  # far above rounding error, and far below any real difference in probability


class Segmenter:
    """Cuts text with the dictionary as it was when this was made. Threads may share one."""

    def __init__(self, find_ends: Callable[..., Ints], *tables: object) -> None:
        self._find_ends, self._tables = find_ends, tables

    def cut(self, text: str) -> list[str]:
        """The tokens of `text`, punctuation and white space included: they join back into it."""
        if len(text) < _LONG_TEXT:
            start, ends = 0, self._find_ends(to_points(text), *self._tables).tolist()
            return [text[start : (start := end)] for end in ends]
        # Making a string costs more than finding it, so each distinct one is made once.
        types, numbers = intern(self.tokens(to_points(text)))
        strings = [
            text[a:b] for a, b in zip(types.starts.tolist(), types.ends.tolist(), strict=True)
        ]
        tokens: list[str] = np.array(strings, object).take(numbers).tolist()
        return tokens

    def tokens(self, points: Points) -> Spans:
        return Spans.between(points, self._find_ends(points, *self._tables))

    def cut_lines(self, text: str, delimiter: str = " ") -> Iterator[str]:
        """`text` with `delimiter` between tokens and no other white space but its line feeds.

        It comes in pieces of whole lines, which are cut on every core.
        """

        def cut_piece(piece: str) -> str:
            points = to_points(piece)
            ends = self._find_ends(points, *self._tables)
            return to_text(_delimit(points, ends, kinds(), to_points(delimiter)))

        return map_ahead(cut_piece, _pieces(text), len)


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHARS_PER_PIECE) + 1 or len(text)
        yield text[start:end]
        start = end


def from_model(model: Model) -> Segmenter:
    tables = model.arguments()
    return Segmenter(specialised(passes.cut_points, to_points(""), *tables), *tables)


def make_segmenter(name: str, lexicon: Lexicon, language: Language) -> Segmenter:
    """`adaptive` comes untaught: see `adaptive.teach` and `adaptive.learn`."""
    if name == "spaces":
        return Segmenter(_cut_at_spaces, lexicon)
    if name == "adaptive":
        return from_model(adaptive.untaught_model(lexicon, language))
    if name == "jieba":
        return from_model(jieba_model(lexicon, language))
    return from_model(maxprob_model(lexicon) if name == "maxprob" else _maxmatch_model(lexicon))


def jieba_model(lexicon: Lexicon, language: Language) -> Model:
    # jieba looks for words only in runs of these characters; the rest fold to 0.
    symbols = np.zeros(HAN_LAST + 1, np.uint32)
    in_blocks = [ord(c) for c in map(chr, range(128)) if c.isalnum() or c in "+#&._%-"]
    symbols[in_blocks] = in_blocks
    symbols[HAN_FIRST:] = np.arange(HAN_FIRST, HAN_LAST + 1)
    total, _, surplus = lexicon.totals.tolist()
    log_total = math.log(max(total + surplus, 1))
    weights = _logarithms(lexicon.frequencies) - log_total
    return Model(symbols, lexicon.trie, weights, -log_total, markov=language.markov)


def maxprob_model(lexicon: Lexicon) -> Model:
    total, entry_count, _ = lexicon.totals.tolist()
    log_total = math.log(max(total + entry_count, 1))
    weights = _logarithms(lexicon.frequencies + 1) - log_total
    return Model(plain_forms(), lexicon.trie, weights, -log_total, _TIE_MARGIN)


def _maxmatch_model(lexicon: Lexicon) -> Model:
    # Every route scores 0, so the rule for ties decides: the longer first word.
    weights = np.where(lexicon.frequencies == UNLISTED, -np.inf, 0.0)
    return Model(plain_forms(), lexicon.trie, weights, 0.0)


def _cut_at_spaces(points: Points, lexicon: Lexicon) -> Ints:
    """Punctuation ends a word too, unless the dictionary lists what stands between the spaces."""
    is_end = passes.cut_at_spaces(points, kinds())
    point_kinds = kinds().take(points)
    edges = np.flatnonzero((point_kinds == SPACE) | (point_kinds == NEWLINE))
    chunks = Spans(
        plain_forms().take(points), np.append(0, edges + 1), np.append(edges, len(points))
    )
    letters = chunks.count(point_kinds >= DIGIT)
    chunks = chunks[(letters > 0) & (letters < chunks.lengths)]
    listed = chunks[lexicon.lists(chunks)]
    for start, end in zip(listed.starts.tolist(), listed.ends.tolist(), strict=True):
        is_end[start : end - 1] = False
    return np.flatnonzero(is_end).astype(np.int32) + 1


@kernel
def _logarithms(values: Ints) -> Floats:
    """libm's logarithm, which jieba uses. NumPy's may differ in the last bit and break a tie."""
    result = np.empty(len(values))
    for index in range(len(values)):
        result[index] = math.log(values[index]) if values[index] > 0 else -np.inf
    return result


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
