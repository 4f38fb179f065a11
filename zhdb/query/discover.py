"""Words that the dictionary lacks, with the evidence for each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from zhdb.base.arrays import Floats, Ints, Points
from zhdb.base.progress import Progress
from zhdb.base.threads import map_ahead
from zhdb.dictionary.entries import Listed
from zhdb.indexing.edit import add_words
from zhdb.indexing.writer import Writer
from zhdb.rows import Discovery
from zhdb.segment import adaptive
from zhdb.segment.candidates import is_han, neighbour_counts, neighbours_of
from zhdb.settings import Settings
from zhdb.stats.association import branching_entropy
from zhdb.store import books
from zhdb.store import entries as dictionary
from zhdb.store.compiled import Compiled, load_compiled
from zhdb.store.state import read_state
from zhdb.text.characters import HAN, UNICODE_SIZE, kinds, to_points, to_text
from zhdb.text.cleaning import clean
from zhdb.text.intern import intern
from zhdb.text.spans import Spans

_VOLUME_CHARS = 300_000  # shorter books are studied together, as chapters of one would be
_EXAMPLE_CHARS = 10  # on each side
_SMALLEST_CORPUS_WORDS = 1_000_000  # a short story must not make a word as common as 的


class _Sightings(NamedTuple):
    """One volume's unlisted words. The last four arrays have an item for each use of one."""

    words: list[str]
    scores: Floats  # -inf where this volume alone would not call it a word
    examples: list[str]
    char_counts: tuple[Ints, Ints]  # code points, and their counts
    owners: Ints
    book_ids: Ints
    before: Points
    after: Points


def discover(
    connection: Connection,
    names: Sequence[str] | None,
    min_count: int,
    limit: int | None,
    progress: Progress,
) -> list[Discovery]:
    state = read_state(connection)
    chosen = books.find_books(connection, names)
    # Whatever the store counts by, new words show best against the punctuation.
    settings = replace(state.settings, segmenter="adaptive", boundary="punctuation")
    study = partial(_study, settings, load_compiled(connection, state))
    volumes = list(_volumes(chosen))
    texts = (
        {book.id: books.read_text(connection, book.id) for book in volume} for volume in volumes
    )
    sightings = []
    for sighted in map_ahead(study, texts):
        sightings.append(sighted)
        progress("Looking for words", len(sightings) / len(volumes))
    found = [row for row in _pool(sightings) if row.count >= min_count] if sightings else []
    return sorted(found, key=lambda row: (-row.score, row.word))[:limit]


def _volumes(chosen: list[books.Stored]) -> Iterator[list[books.Stored]]:
    short: list[books.Stored] = []
    for book in chosen:
        if book.chars >= _VOLUME_CHARS:
            yield [book]
            continue
        short.append(book)
        if sum(book.chars for book in short) >= _VOLUME_CHARS:
            yield short
            short = []
    if short:
        yield short


def _study(settings: Settings, compiled: Compiled, texts: dict[int, str]) -> _Sightings:
    pieces = [np.append(clean(text, settings).points, to_points("\n")) for text in texts.values()]
    points = np.concatenate(pieces)
    tokens, lesson = adaptive.learn(points, *compiled)
    tokens = tokens[is_han(tokens) & (tokens.lengths > 1)]
    listed = adaptive.untaught_model(*compiled).listed_weights(
        tokens.folded(compiled.language.fold)
    )
    uses = tokens[listed == -np.inf]
    words, owners = intern(uses)
    scores = adaptive.found_scores(words, lesson, compiled.language)
    book_ends = np.cumsum([len(piece) for piece in pieces])
    char_counts = np.bincount(points)
    return _Sightings(
        words.strings(),
        scores,
        [
            _example(words, index) if score > 0 else ""
            for index, score in enumerate(scores.tolist())
        ],
        (np.flatnonzero(char_counts), char_counts[char_counts > 0]),
        owners,
        np.array(list(texts))[np.searchsorted(book_ends, uses.starts, "right")],
        *neighbours_of(uses),
    )


def _example(words: Spans, index: int) -> str:
    start, end = words.starts[index], words.ends[index]
    left = to_text(words.points[max(start - _EXAMPLE_CHARS, 0) : start]).rpartition("\n")[2]
    return (left + to_text(words.points[start : end + _EXAMPLE_CHARS]).partition("\n")[0]).strip()


def _pool(sightings: list[_Sightings]) -> Iterator[Discovery]:
    best: dict[str, tuple[float, str]] = {}
    char_counts = np.zeros(UNICODE_SIZE)
    for volume in sightings:
        char_counts[volume.char_counts[0]] += volume.char_counts[1]
        for word, score, example in zip(
            volume.words, volume.scores.tolist(), volume.examples, strict=True
        ):
            if score > best.get(word, (0.0, ""))[0]:
                best[word] = score, example
    numbers = {word: number for number, word in enumerate(best)}
    owners = np.concatenate(
        [np.array([numbers.get(w, -1) for w in v.words], np.int64)[v.owners] for v in sightings]
    )
    book_ids, before, after = (
        np.concatenate([getattr(volume, field) for volume in sightings])[owners >= 0]
        for field in ("book_ids", "before", "after")
    )
    owners = owners[owners >= 0]
    counts = np.bincount(owners, minlength=len(best))
    book_counts = np.bincount(neighbour_counts(owners, book_ids)[0], minlength=len(best))
    sides = [(kinds()[side] == HAN, side) for side in (before, after)]
    left, right = (
        branching_entropy(*neighbour_counts(owners[han], side[han]), counts) for han, side in sides
    )
    size = char_counts[kinds() == HAN].sum()
    for number, (word, (odds, example)) in enumerate(best.items()):
        by_chance = np.log2(char_counts[to_points(word)] / size).sum()
        yield Discovery(
            word,
            int(counts[number]),
            score=float(odds + np.log(counts[number])),
            books=int(book_counts[number]),
            cohesion=float((np.log2(counts[number] / size) - by_chance) / (len(word) - 1)),
            left_entropy=float(left[number]),
            right_entropy=float(right[number]),
            example=example,
        )


def adopt(writer: Writer, found: Sequence[Discovery], names: Sequence[str] | None) -> None:
    """Each word gets the frequency that it has in these books, on the dictionary's scale."""
    size = sum(book.words for book in books.find_books(writer.connection, names))
    scale = int(writer.compiled.lexicon.totals[0]) / max(size, _SMALLEST_CORPUS_WORDS)
    entries = [Listed(row.word, max(round(row.count * scale), 1), None) for row in found]
    add_words(writer, entries, dictionary.ADOPTED)
