"""The `zhdb dict` commands."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from zhdb.cli.options import Arguments, AsFormat, Db, Format, Timeout, takes_parameters_of
from zhdb.cli.tables import print_rows
from zhdb.cli.terminal import counted, note, working_on
from zhdb.corpus import Corpus
from zhdb.rows import Entry
from zhdb.text.escaping import one_line
from zhdb.verbs.dictionary import Dictionary


@takes_parameters_of(Dictionary.import_file)
def import_file(arguments: Arguments, timeout: Timeout = None, db: Db = None) -> None:
    """Merge a dictionary file in, and recount the books.

    Example: zhdb dict import names.txt
    """
    with working_on(db, timeout) as corpus:
        done = corpus.dictionary.import_file(**arguments)
    print(f"Read {counted(done.listed, 'word')}: {done.added:,} added, {done.changed:,} changed.")
    if done.scale is not None:
        print(
            f"The file comes from another corpus. New words' frequencies were multiplied by "
            f"{done.scale:.3g}, and known words keep theirs."
        )
    if done.raised:
        print(f"{counted(done.raised, 'word')} got a higher frequency, to stay whole.")
    if done.barred:
        print(f"Left out {counted(done.barred, 'word')} that `zhdb dict remove` barred.")


@takes_parameters_of(Dictionary.add)
def add(arguments: Arguments, timeout: Timeout = None, db: Db = None) -> None:
    """Add a word, and recount the books that use it.

    Example: zhdb dict add 沈青梧
    """
    with working_on(db, timeout) as corpus:
        entry = corpus.dictionary.add(**arguments)
    frequency = arguments["frequency"]
    why = "" if frequency in (None, entry.frequency) else f" ({frequency} would not keep it whole)"
    times = counted(entry.corpus_count, "time")
    print(one_line(f"Added {entry.word} with frequency {entry.frequency}{why}. It occurs {times}."))


@takes_parameters_of(Dictionary.remove)
def remove(arguments: Arguments, timeout: Timeout = None, db: Db = None) -> None:
    """Take words out, bar them from being found again, and recount.

    Example: zhdb dict remove 周瑞家
    """
    with working_on(db, timeout) as corpus:
        corpus.dictionary.remove(**arguments)
    print(
        f"Removed {counted(len(set(arguments['words'])), 'word')}. `zhdb dict add` lifts the bar."
    )


@takes_parameters_of(Dictionary.show)
def show(arguments: Arguments, format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """Look words up, or list the most frequent entries.

    Example: zhdb dict show --source discovered
    """
    words, entries = arguments["words"], Corpus(db).dictionary.show(**arguments)
    print_rows(entries, Entry, format)
    if words and len(entries) < len(set(words)):
        missing = sorted(set(words) - {entry.word for entry in entries})
        note(f"Not in the dictionary: {' '.join(missing)}")


@takes_parameters_of(Dictionary.export)
def export(
    arguments: Arguments,
    file: Annotated[Path | None, Argument(help="Default: standard output.")] = None,
    db: Db = None,
) -> None:
    """Write the dictionary for jieba, or by the file's suffix as .csv, .tsv or .dict.yaml.

    Example: zhdb dict export names.txt --source discovered
    """
    dictionary = Corpus(db).dictionary
    if file is not None and str(file) != "-":
        dictionary.export(file, **arguments)
        note(f"Wrote {file}.")
    else:
        sys.stdout.writelines(dictionary.lines(**arguments))
