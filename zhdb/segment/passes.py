"""The compiled passes that every segmenter runs: find the best route, then mark where tokens end.

Segmenters differ only in the tables that they pass in; see `model.Model`.
"""

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.base.jit import kernel
from zhdb.dictionary.jieba_data import EMISSION_ROW, HAN_FIRST, HAN_LAST, START_ROW, TRANSITION_ROW
from zhdb.dictionary.trie import BASE, PARENT, WORD
from zhdb.text.characters import DIGIT, HAN, LETTER, MARK

Bytes = NDArray[np.uint8]
Block = tuple[Ints, Floats, Ints]  # scratch space, and the lattice's weights and splits

# Items of `numbers`.
UNKNOWN_WEIGHT, DICTIONARY_SHIFT, TIE_MARGIN, LONGEST_WORD = range(4)
# Places in a new word, which index the spelling model.
FIRST, MIDDLE, LAST = range(3)
SPELLING_STYLES = 4
SHORT_STYLES = 2  # the first styles make words of two or three characters, the rest of any length

_BLOCK = 1024  # characters whose lattice is built at a time
_SYMBOLS, _CODES, _REACH, _WALKERS, _NODES = range(5)  # rows of scratch space
_WINDOW = 127  # scores are kept this far ahead, which is beyond the longest dictionary word
_LENGTH, _GROWING = SPELLING_STYLES, 2 * SPELLING_STYLES  # offsets in `rests`
_B, _E, _M, _S = range(4)
_CR, _LF, _PERCENT, _APOSTROPHE, _COMMA, _DOT, _CURLY_APOSTROPHE = map(ord, "\r\n%',.’")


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
) -> Ints:
    """Where each token ends.

    The route maximises the sum of its words' weights. It is found from right to left, as jieba
    does, so that the same floating-point sums give the same ties.
    """
    size, longest = len(points), int(numbers[LONGEST_WORD])
    as_jieba, can_spell = len(markov) > 0, len(spelling) > 0
    unknown, margin = numbers[UNKNOWN_WEIGHT], numbers[TIE_MARGIN]
    # Row k of the lattice has the words of k + 1 characters that start in the current block.
    shape = max(min(size, longest), 2), min(size, _BLOCK)
    lattice, lattice_splits = np.empty(shape), np.empty(shape, np.uint16)
    work = np.empty((5, shape[0] + shape[1]), np.int32)
    block = work, lattice, lattice_splits
    scores = np.zeros(_WINDOW + 1)  # of the best route from each of the next positions
    rests = np.full(3 * SPELLING_STYLES, -np.inf)
    steps = np.empty(size, np.int32)  # the length of the best token that starts here
    inner_cuts = np.empty(size, np.uint16)  # bit i: that token is split after character i
    atom_length, atom_score = 1, 0.0  # to the next place where a token may start
    for stop in range(size, 0, -_BLOCK):
        first = max(stop - _BLOCK, 0)
        count = stop - first
        _clear_block(points[first:], fold, as_jieba, count, block)
        _find_words(codes, cells, weights, splits, numbers[DICTIONARY_SHIFT], count, longest, block)
        _find_words(own_codes, own_cells, own_weights, splits[:0], 0.0, count, longest, block)
        for at in range(count - 1, -1, -1):
            start, symbol, reach = first + at, work[_SYMBOLS, at], work[_REACH, at]
            # jieba takes an unknown character only where no word starts.
            best, step = -np.inf if as_jieba else unknown + atom_score, atom_length
            is_han = as_jieba or kinds[points[start]] == HAN
            if can_spell:
                row = np.uint32(min(symbol, len(spelling) - 1) * is_han)
                best, step = _spell(spelling, row, rests, atom_score, atom_length, best)
            if not is_han and kinds[points[start - 1]] != HAN and is_glued(points, kinds, start):
                scores[start & _WINDOW] = -np.inf
                atom_length += 1
                continue
            for length in range(1, reach + 1):
                score = lattice[length - 1, at] + scores[(start + length) & _WINDOW]
                is_better = (score >= best - margin) & (score > -np.inf)
                step = length if is_better else step
                best = score if is_better else best
            if as_jieba:
                best = unknown + atom_score if best == -np.inf else best
                best = 0.0 if symbol == 0 else best  # it starts afresh at punctuation
            # A barred word has no weight, but has its splits in case it is spelled as new.
            inner_cuts[start] = lattice_splits[step - 1, at] if step <= reach else 0
            scores[start & _WINDOW], steps[start] = best, step
            atom_length, atom_score = 1, best
    is_end = _follow_route(steps, inner_cuts)
    if as_jieba:
        _regroup_singles(points, fold, codes, cells, weights, markov, steps, is_end)
    return _ends(is_end)


@kernel
def _spell(
    spelling: Floats,
    row: np.uint32,
    rests: Floats,
    next_score: float,
    next_length: int,
    best: float,
) -> tuple[float, int]:
    """The score and length of a new word that starts with this character, if one beats `best`.

    For each style, `rests` has the best rest of a word after this character: its score, its
    length, and the score of the best rest that may still grow. It is moved one character left.
    """
    length = float(next_length)
    for style in range(SPELLING_STYLES):
        score, rest_length = spelling[row, FIRST, style] + rests[style], rests[_LENGTH + style]
        closed = spelling[row, LAST, style] + next_score
        grown = spelling[row, MIDDLE, style] + rests[_GROWING + style]
        longer = next_length + 1.0 if style < SHORT_STYLES else rest_length + 1
        rest = grown if grown > closed else closed
        length = rest_length + 1 if score > best else length
        best = score if score > best else best
        rests[style] = rest
        rests[_LENGTH + style] = longer if grown > closed else float(next_length)
        rests[_GROWING + style] = closed if style < SHORT_STYLES else rest
    return best, int(length)


@kernel
def _follow_route(steps: Ints, inner_cuts: Ints) -> Flags:
    """Which characters end a token."""
    is_end = np.zeros(len(steps), np.bool_)
    start = 0
    while start < len(steps):
        is_end[start + steps[start] - 1] = True
        cuts, position = inner_cuts[start], start
        while cuts:
            is_end[position] |= bool(cuts & 1)
            cuts, position = cuts >> 1, position + 1
        start += steps[start]
    return is_end


@kernel
def _ends(is_end: Flags) -> Ints:
    ends, count = np.empty(len(is_end), np.int32), 0
    for position in range(len(is_end)):
        ends[count] = position + 1
        count += is_end[position]
    return ends[:count]


@kernel
def _clear_block(points: Points, fold: Points, as_jieba: bool, count: int, block: Block) -> None:
    """Start on the first `count` of `points`, with as many more as a word can reach."""
    work, lattice, lattice_splits = block
    for at in range(count + len(lattice)):
        point = points[at] if at < len(points) else 0
        work[_SYMBOLS, at] = fold[point] if point < len(fold) else 0 if as_jieba else point
    for at in range(count):
        work[_REACH, at] = 2
        lattice[0, at] = lattice[1, at] = -np.inf
        lattice_splits[0, at] = lattice_splits[1, at] = 0


@kernel
def _find_words(
    codes: Ints,
    cells: Ints,
    weights: Floats,
    splits: Ints,
    shift: float,
    count: int,
    longest: int,
    block: Block,
) -> None:
    """Enter the trie's words into the lattice, over any that are there.

    All `count` walks go down the trie together, a character at a time and without branching, so
    that the processor can wait for many cache misses at once. Unsigned indexes spare it the check
    for a negative one.
    """
    if not len(weights):
        return
    work, lattice, lattice_splits = block
    for place in range(count + len(lattice)):
        symbol = np.uint32(work[_SYMBOLS, place])
        work[_CODES, place] = codes[min(symbol, np.uint32(len(codes) - 1))]
    for walker in range(walking := count):
        work[_WALKERS, walker], work[_NODES, walker] = walker, 0
    for depth in range(min(longest, len(lattice))):
        alive = np.uint32(0)
        for walker in range(walking):
            at, node = np.uint32(work[_WALKERS, walker]), work[_NODES, walker]
            child = np.uint32(cells[np.uint32(node), BASE] + work[_CODES, np.uint32(at + depth)])
            work[_WALKERS, alive], work[_NODES, alive] = at, child
            alive = np.uint32(alive + (cells[child, PARENT] == node))
        walking = int(alive)
        if not walking:
            return
        for walker in range(walking):
            at = np.uint32(work[_WALKERS, walker])
            word = cells[np.uint32(work[_NODES, walker]), WORD]
            is_new, index = work[_REACH, at] <= depth, np.uint32(max(word, 0))
            weight, split = weights[index] + shift, splits[index] if len(splits) else 0
            old_weight, old_split = lattice[depth, at], lattice_splits[depth, at]
            old_weight = -np.inf if is_new else old_weight
            old_split = 0 if is_new else old_split
            lattice[depth, at] = weight if word >= 0 else old_weight
            lattice_splits[depth, at] = split if word >= 0 else old_split
            work[_REACH, at] = max(work[_REACH, at], depth + 1)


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


@kernel
def cut_at_spaces(points: Points, kinds: Bytes) -> Flags:
    """Which characters end a token in text that is already segmented."""
    is_end = np.ones(len(points), np.bool_)
    for at in range(1, len(points)):
        in_word = kinds[points[at - 1]] >= MARK and kinds[points[at]] >= MARK
        is_end[at - 1] = not (in_word or is_glued(points, kinds, at))
    return is_end
