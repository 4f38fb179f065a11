"""Lines that were broken to fit a page, and lines that were not."""

import itertools
import random
import re
import textwrap
from collections import Counter

import pytest
from helpers import FICTION, counts_in, dump, hard_wrap, story

from zhdb.settings import Settings
from zhdb.text.cleaning import clean
from zhdb.text.wraps import unwrap

VERSE = "\n".join(
    [
        "第三回 风雪渡口逢故人 灯火药铺算旧账",
        "芦花渡口水连天，一叶扁舟去不还，灯火隔江人未睡，药香满屋月初弯",
        "青石街头雪满山，柴门半掩客衣单，梅花不管人来去，自在墙边耐岁寒",
        "山中何所有",
        "岭上多白云",
    ]
)


@pytest.mark.parametrize("width", [20, 27, 35])
@pytest.mark.parametrize("indent", ["　　", ""])
def test_hard_wraps_are_undone(make, width, indent):
    text = (story() + "\n" + story("雪信")).replace("　　", indent)
    wrapped = hard_wrap(text, width)
    expected = dump(make(text))
    assert dump(make(wrapped)) == expected
    assert (
        dump(make(hard_wrap(story().replace("　　", indent), width) + "\n" + story("雪信")))
        == expected
    )
    if indent:
        assert dump(make(wrapped.replace("\n", "\n\n"))) == expected
        assert dump(make(wrapped.replace("\n", " \n"))) == expected


def test_one_wrapped_paragraph():
    paragraph = story().split("\n")[2]
    assert unwrap(hard_wrap(paragraph, 27)) == paragraph


def test_headings_and_verse_stay_apart():
    text = story() + VERSE + "\n" + story("雪信")
    assert unwrap(text) == text
    assert VERSE in unwrap(hard_wrap(text, 35))


def test_a_list_of_unpunctuated_sentences_is_not_a_wrapped_paragraph():
    rng, letters = random.Random(0), "".join(filter(str.isalpha, story()))
    text = "\n".join(letters[n % 400 :][: rng.randint(12, 40)] for n in range(3000))
    assert unwrap(text) == text


def test_unwrapping_any_layout_moves_only_white_space():
    rng = random.Random(0)
    for _ in range(1500):
        width = rng.choice([3, 20, 70])
        pieces = rng.choice(
            [["old ", "ferry "], ["山", "水", "山", "，"], ["a", "山", " ", "第一回 "]]
        )
        rows = (
            "".join(rng.choices(pieces, k=width))[: width - rng.choice([0, 0, 0, 2, 9])]
            for _ in range(rng.randint(0, 8))
        )
        text = "".join(
            rng.choice(["", "", " ", "\x0c"]) + row + rng.choice(["\n", "\n", "\n\n", ""])
            for row in rows
        )
        assert "".join(unwrap(text).split()) == "".join(text.split())


def test_english_wrapped_between_words(make):
    rng = random.Random(0)
    paragraphs = [" ".join(rng.choices(["the", "old", "ferry", "crossed"], k=70)) for _ in range(3)]
    wrapped = "Chapter 1\n\n" + "\n\n".join(textwrap.fill(p, 72) for p in paragraphs)
    assert dump(make(wrapped)) == dump(make("Chapter 1\n\n" + "\n\n".join(paragraphs)))


HEADLINES = """国务院常务会议部署稳就业新政策措施
中国女排三比零战胜日本队晋级四强赛
北京今天迎来入冬以来第一场大范围降雪"""
PROSE = "".join(story(name).replace("\n", "").replace("　", "") for name in ("渡口", "雪信"))
LETTERS = "".join(filter(str.isalpha, PROSE))


def unrelated_lines(seed, source, lengths, count):
    rng = random.Random(seed)
    starts = (
        [0, *(m.end() for m in re.finditer("[。，]", source))]
        if "。" in source
        else range(len(source))
    )
    starts = [start for start in starts if start + max(lengths) < len(source)]
    return "\n".join(
        source[(at := rng.choice(starts)) : at + rng.choice(lengths)] for _ in range(count)
    )


@pytest.mark.parametrize("count", [8, 40, 600])
@pytest.mark.parametrize(
    ("source", "lengths"),
    [
        (LETTERS, range(16, 23)),
        (LETTERS, [20]),
        (LETTERS, [28]),
        (PROSE, range(12, 45)),
        (PROSE, [140]),
    ],
    ids=["headlines", "quatrains", "longer poems", "reviews", "posts cut short"],
)
def test_lines_that_were_never_wrapped_stay_apart(source, lengths, count):
    for seed in range(5):
        text = unrelated_lines(seed, source, lengths, count)
        assert unwrap(text) == text


def test_other_lines_of_one_width_stay_apart(make):
    rng = random.Random(0)
    names = ["".join(rng.choices(LETTERS, k=3)) for _ in range(400)]
    rows = [joiner.join(names[at : at + 8]) for joiner in " 、" for at in range(0, 400, 8)]
    chat = [
        f"12:{n:02} 阿檀：{line}"
        for n, line in enumerate(unrelated_lines(0, LETTERS, [12], 60).split())
    ]
    verse = [
        f"{line[:7]}，{line[7:]}。" * 2 for line in unrelated_lines(0, LETTERS, [14], 97).split()
    ]
    verse[40] = "□" + verse[40][1:]
    for lines in (
        rows[:50],
        rows[50:],
        chat,
        verse,
        [line[:-1] for line in verse],
        HEADLINES.split(),
    ):
        assert clean("\n".join(lines), Settings()).reflowed == "\n".join(lines)
    assert not {("施", "中"), ("赛", "北")} & counts_in(make(HEADLINES), "char_2grams").keys()


def ragged(text, seed, joiner):
    rng, lines = random.Random(seed), []
    for paragraph in text.split("\n"):
        cuts = [0]
        while cuts[-1] < len(paragraph):
            cuts.append(cuts[-1] + rng.randint(30, 40))
        lines.append(joiner.join(paragraph[a:b] for a, b in itertools.pairwise(cuts)))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("indent", ["　　", ""])
@pytest.mark.parametrize(("joiner", "said"), [("\n", "wrapped lines"), (" ", "closed")])
def test_ragged_wraps_and_wraps_that_became_spaces(make, cli, write, seed, indent, joiner, said):
    text = (story() + "\n" + story("雪信")).replace("　　", indent)
    corpus = make()
    assert said in cli("ingest", write("a.txt", ragged(text, seed, joiner))).out
    assert dump(corpus) == dump(make(text))


@pytest.mark.parametrize("tag", ["", "/n", "_NN"])
@pytest.mark.parametrize("by_character", [False, True])
def test_segmented_text_is_read_for_what_it_is(make, tag, by_character):
    lines = [line.split() for line in FICTION.read_text("utf-8").splitlines()]
    spaced = "\n".join(
        " ".join(w + tag for w in ("".join(line) if by_character else line)) for line in lines
    )
    assert dump(make(spaced)) == dump(make("\n".join(map("".join, lines))))
    if not by_character:
        words = Counter((word,) for line in lines for word in line if word.isalnum())
        assert counts_in(make(spaced, segmenter="spaces"), "word_1grams") == words


def test_spaces_that_divide_clauses_stay():
    clauses = re.sub("[，：“”]+", " ", PROSE).replace("。", "\n")
    assert clean(clauses, Settings()).reflowed == clauses
