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

_MOST_WORDS_SOUGHT = 200  # looking for more in a book costs as much as segmenting it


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


def merge_dictionary(writer: Writer, listed: list[Listed]) -> Imported:
    """It uses up the list, so that a long one is not held while the dictionary is compiled."""
    imported, edited = _save_merged(writer, listed)
    if imported.added or imported.changed:
        _recount(writer, edited)
    return imported


def _save_merged(writer: Writer, listed: list[Listed]) -> tuple[Imported, list[str] | None]:
    by_word = {entry.word: entry for entry in listed}
    barred = [
        by_word.pop(word) for word in entries.read_barred(writer.connection) if word in by_word
    ]
    target, listed[:] = _target(writer, by_word), by_word.values()
    size = len(listed) + len(barred)
    del by_word
    edit, scale = merging.merge(listed, target)
    listed.clear()
    entries.save_entries(writer.connection, *edit)
    added = sum(word not in target.saved for word in edit.words)
    pairs = zip(edit.frequencies, edit.requested or (), strict=False)
    raised = sum(frequency > (requested or frequency) for frequency, requested in pairs)
    imported = Imported(size, added, len(edit.words) - added, raised, len(barred), scale)
    return imported, edit.words if len(edit.words) <= _MOST_WORDS_SOUGHT else None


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


def _recount(writer: Writer, edited: Sequence[str] | None) -> None:
    """Only the books that the segmenter says may have changed are segmented again. None: all."""
    old_total = writer.tables.lexicon.total
    writer.compile(writer.tables.language)
    analyzer = writer.analyzer()
    if edited is None or len(edited) > _MOST_WORDS_SOUGHT:
        writer.recount(analyzer.analyse)
        return
    is_affected = analyzer.segmenter.affected_by(edited, old_total)

    def analyse_if_affected(part: Part) -> Analysis | None:
        cleaned = clean(part.text, analyzer.settings, part.kind)
        return analyzer.analyse(part, cleaned) if is_affected(cleaned.points) else None

    writer.recount(analyse_if_affected)
