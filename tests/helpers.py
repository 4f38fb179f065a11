"""What the tests share: sample text, and references that owe nothing to zhdb's code."""

import math
import random
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
FICTION = ROOT / "tests" / "data" / "fiction.txt"  # written for these tests, and model-labelled
DATA = ROOT.parent / "shared" / "data"
ZHDB = [sys.executable, "-m", "zhdb"]

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the third-party test data is absent")

NGRAM_VIEWS = [f"{unit}_{n}grams" for unit in ("word", "char") for n in (1, 2, 3)]
ALL_VIEWS = [*NGRAM_VIEWS, "book_words", "books", "dictionary"]

# A dictionary small enough to compile at once and to reason about by hand.
TINY = {
    "他": 500,
    "她": 300,
    "我": 500,
    "你": 400,
    "的": 900,
    "了": 800,
    "来": 300,
    "去": 300,
    "看": 200,
    "说": 300,
    "道": 200,
    "笑": 100,
    "山": 60,
    "水": 60,
    "江": 20,
    "湖": 20,
    "江湖": 50,
    "山水": 30,
    "说道": 80,
    "看见": 70,
    "师父": 40,
    "少年": 30,
    "长剑": 10,
}


def story(name="渡口"):
    return (EXAMPLES / f"{name}.txt").read_text("utf-8")


def random_text(seed, clauses=60, extra=("沈青梧", "风", "雪夜")):
    rng = random.Random(seed)
    words = [*TINY, *extra]
    return "".join(
        "".join(rng.choices(words, k=rng.randint(1, 7))) + rng.choice(["，", "。", "。\n", " "])
        for _ in range(clauses)
    )


def query(corpus, sql, *parameters):
    """Through plain sqlite3, as any client would."""
    with closing(sqlite3.connect(corpus.path)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def counts_in(corpus, view):
    return {row[:-1]: row[-1] for row in query(corpus, f"SELECT * FROM {view}")}


def dump(corpus, views=NGRAM_VIEWS):
    return {view: sorted(query(corpus, f"SELECT * FROM {view}"), key=repr) for view in views}


def clauses_of(tokens):
    """Runs of Chinese words, which anything else ends."""
    clauses = [[]]
    for token in tokens:
        if any(character.isalnum() for character in token):
            clauses[-1].append(token)
        else:
            clauses.append([])
    return [clause for clause in clauses if clause]


def count_ngrams(clauses, unit, n):
    if unit == "char":
        clauses = [[c for word in clause for c in word if c.isalnum()] for clause in clauses]
    return Counter(tuple(c[i : i + n]) for c in clauses for i in range(len(c) - n + 1))


def joint_and_conditional(ngrams):
    total, contexts = ngrams.total(), Counter()
    for ngram, count in ngrams.items():
        contexts[ngram[:-1]] += count
    joint = -sum(c / total * math.log2(c / total) for c in ngrams.values())
    conditional = -sum(c / total * math.log2(c / contexts[g[:-1]]) for g, c in ngrams.items())
    return joint, conditional


def hard_wrap(text, width):
    rows = text.split("\n")
    return "\n".join(row[i : i + width] for row in rows for i in range(0, len(row) or 1, width))


def run_zhdb(*arguments, **options):
    """In a process of its own."""
    return subprocess.run([*ZHDB, *map(str, arguments)], capture_output=True, **options)


def stored_clauses(corpus, ends=None, **selection):
    """The stored words, divided at all punctuation, or only at the marks in `ends`."""
    paragraphs = corpus.paragraphs(**selection)
    if ends is not None:
        paragraphs = ([t for t in p if t[0].isalnum() or t in ends] for p in paragraphs)
    return [clause for paragraph in paragraphs for clause in clauses_of(paragraph)]
