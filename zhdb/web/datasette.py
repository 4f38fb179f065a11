"""`serve`: the store's views and saved queries, through Datasette."""

import json
import tempfile
from pathlib import Path

from zhdb.corpus import Corpus
from zhdb.errors import ZhdbError
from zhdb.store.views import INTERNAL_TABLES, LARGE_VIEWS, SAVED_QUERIES

# Suggesting facets would scan millions of rows for every page.
_DATASETTE_SETTINGS = {
    "suggest_facets": "off",
    "allow_download": "off",
    "truncate_cells_html": "200",
}


def serve(corpus: Corpus, port: int) -> None:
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
    database = {
        "description": f"Counted with {corpus.settings()}.",
        "queries": {
            name: {"title": title, "sql": sql} for name, (title, sql) in SAVED_QUERIES.items()
        },
        "tables": {
            **{name: {"hidden": True, "allow": False} for name in INTERNAL_TABLES},
            **{name: {"sortable_columns": []} for name in LARGE_VIEWS},  # a sort would time out
        },
    }
    return {"title": "zhdb", "databases": {corpus.path.stem: database}}
