"""The evidence that a recurring string is a name or a term, as numbers for the classifier."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhdb.base.arrays import Flags, Floats
from zhdb.dictionary.jieba_data import is_tagged
from zhdb.dictionary.trie import by_number
from zhdb.segment.adaptive import candidates as c
from zhdb.segment.adaptive.common import AFTER, BEFORE, Common
from zhdb.segment.unigram import UnigramModel
from zhdb.segment.unknown_words import FIRST, LAST, NAME, NUMERAL, unknown_word_weights
from zhdb.text.spans import Spans

_LEAST_KEYNESS = 2.0  # nats: what a book uses no more than the language does is not its own
_SMALLEST_SIZE = 5000  # tokens: in a shorter text everything that recurs would seem frequent
_NAME_NEIGHBOUR = 0.5  # the lowest context score of one
_NAME_KEYNESS = 3.0
_OF_NOVELS = 2.0  # more, for what many novels use: 那人 and 两人 act as names in all of them
_UNSEEN = -20.0  # the log probability of what is not listed


class Evidence(NamedTuple):
    words: Spans
    counts: Floats
    rates: Floats  # log probability in the book
    usual: Floats  # and in other novels
    features: Floats  # a row for each word
    acts_as_name: Flags  # whatever its spelling


def weigh(
    candidates: c.Candidates,
    size: int,
    model: UnigramModel,
    tags: NDArray[np.bytes_],
    common: Common,
) -> Evidence:
    """Keeps the candidates that a book of `size` tokens uses far more than the language does."""
    is_free = ~_is_fragment(candidates.behaviour)
    words, behaviour = candidates.words[is_free], candidates.behaviour[is_free]
    log_size = np.log(max(size, _SMALLEST_SIZE))
    usual = np.log(np.maximum(common.rates_of(words), np.exp(_UNSEEN)))
    listed = np.maximum(model.listed.weights_of(words), _UNSEEN)
    rates = np.log(behaviour[:, c.COUNT]) - log_size
    is_key = rates - np.maximum(usual, listed) >= _LEAST_KEYNESS
    words, behaviour = words[is_key].packed(), behaviour[is_key]
    usual, listed, rates = usual[is_key], listed[is_key], rates[is_key]

    parts = model.parts(words)
    part_weights = model.part_weights(parts)
    as_parts = parts.total(part_weights)
    lasts = parts.firsts + parts.sizes - 1
    numbers = model.listed.trie.find(words)
    is_split = by_number(model.listed.splits, numbers, 0) > 0
    as_unknown = np.maximum(
        unknown_word_weights(words, model.unknown_words), as_parts[:, None] - 12
    )
    first, last = (np.minimum(end, len(common.contexts) - 1) for end in (words.firsts, words.lasts))
    columns = [
        # How frequent it is, here and in the language.
        np.log(behaviour[:, c.COUNT]),
        rates,
        np.minimum(rates - as_parts, 25),
        usual,
        listed,
        is_tagged(by_number(tags, numbers, b""), "nr nrt nrfg ns nz nt"),
        is_split,
        # How it is spelled.
        *(words.lengths == length for length in (2, 3, 4)),
        *np.minimum(as_unknown[:, :NUMERAL] - as_parts[:, None], 12).T,
        model.unknown_words[first, FIRST, NAME],
        model.unknown_words[last, LAST, NAME],
        parts.sizes,
        part_weights[parts.firsts],
        part_weights[lasts],
        parts.tokens.lengths[parts.firsts] > 1,
        parts.tokens.lengths[lasts] > 1,
        common.contexts[first, BEFORE],
        common.contexts[last, AFTER],
        *_behaviour_columns(behaviour, log_size),
    ]
    is_word = as_unknown.argmax(axis=1) != NUMERAL  # there is no end to numbers
    is_word &= ~is_split | (
        model.listed.weights_of(words) > -np.inf
    )  # or else the user has barred it
    features = np.array(columns, np.float32).T
    acts_as_name = _acts_as_name(
        behaviour, rates - np.maximum(as_parts, np.maximum(usual + _OF_NOVELS, listed))
    )
    fields = (behaviour[:, c.COUNT], rates, usual, features, acts_as_name)
    return Evidence(words[is_word], *(field[is_word] for field in fields))


def _acts_as_name(behaviour: Floats, keyness: Floats) -> Flags:
    """It is the book's own, starts clauses, and is followed by what follows names."""
    counts, left, right = behaviour[:, c.COUNT], behaviour[:, c.LEFT :], behaviour[:, c.RIGHT :]
    acts_as_name: Flags = (
        (keyness >= _NAME_KEYNESS)
        & (left[:, c.AT_EDGE] >= 0.2 * counts)
        & (left[:, c.COMMONEST] <= 0.3 * counts)
        & (right[:, c.COMMONEST] <= 0.6 * counts)
        & (right[:, c.AT_EDGE] <= 0.3 * counts)
        & (right[:, c.SCORES] >= _NAME_NEIGHBOUR * (counts - right[:, c.AT_EDGE]))
    )
    return acts_as_name


def _is_fragment(behaviour: Floats) -> Flags:
    """It always has the same neighbour, and not one that names often have."""
    is_fragment = np.zeros(len(behaviour), np.bool_)
    for side in (behaviour[:, c.LEFT :], behaviour[:, c.RIGHT :]):
        is_fixed = side[:, c.COMMONEST] == behaviour[:, c.COUNT]
        is_fragment |= is_fixed & (side[:, c.COMMONEST_SCORE] < _NAME_NEIGHBOUR)
    return is_fragment


def _behaviour_columns(behaviour: Floats, log_size: float) -> list[Floats]:
    counts = behaviour[:, c.COUNT]
    pieces = (c.PREFIX, c.SUFFIX, c.FIRST_PAIR, c.LAST_PAIR, c.FIRST_CHAR, c.LAST_CHAR)
    columns = [
        behaviour[:, c.AS_TOKENS] / counts,
        behaviour[:, c.AS_ONE_TOKEN] / counts,
        behaviour[:, c.SPREAD] - (log_size - np.log(counts)),
        *(np.log(counts / behaviour[:, piece]) for piece in pieces),
        *(counts / behaviour[:, piece] for piece in pieces[:2]),
    ]
    for side in (behaviour[:, c.LEFT :], behaviour[:, c.RIGHT :]):
        columns += [
            side[:, c.AT_EDGE] / counts,
            np.log(side[:, c.DISTINCT] + 1) / np.log(counts + 1),
            np.maximum(side[:, c.COMMONEST] - 1, 0) / (counts - 1),
            side[:, c.COMMONEST_SCORE] * side[:, c.COMMONEST] / counts,
            side[:, c.SCORES] / (counts - side[:, c.AT_EDGE] + 1),
        ]
    return columns
