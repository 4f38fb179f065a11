"""Which columns a verb's rows have, as the command line and the web API both give them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from fnmatch import fnmatchcase
from operator import attrgetter
from typing import Any, NamedTuple

from zhdb import rows
from zhdb.parameters import BUILT_IN_FIELDS, is_by_match


class Table(NamedTuple):
    columns: list[str]
    rows: Iterable[Sequence[Any]]


def tabulate(
    kind: type, found: Iterable[Any], asked: Mapping[str, Any], without: Iterable[str] = ()
) -> Table:
    """Less the columns that are empty because they were not `asked` for, and those in `without`."""
    hidden = (*_unasked(kind, asked), *without)
    names = [field.name for field in fields(kind)]
    if kind in (rows.Entropy, rows.Bound, rows.Ngram):
        names = names[:-1] if asked.get("by") is None else ["group", *names[:-1]]
    names = [name for name in names if not any(fnmatchcase(name, glob) for glob in hidden)]
    return Table(names, map(attrgetter(*names), found))


def _unasked(kind: type, asked: Mapping[str, Any]) -> Iterator[str]:
    if kind in (rows.Entropy, rows.Bound) and not asked.get("by_book"):
        yield "book"
        if asked.get("by") is None:
            yield "equal_*"
    if kind is rows.Entropy and not asked.get("held_out") and asked.get("against") is None:
        yield "held_out*"
    if kind is rows.Ngram and (asked.get("unit", "word"), asked.get("n", 1)) != ("word", 1):
        yield from ("books", "dispersion")
    if kind is rows.Frequency and (
        asked.get("regex") or asked.get("cql") or is_by_match(asked.get("by"))
    ):
        yield from ("as_word", "as_string")


def of_documents(found: Iterable[rows.Document], names: Sequence[str]) -> Table:
    """With a column for each of these fields."""
    fixed = attrgetter(*BUILT_IN_FIELDS)
    return Table(
        [*BUILT_IN_FIELDS, *names], ([*fixed(d), *map(d.fields.get, names)] for d in found)
    )


def of_book_fields(found: Mapping[str, Mapping[str, Any]]) -> Table:
    names = names_in(found.values())
    return Table(["book", *names], ([book, *map(some.get, names)] for book, some in found.items()))


def names_in(records: Iterable[Mapping[str, Any]]) -> list[str]:
    return list({name: None for record in records for name in record})
