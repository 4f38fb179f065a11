"""`trained`: `adaptive`'s cut, with its names and the dictionary, corrected to a gold standard."""

from collections.abc import Sequence

import numpy as np

from zhdb.base.arrays import Bytes, Flags, Floats, Ints, Points
from zhdb.base.jit import kernel
from zhdb.dictionary.trie import Trie
from zhdb.errors import ConflictError
from zhdb.segment.adaptive.segmenter import AdaptiveSegmenter, Decoder
from zhdb.segment.evaluation import Sentence
from zhdb.segment.lattice import end_positions
from zhdb.segment.tables import Tables
from zhdb.segment.trained.features import CUT, OPEN, describe_gaps, features_after, ruling_after
from zhdb.segment.trained.fitting import fit
from zhdb.segment.unigram import UnigramModel
from zhdb.text.characters import kinds, to_points


class TrainedSegmenter(AdaptiveSegmenter):
    def __init__(self, tables: Tables) -> None:
        if not len(tables.trained):
            raise ConflictError(
                "This store has no trained segmenter. Make one with `zhdb train GOLD`."
            )
        self._weights = tables.trained
        super().__init__(tables)

    def _decoder_for(self, model: UnigramModel) -> Decoder:
        prior = self._prior
        return _decode, (kinds(), model, prior.chosen, prior.tags.view(np.uint32), self._weights)


def train(tables: Tables, sentences: Sequence[Sentence]) -> Floats:
    """The gold's raw text is taken for a book, so its names are found as a book's would be."""
    text = "\n".join(sentence.text for sentence in sentences)
    points, prior = to_points(text), tables.prior
    model = AdaptiveSegmenter(tables).model_of(points)
    gaps = describe_gaps(points, kinds(), model, prior.chosen, prior.tags.view(np.uint32))
    return fit(gaps, _word_ends(text, sentences))


def _word_ends(text: str, sentences: Sequence[Sentence]) -> Flags:
    visible = np.flatnonzero([not character.isspace() for character in text])
    lengths = [len("".join(word.split())) for sentence in sentences for word in sentence.words]
    is_end = np.zeros(len(text), np.bool_)
    is_end[visible[np.cumsum(lengths) - 1]] = True
    return is_end


@kernel
def _decode(
    points: Points, kinds: Bytes, model: UnigramModel, chosen: Trie, tags: Ints, weights: Floats
) -> Ints:
    gaps = describe_gaps(points, kinds, model, chosen, tags)
    is_end = np.empty(len(points), np.bool_)
    for character in range(len(points)):
        ruling = ruling_after(gaps, character)
        is_end[character] = ruling == CUT
        if ruling == OPEN:
            odds = np.float32(0)
            for feature in features_after(gaps, character):
                odds += weights[feature]
            is_end[character] = odds > 0
    return end_positions(is_end)
