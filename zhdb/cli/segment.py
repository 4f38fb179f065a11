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
from zhdb.text.escaping import printable


@takes_parameters_of(Corpus.segmenter)
def segment(
    arguments: Arguments,
    text: Annotated[str | None, Argument(help="Default: --file, else standard input.")] = None,
    file: Annotated[Path | None, Option(help="Segment this file.")] = None,
    delimiter: Annotated[str, Option(help="What to put between tokens.")] = " ",
    encoding: Encoding = None,
    db: Db = None,
) -> None:
    """Cut text into words, a line out for each line in.

    Example: zhdb segment 他们离开了华山
    """
    from zhdb.formats.decoding import normalize_breaks, read_text

    if text is not None and file is not None:
        raise BadRequestError("Give either the text or --file, not both.")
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
