"""A selection as it stands in a page's address, and as the `books` and `where` of a verb.

    books=红楼梦&min.number=81&is.label=0&where=chars>100

With the prefix `vs.`, they are the reference of a comparison.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from zhdb.errors import BadRequestError
from zhdb.store.selection import literal

Pairs = list[tuple[str, str]]

REFERENCE = "vs."


class Chosen(NamedTuple):
    pairs: Pairs  # without the prefix
    prefix: str = ""

    @classmethod
    def among(cls, parameters: Iterable[tuple[str, str]], prefix: str = "") -> "Chosen":
        own = ((k.removeprefix(prefix), v) for k, v in parameters if k.startswith(prefix))
        return cls([(k, v) for k, v in own if is_selecting(k) and v.strip()], prefix)

    @property
    def books(self) -> list[str]:
        return self.values("books")

    def values(self, key: str) -> list[str]:
        return [value for name, value in self.pairs if name == key]

    @property
    def in_address(self) -> Pairs:
        return [(self.prefix + key, value) for key, value in self.pairs]

    @property
    def conditions(self) -> list[tuple[str, str, list[str]]]:
        """The kind of each, its field and its values."""
        keys = dict.fromkeys(key for key, _ in self.pairs if key != "books")
        return [(*key.partition(".")[::2], self.values(key)) for key in keys]

    @property
    def arguments(self) -> dict[str, Any]:
        tests = [_test(*condition) for condition in self.conditions]
        return {"books": self.books or None, "where": " AND ".join(tests) or None}


def is_selecting(key: str) -> bool:
    return key in ("books", "where") or key.startswith(("is.", "min.", "max."))


def quoted(field: str) -> str:
    """In backticks, since SQLite takes an unknown name in double quotes for a string."""
    return f"`{field.replace('`', '``')}`"


def _test(kind: str, field: str, values: list[str]) -> str:
    if kind == "where":
        return f"({values[0]}\n)"
    if kind == "is":
        return f"CAST({quoted(field)} AS TEXT) IN ({', '.join(map(literal, values))})"
    try:
        number = float(values[0])
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadRequestError(f"The limit of {field} must be a number, not '{values[0]}'.")
    # Any text sorts after every number.
    return f"{quoted(field)} BETWEEN " + (
        f"{number!r} AND 9e999" if kind == "min" else f"-9e999 AND {number!r}"
    )
