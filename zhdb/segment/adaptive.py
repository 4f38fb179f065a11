"""The adaptive segmenter: cut a book, learn its words and their frequencies, and cut it again."""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.dictionary.lexicon import Language, Lexicon
from zhdb.dictionary.trie import build_trie, by_number
from zhdb.segment.candidates import FEWEST_USES, Candidates, gather
from zhdb.segment.judging import judge
from zhdb.segment.model import Model
from zhdb.segment.spelling import NUMERAL, spelling_weights
from zhdb.text.characters import folded
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

_BOOK_SHARE = 0.5  # of a word's probability, in a long book
_HALF_TRUSTED_TOKENS = 20_000  # a book this short gets half that share
_BEYOND_DOUBT = -13.5  # log probability: a word listed as this frequent is never judged
_LISTED_BONUS = 1.0  # log odds


class Lesson(NamedTuple):
    """What a text teaches. Spans are of the folded text, which keeps the positions as written."""

    words: Spans  # worth a weight of their own
    counts: Ints
    found: Spans  # words that the dictionary lacks
    scores: Floats  # for each of those, its log odds of being a word
    glued: Spans  # listed words that are one of the text's names with a neighbour stuck to it


def untaught_model(lexicon: Lexicon, language: Language) -> Model:
    return Model(
        language.fold,
        lexicon.trie,
        lexicon.priors,
        unknown_weight=-np.log(lexicon.rounded_total),
        splits=lexicon.splits,
        spelling=language.spelling,
    )


def teach(model: Model, words: Spans, counts: Ints, size: int, glued: Spans) -> Model:
    """Mix the dictionary with `counts` of folded `words` in `size` tokens; bar the `glued`."""
    taught, numbers = intern(Spans.chain(words, glued))
    counts = np.bincount(numbers[: len(words)], counts, len(taught)).astype(np.int64)
    counts[numbers[len(words) :]] = 0
    per_use = _BOOK_SHARE / (size + _HALF_TRUSTED_TOKENS)
    dictionary_share = 1 - per_use * size
    weights = np.full(len(taught), -np.inf)
    mixed = per_use * counts + dictionary_share * np.exp(model.listed_weights(taught))
    np.log(mixed, out=weights, where=counts > 0)
    return model._replace(
        own_trie=build_trie(taught, counts.astype(np.float64)),
        own_weights=weights,
        dictionary_shift=np.log(dictionary_share),
    )


def learn(points: Points, lexicon: Lexicon, language: Language) -> tuple[Spans, Lesson]:
    """The tokens of a text, and what it taught."""
    model = untaught_model(lexicon, language)
    folded_points = folded(points, language.fold)
    glued = Spans.of([])

    def is_new(words: Spans) -> Flags:
        return (words.lengths > 1) & (model.listed_weights(words) < _BEYOND_DOUBT)

    # The second turn judges what the first has found, and whether it is part of something longer.
    for must_hold in (None, is_new):
        candidates = gather(model.tokens(folded_points), must_hold)
        lesson = _study(candidates, model, lexicon)
        glued = Spans.chain(glued, lesson.glued)
        model = teach(model, lesson.words, lesson.counts, candidates.size, glued)
    return model.tokens(points), lesson._replace(glued=glued)


def found_scores(words: Spans, lesson: Lesson, language: Language) -> Floats:
    """For words as written, their log odds if the lesson found them; else -inf."""
    as_folded = words.folded(language.fold)
    numbers = intern(Spans.chain(lesson.found, as_folded))[1][len(lesson.found) :]
    return np.append(lesson.scores, -np.inf).take(numbers, mode="clip")


def _study(candidates: Candidates, model: Model, lexicon: Lexicon) -> Lesson:
    words, as_token = candidates.words, candidates.as_token
    numbers = lexicon.trie.find(words)
    listed = by_number(lexicon.priors, numbers, -np.inf)
    is_listed, is_long = listed > -np.inf, words.lengths > 1
    is_phrase = by_number(lexicon.splits, numbers, 0) > 0
    is_barred = is_phrase & ~is_listed
    is_chosen = by_number(lexicon.is_chosen, numbers, False)

    # A new word that was seen once is left to the spelling model, or it would prove itself.
    counts = np.where(is_listed | ~is_long | (as_token >= FEWEST_USES), as_token, 0)
    known = np.flatnonzero(counts)
    doubted = np.flatnonzero(
        is_long
        & (candidates.counts >= FEWEST_USES)
        & (listed < _BEYOND_DOUBT)
        & ~(is_barred | is_chosen)
        & (~is_listed | (words.lengths > 2) | (as_token < candidates.counts))
    )
    so_far = teach(model, words[known], counts[known], candidates.size, Spans.of([]))
    scores, holds_name = judge(candidates, doubted, known, so_far)
    scores += _LISTED_BONUS * (is_listed & ~is_phrase)[doubted]

    is_word, is_new = scores > 0, ~is_listed[doubted]
    is_glued = ~is_word & ~is_new & holds_name
    counts[doubted[is_word]] = candidates.counts[doubted[is_word]]
    counts[doubted[~is_word & is_new]] = 0
    found = np.flatnonzero(is_word & is_new)
    styles = spelling_weights(words[doubted[found]], model.spelling).argmax(axis=1)
    found = found[styles != NUMERAL]  # there is no end to numbers
    return Lesson(
        words[counts > 0],
        counts[counts > 0],
        found=words[doubted[found]],
        scores=scores[found],
        glued=words[doubted[is_glued]],
    )
