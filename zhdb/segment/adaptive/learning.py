"""Learning a book's vocabulary: cut it, score what recurs, and cut it again."""

from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Flags, Floats, Ints, Points
from zhdb.dictionary.lexicon import Lexicon
from zhdb.dictionary.trie import build_trie, by_number
from zhdb.segment.adaptive.candidates import MIN_COUNT, Candidates, find_candidates
from zhdb.segment.adaptive.scoring import score_candidates
from zhdb.segment.lattice import WeightedWords
from zhdb.segment.unigram import UnigramModel
from zhdb.segment.unknown_words import NUMERAL, unknown_word_weights
from zhdb.text.characters import folded
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

_BOOK_SHARE = 0.5  # of a word's probability, in a long book
_HALF_TRUSTED_TOKENS = 20_000  # a book this short gets half that share
_BEYOND_DOUBT = -13.5  # log probability: a word listed as this frequent is never scored
_LISTED_BONUS = 1.0  # log odds


class BookVocabulary(NamedTuple):
    """Spans are of the folded text, which keeps the positions as written."""

    words: Spans  # worth a weight of their own
    counts: Ints
    new_words: Spans  # those that the dictionary lacks
    scores: Floats  # for each new word, its log odds of being a word
    false_entries: Spans  # entries that are one of the book's names and a neighbour: 贾政道

    def scores_of(self, folded_words: Spans) -> Floats:
        """-inf for what is not among the new words."""
        numbers = intern(Spans.chain(self.new_words, folded_words))[1][len(self.new_words) :]
        return np.append(self.scores, -np.inf).take(numbers, mode="clip")


def interpolate(
    model: UnigramModel, words: Spans, counts: Ints, size: int, barred: Spans
) -> UnigramModel:
    """Mix the dictionary with `counts` of folded `words` in `size` tokens."""
    distinct, numbers = intern(Spans.chain(words, barred))
    counts = np.bincount(numbers[: len(words)], counts, len(distinct)).astype(np.int64)
    counts[numbers[len(words) :]] = 0
    per_count = _BOOK_SHARE / (size + _HALF_TRUSTED_TOKENS)
    dictionary_share = 1 - per_count * size
    weights = np.full(len(distinct), -np.inf)
    mixed = per_count * counts + dictionary_share * np.exp(model.listed.weights_of(distinct))
    np.log(mixed, out=weights, where=counts > 0)
    return model._replace(
        listed=model.listed._replace(shift=np.log(dictionary_share)),
        overrides=WeightedWords(build_trie(distinct, counts.astype(np.float64)), weights),
    )


def learn(points: Points, model: UnigramModel, lexicon: Lexicon) -> tuple[Spans, BookVocabulary]:
    """The tokens of a book, and its vocabulary."""
    folded_points = folded(points, model.fold)
    barred = Spans.of([])

    def is_new(words: Spans) -> Flags:
        return (words.lengths > 1) & (model.listed.weights_of(words) < _BEYOND_DOUBT)

    # The second turn scores what the first has found, and whether it is part of something longer.
    for must_hold in (None, is_new):
        candidates = find_candidates(model.tokens(folded_points), must_hold)
        vocabulary = _choose_words(candidates, model, lexicon)
        barred = Spans.chain(barred, vocabulary.false_entries)
        model = interpolate(model, vocabulary.words, vocabulary.counts, candidates.size, barred)
    return model.tokens(points), vocabulary._replace(false_entries=barred)


def _choose_words(candidates: Candidates, model: UnigramModel, lexicon: Lexicon) -> BookVocabulary:
    """Start from the tokens' counts, and correct those of the candidates that are in doubt.

    Where the tokens were 云/不/归 thirty times and 贾政道 ten, 云不归 gains a count of 30 and
    贾政道 becomes a false entry.
    """
    words = candidates.words
    numbers = lexicon.trie.find(words)
    is_listed = by_number(model.listed.weights, numbers, -np.inf) > -np.inf
    is_phrase = by_number(model.listed.splits, numbers, 0) > 0

    # A new word that was seen once is left to the unknown-word model, or it would prove itself.
    is_trusted = is_listed | (words.lengths == 1) | (candidates.as_token >= MIN_COUNT)
    counts = np.where(is_trusted, candidates.as_token, 0)
    known = np.flatnonzero(counts)
    so_far = interpolate(model, words[known], counts[known], candidates.size, Spans.of([]))

    scored = np.flatnonzero(_is_in_doubt(candidates, numbers, model, lexicon))
    scores, holds_name = score_candidates(candidates, scored, known, so_far)
    scores += _LISTED_BONUS * (is_listed & ~is_phrase)[scored]
    is_word, is_new = scores > 0, ~is_listed[scored]
    counts[scored[is_word]] = candidates.counts[scored[is_word]]
    counts[scored[~is_word & is_new]] = 0

    new = np.flatnonzero(is_word & is_new)
    styles = unknown_word_weights(words[scored[new]], model.unknown_words).argmax(axis=1)
    new = new[styles != NUMERAL]  # there is no end to numbers
    return BookVocabulary(
        words[counts > 0],
        counts[counts > 0],
        new_words=words[scored[new]],
        scores=scores[new],
        false_entries=words[scored[~is_word & ~is_new & holds_name]],
    )


def _is_in_doubt(
    candidates: Candidates, numbers: Ints, model: UnigramModel, lexicon: Lexicon
) -> Flags:
    """Recurring strings on which neither the user nor a high frequency has ruled."""
    lengths = candidates.words.lengths
    listed = by_number(model.listed.weights, numbers, -np.inf)
    is_unlisted = listed == -np.inf
    is_barred = is_unlisted & (by_number(model.listed.splits, numbers, 0) > 0)
    in_doubt: Flags = (
        (lengths > 1)
        & (candidates.counts >= MIN_COUNT)
        & (listed < _BEYOND_DOUBT)
        & ~(is_barred | by_number(lexicon.is_chosen, numbers, False))
        & (is_unlisted | (lengths > 2) | (candidates.as_token < candidates.counts))
    )
    return in_doubt
