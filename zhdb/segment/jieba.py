"""`jieba`: the same tokens as `jieba.lcut`, from the store's dictionary."""

import math
from typing import NamedTuple

import numpy as np

from zhdb.base import limits
from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.base.jit import kernel
from zhdb.dictionary.jieba_data import EMISSION_ROW, HAN_FIRST, HAN_LAST, START_ROW, TRANSITION_ROW
from zhdb.dictionary.trie import BASE, PARENT, WORD
from zhdb.segment.lattice import (
    BLOCK,
    RING,
    WeightedWords,
    add_words,
    best_word,
    end_positions,
    logarithms,
    new_lattice,
    start_block,
)
from zhdb.segment.segmenter import Segmenter
from zhdb.segment.tables import Tables

_B, _E, _M, _S = range(4)  # the hidden states: begin, end, middle and single
_CR, _LF, _PERCENT, _DOT = map(ord, "\r\n%.")
_LONGEST_WORD = limits.WORD_LENGTH


class JiebaModel(NamedTuple):
    fold: Points  # 0 for a character that jieba never looks up
    listed: WeightedWords
    unknown_weight: float
    markov: Floats  # the hidden Markov model of unknown words


class _JiebaSegmenter(Segmenter):
    def token_ends(self, points: Points) -> Ints:
        return self._find_ends(points, *self._tables)  # jieba cuts addresses and emoji apart


def jieba_segmenter(tables: Tables) -> Segmenter:
    lexicon = tables.lexicon
    fold = np.zeros(HAN_LAST + 1, np.uint32)
    in_blocks = [ord(c) for c in map(chr, range(128)) if c.isalnum() or c in "+#&._%-"]
    fold[in_blocks] = in_blocks
    fold[HAN_FIRST:] = np.arange(HAN_FIRST, HAN_LAST + 1)
    log_total = math.log(max(lexicon.total + lexicon.repeated_frequency, 1))
    listed = WeightedWords(lexicon.trie, logarithms(lexicon.frequencies) - log_total)
    return _JiebaSegmenter(_decode, JiebaModel(fold, listed, -log_total, tables.language.markov))


@kernel
def _decode(points: Points, model: JiebaModel) -> Ints:
    """Where each token ends."""
    steps = _best_steps(points, model)
    is_end, start = np.zeros(len(points), np.bool_), 0
    while start < len(points):
        start += steps[start]
        is_end[start - 1] = True
    _regroup_singles(points, model, steps, is_end)
    return end_positions(is_end)


@kernel
def _best_steps(points: Points, model: JiebaModel) -> Ints:
    """The length of the best word at each character. jieba's order of sums gives jieba's ties."""
    lattice = new_lattice(len(points), _LONGEST_WORD)
    weights, _, reach, symbols, _ = lattice
    scores, steps = np.zeros(RING + 1), np.empty(len(points), np.int32)
    for stop in range(len(points), 0, -BLOCK):
        first = max(stop - BLOCK, 0)
        start_block(lattice, points[first:], stop - first, model.fold, False)
        add_words(lattice, model.listed, stop - first, _LONGEST_WORD)
        for at in range(stop - first - 1, -1, -1):
            start = first + at
            best, steps[start] = best_word(weights, at, reach[at], scores, start, (-np.inf, 1), 0.0)
            # An unknown character is taken only where no word starts; punctuation starts afresh.
            best = model.unknown_weight + scores[(start + 1) & RING] if best == -np.inf else best
            scores[start & RING] = 0.0 if symbols[at] == 0 else best
    return steps


@kernel
def _regroup_singles(points: Points, model: JiebaModel, steps: Ints, is_end: Flags) -> None:
    """jieba's second look at each run of single characters. `steps` is used up as scratch."""
    fold, ((codes, cells), weights, _, _), _, markov = model
    start = 0
    while start < len(points):
        end, node = start, 0
        while end < len(points) and steps[end] == 1:
            if points[end] >= len(fold) or fold[points[end]] == 0:
                break
            if node >= 0:
                child = cells[node, BASE] + codes[min(points[end], len(codes) - 1)]
                node = child if child > 0 and cells[child, PARENT] == node else -1
            end += 1
        if end == start:
            if points[start] == _LF and start > 0 and points[start - 1] == _CR:
                is_end[start - 1] = False
            start += steps[start]
            continue
        word = cells[node, WORD] if node >= 0 else -1
        if end - start == 1 or (word >= 0 and weights[word] > -np.inf):
            start = end
        while start < end:
            is_han, stop = points[start] >= HAN_FIRST, start + 1
            while stop < end and (points[stop] >= HAN_FIRST) == is_han:
                stop += 1
            if is_han:
                _viterbi(points, start, stop, markov, steps, is_end)
            else:
                _group_ascii(points, start, stop, is_end)
            start = stop


@kernel
def _viterbi(
    points: Points, start: int, stop: int, markov: Floats, choices: Ints, is_end: Flags
) -> None:
    row = EMISSION_ROW + min(points[start], HAN_LAST) - HAN_FIRST
    b = markov[START_ROW, _B] + markov[row, _B]
    e = markov[START_ROW, _E] + markov[row, _E]
    m = markov[START_ROW, _M] + markov[row, _M]
    s = markov[START_ROW, _S] + markov[row, _S]
    for position in range(start + 1, stop):
        row = EMISSION_ROW + min(points[position], HAN_LAST) - HAN_FIRST
        e_b = e + markov[TRANSITION_ROW + _E, _B] + markov[row, _B]
        s_b = s + markov[TRANSITION_ROW + _S, _B] + markov[row, _B]
        b_e = b + markov[TRANSITION_ROW + _B, _E] + markov[row, _E]
        m_e = m + markov[TRANSITION_ROW + _M, _E] + markov[row, _E]
        b_m = b + markov[TRANSITION_ROW + _B, _M] + markov[row, _M]
        m_m = m + markov[TRANSITION_ROW + _M, _M] + markov[row, _M]
        e_s = e + markov[TRANSITION_ROW + _E, _S] + markov[row, _S]
        s_s = s + markov[TRANSITION_ROW + _S, _S] + markov[row, _S]
        # Bit `state` is set if that state was reached from the later of its two predecessors.
        choices[position] = (
            (s_b >= e_b) << _B | (m_e >= b_e) << _E | (m_m >= b_m) << _M | (s_s >= e_s) << _S
        )
        b, e, m, s = max(e_b, s_b), max(b_e, m_e), max(b_m, m_m), max(e_s, s_s)
    state = _S if s >= e else _E
    for position in range(stop - 1, start, -1):
        later = choices[position] >> state & 1
        starts_word = state in (_B, _S)
        is_end[position - 1] = starts_word
        state = (_S if later else _E) if starts_word else (_M if later else _B)


@kernel
def _is_ascii_digit(point: int) -> bool:
    return 48 <= point <= 57


@kernel
def _is_ascii_alnum(point: int) -> bool:
    return 48 <= point <= 57 or 65 <= point <= 90 or 97 <= point <= 122


@kernel
def _group_ascii(points: Points, start: int, stop: int, is_end: Flags) -> None:
    """Letters and digits, with any decimals and % sign, are a token; so is what lies between."""
    while start < stop:
        is_alnum, end = _is_ascii_alnum(points[start]), start + 1
        while end < stop and _is_ascii_alnum(points[end]) == is_alnum:
            end += 1
        if is_alnum and end + 1 < stop and points[end] == _DOT and _is_ascii_digit(points[end + 1]):
            end += 1
            while end < stop and _is_ascii_digit(points[end]):
                end += 1
        if is_alnum and end < stop and points[end] == _PERCENT:
            end += 1
        for position in range(start, end - 1):
            is_end[position] = False
        start = end
