"""freq, against counts by hand. test_patterns.py compares it with a naive matcher too."""

import random

import pytest
from helpers import TINY, random_text, stored_clauses


def test_words_and_strings_equal_a_recount(make):
    texts = [random_text(seed, 50).replace(" ", "；") for seed in range(3)]
    corpus, rng = make(*texts), random.Random(0)
    for word in rng.sample(sorted(TINY), 12):
        for row in corpus.freq(word, by="book"):
            words = [w for clause in stored_clauses(corpus, books=row.group) for w in clause]
            assert row.as_word == words.count(word)
            assert row.count == row.as_string == texts[int(row.group)].count(word)
            assert row.per_million == pytest.approx(row.count / len(words) * 1e6)
            assert (row.documents, row.words) == (row.count > 0, len(words))
        assert corpus.freq(word, words=True)[0].count == corpus.kwic(word, words=True).total


def test_zero_rows_are_kept_and_aliases_count_once(make):
    corpus = make("第一回\n师父看见师父。\n第二回\n山。\n第三回\n他师父来了，少年来了。")
    rows = corpus.freq(["师父|父|少年", "长剑"], by="number")
    assert [(r.query, r.group, r.count, r.as_word, r.documents) for r in rows] == [
        ("师父|父|少年", 1, 2, 2, 1),
        ("师父|父|少年", 2, 0, 0, 0),
        ("师父|父|少年", 3, 2, 2, 1),
        *(("长剑", number, 0, 0, 0) for number in (1, 2, 3)),
    ]
    (row,) = corpus.freq("师父", where="number > 1")
    assert (row.group, row.count, row.documents) == (None, 1, 1)


def test_a_name_that_is_not_cut_as_a_word_is_not_absent(make):
    (row,) = make("他看见沈青梧了。", segmenter="maxprob").freq("沈青梧")
    assert (row.count, row.as_word, row.as_string) == (1, 0, 1)


@pytest.mark.parametrize(
    ("query", "syntax", "expected"),
    [
        ('"看" 1:[] "了"', "cql", [("山", 3, 2), ("江湖", 1, 1)]),
        ('("看"|"说") @[] "了"', "cql", [("山", 3, 2), ("江湖", 1, 1)]),
        ('"看" ([]*) "了"', "cql", [("山", 3, 2), ("", 1, 1), ("江湖", 1, 1)]),
        ('"看" [] "了"', "cql", [("看山了", 3, 2), ("看江湖了", 1, 1)]),
        ("看(.+)了", "regex", [("山", 3, 2), ("江湖", 1, 1)]),
        ("江湖|山", "words", [("山", 3, 2), ("江湖", 1, 1)]),
    ],
)
def test_what_filled_a_slot(make, query, syntax, expected):
    corpus = make("看山了，看江湖了，看山了。", "看了，看山了。")
    rows = corpus.freq(query, by="match", **{syntax: True})
    assert [(row.group, row.count, row.documents) for row in rows] == expected


def test_the_command(make, cli):
    make("山，山水")
    (row,) = cli("freq", "山", "--format", "json").rows
    assert row == {
        "query": "山",
        "group": None,
        "count": 2,
        "per_million": 1e6,
        "documents": 1,
        "words": 2,
        "as_word": 1,
        "as_string": 2,
    }
    assert "add --regex" in cli("freq", "山.*水").err
