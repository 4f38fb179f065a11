"""Commands that segment text, find new words and score the segmenters."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zhdb.base import limits
from zhdb.cli.options import Arguments, AsFormat, Db, Encoding, Format, Timeout, takes_parameters_of
from zhdb.cli.tables import print_rows
from zhdb.cli.terminal import counted, note, working_on
from zhdb.corpus import Corpus
from zhdb.errors import BadRequestError
from zhdb.rows import Discovery, Evaluation
from zhdb.text.escaping import one_line, printable


@takes_parameters_of(Corpus.segmenter)
def segment(
    arguments: Arguments,
    text: Annotated[str | None, Argument(help="Default: --file, else standard input.")] = None,
    file: Annotated[Path | None, Option(help="Segment this file.")] = None,
    book: Annotated[
        list[str] | None, Option(help="Print this book's stored tokens. Repeatable.")
    ] = None,
    where: Annotated[str | None, Option(help="Print only these documents.", metavar="SQL")] = None,
    delimiter: Annotated[str, Option(help="What to put between tokens.")] = " ",
    encoding: Encoding = None,
    db: Db = None,
) -> None:
    """Cut text into words, a line out for each line in.

    Example: zhdb segment 他们离开了华山
    """
    from zhdb.formats.decoding import normalize_breaks, read_text

    if sum(source is not None for source in (text, file, book or where)) > 1:
        raise BadRequestError("Give just one of the text, --file and --book.")
    if book or where is not None:
        if arguments["name"]:
            raise BadRequestError("--book prints the stored tokens, so it takes no --segmenter.")
        for tokens in Corpus(db).paragraphs(book or None, where=where):
            sys.stdout.write(printable(delimiter.join(tokens)) + "\n")
        return
    cutter = Corpus(db).segmenter(**arguments)
    passages: Iterable[str]
    if text is not None:
        passages = [normalize_breaks(text) or "\n"]
    elif file is None and sys.stdin.isatty():
        passages = sys.stdin
    else:
        passages = [read_text(file, encoding, limits.SEGMENT_BYTES)]
    for passage in passages:
        for lines in cutter.cut_lines(passage, delimiter):
            sys.stdout.write(printable(lines))
        if passage and not passage.endswith("\n"):
            sys.stdout.write("\n")


@takes_parameters_of(Corpus.discover)
def discover(
    arguments: Arguments, format: AsFormat = Format.TABLE, timeout: Timeout = None, db: Db = None
) -> None:
    """Words and names that the books use and the dictionary lacks.

    Example: zhdb discover --book 红楼梦 --limit 30
    """
    with working_on(db, timeout) as corpus:
        rows = corpus.discover(**arguments)
    print_rows(rows, Discovery, format)
    if arguments["adopt"]:
        note(f"Adopted {counted(len(rows), 'word')}. `zhdb dict remove WORD` bars a wrong one.")


@takes_parameters_of(Corpus.evaluate)
def evaluate(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """Score segmenters against text that is already segmented.

    Example: zhdb evaluate gold.conllu --segmenter jieba
    """
    print_rows(Corpus(db).evaluate(**arguments), Evaluation, format)


@takes_parameters_of(Corpus.train)
def train(arguments: Arguments, timeout: Timeout = None, db: Db = None) -> None:
    """Learn a standard from segmented text, and recount the books by it.

    Example: zhdb train zh_gsdsimp-ud-train.conllu
    """
    with working_on(db, timeout) as corpus:
        done = corpus.train(**arguments)
    print(f"Trained on {counted(done.sentences, 'sentence')} of {counted(done.words, 'word')}.")
    print(one_line(f"The store now counts with {corpus.settings()}."))
