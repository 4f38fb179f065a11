"""Words that the dictionary lacks, with the evidence for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Floats, Ints, Points, pack_fields, run_heads
from zhdb.rows import Discovery
from zhdb.segment.adaptive.segmenter import AdaptiveSegmenter
from zhdb.segment.tables import Tables
from zhdb.stats.association import branching_entropy
from zhdb.text.characters import HAN, UNICODE_SIZE, kinds, to_points, to_text
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

_EXAMPLE_CHARS = 10  # on each side


class Sightings(NamedTuple):
    """One volume's unlisted words. The last four arrays have an item for each occurrence."""

    words: list[str]
    scores: Floats  # -inf where this volume alone would not call it a word
    examples: list[str]
    char_counts: tuple[Ints, Ints]  # code points, and their counts
    word_indexes: Ints
    book_ids: Ints
    before: Points
    after: Points


def sight_words(tables: Tables, texts: dict[int, Points]) -> Sightings:
    """The unlisted words of some books, by id, which are studied as one volume."""
    pieces = [np.append(points, to_points("\n")) for points in texts.values()]
    points = np.concatenate(pieces)
    occurrences, odds = AdaptiveSegmenter(tables).unlisted_words(points)
    words, word_indexes = intern(occurrences)
    scores = np.empty(len(words))
    scores[word_indexes] = odds
    book_ends = np.cumsum([len(piece) for piece in pieces])
    char_counts = np.bincount(points)
    return Sightings(
        words.strings(),
        scores,
        [
            _example(words, index) if score > 0 else ""
            for index, score in enumerate(scores.tolist())
        ],
        (np.flatnonzero(char_counts), char_counts[char_counts > 0]),
        word_indexes,
        np.array(list(texts))[np.searchsorted(book_ends, occurrences.starts, "right")],
        *_neighbours(occurrences),
    )


def _neighbours(words: Spans) -> tuple[Points, Points]:
    """The character before and after each. The text's final line break serves as item -1 too."""
    return words.points.take(words.starts - 1), words.points.take(words.ends)


def _neighbour_counts(word_indexes: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    """How often each word has each neighbour: the word and the count, for every such pair."""
    pairs = np.sort(pack_fields([word_indexes, neighbours], 32))
    heads = np.flatnonzero(run_heads(pairs))
    return pairs[heads] >> 32, np.diff(heads, append=len(pairs))


def _example(words: Spans, index: int) -> str:
    start, end = words.starts[index], words.ends[index]
    left = to_text(words.points[max(start - _EXAMPLE_CHARS, 0) : start]).rpartition("\n")[2]
    return (left + to_text(words.points[start : end + _EXAMPLE_CHARS]).partition("\n")[0]).strip()


def pool_sightings(sightings: list[Sightings]) -> Iterator[Discovery]:
    """The words that any volume accepted, with their counts in all of them."""
    best: dict[str, tuple[float, str]] = {}
    char_counts = np.zeros(UNICODE_SIZE)
    for volume in sightings:
        char_counts[volume.char_counts[0]] += volume.char_counts[1]
        for word, score, example in zip(
            volume.words, volume.scores.tolist(), volume.examples, strict=True
        ):
            if score > best.get(word, (0.0, ""))[0]:
                best[word] = score, example
    numbers = {word: number for number, word in enumerate(best)}
    word_indexes = np.concatenate(
        [
            np.array([numbers.get(w, -1) for w in v.words], np.int64)[v.word_indexes]
            for v in sightings
        ]
    )
    book_ids, before, after = (
        np.concatenate([getattr(volume, field) for volume in sightings])[word_indexes >= 0]
        for field in ("book_ids", "before", "after")
    )
    word_indexes = word_indexes[word_indexes >= 0]
    counts = np.bincount(word_indexes, minlength=len(best))
    book_counts = np.bincount(_neighbour_counts(word_indexes, book_ids)[0], minlength=len(best))
    sides = [(kinds()[side] == HAN, side) for side in (before, after)]
    left, right = (
        branching_entropy(*_neighbour_counts(word_indexes[han], side[han]), counts)
        for han, side in sides
    )
    size = char_counts[kinds() == HAN].sum()
    for number, (word, (odds, example)) in enumerate(best.items()):
        by_chance = np.log2(char_counts[to_points(word)] / size).sum()
        yield Discovery(
            word,
            int(counts[number]),
            score=float(odds + np.log(counts[number])),
            books=int(book_counts[number]),
            cohesion=float((np.log2(counts[number] / size) - by_chance) / (len(word) - 1)),
            left_entropy=float(left[number]),
            right_entropy=float(right[number]),
            example=example,
        )
