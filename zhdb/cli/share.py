"""Commands that take results elsewhere: a page, files, a web app."""

import gc
from typing import Annotated

from typer import Option

from zhdb.base import memory
from zhdb.cli.options import Arguments, AsFormat, Db, Format, takes_parameters_of
from zhdb.cli.tables import print_rows
from zhdb.cli.terminal import note, working_on
from zhdb.corpus import Corpus
from zhdb.rows import Entropy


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


@takes_parameters_of(Corpus.count)
def count(arguments: Arguments, format: AsFormat = Format.TABLE) -> None:
    """Count files into Parquet tables, with no store, here or on a cluster.

    Example: zhdb count wiki/ --out counts/ --min-count 2
    """
    memory.keep_freed_memory()
    with working_on(None) as corpus:
        rows = corpus.count(**arguments)
    print_rows(rows, Entropy, format)
    note(f"Wrote the six count tables in {arguments['out']}.")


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

    memory.share_one_heap()
    gc.freeze()
    gc.set_threshold(10_000)  # a command hardly collects garbage, but a server must
    app.serve(Corpus(db), host, port, write, timeout, note)
