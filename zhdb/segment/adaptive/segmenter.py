"""`adaptive` behind the segmenter interface."""

from collections.abc import Callable, Sequence

import numpy as np

from zhdb.base.arrays import Floats, Points
from zhdb.segment.adaptive.candidates import is_han
from zhdb.segment.adaptive.learning import interpolate, learn
from zhdb.segment.adaptive.prior import rounded_total
from zhdb.segment.lattice import WeightedWords
from zhdb.segment.segmenter import Segmenter, StoredWords
from zhdb.segment.tables import Tables
from zhdb.segment.unigram import UnigramModel, decode
from zhdb.text.characters import folded, kinds, to_points, to_text
from zhdb.text.intern import intern
from zhdb.text.spans import Spans
from zhdb.text.tokenized import Learned

_MOST_WORDS_SOUGHT = 200  # looking for more in a book costs as much as segmenting it


class AdaptiveSegmenter(Segmenter):
    def __init__(self, tables: Tables) -> None:
        self._lexicon, prior, language = tables
        self._model = UnigramModel(
            language.fold,
            WeightedWords(self._lexicon.trie, prior.priors, prior.splits),
            unknown_weight=-np.log(rounded_total(self._lexicon.total)),
            unknown_words=language.spelling,
        )
        super().__init__(decode, kinds(), self._model)

    def segment_book(self, points: Points) -> tuple[Spans, set[Learned]]:
        tokens, vocabulary = learn(points, self._model, self._lexicon)
        types = intern(tokens)[0].packed()
        new_words = types[vocabulary.scores_of(types.folded(self._model.fold)) > 0]
        return tokens, {
            *(Learned(word, is_new=True) for word in new_words.strings()),
            *(Learned(word, is_new=False) for word in vocabulary.false_entries.strings()),
        }

    def for_new_text(self, read_stored: Callable[[], StoredWords]) -> Segmenter:
        stored = read_stored()
        words = Spans.of(stored.words).folded(self._model.fold)
        barred = Spans.of(sorted(word for word, is_new in stored.learned if not is_new))
        han = is_han(words)
        model = interpolate(self._model, words[han], stored.counts[han], stored.size, barred)
        return Segmenter(decode, kinds(), model)

    def affected_by(self, edited: Sequence[str], old_total: int) -> Callable[[Points], bool]:
        if len(edited) > _MOST_WORDS_SOUGHT or rounded_total(old_total) != rounded_total(
            self._lexicon.total
        ):
            return super().affected_by(edited, old_total)
        sought = [to_text(folded(to_points(word), self._model.fold)) for word in edited]

        def holds_one(points: Points) -> bool:
            text = to_text(folded(points, self._model.fold))
            return any(word in text for word in sought)

        return holds_one

    def unlisted_words(self, points: Points) -> tuple[Spans, Floats]:
        """A book's tokens that the dictionary lacks, each with its log odds of being a word."""
        tokens, vocabulary = learn(points, self._model, self._lexicon)
        tokens = tokens[is_han(tokens) & (tokens.lengths > 1)]
        as_folded = tokens.folded(self._model.fold)
        is_unlisted = self._model.listed.weights_of(as_folded) == -np.inf
        return tokens[is_unlisted], vocabulary.scores_of(as_folded[is_unlisted])
