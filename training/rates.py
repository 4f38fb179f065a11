"""rates.txt: how often ordinary fiction uses each common word and phrase."""

import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from corpus import DATA, default_tables, read_novels

from zhdb.segment.adaptive.candidates import AS_TOKENS, find_candidates
from zhdb.segment.adaptive.common import PER_BILLION
from zhdb.segment.adaptive.segmenter import common_model
from zhdb.segment.lattice import NO_SPLITS
from zhdb.text.characters import HAN, kinds, to_points

# The books that use a string most are left out of its rate, so that 宋江 is no common word.
_BOOKS_LEFT_OUT = 3
_FEWEST_BOOKS = 6
_LOWEST_RATE = 2.5e-6
_STEPS_PER_DOUBLING = 4


def build(folder: Path) -> None:
    """Starts from the dictionary alone, and then counts once more with the first estimate."""
    _write({"的": 0.03})
    for _ in range(2):
        _write(_estimate(folder))


def _estimate(folder: Path) -> dict[str, float]:
    tables, by_string, sizes = default_tables(), defaultdict(list), []
    model = common_model(tables)
    unsplit = model._replace(listed=model.listed._replace(splits=NO_SPLITS))
    for text in read_novels(folder).values():
        points = to_points(text)
        is_han, tokens = kinds().take(points) == HAN, unsplit.tokens(points)
        counts = Counter(tokens[is_han.take(tokens.starts)].strings())
        sizes.append(counts.total())
        # A run of tokens, such as 两人, counts as the string that it is.
        runs, behaviour = find_candidates(tokens, is_han, tables.language.common.contexts)
        is_unlisted = model.listed.weights_of(runs) == -np.inf
        for run, count in zip(
            runs[is_unlisted].strings(), behaviour[is_unlisted, AS_TOKENS], strict=True
        ):
            counts[run] = int(count)
        for string, count in counts.items():
            by_string[string].append((count / sizes[-1], count, sizes[-1]))
    rates = {}
    for string, books in by_string.items():
        if len(books) >= _FEWEST_BOOKS:
            books.sort(reverse=True)
            size = sum(sizes) - sum(size for *_, size in books[:_BOOKS_LEFT_OUT])
            rates[string] = sum(count for _, count, _ in books[_BOOKS_LEFT_OUT:]) / size
    return {string: rate for string, rate in rates.items() if rate >= _LOWEST_RATE}


def _write(rates: dict[str, float]) -> None:
    by_step = defaultdict(list)
    for string, rate in sorted(rates.items()):
        by_step[round(_STEPS_PER_DOUBLING * math.log2(rate * PER_BILLION))].append(string)
    lines = [
        f"{round(2 ** (step / _STEPS_PER_DOUBLING))} {' '.join(strings[at : at + 40])}\n"
        for step, strings in sorted(by_step.items(), reverse=True)
        for at in range(0, len(strings), 40)
    ]
    header = "# A rate for each billion tokens of fiction, then the strings that have it. Fitted.\n"
    (DATA / "rates.txt").write_text(header + "".join(lines), "utf-8")
