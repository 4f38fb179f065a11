"""Commands that take results elsewhere: a page, files, a web view."""

import importlib.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from zhdb.commands.options import Db
from zhdb.commands.terminal import note, working_on
from zhdb.corpus import Corpus
from zhdb.errors import ZhdbError
from zhdb.store import schema
from zhdb.store.views import SAVED_QUERIES

# Each of these would scan a table of millions of rows for every page that shows it.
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
    settings = corpus.settings()
    if importlib.util.find_spec("datasette") is None:
        raise ZhdbError('`serve` needs Datasette. Install it with: pip install "datasette<1"')
    database = {
        "description": f"Counted with {settings}.",
        "queries": {
            name: {"title": title, "sql": sql} for name, (title, sql) in SAVED_QUERIES.items()
        },
        "tables": {
            name: {"hidden": True, "allow": False}
            for name in (*schema.metadata.tables, "alembic_version")
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        metadata = Path(folder, "metadata.json")
        metadata.write_text(
            json.dumps({"title": "zhdb", "databases": {corpus.path.stem: database}})
        )
        command = [sys.executable, "-m", "datasette", str(corpus.path), "--metadata", str(metadata)]
        command += ["--host", "127.0.0.1", "--port", str(port)]
        command += [part for item in _DATASETTE_SETTINGS.items() for part in ("--setting", *item)]
        raise Exit(subprocess.call(command))
