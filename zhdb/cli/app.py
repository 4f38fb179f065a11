"""The `zhdb` program: its commands in groups, and how a failure is shown."""

import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated

from typer import Exit, Option, Typer

import zhdb
from zhdb.base.progress import notes
from zhdb.cli import dict_commands as dictionary
from zhdb.cli import index as building
from zhdb.cli import query as asking
from zhdb.cli import segment as segmenting
from zhdb.cli import share as sharing
from zhdb.cli.terminal import NoteHandler, note
from zhdb.errors import ZhdbError

_GROUPS: dict[str, list[Callable[..., None]]] = {
    "Build a store": [
        *(building.ingest, building.init, building.books, building.remove),
        *(building.settings, building.rebuild, building.check),
    ],
    "Ask": [
        asking.entropy,
        asking.top,
        asking.kwic,
        asking.collocations,
        asking.keywords,
        asking.sql,
    ],
    "Segment": [segmenting.segment, segmenting.discover, segmenting.evaluate],
    "Share": [sharing.report, sharing.export, sharing.serve],
}

_NOTE_HANDLER = NoteHandler()

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for group, commands in _GROUPS.items():
    for command in commands:
        app.command(rich_help_panel=group)(command)

_dict = Typer(no_args_is_help=True, help="Keep the dictionary.\n\nExample: zhdb dict add 沈青梧")
_dict.command("import")(dictionary.import_file)
for command in (dictionary.add, dictionary.remove, dictionary.show, dictionary.export):
    _dict.command()(command)
app.add_typer(_dict, name="dict", rich_help_panel="Segment")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"zhdb {zhdb.__version__}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Word and character statistics for Chinese text, in one SQLite file.

    Example: zhdb ingest novels/ && zhdb entropy
    """


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a GBK or ASCII console cannot show everything
        sys.stdout.reconfigure(errors="backslashreplace")
    notes.addHandler(_NOTE_HANDLER)
    notes.setLevel(logging.INFO)
    try:
        _run_and_flush()
    except ZhdbError as error:
        _fail(str(error))
    except MemoryError:
        _fail(
            "There is not enough memory for this. Nothing was changed; try fewer or smaller books."
        )
    except UnicodeEncodeError:
        _fail("An argument holds bytes that are not text. Check the terminal's encoding.")
    except OSError as error:
        # Python would try to write the rest again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # `| head` has had all that it wants
            sys.exit(0)
        _fail(f"{error.filename or 'The output'}: {error.strerror}.")


def _run_and_flush() -> None:
    try:
        app(prog_name="zhdb")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # Typer makes that a failure
            raise stop.__context__ from None
        sys.stdout.flush()
        raise


def _fail(message: str) -> None:
    note(f"Error: {message}")
    sys.exit(1)
