"""How long work reports on itself: notes go to a logger, and progress to a callback."""

import logging
from collections.abc import Callable

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is

notes = logging.getLogger("zhdb")


def silent(task: str, done: float) -> None:
    """The default `Progress`."""
