"""Work done ahead of its consumer. NumPy, the kernels and SQLite all release the GIL."""

import gc
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from zhdb.base.guard import check_deadline

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker holds a book, and one writer cannot keep up with more than a few.
_WORKERS = min(os.cpu_count() or 1, 4)
_SMALL = 20_000  # characters or bytes


def in_blocks(
    items: Iterable[Item], size: Callable[[Item], int], most_size: int, most_items: int = 2**31
) -> Iterator[list[Item]]:
    block: list[Item] = []
    total = 0
    for item in items:
        block.append(item)
        total += size(item)
        if total >= most_size or len(block) == most_items:
            yield block
            block, total = [], 0
    if block:
        yield block


def map_ahead(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    size: Callable[[Item], int] | None = None,
) -> Iterator[Result]:
    """`map` on threads, in order, holding only a few results at a time.

    An item whose `size` is small stays on this thread, since its work would mostly be to wait for
    the GIL.
    """
    executor = ThreadPoolExecutor(_WORKERS)
    pending: deque[Callable[[], Result]] = deque()
    try:
        for item in items:
            check_deadline()
            is_small = size is not None and size(item) < _SMALL
            pending.append(
                partial(function, item) if is_small else executor.submit(function, item).result
            )
            if len(pending) > _WORKERS + 1:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def run_ahead(items: Iterator[Item], depth: int) -> Generator[Item, None, None]:
    """The same items, which may not be None, made on another thread from now on, `depth` ahead."""
    executor = ThreadPoolExecutor(1)
    pending = deque(executor.submit(next, items, None) for _ in range(depth))

    def results() -> Generator[Item, None, None]:
        try:
            while (item := pending.popleft().result()) is not None:
                pending.append(executor.submit(next, items, None))
                yield item
        finally:
            executor.shutdown(cancel_futures=True)  # it may be using its caller's connection

    return results()


@contextmanager
def without_collecting() -> Iterator[None]:
    """Around the making of very many small objects, which would set off full collections."""
    collects = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collects:
            gc.enable()
