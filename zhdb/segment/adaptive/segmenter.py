"""`adaptive`: the common language, cut one way everywhere, and the names that a book teaches."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from zhdb.base.arrays import Floats, Ints, Points
from zhdb.dictionary.trie import NO_WORD, build_trie, by_number
from zhdb.segment.adaptive.candidates import find_candidates
from zhdb.segment.adaptive.classifier import accepted, log_odds
from zhdb.segment.adaptive.decoder import decode
from zhdb.segment.adaptive.features import Evidence, weigh
from zhdb.segment.adaptive.prior import rounded_total
from zhdb.segment.lattice import WeightedWords
from zhdb.segment.segmenter import Segmenter
from zhdb.segment.tables import Tables
from zhdb.segment.unigram import UnigramModel
from zhdb.text.characters import HAN, folded, kinds, to_points, to_text
from zhdb.text.intern import intern
from zhdb.text.spans import Spans
from zhdb.text.tokenized import Learned

_NAME_LEAD = 3.0  # nats by which a name beats its own parts
_TIE_MARGIN = 1e-6  # else rounding in the score of all that follows would settle an exact tie


Decoder = tuple[Callable[..., Ints], tuple[object, ...]]  # a kernel, and its tables


class Names(NamedTuple):
    """A book's names and terms: distinct, and folded."""

    words: Spans
    rates: Floats  # log probabilities in the book
    odds: Floats  # the classifier's log odds


def common_model(tables: Tables) -> UnigramModel:
    lexicon, prior, language, _ = tables
    return UnigramModel(
        language.fold,
        WeightedWords(lexicon.trie, prior.weights, prior.splits),
        unknown_weight=-np.log(rounded_total(lexicon.total)),
        tie_margin=_TIE_MARGIN,
        unknown_words=language.unknown_words,
    )


class AdaptiveSegmenter(Segmenter):
    def __init__(self, tables: Tables) -> None:
        self._lexicon, self._prior, self._language, _ = tables
        self._model = common_model(tables)
        decoder, arguments = self._decoder_for(self._model)
        super().__init__(decoder, *arguments)

    def _decoder_for(self, model: UnigramModel) -> Decoder:
        return decode, (kinds(), model, self._prior.chosen)

    def evidence(self, points: Points) -> Evidence:
        """For each recurring string of a book that might be one of its names."""
        points = folded(points, self._model.fold)
        tokens, is_han = self._model.tokens(points), kinds().take(points) == HAN
        common = self._language.common
        candidates = find_candidates(tokens, is_han, common.contexts)
        size = int(np.count_nonzero(is_han.take(tokens.starts)))
        return weigh(candidates, size, self._model, self._prior.tags, common)

    def find_names(self, points: Points) -> Names:
        evidence = self.evidence(points)
        odds = log_odds(evidence)
        found = np.flatnonzero(accepted(evidence, odds, self._model))
        return Names(evidence.words[found].packed(), evidence.rates[found], odds[found])

    def _knowing(self, words: Spans, rates: Floats) -> UnigramModel:
        """Only the names get new weights, so the rest of the language is cut as it always is."""
        model = self._model
        weights = np.maximum(rates, model.listed.weights_of(words))
        weights = np.maximum(weights, model.split_weights(words) + _NAME_LEAD)
        return model._replace(overrides=WeightedWords(build_trie(words, weights), weights))

    def model_of(self, points: Points) -> UnigramModel:
        """The common language, and this book's names."""
        return self._knowing(*self.find_names(points)[:2])

    def _with(self, model: UnigramModel) -> Segmenter:
        return self.with_tables(*self._decoder_for(model)[1])

    def segment_book(self, points: Points) -> tuple[Spans, Callable[[Spans], set[Learned]]]:
        model = self.model_of(points)

        def learned_among(types: Spans) -> set[Learned]:
            as_folded = types.folded(model.fold)
            found = np.flatnonzero(model.overrides.trie.find(as_folded) != NO_WORD)
            is_new = model.listed.weights_of(as_folded[found]) == -np.inf
            return set(map(Learned, types[found].strings(), is_new.tolist()))

        return self._with(model).tokens(points), learned_among

    def for_new_text(self, read_learned: Callable[[], Mapping[str, float]]) -> Segmenter:
        learned = read_learned()
        words, numbers = intern(Spans.of(list(learned)).folded(self._model.fold))
        shares = np.bincount(numbers, list(learned.values()), len(words))
        return self._with(self._knowing(words, np.log(shares)))

    def affected_by(self, edited: Sequence[str], old_total: int) -> Callable[[Points], bool]:
        if rounded_total(old_total) != rounded_total(self._lexicon.total):
            return super().affected_by(edited, old_total)
        sought = [to_text(folded(to_points(word), self._model.fold)) for word in edited]

        def holds_one(points: Points) -> bool:
            text = to_text(folded(points, self._model.fold))
            return any(word in text for word in sought)

        return holds_one

    def unlisted_words(self, points: Points) -> tuple[Spans, Floats]:
        """A book's tokens that the dictionary lacks, each with its log odds; -inf if no name."""
        names = self.find_names(points)
        model = self._knowing(names.words, names.rates)
        tokens = self._with(model).tokens(points)
        tokens = tokens[(tokens.lengths > 1) & (kinds().take(tokens.firsts) == HAN)]
        as_folded = tokens.folded(model.fold)
        is_unlisted = model.listed.weights_of(as_folded) == -np.inf
        numbers = model.overrides.trie.find(as_folded[is_unlisted])
        return tokens[is_unlisted], by_number(names.odds, numbers, -np.inf)
