"""What has been read from one state of a store, kept for the next question about that state."""

import sys
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from sqlalchemy import Connection

from zhdb.base import limits

Value = TypeVar("Value")

_ROOM = 512 * limits.MIB
_OVERHEAD = 1000  # bytes, for each value


class Memo:
    """It fills up and then takes no more, since a scan of a larger store would evict everything."""

    def __init__(self, stamp: str | None = None) -> None:
        self.stamp = stamp
        self._values: dict[Hashable, Any] = {}
        self._room = 0

    def for_state(self, stamp: str | None) -> "Memo":
        """Nothing is kept from the first question, which is a command's only one."""
        if stamp is None or stamp != self.stamp:
            return Memo(stamp)
        self._room = self._room if self._values else _ROOM
        return self

    def get(self, key: Hashable, load: Callable[[], Value]) -> Value:
        if key in self._values:
            return self._values[key]  # type: ignore[no-any-return]
        value = load()
        if self._room and (size := _size((key, value)) + _OVERHEAD) <= self._room:
            self._values[key] = value
            self._room -= size
        return value


def _size(value: object) -> int:
    if isinstance(value, dict):
        return _size([*value.items()])
    if isinstance(value, tuple | list):
        return sys.getsizeof(value) + sum(map(_size, value))
    return getattr(value, "nbytes", 0) or sys.getsizeof(value)


def remembered(connection: Connection, key: Hashable, load: Callable[[], Value]) -> Value:
    """`load()`, or what it gave before. The caller must not change the value."""
    memo: Memo | None = connection.info.get(Memo)
    return load() if memo is None else memo.get(key, load)
