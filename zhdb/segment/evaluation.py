"""Scoring a segmentation against one that is taken as right."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from zhdb.dictionary.lexicon import Lexicon
from zhdb.rows import Evaluation
from zhdb.text.characters import DIGIT, kinds
from zhdb.text.spans import Spans


class Sentence(NamedTuple):
    text: str
    words: list[str]


def _extents(tokens: Iterable[str]) -> list[tuple[int, int]]:
    """Where each token starts and ends among the characters that are not white space."""
    ends = np.cumsum([len("".join(token.split())) for token in tokens]).tolist()
    return list(zip([0, *ends], ends, strict=False))


def score(name: str, tokens: list[str], gold: list[str], lexicon: Lexicon) -> Evaluation:
    """A token is right if both its ends are. Punctuation counts, as in the SIGHAN bakeoffs."""
    proposed = {(start, end) for start, end in _extents(tokens) if start < end}
    is_right = np.array([extent in proposed for extent in _extents(gold)])
    words = Spans.of(gold)
    is_unknown = ~lexicon.lists(words) & (words.count(kinds()[words.points] >= DIGIT) > 0)
    right = int(is_right.sum())
    return Evaluation(
        name,
        precision=right / max(len(proposed), 1),
        recall=right / len(gold),
        f1=2 * right / (len(proposed) + len(gold)),
        unknown_recall=float(is_right[is_unknown].mean()) if is_unknown.any() else None,
        words=len(gold),
        unknown=int(is_unknown.sum()),
    )
