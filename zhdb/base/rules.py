"""How a parameter says which values it takes, and the decorator that holds a verb to that."""

import inspect
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, get_args

from zhdb.errors import BadRequestError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Rule(NamedTuple):
    help: str
    noun: str = ""  # what an error message calls the value
    choices: Collection[str] = ()
    low: int | None = None
    high: int | None = None
    flag: str = ""  # on the command line, if not the keyword: an option, or an argument's name
    metavar: str | None = None
    suffixes: Collection[str] = ()  # of a file to write
    needs_one: bool = False  # an empty list would be taken for None, which means all

    def check(self, value: Any) -> None:
        """None means "not given", and always passes."""
        if value is None:
            return
        if self.needs_one and value == []:
            raise BadRequestError(f"The list of {self.noun} is empty. For all of them, give None.")
        if self.choices:
            for choice in value if isinstance(value, list) else [value]:
                require_choice(self.noun, choice, self.choices)
        if self.suffixes and not os.fspath(value).lower().endswith(tuple(self.suffixes)):
            endings = ", ".join(self.suffixes)
            raise BadRequestError(f"The name of the {self.noun} must end in one of: {endings}.")
        if self.low is not None and not self.low <= value <= (self.high or value):
            allowed = f"from {self.low} to {self.high}" if self.high else f"at least {self.low}"
            raise BadRequestError(f"The {self.noun} must be {allowed}, not {value}.")


def rule_of(annotation: object) -> Rule | None:
    return next((item for item in get_args(annotation) if isinstance(item, Rule)), None)


def verb(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Check each argument against the rule in its annotation."""
    signature = inspect.signature(method)
    rules = {name: rule_of(p.annotation) for name, p in signature.parameters.items()}

    @wraps(method)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        bound = signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            if rule := rules[name]:
                is_several = isinstance(value, Iterable) and not isinstance(value, str)
                if is_several and (rule.choices or rule.needs_one):
                    value = bound.arguments[name] = list(value)  # a generator is read only once
                rule.check(value)
        return method(*bound.args, **bound.kwargs)

    return checked


def require_choice(noun: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise BadRequestError(f"There is no {noun} '{value}'. Choose from: {', '.join(choices)}.")


def listed(names: str | Iterable[str] | None) -> list[str] | None:
    """One name or several, as a list; None for none."""
    return [names] if isinstance(names, str) else list(names or ()) or None


def row_limit(limit: int | None) -> int | None:
    """None, for all rows, if `limit` is 0 or more than any store could hold."""
    return limit if limit and limit < 2**48 else None


def one_of(noun: str, choices: Sequence[str], more: str = "", flag: str = "") -> Rule:
    help = f"{', '.join(choices[:-1])} or {choices[-1]}. {more}".strip()
    return Rule(help, noun, choices, flag=flag)
