"""The store's dictionary as arrays: compiling it, keeping it in the store, and loading it."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.dictionary.jieba_data import TAG, default_dictionary
from zhdb.dictionary.lexicon import (
    UNLISTED,
    Entries,
    Language,
    Lexicon,
    compile_language,
    compile_lexicon,
)
from zhdb.segment import adaptive
from zhdb.segment.candidates import is_han
from zhdb.segment.segmenters import Segmenter, from_model, make_segmenter
from zhdb.segment.version import analysis_version
from zhdb.store import books, frequencies
from zhdb.store import entries as dictionary
from zhdb.store.state import State, read_arrays, write_arrays
from zhdb.text.spans import Spans

_TAUGHT_WORDS = 50_000  # rarer listed words keep the dictionary's weight; found words all count


class Compiled(NamedTuple):
    lexicon: Lexicon
    language: Language


def compile_dictionary(
    connection: Connection, surplus: int, language: Language | None = None
) -> Compiled:
    """From the stored entries. `language` saves time, if it is at hand."""
    language = language or compile_language(default_dictionary())
    words, listed_frequencies, tags, chosen = dictionary.read_entry_columns(connection)
    barred = dictionary.read_barred(connection)
    entries = Entries(
        Spans.of(words + barred),
        np.append(listed_frequencies, np.full(len(barred), UNLISTED)),
        np.array(tags + [""] * len(barred), TAG),
        np.append(chosen, np.zeros(len(barred))).astype(np.bool_),
        surplus,
    )
    return Compiled(compile_lexicon(entries, language), language)


def save_compiled(connection: Connection, *parts: Lexicon | Language) -> None:
    for part in parts:
        write_arrays(connection, part._asdict())


def load_compiled(connection: Connection, state: State) -> Compiled:
    if state.analysis != analysis_version():  # a reader may not write, so it compiles for itself
        return compile_dictionary(connection, state.surplus)
    return Compiled(
        Lexicon(**read_arrays(connection, Lexicon._fields)),
        Language(**read_arrays(connection, Language._fields)),
    )


def load_segmenter(connection: Connection, compiled: Compiled, name: str) -> Segmenter:
    """A segmenter for new text: `adaptive` has been taught what the stored books taught."""
    if name != "adaptive":
        return make_segmenter(name, *compiled)
    strings, counts, size = frequencies.taught_words(connection, _TAUGHT_WORDS)
    words = Spans.of(strings).folded(compiled.language.fold)
    glued = Spans.of(sorted(books.read_lessons(connection)[1]))
    han = is_han(words)
    model = adaptive.untaught_model(*compiled)
    return from_model(adaptive.teach(model, words[han], counts[han], size, glued))
