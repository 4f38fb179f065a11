"""Readers' connections, between one transaction and the next."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection


class IdleConnections:
    """Threads may share it. Its owner should `close` it often, so that the file is let go."""

    def __init__(self) -> None:
        self._connections: deque[Connection] = deque()
        self._file: tuple[int, int] | None = None

    def take(self, path: Path) -> Connection | None:
        """None is reused once another file has taken the store's place."""
        file = None
        with suppress(OSError):
            file = (status := path.stat()).st_dev, status.st_ino
        if file != self._file:
            self._file = file
            self.close()
        with suppress(IndexError):
            return self._connections.pop()
        return None

    def put(self, connection: Connection) -> None:
        self._connections.append(connection)

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._connections.pop().close()
