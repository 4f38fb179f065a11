"""Dictionary edits. Each is saved and compiled, and the books recounted, in one transaction."""

from collections.abc import Iterable, Sequence
from functools import partial

from zhdb.dictionary import merging
from zhdb.dictionary.entries import ADOPTED, BASE, USER, Listed
from zhdb.errors import NotFoundError
from zhdb.indexing.writer import Writer
from zhdb.rows import Discovery, Entry, Imported
from zhdb.segment.maxprob import chance_frequencies
from zhdb.store import entries, parts
from zhdb.store.vocabulary import find_ids
from zhdb.text.cleaning import clean
from zhdb.text.documents import Part
from zhdb.text.tokenized import Analysis


def add_word(writer: Writer, entry: Listed) -> Entry:
    _add_words(writer, [entry], USER)
    writer.flush()
    (saved,) = entries.list_entries(writer.connection, [entry.word], None, 1)
    return saved


def _add_words(writer: Writer, listed: Sequence[Listed], source: str) -> None:
    by_word = {entry.word: entry for entry in listed}
    entries.unbar_words(writer.connection, list(by_word))
    _apply(writer, merging.add_whole(list(by_word.values()), _target(writer, by_word), source))


def adopt(writer: Writer, found: Sequence[Discovery], size: int) -> None:
    """They were found in a text of `size` words."""
    counts = {row.word: row.count for row in found}
    _add_words(writer, merging.from_counts(counts, size, writer.tables.lexicon.total), ADOPTED)


def merge_dictionary(writer: Writer, listed: Sequence[Listed]) -> Imported:
    barred = set(entries.read_barred(writer.connection))
    by_word = {entry.word: entry for entry in listed}
    allowed = {word: entry for word, entry in by_word.items() if word not in barred}
    target = _target(writer, allowed)
    edit, scale = merging.merge(list(allowed.values()), target)
    _apply(writer, edit)
    added = sum(word not in target.saved for word in edit.words)
    pairs = zip(edit.frequencies, edit.requested or (), strict=False)
    raised = sum(frequency > (requested or frequency) for frequency, requested in pairs)
    changed, left_out = len(edit.words) - added, len(by_word) - len(allowed)
    return Imported(len(by_word), added, changed, raised, left_out, scale)


def replace_dictionary(writer: Writer, listed: Sequence[Listed]) -> Imported:
    barred = set(entries.read_barred(writer.connection))
    words = {entry.word for entry in listed}
    writer.set_base(merging.as_base([e for e in listed if e.word not in barred], BASE))
    writer.compile(writer.tables.language)
    writer.recount(writer.analyzer().analyse)
    return Imported(len(words), len(words - barred), 0, 0, len(words & barred), None)


def remove_words(writer: Writer, words: Sequence[str]) -> None:
    connection = writer.connection
    known = {*entries.find_entries(connection, words), *entries.read_barred(connection)}
    for word, word_id in zip(words, find_ids(connection, words), strict=True):
        # A script may bar what another version, or other books, would have made a word of.
        if word not in known and not word_id and not parts.any_holds(connection, word):
            raise NotFoundError(f"'{word}' is neither in the dictionary nor in any stored book.")
    entries.bar_words(connection, words)
    _recount(writer, words)


def _target(writer: Writer, words: Iterable[str]) -> merging.Target:
    lexicon, saved = writer.tables.lexicon, entries.find_entries(writer.connection, words)
    return merging.Target(lexicon.total, saved, partial(chance_frequencies, lexicon))


def _apply(writer: Writer, edit: merging.Edit) -> None:
    if edit.words:
        entries.save_entries(writer.connection, *edit)
        _recount(writer, edit.words)


def _recount(writer: Writer, edited: Sequence[str]) -> None:
    """Only the books that the segmenter says may have changed are segmented again."""
    old_total = writer.tables.lexicon.total
    writer.compile(writer.tables.language)
    analyzer = writer.analyzer()
    is_affected = analyzer.segmenter.affected_by(edited, old_total)

    def analyse_if_affected(part: Part) -> Analysis | None:
        cleaned = clean(part.text, analyzer.settings, part.kind)
        return analyzer.analyse(part, cleaned) if is_affected(cleaned.points) else None

    writer.recount(analyse_if_affected)
