"""What `adaptive` knows of the common language, from `data/`. It is the same for every book.

`training/` rebuilds the fitted files: the rates, the contexts and the classifier.
"""

from importlib import resources
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Floats
from zhdb.dictionary.trie import Trie, build_trie, by_number
from zhdb.text.characters import to_points
from zhdb.text.spans import Spans

BEFORE, AFTER = range(2)
CONTEXT_ROWS = 0xA001  # row 0 is for what is not Han, and the last for every Han character beyond
PER_BILLION = 1e9


class Common(NamedTuple):
    rate_codes: NDArray[np.int32]  # a trie of strings that many novels use
    rate_cells: NDArray[np.int32]
    rates: Floats  # of each, as a share of a novel's tokens
    # For each character, BEFORE or AFTER a name: the log of how much likelier it is than elsewhere.
    contexts: Floats

    def rates_of(self, words: Spans) -> Floats:
        return by_number(self.rates, Trie(self.rate_codes, self.rate_cells).find(words), 0.0)


def read_data(name: str) -> str:
    """A file's text, less the comments at its top."""
    text = resources.files(__package__).joinpath("data", name).read_text("utf-8")
    while text.startswith("#"):
        text = text.partition("\n")[2]
    return text


def labelled_words() -> list[str]:
    return read_data("words.txt").split()


def labelled_phrases() -> list[list[str]]:
    """Each as its parts."""
    return [phrase.split("/") for phrase in read_data("phrases.txt").split()]


def compile_common() -> Common:
    rows = [line.split() for line in read_data("rates.txt").splitlines()]
    strings = Spans.of([string for row in rows for string in row[1:]])
    rates = np.array([int(row[0]) / PER_BILLION for row in rows for _ in row[1:]])
    fields = read_data("contexts.txt").split()
    contexts = np.zeros((CONTEXT_ROWS, 2), np.float32)
    contexts[to_points("".join(fields[0::3]))] = np.array([fields[1::3], fields[2::3]], float).T
    return Common(*build_trie(strings, rates), rates, contexts)
