"""Dictionary entries that are phrases: 一片, 看着, 不是, 中国政府.

They stay in the trie, where they are good evidence for a route, and are split once it is chosen.
The standard followed is that of segmented fiction: 一个 is a word, 一 + 片 are two.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats, Ints
from zhdb.dictionary.jieba_data import is_tagged
from zhdb.dictionary.trie import NO_WORD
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
# Words that the rules below would take for phrases.
_FIXED = (
    "一个 一样 一点 一点儿 一点点 一面 一方面 一度 一手 一世 一身 一路 一行 一头 一线 一道道 "
    "一口气 一块儿 十分 万分 万岁 千里 万里 千米 百度 四处 四面 四周 四方 八方 半夜 半天 半点 "
    "存在 实在 旨在 健在 常言道"
)

# Cohesion is log P(entry) - Σ log P(part), in nats. An entry below its kind's bar is a phrase.
_ANY_BAR = 0.5
_PAIR_BAR = 4.5  # a verb with 着, or an adjective with 很
_RARE_BAR = 9.0
_PARTICLE_BAR = 12.0  # an entry that holds 了 or 的
_RARE = -16.5  # log probability: jieba gives 2 or 3 in 60 million to words that it never counted
_NUMERAL_WEIGHT = -3.2  # any more and 一块 would take the 一 from 一百零一块


@dataclass(frozen=True)
class _Entries:
    words: Spans
    tags: NDArray[np.bytes_]
    priors: Floats
    parts: Parts
    cohesion: Floats

    def starts_with(self, characters: str) -> Flags:
        return among(self.words.firsts, characters)

    def ends_with(self, characters: str) -> Flags:
        return among(self.words.lasts, characters)

    def tagged(self, names: str) -> Flags:
        return is_tagged(self.tags, names)


def find_phrases(
    words: Spans, tags: NDArray[np.bytes_], is_barred: Flags, model: UnigramModel
) -> tuple[Ints, Floats]:
    """Each word's splits, bit i for a split after character i, and its weight from now on.

    回头一看 is compositional, and splits into its parts 回头 and 一看: 0b010. Then 一看 passes
    on its own split, after the numeral, which makes 0b110.
    """
    splits, weights = np.zeros(len(words), np.uint16), model.listed.weights.copy()
    long = np.flatnonzero((words.lengths > 1) & (words.lengths <= LONGEST_PHRASE))
    words, priors = words[long], weights[long]
    parts = model.parts(words)
    part_weights = model.part_weights(parts)
    entries = _Entries(words, tags[long], priors, parts, priors - parts.total(part_weights))

    is_fixed = np.isin(long, model.listed.trie.find(Spans.of(_FIXED.split())))
    falls_apart = is_barred[long] | (_is_compositional(entries) & (priors > -np.inf))
    has_clitic = _has_clitic(entries) & ~is_fixed
    numeral_lengths = np.where(is_fixed, 0, _counting_numerals(entries))

    offsets = parts.tokens.starts - parts.tokens.starts[parts.firsts][parts.word_indexes]
    between_parts = parts.total(_split_before(offsets)).astype(np.int64)
    splits[long] = (
        np.where(falls_apart, between_parts, 0)
        | np.where(has_clitic, _split_before(words.lengths - 1), 0)
        | _split_before(numeral_lengths)
    )

    part_numbers = model.listed.trie.find(parts.tokens)
    nested = np.flatnonzero(falls_apart[parts.word_indexes] & (part_numbers != NO_WORD))
    inner_splits = splits[part_numbers[nested]] << offsets[nested].astype(np.uint16)
    np.bitwise_or.at(splits, long[parts.word_indexes[nested]], inner_splits)

    last_weights = part_weights[parts.firsts + parts.sizes - 1]
    as_numeral = _NUMERAL_WEIGHT * numeral_lengths + last_weights
    weights[long] = np.where(numeral_lengths, np.minimum(priors, as_numeral), priors)
    return splits, weights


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
    loose = (cohesion < _ANY_BAR) & ~entries.tagged("c")  # 若是 is a conjunction all the same
    with_particle = is_long & has_particle & (cohesion < _PARTICLE_BAR)
    found: Flags = loose | with_particle | ((compound | rare) & is_jiebas)
    return found


def _has_clitic(entries: _Entries) -> Flags:
    """Entries to split before their last character."""
    starts_with, ends_with, tagged = entries.starts_with, entries.ends_with, entries.tagged
    loose = entries.cohesion < _PAIR_BAR
    pair = (
        (ends_with("着了过") & tagged("v") & loose)
        | (ends_with("在") & tagged("v"))
        | (
            starts_with("声") & ends_with("道")
        )  # in fiction it is the end of 沉声道, "said gravely"
        | (starts_with("很太最较更") & tagged("a d") & loose)
        | (starts_with("不") & ends_with("是会敢想肯愿应太该算到"))
        | (starts_with("却便也都又才就") & ends_with("是"))
        | (starts_with("这那哪每") & ends_with(_CLASSIFIERS) & ~tagged("r") & ~ends_with("个样里"))
    )
    longer = (ends_with("的地") & tagged("z")) | ends_with("们")
    is_two_words = (entries.parts.sizes == 2) & (
        entries.parts.tokens.lengths[entries.parts.firsts] == 2
    )
    longer |= ends_with("道") & is_two_words & (entries.words.lengths == 3) & ~tagged("n ns nz")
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
