"""Dictionary upkeep. Every change is compiled and the books recounted in the same transaction."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from zhdb.base import limits
from zhdb.dictionary import merging
from zhdb.dictionary.entries import Listed
from zhdb.dictionary.jieba_data import default_dictionary
from zhdb.dictionary.lexicon import compile_language
from zhdb.errors import ZhdbError
from zhdb.indexing.analyse import Analysis
from zhdb.indexing.writer import Writer
from zhdb.rows import Imported
from zhdb.settings import Settings
from zhdb.store import entries as dictionary
from zhdb.store.compiled import compile_dictionary, save_compiled
from zhdb.store.entries import Saved
from zhdb.store.vocabulary import find_ids
from zhdb.text.characters import folded, to_points, to_text
from zhdb.text.cleaning import clean
from zhdb.text.spans import Spans

_USUAL_SHARE = (
    1 / 6e6
)  # of all tokens, for a word given with no frequency: 10 in jieba's dictionary
_MOST_WORDS_SOUGHT = 200  # looking for more in a book costs as much as segmenting it


def create_store(writer: Writer, settings: Settings, base: Sequence[Listed] | None = None) -> None:
    jieba = default_dictionary()
    writer.state = replace(writer.state, settings=settings)
    with ThreadPoolExecutor(1) as executor:
        language = executor.submit(compile_language, jieba)
        if base is None:
            _save_base(writer, dictionary.JIEBA, *jieba)
        else:
            _save_listed_base(writer, base)
    writer.compiled = compile_dictionary(writer.connection, writer.state.surplus, language.result())
    save_compiled(writer.connection, *writer.compiled)


def _save_base(
    writer: Writer, source: str, words: list[str], frequencies: list[int], tags: list[str | None]
) -> None:
    dictionary.save_entries(writer.connection, source, words, frequencies, tags)
    surplus = sum(frequencies) - dictionary.total_frequency(writer.connection)
    writer.state = replace(writer.state, surplus=surplus)


def _save_listed_base(writer: Writer, listed: Sequence[Listed]) -> None:
    """Where no frequency is given it is 1, which in a bare list makes the fewest words win."""
    _require_total(sum(entry.frequency or 0 for entry in listed))
    frequencies = [1 if entry.frequency is None else entry.frequency for entry in listed]
    words, tags = [entry.word for entry in listed], [entry.pos for entry in listed]
    _save_base(writer, dictionary.BASE, words, frequencies, tags)


def _require_total(total: float) -> None:
    if total > limits.TOTAL_FREQUENCY:
        raise ZhdbError(
            f"The frequencies add up to over the limit of {limits.TOTAL_FREQUENCY:.0e}. Scale them."
        )


def replace_dictionary(writer: Writer, listed: Sequence[Listed]) -> Imported:
    barred = set(dictionary.read_barred(writer.connection))
    words = {entry.word for entry in listed}
    dictionary.clear_entries(writer.connection)
    _save_listed_base(writer, [entry for entry in listed if entry.word not in barred])
    _recount(writer, None)
    return Imported(len(words), len(words - barred), 0, 0, len(words & barred), None)


def merge_dictionary(writer: Writer, listed: Sequence[Listed]) -> Imported:
    """A user's own list is taken as it is. One from another corpus only fills the gaps."""
    barred = set(dictionary.read_barred(writer.connection))
    entries = {entry.word: entry for entry in listed}
    size, left_out = len(entries), len(barred & entries.keys())
    entries = {word: entry for word, entry in entries.items() if word not in barred}
    saved = dictionary.find_entries(writer.connection, entries)
    given = {word: entry.frequency for word, entry in entries.items() if entry.frequency}
    trusted = {w: old.frequency for w, old in saved.items() if old.source != dictionary.IMPORTED}
    known = np.array([trusted.get(word, 0) for word in given], np.int64)
    total = int(writer.compiled.lexicon.totals[0])
    is_repeat = all(word in saved and saved[word].requested == given[word] for word in given)
    scale = None if is_repeat else merging.foreign_scale(np.array([*given.values()]), known, total)
    if scale is None:
        changed = _save_whole(writer, entries, saved, dictionary.USER)
        raised = sum(frequency > given.get(word, frequency) for word, frequency in changed.items())
    else:
        new = [entry for entry in entries.values() if entry.word not in saved]
        changed, raised = _save_scaled(writer, new, scale, merging.is_general(known, total)), 0
    _recount(writer, list(changed))
    added = len(changed.keys() - saved.keys())
    return Imported(size, added, len(changed) - added, raised, left_out, scale)


def _save_scaled(
    writer: Writer, new: Sequence[Listed], scale: float, is_general: bool
) -> dict[str, int]:
    words, tags = [entry.word for entry in new], [entry.pos for entry in new]
    scaled = np.array([max(round((entry.frequency or 0) * scale), 1) for entry in new], np.int64)
    spans, lexicon = Spans.of(words), writer.compiled.lexicon
    if is_general:
        frequencies = merging.harmless_frequencies(spans, scaled, lexicon).tolist()
    else:
        frequencies = np.maximum(scaled, merging.whole_frequencies(spans, scaled, lexicon)).tolist()
    dictionary.save_entries(writer.connection, dictionary.IMPORTED, words, frequencies, tags)
    return dict(zip(words, frequencies, strict=True))


def add_words(writer: Writer, entries: Sequence[Listed], source: str = dictionary.USER) -> None:
    by_word = {entry.word: entry for entry in entries}
    dictionary.unbar_words(writer.connection, list(by_word))
    saved = dictionary.find_entries(writer.connection, by_word)
    _recount(writer, list(_save_whole(writer, by_word, saved, source)))


def _save_whole(
    writer: Writer, entries: Mapping[str, Listed], saved: Mapping[str, Saved], source: str
) -> dict[str, int]:
    """Save entries at a frequency that keeps each whole. Returns the ones that changed."""
    changing = [entry for entry in entries.values() if not _is_saved(entry, saved.get(entry.word))]
    lexicon = writer.compiled.lexicon
    usual = max(round(lexicon.totals[0] * _USUAL_SHARE), 1)
    words = [entry.word for entry in changing]
    before = [saved.get(word) for word in words]
    fallbacks = np.array([old.frequency if old else usual for old in before], np.int64)
    given = np.array([entry.frequency or 0 for entry in changing], np.int64)
    _require_total(lexicon.totals[0] + given.sum(dtype=np.float64))
    needed = merging.whole_frequencies(Spans.of(words), np.where(given, given, fallbacks), lexicon)
    frequencies = np.where(given >= needed, given, np.maximum(needed, fallbacks)).tolist()
    tags = [
        entry.pos or (old and old.pos) or None for entry, old in zip(changing, before, strict=True)
    ]
    requested = [entry.frequency for entry in changing]
    dictionary.save_entries(writer.connection, source, words, frequencies, tags, requested)
    return dict(zip(words, frequencies, strict=True))


def _is_saved(entry: Listed, saved: Saved | None) -> bool:
    return (
        saved is not None
        and saved.source in (dictionary.USER, dictionary.ADOPTED)
        and entry.frequency in (None, saved.requested, saved.frequency)
        and entry.pos in (None, saved.pos)
    )


def remove_words(writer: Writer, words: Sequence[str]) -> None:
    connection = writer.connection
    known = {*dictionary.find_entries(connection, words), *dictionary.read_barred(connection)}
    for word, word_id in zip(words, find_ids(connection, words), strict=True):
        if word not in known and not word_id:
            raise ZhdbError(f"'{word}' is neither in the dictionary nor a word of any stored book.")
    dictionary.bar_words(connection, words)
    _recount(writer, words)


def _recount(writer: Writer, changed: Sequence[str] | None) -> None:
    """After a change to these words; None stands for any."""
    if changed is not None and not changed:
        return
    old, language = writer.compiled
    writer.compiled = compile_dictionary(writer.connection, writer.state.surplus, language)
    save_compiled(writer.connection, writer.compiled.lexicon)
    analyzer = writer.analyzer()
    # To the other segmenters a new total is a change in every word's probability.
    if (
        changed is None
        or len(changed) > _MOST_WORDS_SOUGHT
        or analyzer.settings.segmenter != "adaptive"
        or old.rounded_total != writer.compiled.lexicon.rounded_total
    ):
        writer.recount(analyzer.analyse)
        return
    sought = [to_text(folded(to_points(word), language.fold)) for word in changed]

    def analyse_if_used(text: str) -> Analysis | None:
        cleaned = clean(text, analyzer.settings)
        folded_text = to_text(folded(cleaned.points, language.fold))
        is_used = any(word in folded_text for word in sought)
        return analyzer.analyse(text, cleaned) if is_used else None

    writer.recount(analyse_if_used)
