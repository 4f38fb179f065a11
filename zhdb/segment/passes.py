"""The compiled passes that every segmenter runs: find the best route, then mark where tokens end.

Segmenters differ only in the tables that they pass in; see `segmenters.Model`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from zhdb.arrays import Flags, Floats, Ints, Points
from zhdb.jit import kernel
from zhdb.segment.jieba_data import EMISSION_ROW, HAN_FIRST, HAN_LAST, START_ROW, TRANSITION_ROW
from zhdb.segment.trie import BASE, PARENT, WORD
from zhdb.text.characters import DIGIT, HAN, LETTER, MARK, NEWLINE, SPACE

Bytes = NDArray[np.uint8]

# Items of `numbers`.
UNKNOWN_WEIGHT, DICTIONARY_SHIFT, TIE_MARGIN, LONGEST_WORD = range(4)
# Places in a new word, which index the spelling model.
FIRST, MIDDLE, LAST = range(3)
SPELLING_STYLES = 4
SHORT_STYLES = 2  # the first styles make words of two or three characters, the rest of any length

_WINDOW = 127  # scores are kept this far ahead, which is beyond the longest dictionary word
_B, _E, _M, _S = range(4)
_CR, _LF, _PERCENT, _APOSTROPHE, _COMMA, _DOT, _CURLY_APOSTROPHE = map(ord, "\r\n%',.’")


@kernel
def logarithms(values: Ints) -> Floats:
    """libm's logarithm, which jieba uses. NumPy's may differ in the last bit, and so break a tie."""
    result = np.empty(len(values))
    for index in range(len(values)):
        result[index] = math.log(values[index]) if values[index] > 0 else -np.inf
    return result


@kernel
def is_glued(points: Points, kinds: Bytes, at: int) -> bool:
    """Whether the character `at` continues a number or a word in another script: 3.14, don't."""
    if at == 0:
        return False
    left, right = kinds[points[at - 1]], kinds[points[at]]
    if right == MARK:
        return bool(left >= MARK)
    if MARK <= left <= LETTER and DIGIT <= right <= LETTER:
        return True
    if points[at] == _PERCENT:
        return bool(left == DIGIT)
    joint = at if MARK <= left <= LETTER else at - 1
    if joint == 0 or joint + 1 == len(points):
        return False
    mark, before, after = points[joint], kinds[points[joint - 1]], kinds[points[joint + 1]]
    if mark in (_APOSTROPHE, _CURLY_APOSTROPHE):
        return bool(before == LETTER and after == LETTER)
    if before != DIGIT or after != DIGIT or mark not in (_DOT, _COMMA):
        return False
    digits = 1
    while digits < 4 and joint + digits + 1 < len(points):
        if kinds[points[joint + digits + 1]] != DIGIT:
            break
        digits += 1
    return bool(mark == _DOT or digits == 3)


@kernel
def cut_points(
    points: Points,
    kinds: Bytes,
    fold: Points,
    codes: Ints,
    cells: Ints,
    weights: Floats,
    splits: Ints,
    own_codes: Ints,
    own_cells: Ints,
    own_weights: Floats,
    spelling: Floats,
    markov: Floats,
    numbers: Floats,
) -> Flags:
    """Which characters end a token.

    The route maximises the sum of its words' weights. It is found from right to left, as jieba
    does, so that the same floating-point sums give the same ties.
    """
    size = len(points)
    as_jieba, has_own, can_spell = len(markov) > 0, len(own_weights) > 0, len(spelling) > 0
    unknown, shift, margin = numbers[UNKNOWN_WEIGHT], numbers[DICTIONARY_SHIFT], numbers[TIE_MARGIN]
    longest = int(numbers[LONGEST_WORD])
    steps = np.empty(size, np.int32)  # the length of the best token that starts here
    inner_cuts = np.zeros(size, np.uint16)  # bit i: that token is split after character i
    scores = np.zeros(_WINDOW + 1)
    symbols = np.zeros((_WINDOW + 1, 2), np.int32)  # each character's code in the two tries
    # For each style: the best score for the rest of a new word, for a rest that may still grow
    # leftwards, and where the best one ends.
    tails = np.full((SPELLING_STYLES, 3), -np.inf)
    atom_end, atom_score = size, 0.0
    for start in range(size - 1, -1, -1):
        here, point = start & _WINDOW, points[start]
        symbol = fold[point] if point < len(fold) else point
        symbols[here, 0] = codes[min(symbol, len(codes) - 1)]
        symbols[here, 1] = own_codes[min(symbol, len(own_codes) - 1)]
        if as_jieba and (symbol == 0 or point >= len(fold)):  # jieba starts afresh in each block
            symbols[here, 0], scores[here], steps[start] = 0, 0.0, 1
            atom_end, atom_score = start, 0.0
            continue
        is_han = kinds[point] == HAN
        best, end, cuts = unknown + atom_score, atom_end, 0
        if can_spell:
            row = min(symbol, len(spelling) - 1) if is_han else 0
            for style in range(SPELLING_STYLES):
                score = spelling[row, FIRST, style] + tails[style, 0]
                if score > best:
                    best, end = score, int(tails[style, 2])
                closed = spelling[row, LAST, style] + atom_score
                grown = spelling[row, MIDDLE, style] + tails[style, 1]
                tails[style, 0] = max(closed, grown)
                if style < SHORT_STYLES:
                    tails[style, 1], tails[style, 2] = closed, atom_end + (grown > closed)
                else:
                    tails[style, 1] = max(closed, grown)
                    tails[style, 2] = tails[style, 2] if grown > closed else atom_end
        if not as_jieba and not is_han and is_glued(points, kinds, start):
            scores[here] = -np.inf
            continue
        node, own_node, matched = 0, 0 if has_own else -1, False
        for stop in range(start + 1, min(size, start + longest) + 1):
            weight, split = -np.inf, -1
            if node >= 0:
                child = cells[node, BASE] + symbols[(stop - 1) & _WINDOW, 0]
                node = child if child > 0 and cells[child, PARENT] == node else -1
                word = cells[node, WORD] if node >= 0 else -1
                if word >= 0:
                    weight, split = weights[word] + shift, splits[word] if len(splits) else 0
            if own_node >= 0:
                child = own_cells[own_node, BASE] + symbols[(stop - 1) & _WINDOW, 1]
                own_node = child if child > 0 and own_cells[child, PARENT] == own_node else -1
                if own_node >= 0 and own_cells[own_node, WORD] >= 0:
                    weight, split = own_weights[own_cells[own_node, WORD]], 0
            if node < 0 and own_node < 0:
                break
            if weight > -np.inf:
                score = weight + scores[stop & _WINDOW]
                # jieba takes an unknown character only where no word starts.
                if score >= best - margin or (as_jieba and not matched):
                    best, end, cuts, matched = score, stop, 0, True
            if end == stop and split >= 0:  # also when it was spelled as new, being barred
                cuts = split
        scores[here], steps[start], inner_cuts[start] = best, end - start, cuts
        atom_end, atom_score = start, best

    is_end = np.zeros(size, np.bool_)
    start = 0
    while start < size:
        is_end[start + steps[start] - 1] = True
        cuts, position = inner_cuts[start], start
        while cuts:
            is_end[position] |= bool(cuts & 1)
            cuts, position = cuts >> 1, position + 1
        start += steps[start]
    if as_jieba:
        _regroup_singles(points, fold, codes, cells, weights, markov, steps, is_end)
    return is_end


@kernel
def _regroup_singles(
    points: Points,
    fold: Points,
    codes: Ints,
    cells: Ints,
    weights: Floats,
    markov: Floats,
    steps: Ints,
    is_end: Flags,
) -> None:
    """jieba's second look at each run of single characters. `steps` is used up as scratch."""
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
    """Letters and digits with any decimals and per cent sign are a token; so is what lies between."""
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


@kernel
def cut_at_spaces(points: Points, kinds: Bytes) -> Flags:
    """Which characters end a token in text that is already segmented."""
    is_end = np.ones(len(points), np.bool_)
    for at in range(1, len(points)):
        in_word = kinds[points[at - 1]] >= MARK and kinds[points[at]] >= MARK
        is_end[at - 1] = not (in_word or is_glued(points, kinds, at))
    return is_end


@kernel
def separate(points: Points, is_end: Flags, separator: int) -> Points:
    """`points` with `separator` between tokens, for `str.split` to make the strings in one call."""
    separated = np.empty(2 * len(points), np.uint32)
    size = 0
    for position in range(len(points)):
        separated[size], separated[size + 1] = points[position], separator
        size += 1 + is_end[position]
    return separated[: size - 1]


@kernel
def delimit(points: Points, is_end: Flags, kinds: Bytes, delimiter: Points) -> Points:
    """`points` with `delimiter` between the tokens of each line, less the tokens that are blank."""
    delimited = np.empty(len(points) * (1 + len(delimiter)), np.uint32)
    size, in_line, at_start = 0, False, True
    for position in range(len(points)):
        point = points[position]
        if point == _LF:
            in_line = False
        elif at_start:
            if SPACE <= kinds[point] <= NEWLINE:
                continue
            for index in range(len(delimiter) * in_line):
                delimited[size] = delimiter[index]
                size += 1
            in_line = True
        delimited[size] = point
        size, at_start = size + 1, is_end[position]
    return delimited[:size]
