"""Held-out entropy: how well the stored text predicts a part of itself, or a new text."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import BOUNDARY, Floats, Stream
from zhdb.base.progress import notes
from zhdb.base.threads import map_ahead
from zhdb.parameters import UNITS
from zhdb.query.streams import Streams
from zhdb.rows import Bound, Entropy
from zhdb.stats import held_out, mixture
from zhdb.stats.held_out import CrossEntropy, Predictions, Split
from zhdb.stats.repeats import repeated_words
from zhdb.text.tokenized import Analysis

BOUND_ORDERS = {"word": 3, "char": 5}  # on novels, higher ones gain under 0.01 bits

_CURVE_STEPS = (4, 16, 64)
_MOST_IN_PARALLEL = 20_000_000  # characters. Beyond this, memory is scarcer than time


def with_new_text(streams: Streams, analysis: Analysis) -> tuple[Streams, Stream]:
    """`streams` with the text's new words added, and the text as a stream of their ids."""
    ids = dict(streams.ids)
    new_ids = np.array([ids.setdefault(word, len(ids) + 1) for word in analysis.words.strings()])
    return Streams(list(ids), streams.samples), analysis.tokenized.with_ids(new_ids).stream


class Findings(NamedTuple):
    """Where the text is too short, there are no figures."""

    repeated: int  # characters that were left out
    figures: dict[str, list[CrossEntropy]]  # by unit, for each order
    bound: Bound | None
    curve: list[tuple[int, float]]  # characters of training text, and held-out bits for each


class Experiment:
    """A text divided for training and testing. Both units predict the same text.

    Every long passage that has come before is left out: a model that has seen the very passage
    predicts it for nothing, and copies spoil its smoothing.
    """

    def __init__(self, streams: Streams, index: int, new_text: Stream | None = None) -> None:
        """It takes over the sample at `index`."""
        words = streams.take(index)
        self._spans, self._speller = streams.spans, (speller := streams.speller)
        both = words if new_text is None else np.concatenate([words, new_text])
        is_repeat = repeated_words(both)
        self._repeated = speller.count_letters(both[is_repeat])
        both = np.where(is_repeat, np.uint32(BOUNDARY), both)
        letters = speller.lengths.copy()
        letters[BOUNDARY] = 0
        if new_text is None:
            self._text = held_out.split(both, letters)
        else:
            self._text = held_out.split_before(both[: len(words)], both[len(words) :], letters)
        self._chars = speller.count_letters(self._text.test)
        self._is_long = new_text is not None or speller.count_letters(both) >= held_out.FEWEST_CHARS

    def run(
        self,
        orders: Mapping[str, int],
        tick: Callable[[], None],
        has_bound: bool = False,
        has_curve: bool = False,
    ) -> Findings:
        """Once only. `orders` has the highest for each unit; a bound needs `BOUND_ORDERS`."""
        found = Findings(self._repeated, {}, None, [])
        if not self._is_long or not self._chars:
            return found
        for unit in (unit for unit in UNITS if unit in orders):
            if unit == "char":
                self._spell()
            found.figures[unit] = []
            for predicted in self._predict(unit, self._text, range(1, orders[unit] + 1)):
                found.figures[unit].append(
                    self._figure(held_out.by_block(self._text, predicted.logs))
                )
                tick()
            if has_bound and unit == "word":
                by_words = mixture.by_clause(self._text, predicted.logs)[0]
        if has_bound:
            found = found._replace(bound=self._bound(predicted, by_words, found))
        if has_curve:
            found.curve.extend(self._curve(found.figures["char"]))
        return found

    def _spell(self) -> None:
        """The words are let go, since both units at once would take much memory."""
        stream, edges, preceding = self._text
        places = np.unique([0, *edges, *preceding])
        moved = np.cumsum([0, *(self._speller.size(stream[a:b]) for a, b in pairwise(places))])
        edges, preceding = (moved[np.searchsorted(places, some)] for some in (edges, preceding))
        self._text = Split(self._speller.spell(stream), edges, preceding)

    def _predict(self, unit: str, text: Split, orders: range) -> Iterator[Predictions]:
        if unit == "word":
            spans = self._spans
            base = held_out.spelled_base(text, spans.points, spans.starts, spans.lengths)
        else:
            base = held_out.character_base(text.stream)
        return held_out.predict(text.stream, int(text.edges[0]), base, orders)

    def _figure(self, block_logs: Floats) -> CrossEntropy:
        tokens = held_out.by_block(self._text, self._text.test != BOUNDARY)
        return held_out.cross_entropy(block_logs, tokens, self._chars)

    def _bound(self, model: Predictions, by_words: Floats, found: Findings) -> Bound:
        by_chars, blocks = mixture.by_clause(self._text, mixture.with_caches(self._text, model))
        logs = mixture.with_words(by_chars, by_words, blocks)
        mixed = self._figure(np.bincount(blocks, logs, len(self._text.preceding)))
        singles = [figure.per_char for figures in found.figures.values() for figure in figures]
        return Bound(None, mixed.per_char, mixed.low, mixed.high, min(singles), self._chars)

    def _curve(self, figures: list[CrossEntropy]) -> Iterator[tuple[int, float]]:
        """Of the character model of the highest order."""
        order = len(figures)

        def point(one_in: int) -> tuple[int, float]:
            text = held_out.with_less_training(self._text, one_in)
            (predicted,) = self._predict("char", text, range(order, order + 1))
            size = int(np.count_nonzero(text.stream)) - self._chars
            return size, self._figure(held_out.by_block(text, predicted.logs)).per_char

        is_large = len(self._text.stream) > _MOST_IN_PARALLEL
        points = reversed([*(map if is_large else map_ahead)(point, _CURVE_STEPS)])
        yield from (point for point in points if point[0] >= held_out.FEWEST_CHARS)
        yield int(np.count_nonzero(self._text.stream)) - self._chars, figures[-1].per_char


def with_figures(rows: list[Entropy], found: Findings) -> list[Entropy]:
    def added(row: Entropy) -> Entropy:
        if not found.figures:
            return replace(row, held_out_repeated=found.repeated)
        figure = found.figures[row.unit][row.n - 1]
        return replace(
            row,
            held_out=figure.per_token,
            held_out_repeated=found.repeated,
            held_out_low=figure.low,
            held_out_high=figure.high,
            held_out_per_char=figure.per_char,
            held_out_perplexity=2**figure.per_token if figure.per_token < 1024 else None,
        )

    return list(map(added, rows))


def note_findings(findings: list[Findings]) -> None:
    if repeated := sum(found.repeated for found in findings):
        notes.info(
            f"The held-out figures leave out {repeated:,} characters that repeat earlier passages."
        )
    if not all(found.figures for found in findings):
        notes.info("There is too little text to hold any out.")
