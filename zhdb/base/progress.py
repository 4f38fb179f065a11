"""How long work reports on itself: notes go to a logger, and progress to a callback."""

import logging
from collections.abc import Callable

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is

notes = logging.getLogger("zhdb")


def silent(task: str, done: float) -> None:
    """The default `Progress`."""


def ticker(progress: Progress, task: str, steps: int) -> Callable[..., None]:
    """A function to call, from any thread, when one step or so many of `steps` are done."""
    done = 0

    def tick(more: int = 1) -> None:
        nonlocal done
        done += more
        progress(task, min(done / max(steps, 1), 1))

    tick(0)
    return tick
