"""Regular expressions that a user wrote, which may run for ever."""

from collections.abc import Iterator

import regex

from zhdb.errors import BadRequestError

_SECONDS = 2.0
_CHARS_PER_SECOND = 1_000_000


def checked_pattern(pattern: str, option: str) -> "regex.Pattern[str]":
    """`^` and `$` match at each paragraph."""
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise BadRequestError(f"{option} '{pattern}' is no regular expression: {error}.") from None


def find_all(pattern: str, text: str, option: str) -> Iterator["regex.Match[str]"]:
    timeout = _SECONDS + len(text) / _CHARS_PER_SECOND
    try:
        yield from checked_pattern(pattern, option).finditer(text, timeout=timeout, concurrent=True)
    except TimeoutError:
        raise BadRequestError(
            f"{option} '{pattern}' was stopped after {timeout:.0f} s. A repetition inside a "
            "repetition can take for ever: write the pattern more simply."
        ) from None
