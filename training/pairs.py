"""common_pairs.txt: pairs of Han characters that meet far more often than by chance."""

import re
from collections import Counter
from pathlib import Path

from corpus import HERE, read_novels

from zhdb.dictionary.jieba_data import default_dictionary

_PAIRS = 12_000
_FEWEST_BOOKS = 8
_LEAST_ASSOCIATION = 2.0


def build(folder: Path) -> None:
    """Half the weight is the novels', and half that of jieba's words, which are more modern."""
    pairs, characters, books = Counter[str](), Counter[str](), Counter[str]()
    for text in read_novels(folder).values():
        found = Counter(re.findall("(?=([一-鿿]{2}))", text))
        pairs.update(found)
        books.update(found.keys())
        characters.update(text)
    size = characters.total()
    shares = {
        pair: count / size
        for pair, count in pairs.items()
        if books[pair] >= _FEWEST_BOOKS
        and count * size >= _LEAST_ASSOCIATION * characters[pair[0]] * characters[pair[1]]
    }
    words, frequencies, _ = default_dictionary()
    size = sum(len(word) * frequency for word, frequency in zip(words, frequencies, strict=True))
    for word, frequency in zip(words, frequencies, strict=True):
        for pair in re.findall("(?=([一-鿿]{2}))", word):
            shares[pair] = shares.get(pair, 0) + frequency / size
    best = sorted(sorted(shares, key=lambda pair: (-shares[pair], pair))[:_PAIRS])
    lines = "".join(" ".join(best[at : at + 20]) + "\n" for at in range(0, len(best), 20))
    header = "# The commonest pairs of neighbouring characters. Fitted.\n"
    (HERE.parent / "zhdb" / "text" / "common_pairs.txt").write_text(header + lines, "utf-8")
