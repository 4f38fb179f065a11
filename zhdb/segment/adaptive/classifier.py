"""Which of a book's recurring strings are words, and which listed words hide one of its names."""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints
from zhdb.dictionary.trie import by_number
from zhdb.segment.adaptive.candidates import Candidates, neighbour_counts
from zhdb.segment.unigram import Parts, UnigramModel
from zhdb.segment.unknown_words import COMMON, FIRST, NAME, NUMERALS, unknown_word_weights
from zhdb.text.characters import HAN, among, kinds

# Particles, pronouns, adverbs and verbs of speech: they cling to words without being part of them.
_SELDOM_FIRST = (
    "的了着过得地之这那一二两三四五六七八九十几不也都又就便却已再很太在从向把被与和是有我你他她个"
)
_SELDOM_LAST = "的了着过得地之道说曰笑来去在到是有不也都又就便与和个上下里中内们时么呢吧罢"

# The log odds of being a word, from a logistic regression on 1,149 model-labelled candidates,
# rounded. The weight on the count was added so that errors fall on rare words.
_BASE = 3.5
_PER_UNKNOWN_WORD_ODDS = 0.35  # log P(spelled as one new word) - log P(its parts)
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


class Scores(NamedTuple):
    log_odds: Floats  # of being a word
    holds_name: Flags  # one of its parts is a name that the book also uses alone


class _PartCounts(NamedTuple):
    """For each part of each candidate."""

    inside: Ints  # the candidate's count
    outside: Ints  # the part's count elsewhere
    listed: Floats  # its log probability in the dictionary
    excess: Floats  # by how many nats the book uses it more than that; 0 for one character


def score_candidates(
    candidates: Candidates, chosen: Ints, known: Ints, model: UnigramModel
) -> Scores:
    """Score the `chosen` candidates. `model` has the `known` ones as overrides, in that order.

    贾政 scores high: it is spelled like a name, and 政 seldom occurs outside it. 贾政道 scores low:
    both its parts mostly occur elsewhere, and it ends in a verb of speech. It holds the name 贾政.
    """
    words, counts = candidates.words[chosen], candidates.counts[chosen]
    parts = model.parts(words)
    part_counts = _count_parts(candidates, chosen, known, parts, model)
    inside, outside, listed, excess = part_counts

    as_parts = parts.total(listed + np.where(excess > _OWN, excess - _OWN_DISCOUNT, 0))
    as_word = unknown_word_weights(words, model.unknown_words).max(axis=1)
    bonds = np.log(inside / (inside + outside + 1))
    log_odds = (
        _BASE
        + _PER_UNKNOWN_WORD_ODDS * (as_word - as_parts)
        + _PER_STRONGEST_BOND * np.maximum.reduceat(bonds, parts.firsts)
        + _PER_WEAKEST_BOND * np.minimum.reduceat(bonds, parts.firsts)
        + _PER_LOG_COUNT * np.log(counts)
        + _IF_SELDOM_FIRST * among(words.firsts, _SELDOM_FIRST)
        + _IF_SELDOM_LAST * among(words.lasts, _SELDOM_LAST)
    )
    hopeful = np.flatnonzero(log_odds > 0)  # neighbours can only lower a score
    log_odds[hopeful] += _fragment_penalty(candidates, chosen[hopeful])
    return Scores(log_odds, _holds_name(parts, part_counts, model))


def _count_parts(
    candidates: Candidates, chosen: Ints, known: Ints, parts: Parts, model: UnigramModel
) -> _PartCounts:
    counts, listed = candidates.counts[chosen], model.part_weights(parts)
    as_token = by_number(candidates.as_token[known], model.overrides.trie.find(parts.tokens), 0)
    in_runs = counts - candidates.as_token[chosen]
    outside = np.maximum(as_token - in_runs[parts.word_indexes], 0)
    excess = np.log(np.maximum(outside, 1e-9) / candidates.size) - listed
    excess[parts.tokens.lengths == 1] = 0
    return _PartCounts(counts[parts.word_indexes], outside, listed, excess)


def _holds_name(parts: Parts, counts: _PartCounts, model: UnigramModel) -> Flags:
    is_name = (counts.excess > _OWN) & (3 * counts.outside > counts.inside)
    styles = unknown_word_weights(parts.tokens[is_name], model.unknown_words).argmax(axis=1)
    is_name[is_name] = (styles != COMMON) | (counts.excess[is_name] > _OWN + 1)
    return (parts.total(is_name) > 0) & ~_is_full_name(parts, counts.listed, model)


def _fragment_penalty(candidates: Candidates, chosen: Ints) -> Floats:
    """A string that nearly always has the same neighbour is a piece of something longer."""
    word_indexes, before, after = candidates.neighbours(chosen)
    after[among(after, _SELDOM_LAST)] = 0  # a minor character may do nothing but speak
    before[among(before, NUMERALS + "几半这那")] = ord("一")  # 句话 follows any number
    penalty = np.zeros(len(chosen))
    for weight, neighbours in ((_PER_FIXED_LEFT, before), (_PER_FIXED_RIGHT, after)):
        han = kinds().take(neighbours) == HAN
        commonest = np.ones(len(chosen), np.int64)
        np.maximum.at(commonest, *neighbour_counts(word_indexes[han], neighbours[han]))
        penalty += weight * (commonest - 1) / (candidates.counts[chosen] - 1)
    return penalty


def _is_full_name(parts: Parts, listed: Floats, model: UnigramModel) -> Flags:
    first = parts.tokens[parts.firsts]
    begins_name = model.unknown_words[
        np.minimum(first.firsts, len(model.unknown_words) - 1), FIRST, NAME
    ]
    is_surname = (first.lengths == 1) & (begins_name - listed[parts.firsts] > _SURNAME)
    found: Flags = is_surname & (parts.sizes == 2)
    return found
