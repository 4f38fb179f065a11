"""A question from someone who is not trusted with the machine: it has a deadline, and less SQL."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from zhdb.errors import BusyError

_GUARD: ContextVar[tuple[float, float] | None] = ContextVar("guard", default=None)


@contextmanager
def guarded(seconds: float) -> Iterator[None]:
    """Within it, on this thread, `check_deadline` fails once `seconds` have passed."""
    token = _GUARD.set((time.monotonic() + seconds, seconds))
    try:
        yield
    finally:
        _GUARD.reset(token)


def is_guarded() -> bool:
    return _GUARD.get() is not None


def seconds_left() -> float:
    guard = _GUARD.get()
    return math.inf if guard is None else max(guard[0] - time.monotonic(), 0)


def check_deadline() -> None:
    """Long loops call this between their steps."""
    if (guard := _GUARD.get()) and time.monotonic() >= guard[0]:
        raise BusyError(f"The query was stopped after {guard[1]:g} s. Choose less text.")
