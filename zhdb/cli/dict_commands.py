"""The `zhdb dict` commands."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zhdb.cli.options import AsFormat, Db, Encoding, Format, Limit
from zhdb.cli.tables import print_rows
from zhdb.cli.terminal import counted, note, working_on
from zhdb.corpus import Corpus
from zhdb.rows import Entry
from zhdb.text.escaping import one_line

_SOURCES = "jieba, base, imported, user, adopted or discovered."


def import_file(
    file: Annotated[Path, Argument(help="jieba, Sogou, THUOCL, Rime, CC-CEDICT, CSV or a list.")],
    replace: Annotated[
        bool, Option("--replace", help="Make this file the whole dictionary.")
    ] = False,
    encoding: Encoding = None,
    db: Db = None,
) -> None:
    """Merge a dictionary file in, and recount the books.

    Example: zhdb dict import names.txt
    """
    with working_on(db) as corpus:
        done = corpus.dictionary.import_file(file, replace=replace, encoding=encoding)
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


def add(
    word: str,
    frequency: Annotated[
        int | None, Argument(metavar="[FREQ]", help="Raised if the word would not stay whole.")
    ] = None,
    pos: Annotated[str | None, Option(help="Its part of speech.")] = None,
    db: Db = None,
) -> None:
    """Add a word, and recount the books that use it.

    Example: zhdb dict add 沈青梧
    """
    with working_on(db) as corpus:
        entry = corpus.dictionary.add(word, frequency, pos)
    why = "" if frequency in (None, entry.frequency) else f" ({frequency} would not keep it whole)"
    uses = counted(entry.corpus_count, "time")
    print(one_line(f"Added {entry.word} with frequency {entry.frequency}{why}. It occurs {uses}."))


def remove(words: Annotated[list[str], Argument(metavar="WORD...")], db: Db = None) -> None:
    """Take words out, bar them from being found again, and recount.

    Example: zhdb dict remove 周瑞家
    """
    with working_on(db) as corpus:
        corpus.dictionary.remove(words)
    print(f"Removed {counted(len(set(words)), 'word')}. `zhdb dict add` lifts the bar.")


def show(
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...")] = None,
    source: Annotated[str | None, Option(help=f"Only entries from: {_SOURCES}")] = None,
    limit: Limit = 20,
    format: AsFormat = Format.TABLE,
    db: Db = None,
) -> None:
    """Look words up, or list the most frequent entries.

    Example: zhdb dict show --source discovered
    """
    entries = Corpus(db).dictionary.show(words, source=source, limit=limit)
    print_rows(entries, Entry, format)
    if words and len(entries) < len(set(words)):
        missing = sorted(set(words) - {entry.word for entry in entries})
        note(f"Not in the dictionary: {' '.join(missing)}")


def export(
    file: Annotated[Path | None, Argument(help="Default: standard output.")] = None,
    source: Annotated[
        list[str] | None, Option(help=f"{_SOURCES} Repeatable. Default: all but discovered.")
    ] = None,
    db: Db = None,
) -> None:
    """Write the dictionary as jieba's load_userdict reads it.

    Example: zhdb dict export names.txt --source discovered
    """
    dictionary = Corpus(db).dictionary
    if file is not None and str(file) != "-":
        dictionary.export(file, source)
        note(f"Wrote {file}.")
    elif sys.stdout.isatty():
        sys.stdout.writelines(dictionary.lines(source))
    else:  # jieba reads only UTF-8, whatever the console's encoding
        sys.stdout.buffer.writelines(line.encode() for line in dictionary.lines(source))
