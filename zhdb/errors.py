"""The one exception that zhdb raises on purpose, and the checks that many callers share."""

from collections.abc import Collection


class ZhdbError(Exception):
    """A failure that the user can mend. The message names the cause and the way out."""


class MismatchError(ZhdbError):
    def __init__(self) -> None:
        super().__init__(
            "The counts do not match the stored books. Run `zhdb rebuild` to mend them."
        )


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise ZhdbError(f"There is no {name} '{value}'. Choose from: {', '.join(choices)}.")


def require_range(name: str, value: int, low: int, high: int | None = None) -> None:
    if value < low or (high is not None and value > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {high}"
        raise ZhdbError(f"The {name} must be {allowed}, not {value}.")


def checked_limit(limit: int | None) -> int | None:
    """None, for all rows, if `limit` is 0 or more than any store could hold."""
    require_range("limit", limit or 0, 0)
    return limit if limit and limit < 2**48 else None
