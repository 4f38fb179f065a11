"""The arrays that the segmenters read. They are compiled on each dictionary edit, and stored."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from zhdb.base.arrays import Floats, Points
from zhdb.dictionary import jieba_data
from zhdb.dictionary.lexicon import Entries, Lexicon, compile_lexicon
from zhdb.segment.adaptive.common import Common, compile_common, labelled_words
from zhdb.segment.adaptive.prior import Prior, compile_prior
from zhdb.segment.unknown_words import estimate_unknown_words
from zhdb.text.script import folding_table
from zhdb.text.spans import Spans

Arrays = Mapping[str, NDArray[Any]]


class Language(NamedTuple):
    """What zhdb knows of Chinese whatever the dictionary."""

    fold: Points  # each code point's simplified form
    markov: Floats  # jieba's model of unknown words
    unknown_words: Floats  # zhdb's own
    common: Common


_LANGUAGE_ARRAYS = Language._fields[:-1]


class Tables(NamedTuple):
    lexicon: Lexicon
    prior: Prior
    language: Language
    trained: Floats  # the weights that `train` fitted, if any; the store keeps them apart

    def arrays(self, with_language: bool = True) -> Arrays:
        arrays = self.lexicon._asdict() | self.prior._asdict()
        if with_language:
            *own, common = self.language
            arrays |= dict(zip(_LANGUAGE_ARRAYS, own, strict=True)) | common._asdict()
        return arrays

    @classmethod
    def from_arrays(cls, read: Callable[[Collection[str]], Arrays], trained: Floats) -> "Tables":
        lexicon, prior = Lexicon(**read(Lexicon._fields)), Prior(**read(Prior._fields))
        common = Common(**read(Common._fields))
        return cls(lexicon, prior, Language(**read(_LANGUAGE_ARRAYS), common=common), trained)


def compile_language(default: jieba_data.Columns | None = None) -> Language:
    """`default` is jieba's dictionary, if it is at hand."""
    fold = folding_table()
    unknown_words = estimate_unknown_words(default or jieba_data.default_dictionary(), fold)
    return Language(fold, jieba_data.hidden_markov_model(), unknown_words, compile_common())


def compile_tables(entries: Entries, language: Language, trained: Floats) -> Tables:
    lexicon, folded = compile_lexicon(entries, language.fold, Spans.of(labelled_words()))
    prior = compile_prior(lexicon, folded, language.fold, language.unknown_words, language.common)
    return Tables(lexicon, prior, language, trained)
