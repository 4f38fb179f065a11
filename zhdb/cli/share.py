"""Commands that take results elsewhere: a page, files, a web view."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zhdb.cli.options import Db
from zhdb.cli.terminal import note, working_on
from zhdb.corpus import Corpus
from zhdb.errors import ZhdbError
from zhdb.store import schema
from zhdb.store.views import SAVED_QUERIES

# Suggesting facets would scan millions of rows for every page.
_DATASETTE_SETTINGS = {
    "suggest_facets": "off",
    "allow_download": "off",
    "truncate_cells_html": "200",
}


def report(out: Annotated[Path, Argument(metavar="OUT.html")], db: Db = None) -> None:
    """Write one self-contained page with plots.

    Example: zhdb report novels.html
    """
    with working_on(db) as corpus:
        corpus.report(out)
    note(f"Wrote {out}.")


def export(
    folder: Annotated[Path, Argument(metavar="DIR")],
    format: Annotated[str, Option(help="csv or parquet.")] = "csv",
    view: Annotated[
        list[str] | None, Option(help="Only this view, such as word_2grams. Repeatable.")
    ] = None,
    db: Db = None,
) -> None:
    """Write the SQL views as CSV or Parquet files.

    Example: zhdb export tables/ --format parquet
    """
    with working_on(db) as corpus:
        paths = corpus.export(folder, format, view)
    note(f"Wrote {', '.join(path.name for path in paths)} in {folder}.")


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1.")] = 8001,
    db: Db = None,
) -> None:
    """Browse the store and query it as JSON, through Datasette.

    Example: zhdb serve --port 8080
    """
    corpus = Corpus(db)
    metadata = _datasette_metadata(corpus)
    try:
        from datasette.cli import cli
    except ImportError:
        raise ZhdbError(
            '`serve` needs Datasette. Install it with: pip install "datasette<1"'
        ) from None
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "metadata.json")).write_text(json.dumps(metadata))
        arguments = ["serve", str(corpus.path), "--metadata", str(file)]
        arguments += ["--host", "127.0.0.1", "--port", str(port)]
        arguments += [part for item in _DATASETTE_SETTINGS.items() for part in ("--setting", *item)]
        cli.main(arguments)


def _datasette_metadata(corpus: Corpus) -> dict[str, object]:
    internal = [*schema.metadata.tables, "alembic_version"]
    large = [counts.view.name for (_, n), counts in schema.COUNTS.items() if n > 1]
    database = {
        "description": f"Counted with {corpus.settings()}.",
        "queries": {
            name: {"title": title, "sql": sql} for name, (title, sql) in SAVED_QUERIES.items()
        },
        "tables": {
            **{name: {"hidden": True, "allow": False} for name in internal},
            **{name: {"sortable_columns": []} for name in large},  # a sort would time out
        },
    }
    return {"title": "zhdb", "databases": {corpus.path.stem: database}}
