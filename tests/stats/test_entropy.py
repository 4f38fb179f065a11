"""Held-out, corrected and equal-size entropy, against naive references and known sources."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from helpers import clauses_of, count_ngrams, joint_and_conditional, random_text

from zhdb.stats import growth, held_out
from zhdb.stats.entropy import corrected_entropy, histogram, joint_entropy

START = 0


def naive_kneser_ney(clauses, order, base):
    """Chen and Goodman's equation 26, with dictionaries. Returns P(token | the clause so far)."""
    padded = [(START, *clause) for clause in clauses]
    raw = {
        n: Counter(c[i : i + n] for c in padded for i in range(n == 1, len(c) - n + 1))
        for n in range(1, order + 1)
    }
    counts = {order: raw[order]}
    for n in range(1, order):
        counts[n] = Counter(gram[1:] for gram in raw[n + 1])
        counts[n].update({gram: count for gram, count in raw[n].items() if gram[0] == START})

    def discounts(n):
        seen = [sum(count == k for count in counts[n].values()) for k in range(5)]
        if all(seen[1:]):
            y = seen[1] / (seen[1] + 2 * seen[2])
            found = [k - (k + 1) * y * seen[k + 1] / seen[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    taken = {n: discounts(n) for n in counts}

    def probability(token, history):
        result, history = base(token), (START, *history)
        for n in range(1, min(order, len(history) + 1) + 1):
            context = history[len(history) - n + 1 :]
            following = {g[-1]: c for g, c in counts[n].items() if g[:-1] == context}
            if following:
                freed = sum(taken[n][min(count, 3)] for count in following.values())
                count = following.get(token, 0)
                result = (count - taken[n][min(count, 3)] + freed * result) / sum(
                    following.values()
                )
        return result

    return probability


def as_stream(clauses):
    return np.array([token for clause in clauses for token in (*clause, 0)], np.uint32)


def log_probabilities(train, test, base, max_order):
    both = np.concatenate([[0], train, test]).astype(np.uint32)
    by_token = np.full(both.max() + 1, base[0])
    return (
        p.logs for p in held_out.predict(both, 1 + len(train), by_token, range(1, max_order + 1))
    )


def random_clauses(rng, count, vocabulary=30):
    weights = [1 / rank**1.3 for rank in range(1, vocabulary + 1)]
    return [
        rng.choices(range(1, vocabulary + 1), weights, k=rng.randint(1, 9)) for _ in range(count)
    ]


@pytest.mark.parametrize("size", [1, 6, 200])
def test_the_model_equals_a_naive_one(size):
    rng = random.Random(size)
    train, test = random_clauses(rng, size), random_clauses(rng, 12)
    stream = as_stream(test)
    base = np.full(len(stream), -math.log(30))
    for order, weights in enumerate(log_probabilities(as_stream(train), stream, base, 8), 1):
        naive = naive_kneser_ney(train, order, lambda token: 1 / 30)
        expected = [naive(token, clause[:i]) for clause in test for i, token in enumerate(clause)]
        assert np.exp(weights[stream != 0]) == pytest.approx(expected)


@pytest.mark.parametrize("history", [[], [1], [1, 1, 2], [30, 29], [2, 1, 1, 1, 1, 1, 1, 3]])
def test_distributions_sum_to_one(history):
    train = as_stream(random_clauses(random.Random(0), 300, vocabulary=25))
    test = as_stream([[*history, token] for token in range(1, 31)])
    for weights in log_probabilities(train, test, np.full(len(test), -math.log(30)), 5):
        assert np.exp(weights[len(history) :: len(history) + 2]).sum() == pytest.approx(1)


def test_a_markov_source_is_approached_from_above():
    # The next token is the sum of the last two, modulo 8, plus noise of known entropy.
    noise = [0.6, 0.25, 0.1, 0.05]
    rate = -sum(p * math.log2(p) for p in noise)

    def source(seed, size):
        tokens = [0, 0]
        for step in np.random.default_rng(seed).choice(4, size, p=noise).tolist():
            tokens.append((tokens[-1] + tokens[-2] + step) % 8)
        return np.append(np.array(tokens) + 1, 0).astype(np.uint32)

    test = source(0, 200_000)
    figures = []
    for size in (300, 3000, 200_000):
        *_, weights = log_probabilities(
            source(size, size), test, np.full(len(test), -math.log(8)), 3
        )
        figures.append(-weights[:-1].mean() / math.log(2))
    assert figures[0] > figures[1] > figures[2] > rate - 0.005  # the test sample's own error
    assert figures[2] < rate + 0.01


def test_a_new_text_is_paid_for_in_full(make, write):
    """An unseen word costs its spelling under a character trigram model of the distinct words."""
    train, test = random_text(1), random_text(2, 15, extra=["Ferry", "渡"])
    corpus = make(train, segmenter="maxprob")
    train, file, test = (
        clauses_of(corpus.segment(train)),
        write("new.txt", test),
        clauses_of(corpus.segment(test)),
    )
    distinct = {word for clause in train for word in clause}
    spelling = naive_kneser_ney([(*word, "end") for word in distinct], 3, lambda c: 1 / 0x110000)

    def spelled(word):
        return math.prod(spelling(c, word[:i]) for i, c in enumerate((*word, "end")))

    before = corpus.books()
    for row in corpus.entropy("word", against=file):
        model = naive_kneser_ney(train, row.n, spelled)
        bits = [-math.log2(model(w, clause[:i])) for clause in test for i, w in enumerate(clause)]
        assert row.held_out == pytest.approx(sum(bits) / len(bits))
        assert row.held_out_per_char == pytest.approx(
            sum(bits) / count_ngrams(test, "char", 1).total()
        )
        assert row.held_out_perplexity == pytest.approx(2**row.held_out)
        assert row.held_out_low < row.held_out < row.held_out_high
    assert corpus.books() == before


def test_every_tenth_block_is_held_out():
    stream = np.append(np.arange(1, 1_250_001), 0).astype(np.uint32)
    text = held_out.split(stream, np.sign(np.arange(len(stream))))
    train, test = text.stream[1 : text.edges[0]], text.test
    expected = [
        t
        for block in range(9, 125, 10)
        for t in (*range(block * 10_000 + 1, block * 10_000 + 10_001), 0)
    ]
    assert test.tolist() == expected
    assert np.diff(text.edges).tolist() == [10_001] * 12
    assert np.array_equal(np.sort(np.append(train[train > 0], test[test > 0])), stream[:-1])
    assert text.stream[text.preceding[:2] - 1].tolist() == [90_000, 190_000]
    assert train[90_000] == 0  # no n-gram closes the gap


@pytest.mark.parametrize("exponent", [0, 0.5, 1])
def test_the_correction_removes_most_of_the_bias(exponent):
    p = np.arange(1, 2001, dtype=float) ** -exponent
    p /= p.sum()
    truth, rng = -(p @ np.log2(p)), np.random.default_rng(0)
    tallies = [histogram(rng.multinomial(2000, p)) for _ in range(30)]
    plain, corrected = (np.mean(list(map(f, tallies))) for f in (joint_entropy, corrected_entropy))
    assert abs(corrected - truth) < abs(plain - truth) / 4


@pytest.mark.parametrize("counts", [[1, 1, 1, 2, 2, 5], [1, 1, 1, 4], [3, 150, 2], [1, 7]])
def test_the_correction_equals_the_papers_formula(counts):
    n, f1, f2 = sum(counts), counts.count(1), counts.count(2)
    a = 2 * f2 / ((n - 1) * f1 + 2 * f2) if f2 else 2 / ((n - 1) * (f1 - 1) + 2)
    nats = sum(x / n * sum(1 / k for k in range(x, n)) for x in counts)
    if f1 and a < 1:
        tail = -math.log(a) - sum((1 - a) ** r / r for r in range(1, n))
        nats += f1 / n * (1 - a) ** (1 - n) * tail
    assert corrected_entropy(histogram(np.array(counts))) == pytest.approx(nats / math.log(2))


def test_derived_columns_by_hand(make):
    # Words: 江湖 twice, 山水 and 少年 once. 1.5 bits a word, two characters a word.
    row = make("江湖，江湖，山水，少年").entropy("word", 1)[0]
    assert (row.joint, row.per_char, row.once, row.sparse) == (1.5, 0.75, 0.5, True)
    assert row.perplexity == pytest.approx(2**1.5)
    assert row.redundancy == pytest.approx(1 - 1.5 / math.log2(3))


def test_equal_size_is_the_mean_over_stretches(make):
    halves = ["甲乙丙甲乙丁", "戊戊戊己戊己"]
    long, short = make("".join(halves), "子丑寅卯辰巳").entropy("char", 2, by_book=True)[1::2]
    figures = [joint_and_conditional(count_ngrams([half], "char", 2)) for half in halves]
    assert long.equal_size == short.equal_size == 6
    assert (long.equal_joint, long.equal_conditional) == pytest.approx(np.mean(figures, axis=0))
    assert short.equal_joint == short.joint


def test_a_scrap_does_not_set_the_equal_size(make):
    scrap, book = make("你好", random_text(0, 300)).entropy("char", 1, by_book=True)
    assert scrap.equal_joint is None
    assert book.equal_size == book.tokens


def test_the_shape_of_a_vocabulary():
    assert growth.zipf_fit(np.round(1e7 / np.arange(1, 3001) ** 1.2))[0] == pytest.approx(
        1.2, abs=1e-3
    )
    assert [growth.types_needed(np.array([90, 5, 3, 2]), p) for p in (90, 95, 99)] == [1, 2, 4]
    read, distinct = growth.vocabulary_growth(np.array([5, 5, 0, 2, 5, 7, 0], np.uint32))
    assert (read.tolist(), distinct.tolist()) == ([1, 2, 3, 4, 5], [1, 1, 2, 2, 3])
