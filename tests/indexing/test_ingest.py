"""What is counted, on inputs small enough to count by hand."""

import math

import pytest
from helpers import ALL_VIEWS, counts_in, dump, query, random_text

from zhdb import IngestError, ZhdbError


def words(corpus):
    return {word: count for (word,), count in counts_in(corpus, "word_1grams").items()}


def test_no_ngram_spans_punctuation(make):
    corpus = make("甲乙。甲丙。")
    assert counts_in(corpus, "char_2grams") == {("甲", "乙"): 1, ("甲", "丙"): 1}
    assert corpus.entropy("char")[1].conditional == 1


def test_a_context_counts_only_where_it_is_continued(make):
    conditional = make("甲乙。甲。").entropy("char")[1].conditional
    assert conditional == 0
    assert math.copysign(1, conditional) == 1


@pytest.mark.parametrize(("settings", "expected"), [({}, False), ({"preset": "classic"}, True)])
def test_only_the_classic_preset_invents_neighbours(make, settings, expected):
    corpus = make("他笑道：“你来了。”", **settings)  # He smiled: "You have come."
    for view in ("word_2grams", "char_2grams"):
        assert any(second == "你" for _, second in counts_in(corpus, view)) == expected


@pytest.mark.parametrize(
    ("text", "chars"),
    [
        ("一九〇五年", 5),
        ("𠮷田", 2),
        ("刘䶮", 2),
        ("人々", 2),
        ("注①，\ue123。\ufffd", 1),
        ("3.14%", 3),
    ],
)
def test_what_is_a_character(make, text, chars):
    assert make(text).books()[0].chars == chars


@pytest.mark.parametrize("segmenter", ["maxprob", "adaptive"])
@pytest.mark.parametrize("word", ["𠮷田", "刘䶮", "Harry Potter", "哈利·波特", "C++"])
def test_any_added_word_is_one_token(make, segmenter, word):
    corpus = make(f"他看见{word}来了。", segmenter=segmenter)
    corpus.dictionary.add(word)
    assert corpus.segment(f"他看见{word}来了") == ["他", "看见", word, "来", "了"]
    assert words(corpus)[word] == 1
    assert corpus.books()[0].chars == 5 + sum(map(str.isalnum, word))


@pytest.mark.parametrize("segmenter", ["adaptive", "jieba", "maxprob"])
@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("阿Ｑ来了１２次", "阿Q来了12次"),
        ("江\u200b湖\ufeff的\xad水", "江湖的水"),
        ("cafe\u0301", "café"),
    ],
)
def test_forms_that_look_alike_count_alike(make, segmenter, written, plain):
    assert dump(make(written, segmenter=segmenter)) == dump(make(plain, segmenter=segmenter))


def test_a_space_is_a_boundary_only_beside_han(make):
    corpus = make("to be,  or not  to be\n\n他 来 see 3.5 don't")
    assert counts_in(corpus, "word_2grams") == {
        ("to", "be"): 2,
        ("or", "not"): 1,
        ("not", "to"): 1,
        ("see", "3.5"): 1,
        ("3.5", "don't"): 1,
    }


def test_text_that_is_already_segmented(make):
    corpus = make("他们 离 开了，江 湖 。\n好 C++", segmenter="spaces")
    corpus.dictionary.add("C++")
    expected = {("他们", "离"), ("离", "开了"), ("江", "湖"), ("好", "C++")}
    assert set(counts_in(corpus, "word_2grams")) == expected
    corpus.rebuild(boundary="none")
    assert ("开了", "江") in counts_in(corpus, "word_2grams")
    assert ("湖", "好") in counts_in(corpus, "word_2grams")


def test_no_ngram_spans_two_books(make):
    assert counts_in(make("甲乙", "丙丁", preset="classic"), "char_2grams").keys() == {
        ("甲", "乙"),
        ("丙", "丁"),
    }


def test_script_is_kept_unless_asked(make):
    assert {c for (c,) in counts_in(make("徐乾學"), "char_1grams")} == set("徐乾學")
    simplified = make("他說師父來了", script="simplified")
    assert words(simplified) == {"他": 1, "说": 1, "师父": 1, "来": 1, "了": 1}
    assert simplified.kwic("師父", words=True)[0].match == "師父"


def test_ignored_text_is_left_out_and_reported(cli, make, write):
    corpus = make(ignore=[r"请收藏\S+"])
    result = cli("ingest", write("a.txt", "他拔剑。请收藏www.example.com"))
    assert "left out 16 ignored characters" in result.out
    assert {c for (c,) in counts_in(corpus, "char_1grams")} == set("他拔剑")
    assert cli("rebuild", "--no-ignore").status == 0
    assert corpus.books()[0].chars == 19


def test_ignored_text_is_a_boundary(make):
    assert counts_in(make("甲广告乙", ignore=["广告"]), "char_2grams") == {}


def test_order_of_ingestion_and_removal_leave_no_trace(make, write):
    a, b, c = (
        write(f"{seed}.txt", random_text(seed, extra=[f"陆{seed}", "沈青梧"])) for seed in range(3)
    )
    first, second = make(), make()
    first.ingest([a, b])
    for path in (b, c, a):
        second.ingest(path)
    second.remove("2")
    assert dump(first, ALL_VIEWS) == dump(second, ALL_VIEWS)
    assert first.entropy() == second.entropy()
    assert first.top() == second.top()
    second.remove(["0", "1"])
    assert dump(second, ALL_VIEWS) == dump(make(), ALL_VIEWS)
    assert query(second, "SELECT * FROM vocabulary UNION ALL SELECT * FROM alphabet") == []


def test_a_book_with_nothing_to_count_is_refused_and_the_rest_go_in(make, write):
    corpus = make()
    with pytest.raises(IngestError, match=r"dots\.txt: it has no countable text"):
        corpus.ingest([write("dots.txt", "……\n"), write("empty.txt", ""), write("ok.txt", "你好")])
    assert [book.name for book in corpus.books()] == ["ok"]


def test_files_with_one_stem_are_different_books(make, write):
    corpus = make()
    corpus.ingest([write(f"{folder}/1.txt", folder * 2 + "山") for folder in ("a", "b", "c/b")])
    assert [book.name for book in corpus.books()] == ["1", "1 (2)", "1 (b)"]


def test_stored_text_is_skipped(make, write):
    (outcome,) = make("江湖\n夜雨\n").ingest(write("copy.txt", "江湖\r\n夜雨".encode("utf-16")))
    assert (outcome.status, outcome.name) == ("skipped", "0")


def test_a_changed_file_never_overwrites_a_book_unasked(make, write):
    corpus = make()
    corpus.ingest(write("download.txt", "第一章 江湖。\n"))
    before = dump(corpus, ALL_VIEWS)
    with pytest.raises(IngestError, match=r"--replace.*--name"):
        corpus.ingest(write("download.txt", "少年看山水。"))
    assert dump(corpus, ALL_VIEWS) == before

    longer = "第一章 江湖。\n第二章 长剑。\n"
    assert corpus.ingest(write("download.txt", longer))[0].status == "updated"
    assert dump(corpus) == dump(make(longer))
    assert corpus.ingest(write("download.txt", "少年。"), replace=True)[0].status == "replaced"
    assert corpus.ingest(write("download.txt", "师父。"), name="other")[0].status == "added"
    assert dump(corpus) == dump(make("少年。", "师父。"))
    with pytest.raises(IngestError, match="'download' and 'other'"):
        corpus.ingest(write("download.txt", "山。"), replace=True)
    with pytest.raises(IngestError, match="--replace"):
        corpus.ingest(write("elsewhere.txt", "水。"), name="other")


def test_a_download_that_was_cut_short_can_be_completed(make, write):
    corpus, whole = make(), "少年看见师父来了。".encode()
    corpus.ingest(write("a.txt", whole[:13]))
    assert corpus.ingest(write("a.txt", whole))[0].status == "updated"


def test_other_settings_are_refused_until_a_rebuild(make, write):
    corpus = make("他笑道：“你来了。”")
    with pytest.raises(ZhdbError, match="rebuild"):
        corpus.ingest(write("a.txt", "山水"), preset="classic")
    corpus.rebuild(preset="classic")
    assert dump(corpus) == dump(make("他笑道：“你来了。”", preset="classic"))


def test_a_book_that_new_settings_empty_is_kept(make):
    corpus = make("only English here", "山水")
    before = dump(corpus)
    corpus.rebuild(preset="classic")
    assert [book.words for book in corpus.books()] == [0, 1]
    assert {row.book for row in corpus.entropy(by_book=True)} == {"1"}
    assert corpus.check() == []
    corpus.rebuild(segmenter="adaptive", boundary="punctuation")
    assert dump(corpus) == before
