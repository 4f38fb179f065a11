"""The arrays that the segmenters read. They are compiled on each dictionary edit, and stored."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from zhdb.base.arrays import Floats, Points
from zhdb.dictionary import jieba_data
from zhdb.dictionary.lexicon import Entries, Lexicon, compile_lexicon
from zhdb.segment.adaptive.prior import Prior, compile_prior
from zhdb.segment.unknown_words import estimate_unknown_words
from zhdb.text.script import folding_table

Arrays = Mapping[str, NDArray[Any]]


class Language(NamedTuple):
    """What zhdb knows of Chinese whatever the dictionary, all from jieba's and OpenCC's data."""

    fold: Points  # each code point's simplified form
    markov: Floats  # jieba's model of unknown words
    spelling: Floats  # zhdb's own


class Tables(NamedTuple):
    lexicon: Lexicon
    prior: Prior
    language: Language

    def arrays(self, with_language: bool = True) -> Arrays:
        language = self.language._asdict() if with_language else {}
        return self.lexicon._asdict() | self.prior._asdict() | language

    @classmethod
    def from_arrays(cls, read: Callable[[Collection[str]], Arrays]) -> "Tables":
        lexicon, prior = Lexicon(**read(Lexicon._fields)), Prior(**read(Prior._fields))
        return cls(lexicon, prior, Language(**read(Language._fields)))


def compile_language(default: jieba_data.Columns | None = None) -> Language:
    """`default` is jieba's dictionary, if it is at hand."""
    fold = folding_table()
    unknown_words = estimate_unknown_words(default or jieba_data.default_dictionary(), fold)
    return Language(fold, jieba_data.hidden_markov_model(), unknown_words)


def compile_tables(entries: Entries, language: Language) -> Tables:
    lexicon, folded = compile_lexicon(entries, language.fold)
    prior = compile_prior(lexicon, folded, language.fold, language.spelling)
    return Tables(lexicon, prior, language)
