"""Commands that take results elsewhere: a page, files, a web app."""

import gc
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
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8001,
    host: Annotated[str, Option(help="Any but this machine's own needs the token.")] = "127.0.0.1",
    write: Annotated[
        bool, Option("--write", help="Let the token's holder add and remove books and words.")
    ] = False,
    timeout: Annotated[float, Option(min=0.1, help="Stop a query after this many seconds.")] = 30,
    db: Db = None,
) -> None:
    """Search and compare the books in a browser, or through an HTTP API.

    Example: zhdb serve --write
    """
    from zhdb.web import app

    gc.freeze()
    gc.set_threshold(10_000)  # a command hardly collects garbage, but a server must
    app.serve(Corpus(db), host, port, write, timeout, note)
