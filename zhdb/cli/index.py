"""Commands that fill and maintain a store."""

from collections import Counter
from typing import Annotated

from typer import Exit, Option

from zhdb.cli.options import Arguments, AsFormat, Db, Format, Timeout, takes_parameters_of
from zhdb.cli.tables import print_rows
from zhdb.cli.terminal import counted, note, working_on
from zhdb.corpus import Corpus
from zhdb.errors import ZhdbError
from zhdb.rows import Book, Ingested, IngestError
from zhdb.text.escaping import one_line

_MOST_BOOKS_NAMED = 30


@takes_parameters_of(Corpus.init)
def init(arguments: Arguments, timeout: Timeout = None, db: Db = None) -> None:
    """Create an empty store. The first ingest does this too.

    Example: zhdb init --script simplified
    """
    with working_on(db, timeout) as corpus:
        corpus.init(**arguments)
    note(f"Created {corpus.path} with {corpus.settings()}.")


@takes_parameters_of(Corpus.ingest)
def ingest(arguments: Arguments, timeout: Timeout = None, db: Db = None) -> None:
    """Add books and update the counts.

    Example: zhdb ingest novels/ extra.epub
    """
    try:
        with working_on(db, timeout) as corpus:
            outcomes = corpus.ingest(**arguments)
    except IngestError as error:
        outcomes = error.outcomes
    failed = [outcome for outcome in outcomes if outcome.status == "failed"]
    for outcome in outcomes:
        is_routine = outcome.status in ("added", "skipped") and not (
            _remarks(outcome) or outcome.warnings or outcome.reason
        )
        if outcome.status != "failed" and (len(outcomes) <= _MOST_BOOKS_NAMED or not is_routine):
            print(one_line(_describe(outcome)))
            for warning in outcome.warnings:
                print(one_line(f"  {warning}"))
    if len(failed) < len(outcomes):
        tally = Counter(
            "empty" if o.status == "skipped" and o.reason else o.status for o in outcomes
        )
        said = {"skipped": "skipped as already stored", "failed": "refused"}
        print(", ".join(f"{n:,} {said.get(status, status)}" for status, n in tally.items()) + ".")
        if any(outcome.name for outcome in outcomes):
            _print_summary(corpus)
    for outcome in failed:
        note(one_line(f"Refused {outcome.source}: {outcome.reason}."))
    if failed:
        raise Exit(1)


def _describe(outcome: Ingested) -> str:
    if outcome.status == "skipped":
        why = outcome.reason or f"its text is already stored as {outcome.name}"
        return f"Skipped {outcome.source}: {why}"
    sizes = f"{counted(outcome.chars, 'character')}, {counted(outcome.words, 'word')}"
    if outcome.kind != "text":
        empty = f" ({outcome.empty:,} empty)" if outcome.empty else ""
        sizes = f"{counted(outcome.documents, outcome.kind[:-1])}{empty}, {sizes}"
    elif outcome.documents > 1:
        sizes = f"{counted(outcome.documents, 'document')}, {sizes}"
    return (
        f"{outcome.status.title()} {outcome.name} ({outcome.encoding}): {sizes}{_remarks(outcome)}"
    )


def _remarks(outcome: Ingested) -> str:
    done = {
        "joined": {"wrapped line": outcome.joined_lines},
        "closed": {"space": outcome.closed_spaces},
        "left out": {
            "markup character": outcome.markup,
            "damaged character": outcome.damaged,
            "private-use character": outcome.private_use,
            "ignored character": outcome.ignored,
        },
    }
    lists = {
        verb: [counted(n, noun) for noun, n in things.items() if n] for verb, things in done.items()
    }
    column = f"; text from the column '{outcome.text_column}'" if outcome.text_column else ""
    return column + "".join(
        f"; {verb} {', '.join(things)}" for verb, things in lists.items() if things
    )


def _print_summary(corpus: Corpus) -> None:
    stored = corpus.books()
    chars, words = sum(book.chars for book in stored), sum(book.words for book in stored)
    sizes = counted(len(stored), "book"), counted(chars, "character"), counted(words, "word")
    print("The store holds {}: {}, {}.".format(*sizes))
    if words:
        word, char = corpus.entropy(max_order=1)
        print(f"Unigram entropy: {word.joint:.2f} bits a word, {char.joint:.2f} bits a character.")


def books(format: AsFormat = Format.TABLE, db: Db = None) -> None:
    """List the stored books.

    Example: zhdb books --format csv
    """
    without = ("path",) if format in (Format.TABLE, Format.MARKDOWN) else ()
    print_rows(Corpus(db).books(), Book, format, without=without)


@takes_parameters_of(Corpus.remove)
def remove(arguments: Arguments, timeout: Timeout = None, db: Db = None) -> None:
    """Take books out, as if they had never been added.

    Example: zhdb remove 红楼梦
    """
    with working_on(db, timeout) as corpus:
        corpus.remove(**arguments)
    print(f"Removed {counted(len(set(arguments['books'])), 'book')}.")
    _print_summary(corpus)


@takes_parameters_of(Corpus.rebuild)
def rebuild(
    arguments: Arguments,
    no_ignore: Annotated[
        bool, Option("--no-ignore", help="Drop the stored patterns.", rich_help_panel="Settings")
    ] = False,
    timeout: Timeout = None,
    db: Db = None,
) -> None:
    """Recount every book from its stored text, under new settings or the same ones.

    Example: zhdb rebuild --preset classic
    """
    if no_ignore:
        arguments["ignore"] = arguments["ignore"] or []
    with working_on(db, timeout) as corpus:
        corpus.rebuild(**arguments)
    print(one_line(f"Recounted with {corpus.settings()}."))
    _print_summary(corpus)


def check(db: Db = None) -> None:
    """Recount from the stored text and compare every table.

    Example: zhdb check --db novels.sqlite
    """
    with working_on(db) as corpus:
        problems = corpus.check()
    for problem in problems:
        print(one_line(problem))
    if problems:
        raise ZhdbError(
            f"Found {counted(len(problems), 'problem')}. Run `zhdb rebuild` to recount."
        )
    print("Every count matches the stored text.")


def settings(db: Db = None) -> None:
    """Show the settings that the store counts with.

    Example: zhdb settings
    """
    print(one_line(str(Corpus(db).settings())))
