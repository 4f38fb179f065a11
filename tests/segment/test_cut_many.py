"""`cut_many`, against `cut` on each text."""

import random

import pytest
from helpers import story

from zhdb.segment import segmenter


@pytest.mark.parametrize("name", ["adaptive", "jieba", "maxprob", "maxmatch", "spaces"])
def test_cut_many_equals_cut(examples, monkeypatch, name):
    monkeypatch.setattr(segmenter, "_CHARS_PER_PIECE", 2000)
    rng, text = random.Random(0), story() + "a.com \r\n\n 3.14% 👍🏽…… don't\r" * 20
    starts = rng.choices(range(len(text)), k=2000)
    texts = [text[start : start + rng.randint(0, 12)] for start in starts]
    cutter = examples.segmenter(name)
    assert cutter.cut_many(iter(texts)) == list(map(cutter.cut, texts))
    assert (cutter.cut_many([]), cutter.cut_many([""])) == ([], [[]])
