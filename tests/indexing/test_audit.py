"""What an ingest says of its books, and the text that queries and patterns see."""

import shlex

import pytest
from helpers import counts_in, dump, random_text, story

from zhdb import BadRequestError


def test_a_clean_book_gets_no_remarks(make, cli, write):
    make(story("雪信"))
    result = cli("ingest", write("a.txt", story()))
    assert (";" in result.out, "  " in result.out, result.err) == (False, False, "")


def test_a_repeated_advertisement_is_named_with_the_option_that_drops_it(make, cli, write):
    corpus = make()
    lines = ["本书来自www.example.com", "　本书来自ＷＷw.exAmple.ＣＯＭ", "本书来自www.example.com"]
    chapters = [random_text(seed) + "\n且听下回分解。\n" for seed in range(3)]
    shown = cli(
        "ingest", write("a.txt", "\n".join(map("".join, zip(chapters, lines, strict=True))))
    ).out
    assert "'本书来自www.example.com' comes 3 times" in shown
    assert cli(*shlex.split(shown.partition(": zhdb ")[2].partition("\n")[0])).status == 0
    assert dump(corpus) == dump(make("".join(chapters)))
    assert corpus.ingest(write("b.txt", "\n".join(lines) + "\n山"))[0].warnings == ()


def test_a_second_download_is_noticed_and_does_not_flatter_the_entropy(make, write):
    text = random_text(0, 6000, [chr(0x5000 + 3 * n) for n in range(400)])
    corpus = make(text, story())
    (alone,) = corpus.entropy("char", 3, held_out=True)[2:]
    (outcome,) = corpus.ingest(write("again.txt", "下载自别处\n" + text[: len(text) * 4 // 5]))
    (warning,) = outcome.warnings
    assert warning.startswith("It overlaps 0: about 100% of its text")
    (both,) = corpus.entropy("char", 3, held_out=True)[2:]
    assert both.held_out == pytest.approx(alone.held_out, abs=0.15)
    assert (alone.held_out_repeated, both.held_out_repeated) == (
        0,
        pytest.approx(outcome.chars, rel=0.01),
    )

    mixed, fresh = (
        write("mixed.txt", text[:9000] + "。" + story("雪信")),
        write("new.txt", story("雪信")),
    )
    figures = [
        corpus.entropy("char", 2, books="0", against=path)[1].held_out for path in (mixed, fresh)
    ]
    assert figures[0] == pytest.approx(figures[1], abs=0.15)


def test_an_interval_that_cannot_be_estimated_is_not_given(make, write):
    row = make(story()).entropy("word", 1, against=write("short.txt", "江湖"))[0]
    assert (row.held_out > 0, row.held_out_low, row.held_out_high) == (True, None, None)


@pytest.mark.parametrize(
    "written", ["他在⼤学⾥⼯作，⻓⻔", "他在大学\uf9e9工作，长门", "他在大\u200b学里工作，长门"]
)
def test_characters_that_only_look_different(make, written):
    corpus = make(written)
    assert dump(corpus) == dump(make("他在大学里工作，长门"))
    assert (corpus.kwic("大学里").total, corpus.kwic("⼤学").total) == (1, 1)


def test_an_ngram_copied_from_top_is_found_as_often_as_top_says(make):
    corpus = make("他笑道。" * 30 + "少年看见师父来了她笑 道。")
    (best,) = corpus.top(2, contains="笑 道")
    assert corpus.kwic(best.ngram).total == best.count == 30


def test_patterns_and_queries_see_the_text_that_is_counted(make, cli, write):
    assert counts_in(make("Ｖｉｋｉｎｇｓ来了", ignore=["Vikings"]), "word_1grams").keys() == {
        ("来",),
        ("了",),
    }
    assert make("Ｖｉｋｉｎｇｓ来了").kwic("Vikings")[0].match == "Ｖｉｋｉｎｇｓ"
    corpus = make("這本詞典很好，乾隆", script="simplified")
    assert [corpus.kwic(query)[0].match for query in ("词典", "詞典")] == ["詞典"] * 2
    assert corpus.kwic("干").total == 0
    assert (
        "--ignore Saxons matched nothing"
        in cli("rebuild", "--ignore", "Saxons", "--ignore", "Vik").err
    )
    assert "Vik " not in cli("rebuild").err
    assert "matched nothing" in cli("ingest", write("b.txt", "山")).err


def test_a_runaway_pattern_is_stopped(make, write):
    corpus = make(ignore=[r"^(\w|\w\w)+$"])
    with pytest.raises(BadRequestError, match="was stopped"):
        corpus.ingest(write("a.txt", "山水" * 40 + "。"))
    assert corpus.books() == []
