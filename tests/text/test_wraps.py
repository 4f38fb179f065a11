"""Lines that were broken to fit a page, and lines that were not."""

import random
import textwrap

import pytest
from helpers import dump, hard_wrap, story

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
