"""The one policy for compiled loops: no GIL, cached on disk, and announced when they compile.

Numba takes half a second to import, so it loads when a kernel is first called. Any module may
therefore import one that has kernels.
"""

import pickle
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from zhdb.base.progress import notes

Function = TypeVar("Function", bound=Callable[..., Any])

_LOADING = threading.RLock()


class _Kernel:
    def __init__(self, function: FunctionType, **options: object) -> None:
        self._function, self._options = function, options
        self._dispatcher: Any = None

    def __call__(self, *arguments: object) -> Any:
        return (self._dispatcher or self.dispatcher)(*arguments)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[str, str]]:
        return _find_kernel, (self._function.__module__, self._function.__name__)

    @property
    def dispatcher(self) -> Any:
        with _LOADING:
            if self._dispatcher is None:
                # Numba names its cache file after the function, and watches that function's source
                # file alone. A new name makes it notice a change in a kernel or constant elsewhere.
                self._function.__qualname__ += f"_{self.fingerprint():08x}"
                self._dispatcher = _compiled(self._function, self._options)
            return self._dispatcher

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self.dispatcher._numba_type_

    def fingerprint(self) -> int:
        """Changes with this kernel's source file, and with the kernels and numbers that it uses."""
        code, names = self._function.__code__, self._function.__globals__
        used = [names.get(name) for name in code.co_names]
        parts = [
            zlib.crc32(Path(code.co_filename).read_bytes()),
            *(value.fingerprint() for value in used if isinstance(value, _Kernel)),
            *(value for value in used if isinstance(value, int | float)),
        ]
        return zlib.crc32(repr(parts).encode())


def kernel(function: Function) -> Function:
    """Compile `function` on its first call."""
    return cast(Function, _Kernel(cast(FunctionType, function)))


def leaf(function: Function) -> Function:
    """A kernel that makes no arrays. It skips counting references, which slows a small one most."""
    return cast(Function, _Kernel(cast(FunctionType, function), _nrt=False))


def specialised(function: Function, *examples: object) -> Function:
    """A kernel for arguments of just these types. Skipping the type check saves microseconds."""
    if not isinstance(function, _Kernel) or _numba().config.DISABLE_JIT:
        return function
    types = tuple(map(_numba().typeof, examples))
    return cast(Function, function.dispatcher.compile(types))


def _compiled(function: FunctionType, options: dict[str, object]) -> Any:
    if _numba().config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # hashes wrap around on purpose
    try:
        dispatcher = _numba().njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # no cache folder is writable
        return _numba().njit(nogil=True, **options)(function)
    # A full disk or a crash can cut a cache file short, and Numba would fail on it for ever.
    for path in Path(dispatcher.stats.cache_path).glob(f"*.{function.__qualname__}-*.nb[ic]"):
        with suppress(OSError):
            if not path.read_bytes().endswith(pickle.STOP):
                path.unlink()
    return dispatcher


def _find_kernel(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, compilation: event.Event) -> None:
            if compilation.data["dispatcher"].py_func.__module__.startswith("zhdb."):
                _announce()

        def on_end(self, compilation: event.Event) -> None:
            """Nothing is left to say."""

    event.register("numba:compile", Announcer())  # type: ignore[no-untyped-call]
    return numba


@cache
def _announce() -> None:
    notes.info("Compiling some of zhdb for this machine; this happens once.")
