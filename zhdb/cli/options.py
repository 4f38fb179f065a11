"""Options that several commands share, declared once."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from zhdb.settings import SettingChanges


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    MARKDOWN = "markdown"


Db = Annotated[
    Path | None,
    Option("--db", help="The store. Default: $ZHDB_DB, else zhdb.sqlite in this folder."),
]
AsFormat = Annotated[Format, Option("--format", help="How to print the rows.")]
Limit = Annotated[int, Option("--limit", help="How many rows to print; 0 prints all.")]
MinCount = Annotated[int, Option("--min-count", help="Leave out words seen fewer times.")]
Books = Annotated[list[str] | None, Option("--book", help="Only this book. Repeatable.")]
Encoding = Annotated[
    str | None, Option("--encoding", help="The file's encoding. Default: detect it.")
]

_SETTINGS = "Settings"
Segmenter = Annotated[
    str | None,
    Option(
        help="adaptive (a new store's default), jieba, maxprob, maxmatch or spaces.",
        rich_help_panel=_SETTINGS,
    ),
]
Boundary = Annotated[
    str | None,
    Option(
        help="punctuation (default): no n-gram spans it. none: join all Han characters.",
        rich_help_panel=_SETTINGS,
    ),
]
Script = Annotated[
    str | None,
    Option(help="as-is (default), or simplified: count after t2s.", rich_help_panel=_SETTINGS),
]
Ignore = Annotated[
    list[str] | None,
    Option(metavar="REGEX", help="Leave matches uncounted. Repeatable.", rich_help_panel=_SETTINGS),
]
Preset = Annotated[
    str | None,
    Option(help="classic: --segmenter jieba --boundary none.", rich_help_panel=_SETTINGS),
]


def setting_changes(
    segmenter: str | None,
    boundary: str | None,
    script: str | None,
    ignore: list[str] | None,
    preset: str | None,
) -> SettingChanges:
    return SettingChanges(
        segmenter=segmenter, boundary=boundary, script=script, ignore=ignore or None, preset=preset
    )
