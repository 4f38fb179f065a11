"""Options: those of a verb, made from its signature, and the few that only commands have."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from zhdb import parameters as p
from zhdb.base.rules import rule_of
from zhdb.settings import SettingChanges

Arguments = dict[str, Any]  # by the verb's keywords
Command = Callable[..., None]


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    MARKDOWN = "markdown"


Db = Annotated[
    Path | None,
    Option("--db", help="The store. Default: $ZHDB_DB, else zhdb.sqlite in this folder."),
]
AsFormat = Annotated[Format, Option("--format", help="How to print the rows.")]

# What the command line takes, where Python takes more.
_TYPES: dict[object, object] = {
    p.Strings: list[str],
    p.Inputs: list[str],
    p.Fields: list[str] | None,
    p.Strings | None: list[str] | None,
    p.AnyPath: Path,
    p.Address: str,
    p.AnyPath | None: Path | None,
    p.AnyPath | Iterable[p.AnyPath]: list[str],
    p.AnyPath | Iterable[str]: Path,
    p.AnyPath | Iterable[str] | None: Path | None,
}


def takes_parameters_of(verb: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command the verb's parameters. Its own first one receives them, as a dict."""

    def decorate(command: Command) -> Command:
        shared = {parameter.name: parameter for parameter in _verb_parameters(verb)}
        _, *own = inspect.signature(command).parameters.values()

        @wraps(command)
        def run(**given: Any) -> None:
            values = {name: given.pop(name) for name in shared}
            command({name: None if v == [] else v for name, v in values.items()}, **given)

        parameters = [*shared.values(), *(o.replace(kind=o.KEYWORD_ONLY) for o in own)]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _verb_parameters(verb: Callable[..., object]) -> Iterator[inspect.Parameter]:
    """One without a rule is for Python alone."""
    for given in inspect.signature(verb).parameters.values():
        if given.kind is given.VAR_KEYWORD:
            for name, annotation in SettingChanges.__annotations__.items():
                yield _parameter(name, annotation, None, "Settings")
        elif rule_of(given.annotation):
            yield _parameter(given.name, given.annotation, given.default)


def _parameter(
    name: str, annotation: Any, default: Any, panel: str | None = None
) -> inspect.Parameter:
    kind, rule = get_args(annotation)
    is_required = default is inspect.Parameter.empty
    flag = rule.flag or ("" if is_required else "--" + name.replace("_", "-"))
    if flag.startswith("-"):
        how = Option(flag, help=rule.help, metavar=rule.metavar, rich_help_panel=panel)
    else:
        how = Argument(help=rule.help, metavar=flag or None)
    declared = Annotated[_TYPES.get(kind, kind), how]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=declared
    )


Timeout = Annotated[float | None, Option("--timeout", help=get_args(p.WriterTimeout)[1].help)]
Encoding = Annotated[str | None, Option("--encoding", help=get_args(p.Encoding)[1].help)]
