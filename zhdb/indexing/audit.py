"""What an ingest should tell the user about the books that it stored."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from zhdb.base.patterns import checked_pattern
from zhdb.base.progress import notes
from zhdb.settings import Settings
from zhdb.stats.repeats import overlaps
from zhdb.store.parts import read_sketches
from zhdb.text.advertisements import find_advertisement
from zhdb.text.characters import plain
from zhdb.text.tokenized import Analysis

_LEAST_OVERLAP = 0.2  # of either book


def figures(analysis: Analysis) -> dict[str, Any]:
    """By the fields of `Ingested`. Those of a book's parts add up."""
    tokenized, done = analysis.tokenized, analysis.audit._asdict()
    del done["matched"]
    sizes = tokenized.places.words
    empty = int((sizes == 0).sum())
    return done | {
        "chars": tokenized.chars,
        "words": tokenized.words,
        "documents": len(sizes),
        "empty": empty,
    }


def advertisement_warnings(text: str, settings: Settings) -> tuple[str, ...]:
    found = find_advertisement(text)
    if found is None:
        return ()
    line, count, pattern = found
    patterns = [checked_pattern(pattern, "--ignore") for pattern in settings.ignore]
    if any(pattern.search(form) for pattern in patterns for form in (line, plain(line))):
        return ()
    options = "".join(f" --ignore {shlex.quote(each)}" for each in (*settings.ignore, pattern))
    return (f"'{line}' comes {count:,} times. To leave it out: zhdb rebuild{options}",)


def overlap_warnings(connection: Connection, new: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each new book's name, with a sentence, for each other book that it shares much text with."""
    sketches = read_sketches(connection)
    names = list(sketches)
    for later, earlier, *shares in overlaps(list(sketches.values())):
        book, other = names[later], names[earlier]
        if book not in new:
            book, other, shares = other, book, shares[::-1]
        if book in new and max(shares) >= _LEAST_OVERLAP:
            yield (
                book,
                f"It overlaps {other}: about {shares[0]:.0%} of its text is also there, "
                f"which is {shares[1]:.0%} of that book. The shared text is counted twice.",
            )


def note_unmatched(patterns: Sequence[str], matched: Collection[str]) -> None:
    for pattern in patterns:
        if pattern not in matched:
            notes.warning(f"--ignore {shlex.quote(pattern)} matched nothing.")
