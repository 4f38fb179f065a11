"""`lm` and `score`: the Kneser-Ney model of a selection, written out or put to use."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import BOUNDARY, Floats, Stream, look_up, tally
from zhdb.base.jit import specialised
from zhdb.base.threads import map_ahead, without_collecting
from zhdb.errors import ConflictError
from zhdb.query.streams import load_streams
from zhdb.rows import Score
from zhdb.segment.lines import LineEncoder
from zhdb.stats import held_out
from zhdb.stats.backoff_model import Table, base_probability, score_texts
from zhdb.store.selection import Selection

_TEXTS_PER_PIECE = 2048
_USUAL_CHARS = 20


class Training(NamedTuple):
    stream: Stream  # it starts with a boundary
    tokens: list[str]  # in code-point order. Token i has the id i + 1


def training_text(connection: Connection, selection: Selection, unit: str) -> Training:
    streams = load_streams(connection, selection)
    stream = np.append(np.uint32(BOUNDARY), streams.take(0))
    stream = stream if unit == "word" else streams.speller.spell(stream)
    ids = np.flatnonzero(tally(stream)).tolist()
    if not ids:
        raise ConflictError("There is too little text to learn from. Add some with `zhdb ingest`.")
    named = sorted((streams.words[i - 1] if unit == "word" else chr(i), i) for i in ids)
    numbers = np.zeros(ids[-1] + 1, np.uint32)
    numbers[[i for _, i in named]] = np.arange(1, len(ids) + 1)
    return Training(look_up(numbers, stream), [token for token, _ in named])


class LanguageModel:
    """A snapshot: later changes to the store do not reach it. Threads may share one."""

    def __init__(self, encoder: LineEncoder, table: Table) -> None:
        self._encoder, self._table = encoder, table
        self._score = specialised(score_texts, *encoder.encode([""]), table)

    def score(self, text: str) -> Score:
        ((tokens, bits, unknown),) = self._scores([text]).tolist()
        return _row(1, text, int(tokens), bits, int(unknown))

    def score_many(self, texts: Iterable[str]) -> list[Score]:
        """The same as `score` on each, and faster."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        return _rows(
            texts,
            list(map_ahead(self._scores, _pieces(texts), lambda some: len(some) * _USUAL_CHARS)),
        )

    def _scores(self, texts: Sequence[str]) -> Floats:
        return self._score(*self._encoder.encode(texts), self._table)


def score_once(
    training: Training, order: int, encoder: LineEncoder, texts: list[str]
) -> list[Score]:
    """As `LanguageModel` would, without the memory that keeping every n-gram takes."""
    encoded = list(map_ahead(encoder.encode, _pieces(texts)))
    both = np.concatenate([training.stream, *(stream[1:] for stream, _ in encoded)])
    start, unknown = len(training.stream), len(training.tokens) + 1
    base = np.full(unknown + 1, math.log(base_probability(len(training.tokens))))
    (found,) = held_out.predict(both, start, base, range(order, order + 1), has_ends=True)
    sizes = np.concatenate([np.zeros(0, int), *(np.diff(ends, prepend=1) for _, ends in encoded)])
    owners = np.repeat(np.arange(len(texts)), sizes)
    columns = (-found.logs / math.log(2), both[start:] == unknown)
    sums = [np.bincount(owners, column, len(texts)) for column in columns]
    return _rows(texts, [np.column_stack([sizes, *sums])])


def _pieces(texts: list[str]) -> Iterator[list[str]]:
    return (texts[at : at + _TEXTS_PER_PIECE] for at in range(0, len(texts), _TEXTS_PER_PIECE))


def _rows(texts: list[str], scores: list[Floats]) -> list[Score]:
    tokens, bits, unknown = np.concatenate([np.zeros((0, 3)), *scores]).T
    columns = (tokens.astype(int).tolist(), bits.tolist(), unknown.astype(int).tolist())
    with without_collecting():
        return list(map(_row, count(1), texts, *columns))


def _row(line: int, text: str, tokens: int, bits: float, unknown: int) -> Score:
    return Score(line, tokens, bits, 2 ** (bits / tokens) if tokens else None, unknown, text)
