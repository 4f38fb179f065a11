"""Patterns, collocations and Delta, beside what a script would use on ready-made tokens."""

import re
import warnings
from collections.abc import Callable
from itertools import chain, groupby
from pathlib import Path

from qhchina.analytics.collocations import find_collocates
from qhchina.analytics.stylometry import Stylometry
from timing import alternate_calls, compare

from zhdb import Corpus

GAP = '"把" []{1,4} "了"'
NODE = "心里"

_PLAIN = re.compile(r"(?<!\S)把(?: \w+){1,4} 了(?!\S)")
_TUNED = re.compile(r"把(?<!\S把)(?: \w+){1,4} 了(?!\S)")  # `re` can skip to a literal start


def in_process(store: Path, repeats: int) -> None:
    corpus, known, lines = Corpus(store), dict[str, str](), []
    clauses: dict[str, list[list[str]]] = {}
    for book in corpus.books():
        for tokens in corpus.paragraphs(book.name):
            lines.append(" ".join(tokens))
            runs = groupby(map(known.setdefault, tokens, tokens), lambda token: token[0].isalnum())
            clauses.setdefault(book.name, []).extend([*run] for is_word, run in runs if is_word)
    text, every_clause = "\n".join(lines), list(chain(*clauses.values()))
    books = {name: [list(chain(*some))] for name, some in clauses.items()}

    def delta() -> object:
        model = Stylometry(100, distance="burrows_delta")
        with warnings.catch_warnings(action="ignore"):
            model.fit_transform(books)
        return model.distance_matrix()

    # The segmented text does not show where a space ended a clause.
    if abs(len(corpus.kwic(GAP, cql=True, limit=None)) / len(_PLAIN.findall(text)) - 1) > 0.1:
        raise SystemExit("CQL and re disagree")
    calls: dict[str, Callable[[], object]] = {
        "CQL": lambda: corpus.kwic(GAP, cql=True),
        "CQL, a new Corpus": lambda: Corpus(store).kwic(GAP, cql=True),
        "re": lambda: _PLAIN.findall(text),
        "re, tuned": lambda: _TUNED.findall(text),
    }
    timings = alternate_calls(calls, 3 * repeats)
    compare(timings, "CQL", "re", 0.1)
    compare(timings, "CQL", "re, tuned", 0.1)
    calls = {
        "collocations": lambda: corpus.collocations(NODE),
        "qhchina's collocations": lambda: find_collocates(every_clause, NODE, horizon=5),
        "compare": corpus.compare,
        "qhchina's compare": delta,
    }
    timings = alternate_calls(calls, repeats)
    for name in ("collocations", "compare"):
        compare(timings, name, f"qhchina's {name}", 0.5)
