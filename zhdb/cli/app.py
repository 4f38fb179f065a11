"""The `zhdb` program: its commands in groups, and how a failure is shown."""

import io
import logging
import os
import sys
from typing import Annotated, Any

from typer import Exit, Option, Typer

import zhdb
from zhdb.base.progress import notes
from zhdb.cli import dict_commands, fields, index, model, query, segment, share
from zhdb.cli.terminal import NoteHandler, note
from zhdb.errors import ZhdbError

_GROUPS: dict[str, list[Any]] = {
    "Build a store": [
        index.ingest,
        index.init,
        index.books,
        fields.documents,
        fields.fields,
        fields.meta,
        index.remove,
        index.settings,
        index.rebuild,
        index.check,
    ],
    "Ask": [
        query.entropy,
        query.top,
        query.kwic,
        query.freq,
        query.collocations,
        query.keywords,
        query.matrix,
        query.compare,
        query.sql,
    ],
    "Model": [model.lm, model.score],
    "Segment": [segment.segment, segment.discover, segment.evaluate, segment.train],
    "Share": [share.report, share.export, share.count, share.serve],
}

_NOTE_HANDLER = NoteHandler()

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for group, commands in _GROUPS.items():
    for command in commands:
        app.command(rich_help_panel=group)(command)

_dict = Typer(no_args_is_help=True, help="Keep the dictionary.\n\nExample: zhdb dict add 沈青梧")
_dict.command("import")(dict_commands.import_file)
for command in (dict_commands.add, dict_commands.remove, dict_commands.show, dict_commands.export):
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
    for stream in (sys.stdout, sys.stderr):
        # Files and pipes get UTF-8 in any locale. A GBK or ASCII console cannot show everything.
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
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
        app(prog_name="zhdb", windows_expand_args=False)  # a pattern is no list of files
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # Typer makes that a failure
            raise stop.__context__ from None
        sys.stdout.flush()
        raise


def _fail(message: str) -> None:
    note(f"Error: {message}")
    sys.exit(1)
