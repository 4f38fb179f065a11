"""jieba's data files. Its code is never imported: that prints warnings and reads a shared cache."""

import importlib.util
import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats

HAN_FIRST, HAN_LAST = 0x4E00, 0x9FD5
STATES = "BEMS"  # begin, end, middle, single; jieba breaks ties towards the later letter
IMPOSSIBLE = -3.14e100
TAG = np.dtype("S4")  # a part of speech: n, nr, nrfg

# Rows of the model, before those of the characters.
START_ROW, TRANSITION_ROW, EMISSION_ROW = 0, 1, 5


class Columns(NamedTuple):
    words: list[str]
    frequencies: list[int]
    tags: list[Any]  # a part of speech, or None


def is_tagged(tags: NDArray[np.bytes_], names: str) -> Flags:
    """Which parts of speech are among these. They are compared as integers, which is faster."""
    found: Flags = np.any(
        [tags.view(np.uint32) == tag for tag in np.array(names.split(" "), TAG).view(np.uint32)], 0
    )
    return found


def _folder() -> Path:
    spec = importlib.util.find_spec("jieba")
    assert spec is not None and spec.origin is not None, "jieba is a dependency"
    return Path(spec.origin).parent


def default_dictionary() -> Columns:
    fields = (_folder() / "dict.txt").read_text("utf-8").split()
    return Columns(fields[0::3], list(map(int, fields[1::3])), fields[2::3])


def hidden_markov_model() -> Floats:
    """Log probabilities, a column for each state: of starting, of each move, of each character."""
    starts, moves, emissions = (
        pickle.loads((_folder() / "finalseg" / f"prob_{name}.p").read_bytes())
        for name in ("start", "trans", "emit")
    )
    model = np.full((EMISSION_ROW + HAN_LAST - HAN_FIRST + 1, len(STATES)), IMPOSSIBLE)
    for column, state in enumerate(STATES):
        model[START_ROW, column] = starts[state]
        for row, previous in enumerate(STATES, TRANSITION_ROW):
            model[row, column] = moves[previous].get(state, IMPOSSIBLE)
        for character, weight in emissions[state].items():
            if HAN_FIRST <= ord(character) <= HAN_LAST:
                model[EMISSION_ROW + ord(character) - HAN_FIRST, column] = weight
    return model
