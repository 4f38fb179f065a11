"""Commands that list documents, and show and set fields."""

import json
from collections.abc import Sequence
from typing import Any

from zhdb.cli.options import Arguments, AsFormat, Db, Format, Timeout, takes_parameters_of
from zhdb.cli.tables import print_table
from zhdb.cli.terminal import working_on
from zhdb.corpus import Corpus
from zhdb.parameters import BUILT_IN_FIELDS


@takes_parameters_of(Corpus.documents)
def documents(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """List chapters and records, with their fields.

    Example: zhdb documents --book 红楼梦 --where "number > 80"
    """
    rows = Corpus(db).documents(**arguments)
    _print(BUILT_IN_FIELDS, list(map(vars, rows)), [r.fields for r in rows], format)


@takes_parameters_of(Corpus.meta)
def meta(
    arguments: Arguments, format: AsFormat = Format.TABLE, timeout: Timeout = None, db: Db = None
) -> None:
    """Show or set the fields of books. Their documents inherit them.

    Example: zhdb meta 红楼梦 author=曹雪芹 year=1791
    """
    with working_on(db, timeout) as corpus:
        found = corpus.meta(**arguments)
    _print(["book"], [{"book": name} for name in found], list(found.values()), format)


def _print(
    fixed: Sequence[str], rows: list[dict[str, Any]], fields: list[dict[str, Any]], format: Format
) -> None:
    """With a column for each field that any row has."""
    names = list({name: None for some in fields for name in some})

    def cell(value: Any) -> Any:
        if format is not Format.JSON and isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        return str(value) if format is Format.TABLE and type(value) is int else value  # not 1,957

    cells = (
        [*map(row.get, fixed), *(cell(some.get(name)) for name in names)]
        for row, some in zip(rows, fields, strict=True)
    )
    print_table([*fixed, *names], cells, format)
