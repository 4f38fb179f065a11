"""Work done ahead of its consumer. NumPy, the kernels and SQLite all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker holds a book, and one writer cannot keep up with more than a few.
WORKERS = min(os.cpu_count() or 1, 4)


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int = WORKERS
) -> Iterator[Result]:
    """`map` on threads, in order, holding only a few results at a time."""
    executor = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > workers + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def run_ahead(items: Iterator[Item], depth: int) -> Iterator[Item]:
    """The same items, which may not be None, made on another thread from now on, `depth` ahead."""
    executor = ThreadPoolExecutor(1)
    pending = deque(executor.submit(next, items, None) for _ in range(depth))

    def results() -> Iterator[Item]:
        try:
            while (item := pending.popleft().result()) is not None:
                pending.append(executor.submit(next, items, None))
                yield item
        finally:
            executor.shutdown(wait=False, cancel_futures=True)

    return results()
