"""Real novels, dictionaries and gold data, which are not part of the project."""

import csv
import re
from collections import Counter

import pytest
from helpers import DATA, counts_in, dump, hard_wrap, needs_data

from zhdb.formats.decoding import read_text
from zhdb.text.wraps import unwrap

pytestmark = needs_data

# Tokens, types and joint entropy under the classic preset, by jieba + NLTK and by DuckDB.
REFERENCE = [
    (4_546_889, 339_500, 12.991370674),
    (4_546_870, 2_508_869, 19.802935803),
    (4_546_851, 4_009_893, 21.727664566),
    (7_497_975, 7_100, 9.741428353),
    (7_497_956, 1_008_830, 17.041954490),
    (7_497_937, 4_174_677, 21.030051536),
]


def novel(name):
    return read_text(DATA / "novels" / f"{name}.txt")


def test_the_classic_experiment(make):
    corpus = make(tiny=False, preset="classic")
    corpus.ingest(DATA / "novels")
    for row, (tokens, types, joint) in zip(corpus.entropy(), REFERENCE, strict=True):
        assert (row.tokens, row.types) == (tokens, types)
        assert row.joint == pytest.approx(joint, abs=1e-8)
    held_out = [row.held_out for row in corpus.entropy("char", 5, held_out=True)]
    assert held_out == pytest.approx([9.72, 7.78, 7.13, 7.03, 7.02], abs=0.05)


def test_names_are_whole_in_the_counts_and_in_new_text(make):
    corpus = make(tiny=False)
    corpus.ingest(DATA / "novels")
    with (DATA / "gold" / "names.tsv").open(encoding="utf-8") as file:
        names = list(csv.DictReader(file, delimiter="\t"))
    total, counts = sum(int(row["occurrences"]) for row in names), counts_in(corpus, "book_words")
    assert sum(counts.get((row["book"], row["name"]), 0) for row in names) > 0.97 * total
    tokens = {book: corpus.segment(novel(book)) for book in {row["book"] for row in names}}
    assert sum(tokens[row["book"]].count(row["name"]) for row in names) > 0.97 * total
    stored = Counter(token for paragraph in corpus.paragraphs("红楼梦") for token in paragraph)
    words = Counter({word: stored[word] for book, word in counts if book == "红楼梦"})
    assert words.total() == next(book.words for book in corpus.books() if book.name == "红楼梦")
    assert (words & Counter(tokens["红楼梦"])).total() > 0.99 * words.total()
    assert {"行者", "八戒", "三藏"} <= {row.word for row in corpus.keywords("西游记", limit=5)}


@pytest.mark.parametrize(
    ("name", "least"), [("gsdsimp-ud-dev", 0.81), ("gsd-ud-dev", 0.8), ("cfl-ud-test", 0.86)]
)
def test_f1_after_ingesting_the_raw_text(make, name, least):
    gold = DATA / "gold" / f"zh_{name}.conllu"
    raw = [line[9:] for line in read_text(gold).split("\n") if line.startswith("# text = ")]
    assert make("\n".join(raw), tiny=False).evaluate(gold, "adaptive")[0].f1 > least


def test_f1_on_fiction(make):
    (row,) = make(tiny=False).evaluate(DATA / "gold" / "fiction-dev.txt", "adaptive", learn=True)
    assert row.f1 >= 0.925


def test_jieba_parity_on_a_novel(make, jieba_with):
    text = novel("呐喊") + novel("西游记")[:100_000]
    assert make(tiny=False).segment(text, "jieba") == jieba_with().lcut(text)


def test_maxprob_with_sogous_dictionary(make):
    corpus = make()
    corpus.dictionary.import_file(DATA / "dictionaries" / "SogouLabDic.dic", replace=True)
    assert corpus.sql("SELECT sum(frequency + 1) AS n FROM dictionary") == [{"n": 301_869_553_991}]
    expected = "其中 最简单 的 就是 最大 匹配 的 中文 分词"
    assert " ".join(corpus.segment(expected.replace(" ", ""), "maxprob")) == expected


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *[("SogouLabDic.dic", 157_202), ("pinyin_simp.dict.yaml", 64_425), ("userdict.txt", 10)],
        *[
            ("THUOCL_chengyu.txt", 8519),
            ("THUOCL_food.txt", 8974),
            ("THUOCL_lishimingren.txt", 13_658),
            ("cedict_excerpt.txt", 7428),
        ],
    ],
)
def test_a_merged_dictionary_does_not_wreck_segmentation(make, name, words):
    corpus, gold = make(tiny=False), DATA / "gold" / "zh_cfl-ud-test.conllu"
    before = corpus.evaluate(gold, ["adaptive", "jieba"])
    assert corpus.dictionary.import_file(DATA / "dictionaries" / name).listed == words
    for old, new in zip(before, corpus.evaluate(gold, ["adaptive", "jieba"]), strict=True):
        assert new.f1 > old.f1 - 0.015
    again = corpus.dictionary.import_file(DATA / "dictionaries" / name)
    assert again.added == again.changed == 0


def test_other_forms(make):
    corpus = make(tiny=False)
    corpus.ingest(DATA / "other-forms")
    expected = {
        "Pride_and_Prejudice": "Elizabeth",
        "三國演義": "玄德",
        "封神演義.big5": "子牙",
        "桃花扇.utf16": "香君",
        "水滸傳": "宋江",
        "紅樓夢": "寶玉",
        "老殘遊記.big5": "老殘",
    }
    for book, hero in expected.items():
        assert hero in [row.ngram for row in corpus.top(books=book, min_length=2, limit=30)]


@pytest.mark.parametrize(("name", "width"), [("儒林外史", 27), ("红楼梦", 27), ("呐喊", 35)])
def test_a_wrapped_copy_of_a_novel(make, name, width):
    text = novel(name)[-150_000:].partition("\n")[2]
    assert dump(make(hard_wrap(text, width))) == dump(make(text))


def test_verse_stays_apart_in_the_wrapped_dream_of_the_red_chamber():
    text = unwrap(read_text(DATA / "other-forms" / "紅樓夢.txt"))
    assert "一一細考較去" in text
    assert "一把辛酸淚！\n　　都云作者痴，誰解其中味？\n" in text
    assert "賈雨村風塵怀閨秀\n" in text


def test_a_book_and_its_first_third_at_equal_size(make):
    text = novel("水浒传")
    rows = make(text, text[: len(text) // 3], tiny=False).entropy("word", by_book=True)
    for whole, third in list(zip(rows[:3], rows[3:], strict=True))[1:]:
        assert abs(whole.equal_joint - third.equal_joint) < abs(whole.joint - third.joint) / 4


@needs_data
def test_a_line_is_cut_the_same_whatever_follows_it(make):
    segmenter = make(tiny=False).segmenter()
    lines = re.findall("[一-龥]{8,}", (DATA / "novels" / "红楼梦.txt").read_text("utf-8"))
    apart = [token for line in lines for token in (*segmenter.cut(line), "\n")]
    assert segmenter.cut("\n".join([*lines, ""])) == apart
