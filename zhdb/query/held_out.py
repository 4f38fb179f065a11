"""Held-out entropy: how well the stored text predicts a part of itself, or a new text."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from zhdb.base.arrays import BOUNDARY, Ints, Stream
from zhdb.query.streams import Streams
from zhdb.rows import Entropy
from zhdb.stats import held_out
from zhdb.stats.held_out import CrossEntropy, Sample
from zhdb.stats.repeats import repeated_words
from zhdb.text.tokenized import Analysis


def with_new_text(streams: Streams, analysis: Analysis) -> tuple[Streams, Stream]:
    """`streams` with the text's new words added, and the text as a stream of their ids."""
    ids = dict(streams.ids)
    new_ids = np.array([ids.setdefault(word, len(ids) + 1) for word in analysis.words.strings()])
    return Streams(list(ids), streams.samples), analysis.tokenized.with_ids(new_ids).stream


def without_repeats(
    streams: Streams, words: Stream, new_text: Stream | None
) -> tuple[Stream, Stream | None, int]:
    """Both less every long passage that has come before, and how many characters those had.

    A model that has seen the very passage predicts it for nothing, and copies spoil its smoothing.
    """
    both = words if new_text is None else np.concatenate([words, new_text])
    is_repeat = repeated_words(both)
    chars = int(streams.speller.lengths.take(both[is_repeat]).sum())
    both = np.where(is_repeat, np.uint32(BOUNDARY), both)
    return both[: len(words)], None if new_text is None else both[len(words) :], chars


def predict(
    streams: Streams, words: Stream, new_text: Stream | None, unit: str, max_order: int
) -> Iterator[CrossEntropy]:
    """For each order; nothing where the text is too short. Both units predict the same text."""

    def lengths(stream: Stream) -> Ints:
        return np.where(stream == BOUNDARY, 0, streams.speller.lengths.take(stream))

    if new_text is not None:
        train, test, blocks = words, new_text, held_out.blocks_of(lengths(new_text))
    else:
        train, test, blocks = held_out.split(words, lengths(words))
    if not test.any() or (new_text is None and lengths(words).sum() < held_out.FEWEST_CHARS):
        return iter(())
    chars = int(lengths(test).sum())
    if unit == "word":
        spans = streams.spans
        base = held_out.spelled_base(train, test, spans.points, spans.starts, spans.lengths)
    else:
        blocks = np.repeat(blocks, streams.speller.lengths[test])
        train, test = streams.speller.spell(train), streams.speller.spell(test)
        base = held_out.character_base(test)
    return held_out.cross_entropies(train, Sample(test, blocks, chars), base, max_order)


def with_figures(rows: list[Entropy], figures: list[CrossEntropy], repeated: int) -> list[Entropy]:
    if not figures:
        return [replace(row, held_out_repeated=repeated) for row in rows]
    return [
        replace(
            row,
            held_out=figure.per_token,
            held_out_repeated=repeated,
            held_out_low=figure.low,
            held_out_high=figure.high,
            held_out_per_char=figure.per_char,
            held_out_perplexity=2**figure.per_token if figure.per_token < 1024 else None,
        )
        for row, figure in zip(rows, figures, strict=True)
    ]
