"""matrix and compare, against a recount, the formula by hand, and SciPy."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from helpers import DATA, needs_data, random_text, stored_clauses
from scipy.spatial.distance import pdist
from scipy.stats import zscore

from zhdb import ConflictError, TooLargeError
from zhdb.base import limits


def test_delta_by_hand(make):
    corpus = make("a b b b", "a a b b", "a a a c", segmenter="spaces")
    # a is 1/4, 2/4 and 3/4: z = -1, 0, 1. b is 3/4, 2/4 and 0: mean 5/12, deviation √21 / 12.
    z = [(-1, 4 / 21**0.5), (0, 1 / 21**0.5), (1, -5 / 21**0.5)]
    rows = corpus.compare(words=2)
    assert [(row.a, row.b) for row in rows] == [("0", "1"), ("1", "2"), ("0", "2")]
    assert rows[0].distance == pytest.approx((1 + 3 / 21**0.5) / 2)
    cosine = (-1 - 20 / 21) / (math.hypot(*z[0]) * math.hypot(*z[2]))
    assert corpus.compare(words=2, measure="cosine")[-1].distance == pytest.approx(1 - cosine)


@pytest.mark.parametrize("unit", ["word", "char"])
@pytest.mark.parametrize("seed", range(3))
def test_matrix_and_delta_equal_a_recount_and_scipy(make, unit, seed):
    chapters = (f"第{n}回\n{random_text(10 * seed + n, 30)}" for n in range(1, 10))
    corpus, tallies = make("\n".join(chapters), random_text(99)), []
    asked = {"books": "0", "where": "number > 1", "by": "number / 2", "unit": unit, "words": 12}
    for group in (1, 2, 3, 4):
        words = [
            *itertools.chain(*stored_clauses(corpus, books="0", where=f"number / 2 = {group}"))
        ]
        tallies.append(Counter(words if unit == "word" else "".join(words)))
    ranked = sorted(sum(tallies, Counter()).items(), key=lambda row: (-row[1], row[0]))
    commonest = [word for word, _ in ranked if word != "的"][:12]
    assert [(c.group, c.word, c.count) for c in corpus.matrix(stopwords=["的"], **asked)] == [
        (group, word, tally[word]) for group, tally in enumerate(tallies, 1) for word in commonest
    ]
    scores = zscore(np.array([[t[w] / t.total() for w in commonest] for t in tallies]), ddof=1)
    expected = {"burrows": pdist(scores, "cityblock") / 12, "cosine": pdist(scores, "cosine")}
    for measure, distances in expected.items():
        rows = corpus.compare(stopwords=["的"], measure=measure, **asked)
        pairs = itertools.combinations((1, 2, 3, 4), 2)
        assert {(row.a, row.b): row.distance for row in rows} == pytest.approx(
            dict(zip(pairs, distances, strict=True))
        )


@pytest.mark.parametrize("measure", ["burrows", "cosine"])
def test_texts_with_the_same_shares_are_at_no_distance(make, measure):
    corpus = make("a b b", "b a b", "b b a", segmenter="spaces")
    assert [row.distance for row in corpus.compare(measure=measure)] == [0, 0, 0]


def test_too_few_and_too_many_groups(make, cli, monkeypatch):
    corpus = make("山水", "江湖")
    assert "only two" in cli("compare").err
    with pytest.raises(ConflictError, match="--by number"):
        corpus.compare(books="0")
    monkeypatch.setattr(limits, "COMPARED", 1)
    with pytest.raises(TooLargeError):
        corpus.compare()


@needs_data
def test_each_of_lao_shes_novels_is_nearest_to_another_of_his(make):
    corpus, his = make(tiny=False), {"二马", "赵子曰", "骆驼祥子"}
    corpus.ingest(DATA / "modern")
    for measure, novel in itertools.product(("burrows", "cosine"), his):
        nearest = next(row for row in corpus.compare(measure=measure) if novel in (row.a, row.b))
        assert {nearest.a, nearest.b} <= his
