"""The five segmenters, each a choice of tables for the same passes."""

import math
from collections.abc import Callable

import numpy as np

from zhdb.arrays import Flags, Ints, Points
from zhdb.segment import adaptive, passes
from zhdb.segment.jieba_data import HAN_FIRST, HAN_LAST
from zhdb.segment.lexicon import UNLISTED, Language, Lexicon
from zhdb.segment.model import Model, tokens_at
from zhdb.segment.trie import NO_WORD
from zhdb.text.characters import DIGIT, NEWLINE, SPACE, kinds, plain_forms, to_points, to_text
from zhdb.text.spans import Spans

_TIE_MARGIN = 1e-9  # far above rounding error, and far below any real difference in probability


class Segmenter:
    """Cuts text with the dictionary as it was when the segmenter was made. Threads may share one."""

    def __init__(self, find_ends: Callable[..., Flags], *tables: object) -> None:
        self._find_ends, self._tables = find_ends, tables

    def cut(self, text: str) -> list[str]:
        """The tokens of `text`, punctuation and white space included: they join back into it."""
        if not text:
            return []
        points = to_points(text)
        separator = "\0" if "\0" not in text else _unused_character(text)
        separated = passes.separate(points, self._find_ends(points, *self._tables), ord(separator))
        return to_text(separated).split(separator)

    def tokens(self, points: Points) -> Spans:
        return tokens_at(points, self._find_ends(points, *self._tables))

    def cut_lines(self, text: str, delimiter: str = " ") -> str:
        """`text` with `delimiter` between the tokens of each line, and no other white space."""
        points = to_points(text)
        is_end = self._find_ends(points, *self._tables)
        return to_text(passes.delimit(points, is_end, kinds(), to_points(delimiter)))


def _unused_character(text: str) -> str:
    used = set(text)
    return next(character for character in map(chr, range(0x110000)) if character not in used)


def from_model(model: Model) -> Segmenter:
    return Segmenter(passes.cut_points, *model.arguments())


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
    weights = passes.logarithms(lexicon.frequencies) - log_total
    return Model(symbols, lexicon.trie, weights, -log_total, markov=language.markov)


def maxprob_model(lexicon: Lexicon) -> Model:
    total, entry_count, _ = lexicon.totals.tolist()
    log_total = math.log(max(total + entry_count, 1))
    weights = passes.logarithms(lexicon.frequencies + 1) - log_total
    return Model(plain_forms(), lexicon.trie, weights, -log_total, _TIE_MARGIN)


def _maxmatch_model(lexicon: Lexicon) -> Model:
    # Every route scores 0, so the rule for ties decides: the longer first word.
    weights = np.where(lexicon.frequencies == UNLISTED, -np.inf, 0.0)
    return Model(plain_forms(), lexicon.trie, weights, 0.0)


def whole_frequencies(words: Spans, lexicon: Lexicon) -> Ints:
    """For each word, a frequency at which it beats every way to split it, with some to spare."""
    model = maxprob_model(lexicon)
    frequencies = np.ones(len(words), np.int64)
    long = np.flatnonzero(words.lengths > 1)
    parts = model.parts(words[long])
    by_chance = parts.total(np.maximum(model.listed_weights(parts.tokens), model.unknown_weight))
    frequencies[long] += (1.5 * np.exp(by_chance - model.unknown_weight)).astype(np.int64)
    return frequencies


def _cut_at_spaces(points: Points, lexicon: Lexicon) -> Flags:
    """Punctuation ends a word too, unless the dictionary lists what stands between the spaces."""
    is_end = passes.cut_at_spaces(points, kinds())
    point_kinds = kinds().take(points)
    edges = np.flatnonzero((point_kinds == SPACE) | (point_kinds == NEWLINE))
    chunks = Spans(plain_forms().take(points), np.append(0, edges + 1), np.append(edges, len(points)))
    letters = chunks.count(point_kinds >= DIGIT)
    chunks = chunks[(letters > 0) & (letters < chunks.lengths)]
    numbers = lexicon.trie.find(chunks)
    listed = chunks[(numbers != NO_WORD) & (lexicon.frequencies[numbers] != UNLISTED)]
    for start, end in zip(listed.starts.tolist(), listed.ends.tolist(), strict=True):
        is_end[start : end - 1] = False
    return is_end
