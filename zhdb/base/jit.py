"""The one policy for compiled loops: no GIL, cached on disk, and announced when they compile."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from zhdb.base.progress import notes

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function`. The cache watches one file, so kernels that call each other share one."""
    try:
        compiled = numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # no cache folder is writable
        compiled = numba.njit(nogil=True)(function)
    return cast(Function, compiled)


def specialised(function: Function, *examples: object) -> Function:
    """A kernel for arguments of just these types. Skipping the type check saves a microsecond."""
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, examples))))


@cache
def _announce() -> None:
    notes.info("Compiling the segmenter for this machine; this happens once.")


class _Announcer(event.Listener):
    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("zhdb."):
            _announce()

    def on_end(self, compilation: event.Event) -> None:
        """Nothing is left to say."""


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
