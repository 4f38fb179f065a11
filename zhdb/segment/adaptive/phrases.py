"""Dictionary entries that are phrases: 一片, 看着, 不是, 中国政府.

They stay in the trie, where they are good evidence for a route, and are split once it is chosen.
The standard followed is that of segmented fiction: 一个 is a word, 一 + 片 are two.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats, Ints
from zhdb.dictionary.jieba_data import is_tagged
from zhdb.dictionary.trie import NO_WORD, by_number
from zhdb.segment.unigram import Parts, UnigramModel
from zhdb.segment.unknown_words import NUMERALS
from zhdb.text.characters import among
from zhdb.text.spans import Spans

LONGEST_PHRASE = 17  # a word's splits are the bits of a uint16

_NUMBERS = NUMERALS + "几半第"
_CLASSIFIERS = (
    "个位名人口只头匹条根支枝张片块把柄件套双对副本册部篇首句段章节页封份幅座所间家栋层道扇"
    "辆艘架台颗粒滴朵株棵枚盏杯碗壶瓶盆桶箱袋包盘串束堆群批伙队排行列股缕丝团种类项样门笔"
    "次回遍趟番场顿声眼步脚拳掌刀剑招圈跳年日天夜岁周分秒代世届期级等号点成倍度里丈尺寸"
    "米斤两吨亩元文户处路方面员卷轮重身手脸线"
)
_COMPLEMENTS = "起出到过住来去下上回进开完入掉得给向往在着了"  # of result, direction and aspect

# Cohesion is log P(entry) - Σ log P(part), in nats. An entry below its kind's bar is a phrase.
_ANY_BAR = 0.5
_PAIR_BAR = 4.5  # an adjective with 很, or a rare idiom
_RARE_BAR = 9.0
_PARTICLE_BAR = 12.0  # an entry that holds 了 or 的
_RARE = -16.5  # log probability: jieba gives 2 or 3 in 60 million to words that it never counted
_UNCOMMON = -14.5  # 30 in 60 million
_NUMERAL_WEIGHT = -3.4  # any more and 一块 would take the 一 from 一百零一块


class Rulings(NamedTuple):
    """What the user and the labelled lists have settled, by word number. The rules do the rest."""

    is_barred: Flags
    is_whole: Flags
    is_chosen: Flags
    splits: Ints


@dataclass(frozen=True)
class _Entries:
    words: Spans
    tags: NDArray[np.bytes_]
    priors: Floats
    parts: Parts
    part_tags: NDArray[np.bytes_]
    cohesion: Floats

    def starts_with(self, characters: str) -> Flags:
        return among(self.words.firsts, characters)

    def ends_with(self, characters: str) -> Flags:
        return among(self.words.lasts, characters)

    def tagged(self, names: str) -> Flags:
        return is_tagged(self.tags, names)


def find_phrases(
    words: Spans, tags: NDArray[np.bytes_], rulings: Rulings, model: UnigramModel
) -> tuple[Ints, Floats]:
    """Each word's splits, bit i for a split after character i, and the most that it may weigh.

    回头一看 is compositional, and splits into its parts 回头 and 一看: 0b010. Then 一看 passes
    on its own split, after the numeral, which makes 0b110.
    """
    splits, caps = np.zeros(len(words), np.uint16), np.zeros(len(words))
    long = np.flatnonzero((words.lengths > 1) & (words.lengths <= LONGEST_PHRASE))
    words, priors = words[long], model.listed.weights[long]
    parts = model.parts(words)
    part_numbers, part_weights = model.listed.trie.find(parts.tokens), model.part_weights(parts)
    cohesion = priors - parts.total(part_weights)
    entries = _Entries(
        words, tags[long], priors, parts, by_number(tags, part_numbers, b""), cohesion
    )

    is_open = ~rulings.is_whole[long] & (rulings.splits[long] == 0) & (priors > -np.inf)
    holds_chosen = (
        parts.total(by_number(rulings.is_chosen, part_numbers, False) & (parts.tokens.lengths > 1))
        > 0
    )
    is_compositional = _is_compositional(entries) | (holds_chosen & (priors < _UNCOMMON))
    falls_apart = rulings.is_barred[long] | (is_open & is_compositional)
    numeral_lengths = np.where(is_open, _counting_numerals(entries), 0)

    offsets = parts.tokens.starts - parts.tokens.starts[parts.firsts][parts.word_indexes]
    between_parts = parts.total(_split_before(offsets)).astype(np.int64)
    splits[long] = (
        np.where(rulings.is_whole[long], 0, rulings.splits[long])
        | np.where(falls_apart, between_parts, 0)
        | np.where(is_open & _has_clitic(entries), _split_before(words.lengths - 1), 0)
        | _split_before(numeral_lengths)
    )

    nested = np.flatnonzero(falls_apart[parts.word_indexes] & (part_numbers != NO_WORD))
    inner_splits = splits[part_numbers[nested]] << offsets[nested].astype(np.uint16)
    np.bitwise_or.at(splits, long[parts.word_indexes[nested]], inner_splits)

    last_weights = part_weights[parts.firsts + parts.sizes - 1]
    caps[long] = np.where(numeral_lengths, _NUMERAL_WEIGHT * numeral_lengths + last_weights, 0)
    return splits, caps


def _split_before(offsets: Ints) -> Ints:
    """The bit for a split before the character at each offset; none for an offset of 0."""
    bits: Ints = (1 << offsets) >> 1
    return bits


def _is_compositional(entries: _Entries) -> Flags:
    """Entries to split into all their parts."""
    parts, cohesion = entries.parts, entries.cohesion
    is_single = parts.tokens.lengths == 1
    has_single = parts.total(is_single) > 0
    has_particle = parts.total(is_single & among(parts.tokens.firsts, "了的")) > 0
    is_rare, is_long = entries.priors < _RARE, entries.words.lengths > 2
    is_jiebas = ~entries.tagged("")  # only its tags tell a compound from an idiom or a name
    is_name = entries.tagged("nr nrt nrfg")
    compound = ~has_single & ~is_name & ~entries.tagged("i z m") & (is_rare | ~entries.tagged("l"))
    rare = is_rare & is_long & ~is_name & ~entries.tagged("z ns nz")
    rare &= cohesion < np.where(entries.tagged("i"), _PAIR_BAR, _RARE_BAR)
    # Two frequent characters meet so often by chance that 中年 and 他人 would fail this test.
    loose = is_long & (cohesion < _ANY_BAR) & ~entries.tagged("c")
    with_particle = is_long & has_particle & (cohesion < _PARTICLE_BAR)
    found: Flags = loose | with_particle | ((compound | rare) & is_jiebas)
    return found


def _has_clitic(entries: _Entries) -> Flags:
    """Entries to split before their last character."""
    starts_with, ends_with, tagged = entries.starts_with, entries.ends_with, entries.tagged
    loose = entries.cohesion < _PAIR_BAR
    starts_with_verb = is_tagged(entries.part_tags[entries.parts.firsts], "v")
    is_verb = tagged("v") | (starts_with_verb & ~tagged(" nr ns nz nrt"))
    pair = (
        (ends_with(_COMPLEMENTS) & is_verb)
        | (starts_with("很太最较更") & tagged("a d") & loose)
        | (starts_with("这那哪每") & ends_with(_CLASSIFIERS) & ~tagged("r") & ~ends_with("个样里"))
    )
    longer = (ends_with("的地") & tagged("z")) | ends_with("们")
    is_two_words = (entries.parts.sizes == 2) & (
        entries.parts.tokens.lengths[entries.parts.firsts] == 2
    )
    longer |= ends_with("道") & is_two_words & (entries.words.lengths == 3) & ~tagged("n ns nz")
    pair |= ((entries.priors < _UNCOMMON) | tagged("")) & (entries.cohesion < _ANY_BAR)
    pair |= ends_with("曰")
    # jieba's entries came from novels, and many are a name and its verb: 贾政道, 黄蓉笑.
    ends_alone = entries.parts.tokens.lengths[entries.parts.firsts + entries.parts.sizes - 1] == 1
    longer |= (
        ends_alone
        & ends_with("道曰笑听叹")
        & tagged("nr nrfg nrt i")
        & (entries.words.lengths <= 4)
    )
    longer |= ends_with("曰")
    return np.where(entries.words.lengths == 2, pair, longer)


def _counting_numerals(entries: _Entries) -> Ints:
    """For a numeral with a classifier or unit, the numeral's length; else 0."""
    points, starts = entries.words.points, entries.words.starts
    lengths = np.zeros(len(starts), np.int64)
    growing = np.arange(len(starts))
    while len(growing := growing[among(points[starts[growing] + lengths[growing]], _NUMBERS)]):
        lengths[growing] += 1
    rest = entries.words.lengths - lengths
    is_classifier = among(points[starts + lengths], _CLASSIFIERS)
    is_fraction = points.take(starts + lengths + 1, mode="clip") == ord("之")
    with_unit = (rest > 1) & entries.tagged("m mq") & (is_classifier | (lengths > 1)) & ~is_fraction
    counted = ((rest == 1) & is_classifier & ~entries.tagged("ns nr nz i")) | with_unit
    return np.where(counted, lengths, 0)
