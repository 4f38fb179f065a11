"""Commands that train a language model."""

from zhdb.cli.options import Arguments, AsFormat, Db, Format, takes_parameters_of
from zhdb.cli.tables import print_rows
from zhdb.cli.terminal import counted, note, working_on
from zhdb.corpus import Corpus
from zhdb.rows import Score


@takes_parameters_of(Corpus.lm)
def lm(arguments: Arguments, db: Db = None) -> None:
    """Write a Kneser-Ney language model as an ARPA file.

    Example: zhdb lm novels.arpa.gz --unit char --order 5 --min-count 2
    """
    with working_on(db) as corpus:
        sizes = corpus.lm(**arguments)
    listed = ", ".join(counted(size, f"{n}-gram") for n, size in enumerate(sizes, 1))
    note(f"Wrote {arguments['path']}: {listed}.")


@takes_parameters_of(Corpus.score)
def score(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """The bits and perplexity of each line of a file, under the books' language model.

    Example: zhdb score sentences.txt --unit char --order 5
    """
    with working_on(db) as corpus:
        rows = corpus.score(**arguments)
    print_rows(rows, Score, format)
