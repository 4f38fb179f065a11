"""Which of a book's recurring strings are words, and which listed words hide one of its names."""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints
from zhdb.dictionary.trie import by_number
from zhdb.segment.candidates import Candidates, neighbour_counts
from zhdb.segment.model import Model, Parts
from zhdb.segment.passes import FIRST
from zhdb.segment.spelling import COMMON, NAME, NUMERALS, spelling_weights
from zhdb.text.characters import HAN, among, kinds

# Particles, pronouns, adverbs and verbs of speech: they cling to words without being part of them.
_SELDOM_FIRST = (
    "的了着过得地之这那一二两三四五六七八九十几不也都又就便却已再很太在从向把被与和是有我你他她个"
)
_SELDOM_LAST = "的了着过得地之道说曰笑来去在到是有不也都又就便与和个上下里中内们时么呢吧罢"

# The log odds of being a word, from a logistic regression on 1,149 model-labelled candidates,
# rounded. The weight on the count was added so that errors fall on rare words.
_BASE = 3.5
_PER_SPELLING = 0.35  # log P(spelled as one new word) - log P(its parts)
_PER_STRONGEST_BOND = 1.1  # a part's bond is the log share of its uses that are inside the word
_PER_WEAKEST_BOND = 0.4
_PER_LOG_COUNT = 0.25
_IF_SELDOM_FIRST = -1.2
_IF_SELDOM_LAST = -3.3
_PER_FIXED_LEFT = -2.0  # the share of its uses that have one and the same neighbour
_PER_FIXED_RIGHT = -2.7

_OWN = 3.0  # nats: the book's own words are this much more frequent than the dictionary says
_OWN_DISCOUNT = 2.0  # nats: a book always uses some words far more than a dictionary would
_SURNAME = -2.5  # nats: log P(begins a name) - log P(stands alone)


class Verdicts(NamedTuple):
    scores: Floats  # log odds of being a word
    holds_name: Flags  # one of its parts is a name that the book also uses alone


def judge(candidates: Candidates, chosen: Ints, known: Ints, model: Model) -> Verdicts:
    """Score the `chosen` candidates. `model` has been taught the `known` ones, in that order."""
    words, counts = candidates.words[chosen], candidates.counts[chosen]
    parts = model.parts(words)
    listed = model.part_weights(parts)
    part_counts = by_number(candidates.as_token[known], model.own_trie.find(parts.tokens), 0)
    as_run = counts - candidates.as_token[chosen]
    elsewhere = np.maximum(part_counts - as_run[parts.owners], 0)
    excess = np.log(np.maximum(elsewhere, 1e-9) / candidates.size) - listed
    excess[parts.tokens.lengths == 1] = 0
    expected = listed + np.where(excess > _OWN, excess - _OWN_DISCOUNT, 0)
    bonds = np.log(counts[parts.owners] / (counts[parts.owners] + elsewhere + 1))
    spelling = spelling_weights(words, model.spelling).max(axis=1) - parts.total(expected)
    scores = (
        _BASE
        + _PER_SPELLING * spelling
        + _PER_STRONGEST_BOND * np.maximum.reduceat(bonds, parts.firsts)
        + _PER_WEAKEST_BOND * np.minimum.reduceat(bonds, parts.firsts)
        + _PER_LOG_COUNT * np.log(counts)
        + _IF_SELDOM_FIRST * among(words.firsts, _SELDOM_FIRST)
        + _IF_SELDOM_LAST * among(words.lasts, _SELDOM_LAST)
    )
    hopeful = np.flatnonzero(scores > 0)  # neighbours can only lower a score
    scores[hopeful] += _fragment_penalty(candidates, chosen[hopeful])

    is_name = (excess > _OWN) & (3 * elsewhere > counts[parts.owners])
    styles = spelling_weights(parts.tokens[is_name], model.spelling).argmax(axis=1)
    is_name[is_name] = (styles != COMMON) | (excess[is_name] > _OWN + 1)
    return Verdicts(scores, (parts.total(is_name) > 0) & ~_is_full_name(parts, listed, model))


def _fragment_penalty(candidates: Candidates, chosen: Ints) -> Floats:
    """A string that nearly always has the same neighbour is a piece of something longer."""
    owners, before, after = candidates.neighbours(chosen)
    after[among(after, _SELDOM_LAST)] = 0  # a minor character may do nothing but speak
    before[among(before, NUMERALS + "几半这那")] = ord("一")  # 句话 follows any number
    penalty = np.zeros(len(chosen))
    for weight, neighbours in ((_PER_FIXED_LEFT, before), (_PER_FIXED_RIGHT, after)):
        han = kinds().take(neighbours) == HAN
        commonest = np.ones(len(chosen), np.int64)
        np.maximum.at(commonest, *neighbour_counts(owners[han], neighbours[han]))
        penalty += weight * (commonest - 1) / (candidates.counts[chosen] - 1)
    return penalty


def _is_full_name(parts: Parts, listed: Floats, model: Model) -> Flags:
    first = parts.tokens[parts.firsts]
    begins_name = model.spelling[np.minimum(first.firsts, len(model.spelling) - 1), FIRST, NAME]
    is_surname = (first.lengths == 1) & (begins_name - listed[parts.firsts] > _SURNAME)
    found: Flags = is_surname & (parts.sizes == 2)
    return found
