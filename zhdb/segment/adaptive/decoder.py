"""`adaptive`'s decoder: the best route, and then the joins that no route may leave undone."""

import numpy as np

from zhdb.base.arrays import Bytes, Ints, Points
from zhdb.base.jit import kernel
from zhdb.dictionary.trie import NO_WORD, WORD, Trie, child_of, find_word
from zhdb.segment.unigram import UnigramModel
from zhdb.segment.unigram import decode as best_route
from zhdb.text.characters import HAN

_SUFFIX = ord("儿")
_NO_STEMS = tuple(map(ord, "我你他她吾汝的之其是有了这那个与和一两"))  # after these, 儿 is "son"


@kernel
def decode(points: Points, kinds: Bytes, model: UnigramModel, chosen: Trie) -> Ints:
    """Where each token ends. Neither a name nor a word that the user chose is left in pieces."""
    symbols, ends = fold_points(points, model.fold), best_route(points, kinds, model)
    ends = _join_pieces(symbols, _join_pieces(symbols, ends, model.overrides.trie), chosen)
    return _join_suffixes(symbols, ends, kinds, model, chosen)


@kernel
def fold_points(points: Points, fold: Points) -> Points:
    symbols = np.empty_like(points)
    for at, point in enumerate(points):
        symbols[at] = fold[point] if point < len(fold) else point
    return symbols


@kernel
def _join_pieces(symbols: Points, ends: Ints, words: Trie) -> Ints:
    """From each token on, the longest run of tokens that spells one of `words` becomes one."""
    if len(words.cells) == 1:
        return ends
    token = kept = start = 0
    while token < len(ends):
        node, piece = 0, token
        for position in range(start, len(symbols)):
            node = child_of(words, node, symbols[position])
            if not node:
                break
            if position + 1 == ends[piece]:
                token = token if words.cells[node, WORD] == NO_WORD else piece
                piece += 1
        start = ends[kept] = ends[token]
        token, kept = token + 1, kept + 1
    return ends[:kept]


@kernel
def _join_suffixes(
    symbols: Points, ends: Ints, kinds: Bytes, model: UnigramModel, chosen: Trie
) -> Ints:
    """A lone 儿 ends the common word before it: 面条儿, 画儿. No dictionary lists them all."""
    kept = stem = start = 0
    for end in ends:
        if (
            end - start == 1
            and symbols[start] == _SUFFIX
            and start
            and kinds[symbols[start - 1]] == HAN
        ):
            entry = find_word(model.listed.trie, symbols, stem, end)
            is_barred = entry != NO_WORD and model.listed.weights[entry] == -np.inf
            is_name = find_word(model.overrides.trie, symbols, stem, start) != NO_WORD
            is_chosen = find_word(chosen, symbols, stem, start) != NO_WORD
            kept -= not (
                is_barred or is_name or is_chosen or np.int64(symbols[start - 1]) in _NO_STEMS
            )
        ends[kept], kept, stem, start = end, kept + 1, start, end
    return ends[:kept]
