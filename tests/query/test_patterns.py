"""kwic's patterns, against a backtracking matcher over the stored words, and against `re`."""

import random
import re

import pytest
from helpers import TINY, random_text, stored_clauses

from zhdb import BadRequestError, TooLargeError
from zhdb.base import patterns

# A matcher takes words and a position, and yields where it can end, the preferred end first.


def one_word(test):
    return lambda words, at: iter([at + 1] if at < len(words) and test(words[at]) else [])


def in_turn(first, second):
    return lambda words, at: (end for mid in first(words, at) for end in second(words, mid))


def either(first, second):
    return lambda words, at: (end for each in (first, second) for end in each(words, at))


def repeated(item, low, high):
    def match(words, at, done=0):
        if done < high:
            for mid in item(words, at):
                yield from match(words, mid, done + 1)
        if done >= low:
            yield at

    return match


def random_item(rng, depth=0):
    a, b = rng.sample(sorted(TINY), 2)
    if not depth and rng.random() < 0.2:
        (x, first), (y, second), (z, third) = (random_item(rng, 1) for _ in range(3))
        return f"({x} {y} | {z})", either(in_turn(first, second), third)
    text, test = rng.choice(
        [
            (f'"{a}"', lambda w: w == a),
            (f'"{a}|{b}"', lambda w: w in (a, b)),
            ("[]", lambda w: True),
            (f'[word="{a[0]}.*"]', lambda w: w[0] == a[0]),
            ('".."', lambda w: len(w) == 2),
            (f'"[^{a[0]}]+"', lambda w: a[0] not in w),
            (f'[word!="{a}"]', lambda w: w != a),
            (f'[!(word="{a}" | word=="{b}") & word="."]', lambda w: w not in (a, b) and not w[1:]),
        ]
    )
    return text, one_word(test)


def random_query(rng):
    texts, matcher = [], lambda words, at: iter([at])
    for _ in range(rng.randint(1, 3)):
        text, item = random_item(rng)
        counts = [("", 1, 1)] * 4 + [("?", 0, 1), ("*", 0, 99), ("+", 1, 99), ("{1,3}", 1, 3)]
        sign, low, high = rng.choice([*counts, ("{2}", 2, 2)])
        texts.append(text + sign)
        matcher = in_turn(matcher, repeated(item, low, high))
    return " ".join(texts), matcher


def naive_matches(matcher, clauses):
    for words in clauses:
        at = 0
        while at < len(words):
            end = next((end for end in matcher(words, at) if end > at), None)
            if end:
                yield "".join(words[at:end])
            at = end or at + 1


@pytest.mark.parametrize(
    ("within", "ends"), [("clause", None), ("sentence", "。"), ("paragraph", "")]
)
def test_cql_and_freq_equal_a_naive_matcher(make, within, ends):
    texts = [random_text(seed, 40).replace(" ", "；") for seed in range(4)]
    corpus = make(f"第一回\n{texts[0]}\n第二回\n{texts[1]}", texts[2])
    corpus.ingest([{"text": line} for line in texts[3].split("\n")], name="records")
    rng = random.Random(within)
    for _ in range(60):
        query, matcher = random_query(rng)
        where = rng.choice([None, "number % 2 = 0"])
        expected = list(naive_matches(matcher, stored_clauses(corpus, ends, where=where)))
        found = corpus.kwic(query, cql=True, within=within, where=where, limit=None)
        assert [re.sub(r"\W", "", row.match) for row in found] == expected, query
        rows = corpus.freq(query, cql=True, within=within, where=where, by="book")
        assert {row.group: row.count for row in rows} == {
            row.group: len(
                [
                    *naive_matches(
                        matcher, stored_clauses(corpus, ends, books=row.group, where=where)
                    )
                ]
            )
            for row in rows
        }


def test_cql_keeps_to_the_clause_where_counts_do_not(make):
    corpus = make("他看山，师父来了。我看水了。", boundary="none", segmenter="maxprob")
    query = '"看" []+ "了"'
    assert [row.match for row in corpus.kwic(query, cql=True)] == ["看水了"]
    assert corpus.kwic(query, cql=True, within="sentence").total == 2


@pytest.mark.parametrize(
    ("pattern", "within", "by_hand"),
    [
        ("看.*了", "clause", r"看\w*了"),
        ("看[^的]+?了", "clause", r"看[^\W的]+?了"),
        ("江湖|山水", "clause", "江湖|山水"),
        (r"(\S)\1", "clause", r"(\w)\1"),
        ("了。.", "clause", r"了。\w"),
        (r"了\W+.", "clause", r"了[^\w\n]+\w"),
        ("^.", "clause", r"(?m)^\w"),
        ("的*", "clause", "的+"),
        ("看.*了", "sentence", r"看[^。\n]*了"),
        ("看[^的]*了", "paragraph", r"看[^的\n]*了"),
    ],
)
def test_regex_equals_re(make, pattern, within, by_hand):
    texts = [random_text(seed, 400).replace(" ", "；") for seed in range(2)]
    corpus = make(f"第一回\n{texts[0]}\n第二回\n{texts[1]}")
    expected = [match[0] for match in re.finditer(by_hand, f"第二回\n{texts[1]}")]
    found = corpus.kwic(pattern, regex=True, within=within, where="number = 2", limit=None)
    assert [row.match for row in found] == expected != []


def test_patterns_see_the_text_as_it_is_counted(make):
    corpus = make("Ｖｉｋｉｎｇｓ sail far. 他 看見師父", script="simplified")
    assert [row.match for row in corpus.kwic("V.*", regex=True)] == ["Ｖｉｋｉｎｇｓ sail far"]
    assert [row.match for row in corpus.kwic('"看见" "師."', cql=True)] == ["看見師父"]
    assert corpus.kwic("他.看", regex=True).total == 0  # that space ends a clause


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ('[tag="v"]', "attribute `tag`"),
        ('[word="a" & lemma="b"]', "attribute `lemma`"),
        ('"山" within <s/>', "`within`"),
        ('<s> "山"', "structures"),
        ('"a"%c', "flags"),
        ('(meet "a" "b" -1 1)', "`meet`"),
        ("a:[] b:[] :: a.word = b.word", "global conditions"),
        ('"山" containing "水"', "`containing`"),
        ("把 [] 了", "in quotes"),
        ('"山', "in quotes"),
        ('("山"', "')'"),
        ('"山" |', "the end"),
        ("[]{4,1}", "a count"),
        ('"山("', "no regular expression"),
        ('"道" "："', "--within sentence"),
        ("(" * 99, "nest"),
        ("([]{999}){999}", "repeats too much"),
    ],
)
def test_the_rest_of_cql_is_refused_by_name(make, query, named):
    with pytest.raises(BadRequestError, match=re.escape(named)):
        make("山水").kwic(query, cql=True)


def test_a_runaway_pattern_is_stopped(make, monkeypatch):
    corpus = make("山" * 80 + "，水")
    monkeypatch.setattr(patterns, "_SECONDS", 0.05)
    with pytest.raises(BadRequestError, match="was stopped"):
        corpus.kwic(r"(山|山山|.)+\1水", regex=True)
    with pytest.raises(TooLargeError):
        corpus.kwic("((山{999}){999}){999}", regex=True)


@pytest.mark.parametrize(
    ("query", "hint"), [("把.*了", "--regex"), ("江湖|武林", "--regex"), ('"把" []', "--cql")]
)
def test_a_plain_query_that_looks_like_a_pattern_gets_a_hint(make, cli, query, hint):
    make("江湖")
    assert f"add {hint}" in cli("kwic", query).err
    assert "add --" not in cli("kwic", "武林").err


@pytest.mark.parametrize("sort", ["position", "left", "match"])
@pytest.mark.parametrize("sample", [None, 30])
def test_pages_make_up_the_whole(make, sort, sample):
    corpus = make(*(random_text(seed, 80) for seed in range(3)))
    asked = {"regex": True, "sort": sort, "sample": sample}
    whole = corpus.kwic("的.", limit=None, **asked)
    pages = [corpus.kwic("的.", limit=7, offset=at, **asked) for at in range(0, whole.total + 7, 7)]
    assert [row for page in pages for row in page] == whole
    assert len(whole) == (sample or whole.total) and pages[-1].total == whole.total > 30


def test_a_sample_is_seeded_and_even(make):
    corpus = make("山，" * 100, "山。" * 300)
    first, again, other = (corpus.kwic("山", sample=40, seed=seed) for seed in (1, 1, 2))
    assert first == again != other and len(set(first)) == 40
    drawn = [row.book for seed in range(20) for row in corpus.kwic("山", sample=40, seed=seed)]
    assert drawn.count("0") == pytest.approx(200, abs=40)


def test_the_whole_paragraph(make, cli):
    long = "他来了，" * 80
    (row,) = make(f"山。\n　　{long}江湖{long}\n水。").kwic("江湖", paragraph=True)
    assert (row.left, row.right) == (long, long)
    assert f"{long}【江湖】{long}" in cli("kwic", "江湖", "--paragraph").out
