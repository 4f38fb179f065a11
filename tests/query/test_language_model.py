"""lm, score and --bound, against KenLM, a plain reader of ARPA files, and known sources."""

import gzip
import math
import random
import re
from collections import defaultdict

import numpy as np
import pytest
from helpers import (
    clauses_of,
    count_ngrams,
    joint_and_conditional,
    random_text,
    stored_clauses,
    story,
)

from zhdb import ConflictError
from zhdb.stats import held_out, mixture


def read_arpa(text):
    """Probabilities and backoffs by n-gram, and a function for P(token | context)."""
    entries = {}
    for line in re.findall(r"^-.*", text, re.M):
        probability, ngram, backoff, *_ = *line.split("\t"), 0
        entries[tuple(ngram.split(" "))] = 10 ** float(probability), 10 ** float(backoff)
    sizes = [int(size) for size in re.findall(r"^ngram \d=(\d+)", text, re.M)]
    assert [sum(len(ngram) == n for ngram in entries) for n in range(1, len(sizes) + 1)] == sizes

    def probability(ngram):
        if ngram in entries:
            return entries[ngram][0]
        return entries.get(ngram[:-1], (0, 1))[1] * probability(ngram[1:])

    return entries, probability


def sentences_of(corpus, line, unit):
    clauses = clauses_of(corpus.segment(line))
    return [clause if unit == "word" else list("".join(clause)) for clause in clauses]


@pytest.mark.parametrize("unit", ["word", "char"])
@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_kenlm_gives_each_line_the_same_score(make, write, unit, order):
    kenlm = pytest.importorskip("kenlm")
    corpus = make(random_text(0, 3000), story())
    corpus.lm("model.arpa.gz", unit, order)
    theirs, ours = kenlm.Model("model.arpa.gz"), corpus.language_model(unit, order)
    lines = [random_text(seed, 3, extra=["渡口", "鲸"]).replace("\n", "") for seed in range(1000)]
    rows = corpus.score(write("lines.txt", "\n".join(lines)), unit, order)
    for line, *scores in zip(lines, rows, ours.score_many(lines), strict=True):
        sentences = [" ".join(tokens) for tokens in sentences_of(corpus, line, unit)]
        each = [token for sentence in sentences for token in theirs.full_scores(sentence)]
        bits = -sum(log for log, _, _ in each) * math.log2(10)
        for score in (*scores, ours.score(line)):
            assert (score.tokens, score.unknown) == (len(each), sum(token[2] for token in each))
            assert score.bits == pytest.approx(bits, abs=1e-4 * score.tokens)
            assert score.perplexity == pytest.approx(2 ** (score.bits / score.tokens))


@pytest.mark.parametrize(("order", "min_count"), [(1, 1), (2, 1), (4, 1), (8, 1), (4, 3), (3, 999)])
@pytest.mark.parametrize("boundary", ["punctuation", "none"])
def test_each_context_sums_to_one_and_score_follows_the_file(
    make, tmp_path, order, min_count, boundary
):
    corpus = make(random_text(0, 150), random_text(1), boundary=boundary, segmenter="maxprob")
    corpus.lm("model.arpa", order=order, min_count=min_count)
    entries, probability = read_arpa((tmp_path / "model.arpa").read_text("utf-8"))
    tokens = [ngram for ngram in entries if len(ngram) == 1]
    assert {("<s>",), ("</s>",), ("<unk>",)} < set(tokens)
    for context in [(), *(g for g in entries if len(g) < order and g[-1] != "</s>")]:
        assert sum(probability(context + token) for token in tokens) == pytest.approx(1, abs=1e-4)
    if order > 1:
        bigrams = {g: n for g, n in corpus_counts(corpus).items() if n >= min_count}
        assert {g for g in entries if len(g) == 2 and "<" not in "".join(g)} == set(bigrams)
    path = ("<s>", "他", "看见", "<unk>", "师父", "了", "</s>")
    bits = -sum(math.log2(probability(path[max(n - order, 0) : n])) for n in range(2, 8))
    model = corpus.language_model(order=order, min_count=min_count)
    assert model.score("他看见鲸师父了。").bits == pytest.approx(bits, abs=1e-3)


def corpus_counts(corpus):
    return {(r["w1"], r["w2"]): r["count"] for r in corpus.sql("SELECT * FROM word_2grams")}


def test_a_unigram_model_by_hand(make):
    # a 3 times, b and the end once. The discounts of 1.5, 0.5 and 0.5 go to four tokens alike.
    model = make("a a a b", segmenter="spaces").language_model(order=1)
    shared = 2.5 / 5 / 4
    assert model.score("a z").bits == pytest.approx(
        -math.log2((1.5 / 5 + shared) * shared * (0.5 / 5 + shared))
    )


def test_a_selection_is_modelled_alone_and_gzipped_by_suffix(make, tmp_path):
    chapters = [f"第{n}回\n{random_text(n)}\n" for n in (1, 2)]
    make("".join(chapters), "别的书", segmenter="maxprob").lm(
        "part.arpa.gz", books="0", where="number = 2"
    )
    make(chapters[1], segmenter="maxprob").lm("alone.arpa")
    files = (
        gzip.decompress((tmp_path / "part.arpa.gz").read_bytes()),
        (tmp_path / "alone.arpa").read_bytes(),
    )
    assert files[0] == files[1]


def test_lines_are_read_as_books_are(make, write, cli):
    corpus = make("他看見Ｖｉｋｉｎｇｓ ship。", script="simplified")
    model = corpus.language_model()
    assert (
        model.score("他看见Vikings ship").bits
        == model.score("“他看\u200b見Ｖｉｋｉｎｇｓ  ship”").bits
    )
    assert [row.tokens for row in model.score_many(["他\n他", "", "他 他", "\uffff他"])] == [
        4,
        0,
        4,
        2,
    ]
    rows = cli(
        "score",
        write("a.txt", "他\r\n\r\n。\r\n \r\n".encode("gbk")),
        "--encoding",
        "gbk",
        "--format",
        "json",
    ).rows
    assert [(r["line"], r["tokens"], r["perplexity"] is None) for r in rows] == [
        *((1, 2, False), (2, 0, True), (3, 0, True))
    ]
    assert corpus.score(write("empty.txt", "")) == []
    with pytest.raises(ConflictError):
        make().lm("model.arpa")


@pytest.mark.parametrize("boundary", ["punctuation", "none"])
def test_stop_words_are_dropped_before_ngrams_are_formed(make, boundary):
    chapters = [f"第{n}回\n{random_text(n).replace(' ', '，')}\n" for n in (1, 2, 3)]
    corpus, dropped = (
        make("".join(chapters), boundary=boundary, segmenter="maxprob"),
        ["的", "了", "江湖"],
    )
    clauses = [[w for w in clause if w not in dropped] for clause in stored_clauses(corpus)]
    clauses = clauses if boundary == "punctuation" else [[w for c in clauses for w in c]]
    groups = defaultdict(int)
    for row in corpus.entropy(stopwords=dropped, by="number"):
        groups[row.unit, row.n] += row.tokens
    for row in corpus.entropy(stopwords=dropped):
        counts = count_ngrams(clauses, row.unit, row.n)
        assert (row.joint, row.conditional) == pytest.approx(joint_and_conditional(counts))
        assert groups[row.unit, row.n] == counts.total()


def test_the_mixture_is_a_distribution_with_weights_from_other_blocks():
    rng = np.random.default_rng(0)
    stream = np.append(rng.choice([0, 1, 1, 1, 2, 2, 3], 6000), [1, 0]).astype(np.uint32)
    text = held_out.split(stream, np.array([0, 1, 1, 1]))
    place = text.edges[-2] + np.flatnonzero(text.stream[text.edges[-2] :])[20]
    total, before = 0, []
    for token in (1, 2, 3):
        text.stream[place] = token
        (model,) = held_out.predict(text.stream, text.edges[0], np.log([1 / 3] * 4), range(5, 6))
        logs = mixture.with_caches(text, model)
        total += math.exp(logs[place - text.edges[0]])
        before.append(logs[text.edges[-2] - text.edges[0] : place - text.edges[0]].tolist())
    assert total == pytest.approx(1, abs=1e-5)
    assert before[0] == before[1] == before[2]  # nothing in the block depends on a later token


@pytest.mark.parametrize("preset", [{}, {"preset": "classic"}])
def test_the_bound_is_not_below_the_entropy_of_a_known_source(make, preset):
    # Each character is the one before, moved on by noise.
    noise, rng, alphabet = [0.6, 0.25, 0.1, 0.05], random.Random(0), "山水江湖他的了看"
    steps = np.cumsum(rng.choices(range(4), noise, k=300_000))
    (row,) = make("".join(alphabet[step % 8] for step in steps), **preset).entropy(bound=True)
    truth = -sum(p * math.log2(p) for p in noise)
    assert row.low < row.bits_per_char < row.high
    assert truth < row.high < truth + 0.1


def test_caches_and_the_word_model_each_lower_the_bound(make):
    rng = random.Random(0)
    han = [chr(0x4E00 + n) for n in range(2000)]
    topics = "\n".join("".join(rng.choices(rng.sample(han, 20), k=500)) for _ in range(100))
    (row,) = make(topics, segmenter="maxprob").entropy(bound=True)
    assert row.bits_per_char < row.best_single - 2
    # Long words that differ only at their start: five letters of context cannot tell what is next.
    words = [f"{first}aaaaaa" for first in "bcdefghi"]
    lines = (
        " ".join(words[(start + n) % 8] for n in range(6)) for start in rng.choices(range(8), k=900)
    )
    corpus = make(".\n".join(lines), segmenter="spaces")
    by_unit = {row.unit: row.held_out_per_char for row in corpus.entropy(held_out=True)}
    assert (
        corpus.entropy(bound=True)[0].bits_per_char < by_unit["word"] + 0.01 < by_unit["char"] / 2
    )


def test_a_bound_for_each_book(make, cli):
    make(random_text(0, 300), "山")
    long, short = cli("entropy", "--bound", "--by-book", "--format", "json").rows
    assert (long["book"], short["bits_per_char"]) == ("0", None)
    assert long["low"] < long["bits_per_char"] < long["high"]
