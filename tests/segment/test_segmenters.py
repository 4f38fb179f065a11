"""The segmenters against jieba itself, brute force and a naive scan."""

import itertools
import math
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from helpers import FICTION, story

from zhdb import Corpus
from zhdb.dictionary.trie import NO_WORD, build_trie
from zhdb.parameters import SEGMENTERS
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

PIECES = [
    *"的一是在不了有和人这中大为上个国我以要他鬱龘鿕鿖〇𠮷䶮",
    *"abXY019.%+#&_-·，。é５Ｑγ😀 \t\n\r\0\x1c\u3000",
    *["\r\n", "B超", "C++", "AT&T", "γ射线", "3.14", "中华人民共和国", "研究生命", "李小福", "T恤"],
]


def mixed_text(seed, size):
    return "".join(random.Random(seed).choices(PIECES, k=size))


def random_dictionary(rng):
    words = {"".join(rng.choices("甲乙丙", k=rng.randint(1, 4))) for _ in range(12)}
    return {word: rng.choice([0, 1, 2, 3, 5, 11, 200]) for word in sorted(words)}


def store_with(dictionary, make, write):
    corpus = make()
    lines = "".join(f"{word} {frequency}\n" for word, frequency in dictionary.items())
    corpus.dictionary.import_file(write("dict.txt", lines), replace=True)
    return corpus


def test_jieba_parity(make, jieba_with):
    ours, theirs = make(tiny=False).segmenter("jieba"), jieba_with()
    rng = random.Random(0)
    rare = "".join(chr(rng.randint(0x4E00, 0x9FFF)) for _ in range(3000))
    short = [mixed_text(seed, seed % 12) for seed in range(2000)]
    for text in [story(), rare, mixed_text(0, 30_000), *short]:
        assert ours.cut(text) == theirs.lcut(text)


@pytest.mark.parametrize("seed", range(4))
def test_jieba_parity_with_another_dictionary(make, write, jieba_with, seed):
    rng = random.Random(seed)
    lines = [*random_dictionary(rng).items(), ("甲乙", 400), ("甲乙", 7), ("甲·乙", 9)]
    path = write("dict.txt", "".join(f"{word} {frequency}\n" for word, frequency in lines))
    corpus = make()
    corpus.dictionary.import_file(path, replace=True)
    text = "".join(rng.choices("甲乙丙甲乙丙丁·", k=5000))
    assert corpus.segment(text, "jieba") == jieba_with(path).lcut(text)


@pytest.mark.parametrize("seed", range(4))
def test_maxprob_equals_brute_force(make, write, seed):
    rng = random.Random(seed)
    dictionary = random_dictionary(rng)
    segmenter = store_with(dictionary, make, write).segmenter("maxprob")
    total = sum(dictionary.values()) + len(dictionary)

    def merit(words):
        counts = [dictionary.get(word, 0 if len(word) == 1 else -1) + 1 for word in words]
        return math.prod(Fraction(count, total) for count in counts), list(map(len, words))

    for _ in range(150):
        text = "".join(rng.choices("甲乙丙甲乙丙丁", k=rng.randint(1, 8)))
        cuts = (c for k in range(len(text)) for c in itertools.combinations(range(1, len(text)), k))
        splits = ([text[a:b] for a, b in itertools.pairwise((0, *c, len(text)))] for c in cuts)
        assert segmenter.cut(text) == max(splits, key=merit)


def test_maxmatch_equals_a_naive_scan(make, write):
    rng = random.Random(0)
    dictionary = random_dictionary(rng) | {"甲" * 100: 1}
    rest = text = "".join(rng.choices(["甲", "乙", "丙", "丁", "甲" * 60], [9, 9, 9, 1, 2], k=3000))
    expected = []
    while rest:
        expected.append(
            max((w for w in dictionary if rest.startswith(w)), key=len, default=rest[0])
        )
        rest = rest[len(expected[-1]) :]
    assert store_with(dictionary, make, write).segment(text, "maxmatch") == expected


@pytest.mark.parametrize("name", SEGMENTERS)
def test_tokens_join_back_into_the_text(make, name):
    corpus = make(tiny=False)
    if name == "trained":
        corpus.train(FICTION)
    segmenter = corpus.segmenter(name)
    for text in [
        "",
        "\ud800的",
        *(mixed_text(seed, size) for seed, size in enumerate((1, 50, 9000))),
    ]:
        tokens = segmenter.cut(text)
        assert "".join(tokens) == text
        assert all(tokens)


@pytest.mark.parametrize("name", ["adaptive", "maxprob", "maxmatch"])
def test_numbers_and_latin_words_are_never_cut_inside(make, name):
    corpus = make()
    corpus.dictionary.add("Harry Potter")
    text = "iPhone15的3.14%和1,234,567，1,23。don't了Harry Potters的Привет"
    assert [t for t in corpus.segment(text, name) if t not in "的和了，。 "] == [
        *("iPhone15", "3.14%", "1,234,567", "1", ",", "23", "don't", "Harry", "Potters", "Привет")
    ]


def test_threads_can_share_a_segmenter(make):
    segmenter, texts = make().segmenter(), [mixed_text(seed, 3000) for seed in range(8)]
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(segmenter.cut, texts)) == list(map(segmenter.cut, texts))


def test_with_no_store_the_default_dictionary_serves(tmp_path):
    assert Corpus().segment("他们离开华山") == ["他们", "离开", "华山"]
    assert not list(tmp_path.iterdir())


def test_with_no_cache_folder_it_still_serves(write, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("a-file", "")))
    assert Corpus().segment("他们离开华山", "jieba") == ["他们", "离开", "华山"]


def test_interning_and_the_trie_agree_with_a_dict():
    rng = random.Random(0)
    words = ["".join(rng.choices("ab\0山水𠮷鿕江湖", k=rng.randint(1, 9))) for _ in range(200_000)]
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    types, found = intern(Spans.of(words))
    assert types.strings() == list(numbers)
    assert found.tolist() == [numbers[word] for word in words]
    half = len(types) // 2
    trie = build_trie(types[np.arange(half)], np.ones(half))
    assert trie.find(Spans.of(words)).tolist() == np.where(found < half, found, NO_WORD).tolist()


@pytest.mark.parametrize("name", ["adaptive", "maxprob", "maxmatch", "spaces"])
@pytest.mark.parametrize(
    "atom",
    [
        *("https://www.example.com/a/b1", "li_si@example.org", "www.example.cn/a?b=1&c=%20#d"),
        *("HTTP://localhost:8001/wiki/A_(b)", "example.com.cn", "a.b+c@mail.example.co.uk"),
        *("👍🏽", "🇨🇳", "👨\u200d👩\u200d👧", "❤\ufe0f", "1\ufe0f\u20e3"),
    ],
)
def test_an_address_or_an_emoji_is_one_token(make, name, atom):
    segmenter = make().segmenter(name)
    assert segmenter.cut(f"看，{atom}，({atom}).\n{atom}") == [
        *("看", "，", atom, "，", "(", atom, ")", ".", "\n", atom)
    ]


def test_addresses_are_counted_whole_and_emoji_only_if_listed(make):
    family = "👨\u200d👩\u200d👧"
    corpus = make(f"看https://www.example.com/a/b1，他😂😂看{family}，👨，🇨🇳🇫🇷，❤\ufe0f")
    assert {row.ngram for row in corpus.top()} == {"看", "他", "https://www.example.com/a/b1"}
    for emoji in ("😂", family, "🇨🇳", "❤\ufe0f"):
        corpus.dictionary.add(emoji)
    counts = {row.ngram: row.count for row in corpus.top()}
    assert [counts.get(word) for word in ("😂", family, "🇨🇳", "❤", "👨")] == [2, 1, 1, 1, None]
    assert "他看" not in [row.ngram for row in corpus.top(2, "char", None)]
    assert corpus.check() == []
