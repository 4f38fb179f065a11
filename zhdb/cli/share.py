"""Commands that take results elsewhere: a page, files, a web view."""

from typing import Annotated

from typer import Option

from zhdb.cli.options import Arguments, Db, takes_parameters_of
from zhdb.cli.terminal import note, working_on
from zhdb.corpus import Corpus


@takes_parameters_of(Corpus.report)
def report(arguments: Arguments, db: Db = None) -> None:
    """Write one self-contained page with plots.

    Example: zhdb report novels.html
    """
    with working_on(db) as corpus:
        corpus.report(**arguments)
    note(f"Wrote {arguments['path']}.")


@takes_parameters_of(Corpus.export)
def export(arguments: Arguments, db: Db = None) -> None:
    """Write the SQL views as CSV or Parquet files.

    Example: zhdb export tables/ --format parquet
    """
    with working_on(db) as corpus:
        paths = corpus.export(**arguments)
    note(f"Wrote {', '.join(path.name for path in paths)} in {arguments['folder']}.")


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1.")] = 8001,
    db: Db = None,
) -> None:
    """Browse the store and query it as JSON, through Datasette.

    Example: zhdb serve --port 8080
    """
    from zhdb.web import datasette

    datasette.serve(Corpus(db), port)
