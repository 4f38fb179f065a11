"""What a run will do to every book, decided before any of it is done.

A file is skipped only for a book that outlasts the run. Say 1.txt and 2.txt are stored; then 2.txt
is renamed 1.txt, and a new 2.txt is written. The text of 1.txt is stored as book 2, but book 2 is
about to be overwritten, so 1.txt must go in after all.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from zhdb.store.books import Stored


class Incoming(NamedTuple):
    digest: str
    earlier: list[Stored]  # the books that came from its path, or have its --name
    extended: Stored | None  # the one of those whose text it starts with


class Step(NamedTuple):
    status: Literal["added", "updated", "replaced", "skipped", "failed"]
    overwrites: Stored | None = None
    reason: str | None = None


def plan(incoming: Sequence[Incoming], stored: Mapping[str, Stored], replace: bool) -> list[Step]:
    """`stored` has the books by their digests."""
    wishes = [_if_new(text, stored, replace) for text in incoming]
    steps = wishes
    while True:
        # Each file that is skipped spares a book, for which another file may then be skipped.
        overwritten = {step.overwrites for step in steps}
        kept = {digest for digest, book in stored.items() if book not in overwritten}
        before, steps = steps, []
        for text, wish in zip(incoming, wishes, strict=True):
            steps.append(Step("skipped") if text.digest in kept else wish)
            if wish.status != "failed":
                kept.add(text.digest)
        if steps == before:
            return steps


def _if_new(text: Incoming, stored: Mapping[str, Stored], replace: bool) -> Step:
    if stored.get(text.digest) in text.earlier:
        return Step("skipped")
    if text.extended:
        return Step("updated", text.extended)
    if replace and len(text.earlier) == 1:
        return Step("replaced", text.earlier[0])
    if not text.earlier:
        return Step("added")
    names = " and ".join(f"'{book.name}'" for book in text.earlier)
    option = "--replace" if len(text.earlier) == 1 else "--replace with --name"
    return Step(
        "failed",
        reason=f"its text differs from that of {names}, of which the store may hold the only copy; "
        f"use {option} to overwrite that, or a new --name to keep both",
    )
