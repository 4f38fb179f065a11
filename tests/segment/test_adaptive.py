"""Learning a book's own words."""

import itertools
import math

import pytest
from helpers import FICTION, counts_in, dump, query, story

from zhdb import Corpus

BEFORE = ["", "这时", "只见", "他对", "大家都看着", "后来"]
AFTER = ["道：“好。”", "笑了起来。", "没有说话。", "的剑很快。", "走进了院子。"]


def book_about(name):
    """Thirty sentences, no two alike."""
    return "\n".join(before + name + after for before, after in itertools.product(BEFORE, AFTER))


@pytest.mark.parametrize(
    "name", ["沈青梧", "云不归", "多九娘", "簪月", "卡斯帕罗维", "杨过", "南海鳄神", "田正中"]
)
def test_a_recurring_name_is_learned_and_forgotten(make, name):
    corpus = make(book_about(name), tiny=False)
    assert counts_in(corpus, "word_1grams")[name,] == 30
    assert (corpus.discover()[0].word, corpus.discover()[0].count) == (name, 30)
    assert [(e.source, e.corpus_count) for e in corpus.dictionary.show(name)] == [
        ("discovered", 30)
    ]
    assert corpus.segment(f"我也想问{name}一句话")[-4:] == [name, "一", "句", "话"]
    corpus.remove("0")
    assert corpus.dictionary.show(name) == []


def test_what_one_book_teaches_changes_no_other_until_it_is_adopted(make):
    lone = "今天云不归来得很早。"
    corpus = make(book_about("云不归"), lone, tiny=False)
    uses = "SELECT count FROM book_words WHERE word = '云不归' ORDER BY book"
    assert query(corpus, uses) == [(30,)]
    assert "云不归" in corpus.segment(lone)
    corpus.discover(adopt=True, limit=1)
    assert query(corpus, uses) == [(30,), (1,)]
    assert corpus.dictionary.show("云不归")[0].source == "adopted"
    assert "云不归" not in [row.word for row in corpus.discover()]
    assert corpus.check() == []


def test_a_removed_word_stays_out_until_it_is_added(make, write):
    corpus = make(book_about("沈青梧"), tiny=False)
    corpus.dictionary.remove("沈青梧")
    corpus.ingest(write("more.txt", book_about("沈青梧") + "完。"))
    corpus.dictionary.import_file(write("names.txt", "沈青梧 100"))
    assert ("沈青梧",) not in counts_in(corpus, "word_1grams")
    assert "沈青梧" not in corpus.segment("沈青梧来了") + [row.word for row in corpus.discover()]
    corpus.dictionary.add("沈青梧")
    assert counts_in(corpus, "word_1grams")["沈青梧",] == 60


def test_discovery_pools_a_novel_that_came_a_chapter_to_a_file(make):
    corpus = make(*book_about("云不归").split("\n"), tiny=False)
    assert ("云不归",) not in counts_in(corpus, "word_1grams")
    found = corpus.discover()[0]
    assert (found.word, found.count, found.books) == ("云不归", 30, 30)
    assert "云不归" in found.example
    # Five characters precede it five times each, and five uses start a line.
    assert found.left_entropy == pytest.approx(math.log2(30) - 25 / 30 * math.log2(5))
    assert found.right_entropy == pytest.approx(math.log2(5))
    size = sum(book.chars for book in corpus.books())  # each of its characters occurs only in it
    assert found.cohesion == pytest.approx(math.log2(size / 30))


def test_a_name_is_freed_from_the_dictionarys_glued_entries(make):
    corpus = make(book_about("贾政"), tiny=False)  # jieba lists 贾政道 and 贾政笑, but not 贾政
    assert counts_in(corpus, "word_1grams")["贾政",] == 30
    assert corpus.segment("贾政道") == ["贾政", "道"]


@pytest.mark.parametrize("expected", ["黄蓉 笑 道", "令狐冲 心想", "苏普 叹 了 口气", "杨过 心想"])
def test_a_name_is_not_fused_with_its_verb(make, expected):
    name, text = expected.split()[0], expected.replace(" ", "")
    corpus = make(book_about(name) + "".join(f"\n{b}{text}。" for b in BEFORE), tiny=False)
    assert counts_in(corpus, "word_1grams")[name,] == 36
    assert corpus.segment(text)[0] == name


def test_the_common_language_is_cut_one_way_in_every_book(make):
    line = "只听两人说了句话，怎生是好。"
    verbs = ["走了", "相视而笑", "道：“好。”", "坐下", "都不说话", "又说了几句话", "不知怎生回答"]
    sounds = ["一声响", "有人叫", "得门开了", "他问了一句话", "那人道：“怎生得了？”"]
    fond = "\n".join(f"两人{verb}，只听{sound}。" for verb in verbs for sound in sounds)
    corpus = make(f"{fond}\n{line}", f"{story()}\n{line}", tiny=False)
    last_lines = [list(corpus.paragraphs(book))[-1] for book in "01"]
    assert last_lines[0] == last_lines[1] == Corpus().segment(line)


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        *[("难过", "她心里很难过"), ("中年", "他已经人到中年了"), ("更新", "软件需要更新")],
        *[("他人", "不要打扰他人休息"), ("有用", "这本书很有用"), ("错过", "我错过了火车")],
        *[("了不起", "你真了不起"), ("面条儿", "我想吃面条儿"), ("名牌儿", "他只穿名牌儿")],
        *[("在下", "在下姓李"), ("了得", "武功了得"), ("心下", "心下暗喜")],
    ],
)
def test_everyday_words_are_whole(word, sentence):
    assert word in Corpus().segment(sentence)


def test_an_added_word_is_never_left_in_pieces_nor_forced_on_other_words(make):
    corpus = make(tiny=False)
    for word in ("青石科技", "江湖", "蓉儿", "回头一"):
        corpus.dictionary.add(word)
    assert corpus.segment("青石科技园区开门了")[:2] == ["青石科技", "园区"]
    assert corpus.segment("长江湖泊") == ["长江", "湖泊"]
    assert corpus.segment("蓉儿道") == ["蓉儿", "道"]
    assert corpus.segment("回头一看") == ["回头一", "看"]


def test_a_removed_word_is_split_whatever_keeps_it_whole(make):
    corpus = make("在下要吃面条儿", tiny=False)
    corpus.dictionary.remove(["在下", "面条儿"])
    assert not {"在下", "面条儿"} & set(corpus.segment("在下要吃面条儿"))


def test_traditional_text_is_cut_as_simplified_is(make):
    corpus = make(book_about("雲不歸"), tiny=False)
    assert corpus.segment("他們離開華山，看著雲不歸") == [
        "他們",
        "離開",
        "華山",
        "，",
        "看",
        "著",
        "雲不歸",
    ]
    assert [e.word for e in corpus.dictionary.show(source="discovered")] == ["雲不歸"]


@pytest.mark.parametrize(
    "expected",
    [
        "一个 人 和 这个 孩子 看 着 一 片 云",
        "两 人 不 是 朋友",
        "一九〇五 年 三月",
        "2012 年 12 月 3 日",
        "三万六千五百零一 块 石头",
    ],
)
def test_the_standard_is_that_of_fiction(expected):
    assert Corpus().segment(expected.replace(" ", "")) == expected.split()


def test_it_beats_jieba_on_fiction():
    ours, theirs = Corpus().evaluate(FICTION, ["adaptive", "jieba"], learn=True)
    assert ours.f1 > 0.88 > theirs.f1


def test_scores_equal_a_hand_count(make, write):
    # The cut is 他/看见/江湖/。 and 雪/夜. Of 6 tokens and 6 gold words, 3 agree.
    conllu = "".join(
        "".join(f"{i}\t{w}\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n" for i, w in enumerate(words, 1))
        + "\n"
        for words in (["他", "看", "见", "江湖", "。"], ["雪夜"])
    )
    corpus = make()
    for gold in ("他  看 见 江湖 。\n\n雪夜\n", "# text = …\n" + conllu):
        (row,) = corpus.evaluate(write("gold", gold), "maxprob")
        assert (row.precision, row.recall, row.f1) == (0.5, 0.5, 0.5)
        assert (row.unknown, row.unknown_recall) == (2, 0)


@pytest.mark.parametrize("text", ["哈", "一", "a", "山水"])
def test_monotonous_text_is_counted_in_full(make, text):
    text *= 200_000
    corpus = make(text, tiny=False)
    assert corpus.books()[0].chars == len(text)
    assert sum(count for *_, count in dump(corpus)["char_3grams"]) == len(text) - 2
