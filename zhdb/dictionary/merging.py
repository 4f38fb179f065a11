"""The rules by which words join a dictionary: which entries change, and to what frequency."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from zhdb.base import limits
from zhdb.base.arrays import Floats, Ints
from zhdb.dictionary.entries import ADOPTED, IMPORTED, USER, Listed, Saved
from zhdb.errors import TooLargeError
from zhdb.text.spans import Spans

_USUAL_SHARE = 1 / 6e6  # of all tokens, for a word with no frequency: 10 in jieba's dictionary
_SMALLEST_CORPUS_WORDS = 1_000_000  # a short story must not make a word as common as 的
_FEWEST_SHARED = 20  # words in both lists, to compare their scales by
_SAME_SCALE = 3  # numbers up to this many times the dictionary's are taken as they are
_GENERAL_SHARE = 0.3  # a list whose words make this much of all text is of the whole language
_FEWEST_GENERAL = 2000
_WORD_COHESION = 3000  # a word is at least this many times as frequent as its parts predict


class Target(NamedTuple):
    """What the rules need to know of the dictionary that the words join."""

    total: int  # the sum of its frequencies
    saved: Mapping[str, Saved]  # its entries for those words
    # How often each word's parts would meet by chance, once the words have these frequencies.
    by_chance: Callable[[Spans, Ints], Floats]


class Edit(NamedTuple):
    """Entries to save, by column."""

    source: str
    words: list[str]
    frequencies: list[int]
    tags: list[str | None]
    requested: list[int | None] | None = None


def as_base(listed: Sequence[Listed], source: str) -> Edit:
    """Where no frequency is given it is 1, which in a bare list makes the fewest words win."""
    _require_total(sum(entry.frequency or 0 for entry in listed))
    frequencies = [1 if entry.frequency is None else entry.frequency for entry in listed]
    return Edit(source, [e.word for e in listed], frequencies, [e.pos for e in listed])


def merge(listed: Sequence[Listed], target: Target) -> tuple[Edit, float | None]:
    """A user's own list is taken as it is. One from another corpus is scaled, and only fills gaps.

    Returns the scale too, if there is one.
    """
    saved = target.saved
    given = [entry for entry in listed if entry.frequency]
    trusted = {word: old.frequency for word, old in saved.items() if old.source != IMPORTED}
    known = np.array([trusted.get(entry.word, 0) for entry in given], np.int64)
    is_repeat = all(e.word in saved and saved[e.word].requested == e.frequency for e in given)
    frequencies = np.array([entry.frequency for entry in given])
    scale = None if is_repeat else _foreign_scale(frequencies, known, target.total)
    if scale is None:
        return add_whole(listed, target, USER), None

    new = [entry for entry in listed if entry.word not in saved]
    words = [entry.word for entry in new]
    scaled = np.array([max(round((entry.frequency or 0) * scale), 1) for entry in new], np.int64)
    if _is_general(known, target.total):
        frequencies = _harmless_frequencies(Spans.of(words), scaled, target)
    else:
        frequencies = np.maximum(scaled, _whole_frequencies(Spans.of(words), scaled, target))
    return Edit(IMPORTED, words, frequencies.tolist(), [entry.pos for entry in new]), scale


def add_whole(listed: Sequence[Listed], target: Target, source: str) -> Edit:
    """The entries that change, each at a frequency that keeps it whole."""
    changing = [entry for entry in listed if not _is_saved(entry, target.saved.get(entry.word))]
    words = [entry.word for entry in changing]
    before = [target.saved.get(word) for word in words]
    usual = max(round(target.total * _USUAL_SHARE), 1)
    fallbacks = np.array([old.frequency if old else usual for old in before], np.int64)
    given = np.array([entry.frequency or 0 for entry in changing], np.int64)
    _require_total(target.total + given.sum(dtype=np.float64))
    needed = _whole_frequencies(Spans.of(words), np.where(given, given, fallbacks), target)
    frequencies = np.where(given >= needed, given, np.maximum(needed, fallbacks)).tolist()
    tags = [
        new.pos or (old.pos if old else None) for new, old in zip(changing, before, strict=True)
    ]
    return Edit(source, words, frequencies, tags, [entry.frequency for entry in changing])


def from_counts(counts: Mapping[str, int], corpus_words: int, total: int) -> list[Listed]:
    """Each word with the frequency that it has in a corpus, on the dictionary's scale."""
    scale = total / max(corpus_words, _SMALLEST_CORPUS_WORDS)
    return [Listed(word, max(round(count * scale), 1), None) for word, count in counts.items()]


def _is_saved(entry: Listed, saved: Saved | None) -> bool:
    return (
        saved is not None
        and saved.source in (USER, ADOPTED)
        and entry.frequency in (None, saved.requested, saved.frequency)
        and entry.pos in (None, saved.pos)
    )


def _require_total(total: float) -> None:
    if total > limits.TOTAL_FREQUENCY:
        raise TooLargeError(
            f"The frequencies add up to over the limit of {limits.TOTAL_FREQUENCY:.0e}. Scale them."
        )


def _foreign_scale(listed: Ints, known: Ints, total: int) -> float | None:
    """What a list's frequencies must be multiplied by, or None if they can be taken as they are.

    `known` has the dictionary's frequency for each listed word, or 0, and `total` is its sum.
    """
    shared = known > 0
    scale = 1.0
    if np.count_nonzero(shared) >= _FEWEST_SHARED:
        scale = float(np.median(known[shared] / listed[shared]))
    if len(listed) >= _FEWEST_SHARED and total:  # nor may a list outweigh the whole dictionary
        scale = min(scale, total / listed.sum(dtype=np.float64))
    return scale if scale < 1 / _SAME_SCALE or _is_general(known, total) else None


def _is_general(known: Ints, total: int) -> bool:
    """Whether a list is of the language at large, and not of names, idioms or terms."""
    return len(known) >= _FEWEST_GENERAL and known.sum() > _GENERAL_SHARE * total


def _whole_frequencies(words: Spans, planned: Ints, target: Target) -> Ints:
    """For each word, a frequency at which it beats every way to split it, with some to spare."""
    return 1 + (2 * target.by_chance(words, planned)).astype(np.int64)


def _harmless_frequencies(words: Spans, scaled: Ints, target: Target) -> Ints:
    """`scaled`, except that a mere phrase gets a frequency at which its parts still win.

    Input methods list 我的 and 都是, which would cost a segmenter ten points of F1.
    """
    by_chance = target.by_chance(words, np.zeros_like(scaled))
    is_phrase = scaled < _WORD_COHESION * by_chance
    return np.where(is_phrase, np.minimum(scaled, 1 + (by_chance / 4).astype(np.int64)), scaled)
