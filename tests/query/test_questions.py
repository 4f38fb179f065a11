"""top, kwic, collocations and keywords, against plain searches and arithmetic by hand."""

import math
from math import log, log2

import pytest
from helpers import clauses_of, count_ngrams, hard_wrap, random_text, story

from zhdb import ZhdbError


@pytest.mark.parametrize("unit", ["word", "char"])
@pytest.mark.parametrize(
    "filters",
    [{}, {"stopwords": ["的", "了"]}, {"min_length": 2}, {"contains": "湖"}, {"contains": "的 他"}],
)
def test_top_equals_a_naive_ranking(make, unit, filters):
    texts = [random_text(seed, 400) for seed in range(2)]
    corpus, joiner = make(*texts, segmenter="maxprob"), " " * (unit == "word")
    for books, chosen in ((None, texts), ("1", texts[1:])):
        clauses = [clause for text in chosen for clause in clauses_of(corpus.segment(text))]
        for n in (1, 2, 3, 4, 8):
            counts = count_ngrams(clauses, unit, n)
            ranked = sorted(
                (-count, joiner.join(gram))
                for gram, count in counts.items()
                if not set(gram) & set(filters.get("stopwords", ()))
                and min(map(len, gram)) >= filters.get("min_length", 1)
                and filters.get("contains", "") in joiner.join(gram)
            )
            for limit in (3, 40, None):
                rows = corpus.top(n, unit, limit, books=books, **filters)
                assert [(-row.count, row.ngram) for row in rows] == ranked[:limit]
                assert all(
                    math.isclose(r.per_million, r.count / counts.total() * 1e6) for r in rows
                )


def test_dispersion_by_hand(make):
    # The books hold 1/4 and 3/4 of the words. 山 is split 1/2 and 1/2, and 水 is 0 and 1.
    rows = {row.ngram: row for row in make("山，他", "山，他，他，他，水，水").top()}
    assert [(rows[w].books, rows[w].dispersion) for w in "他山水"] == [(2, 0), (2, 0.25), (1, 0.25)]


def test_stopwords_from_a_file(make, write):
    path = write("stop.txt", "的\r\n了 \r\n".encode("utf-8-sig"))
    assert [row.ngram for row in make("的，的，了，山").top(stopwords=path)] == ["山"]


@pytest.mark.parametrize("sought", ["的", "柳闻筝", "：“", "了。", "没有这句", ".*"])
def test_kwic_equals_a_plain_search(make, sought):
    texts = [story(), story("雪信")]
    corpus = make(texts[0], hard_wrap(texts[1], 27))
    found = corpus.kwic(sought, limit=None)
    assert len(found) == found.total == sum(text.count(sought) for text in texts)
    assert all(row.left + sought + row.right in texts[int(row.book)] for row in found)
    assert corpus.kwic(sought, limit=2) == found[:2]
    assert corpus.kwic(sought, limit=2).total == found.total
    assert corpus.kwic(sought, books="1").total == texts[1].count(sought)
    for side, key in (("left", lambda row: row.left[::-1]), ("right", lambda row: row.right)):
        ordered = corpus.kwic(sought, sort=side, limit=None)
        assert list(map(key, ordered)) == sorted(map(key, found))
        assert corpus.kwic(sought, sort=side, limit=3) == ordered[:3]


def test_kwic_names_the_chapter(make):
    text = (
        "山。\n第一回 风雪\n第二回中说过山。\n正文 第十二章　夜\n他在第三章 看山。\nChapter 4\n山"
    )
    chapters = [row.chapter for row in make(text).kwic("山")]
    assert chapters == [None, "第一回", "第十二章", "Chapter 4"]


@pytest.mark.parametrize("settings", [{"segmenter": "maxprob"}, {"preset": "classic"}])
def test_kwic_of_whole_words(make, settings):
    corpus = make("“江湖\u200b。”他看见江，师父看见江湖了。", **settings)
    assert corpus.kwic("江").total == 3
    (row,) = corpus.kwic("看见 江湖", width=3)
    assert (row.left, row.match, row.right) == ("，师父", "看见江湖", "了。")
    assert [row.left for row in corpus.kwic("江湖", words=True, width=1)] == ["“", "见"]
    assert corpus.kwic("父", words=True).total == 0


def test_collocations_by_hand(make):
    corpus = make("a x b c. b x b. c c c d. x", segmenter="spaces")
    # Within one word of x: a once and b three times, so 4 slots. 12 words in all; x has 3, b has 3.
    best, second = corpus.collocations("x", window=1, min_count=1)
    assert (best.word, best.count, second.word, second.count) == ("b", 3, "a", 1)
    assert best.score == best.logdice == pytest.approx(14 + log2(2 * 3 / (3 + 3)))
    assert best.pmi == pytest.approx(log2(3 / (4 * 3 / 12)))
    assert best.log_likelihood == pytest.approx(2 * (3 * log(3 / 1) + log(1 / 3) + 8 * log(8 / 6)))
    assert corpus.collocations("x", measure="pmi")[0].score == pytest.approx(log2(3 / (5 * 3 / 12)))
    assert {
        row.word: row.count for row in corpus.collocations("x b", min_count=1)
    } == dict.fromkeys("abc", 1)
    assert corpus.collocations("unknown") == []


def test_keywords_by_hand(make):
    corpus = make("a a a b", "a b b b b b", "c c", segmenter="spaces")
    (row,) = corpus.keywords("0")
    # a is 3 of 4 words here, and 1 of 8 elsewhere.
    expected = 2 * (
        3 * log(3 / (4 / 3)) + log(1 / (8 / 3)) + log(1 / (8 / 3)) + 7 * log(7 / (16 / 3))
    )
    assert (row.word, row.count, row.reference_count) == ("a", 3, 1)
    assert (row.score, row.log_ratio) == pytest.approx((expected, log2((3 / 4) / (1 / 8))))
    assert corpus.keywords("0", against="2")[0].log_ratio == pytest.approx(
        log2((3 / 4) / (0.5 / 2))
    )
    with pytest.raises(ZhdbError, match="another book"):
        corpus.keywords("0", against="0")


def test_collocations_on_one_side_and_without_stopwords(make):
    corpus = make("a b x c. b x c d", segmenter="spaces")

    def counts(**options):
        return {row.word: row.count for row in corpus.collocations("x", min_count=1, **options)}

    assert counts(side="left") == {"a": 1, "b": 2}
    assert counts(side="right", window=1) == {"c": 2}
    assert counts(window=1, stopwords=["b", "unknown"]) == {"c": 2}  # a does not move up


def test_logdice_stays_within_its_maximum(make):
    corpus = make("x y x y x y x y x y", segmenter="spaces")
    scores = {row.word: row.logdice for row in corpus.collocations("x")}
    assert scores == {"x": 14, "y": 14}


def test_stopwords_change_no_keywords_score(make):
    corpus = make("a a a b b c", "c c c c c", segmenter="spaces")
    assert corpus.keywords("0", stopwords=["a"]) == corpus.keywords("0")[1:] != []
