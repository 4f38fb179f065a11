"""Commands that list documents, and show and set fields."""

from zhdb import columns
from zhdb.cli.options import Arguments, AsFormat, Db, Format, Timeout, takes_parameters_of
from zhdb.cli.tables import print_rows, print_table
from zhdb.cli.terminal import working_on
from zhdb.corpus import Corpus
from zhdb.rows import Field


@takes_parameters_of(Corpus.documents)
def documents(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """List chapters and records, with their fields.

    Example: zhdb documents --book 红楼梦 --where "number > 80"
    """
    rows = Corpus(db).documents(**arguments)
    names = columns.names_in(row.fields for row in rows)
    print_table(*columns.of_documents(rows, names), format, labels=names)


@takes_parameters_of(Corpus.meta)
def meta(
    arguments: Arguments, format: AsFormat = Format.TABLE, timeout: Timeout = None, db: Db = None
) -> None:
    """Show or set the fields of books. Their documents inherit them.

    Example: zhdb meta 红楼梦 author=曹雪芹 year=1791
    """
    with working_on(db, timeout) as corpus:
        found = corpus.meta(**arguments)
    table = columns.of_book_fields(found)
    print_table(*table, format, labels=table.columns)


@takes_parameters_of(Corpus.fields)
def fields(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """List the fields that --where and --by can use, with their values.

    Example: zhdb fields --book reviews
    """
    print_rows(Corpus(db).fields(**arguments), Field, format)
