"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from zhdb.errors import ConflictError, ZhdbError

_SQLITE_MAGIC = b"SQLite format 3\0"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` if all goes well."""
    try:
        if path.exists() and not path.is_file() and not path.is_dir():  # /dev/stdout, or a pipe
            yield path
            return
        target = path.resolve()
        if target.exists():
            with target.open("rb") as file:
                if file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC:
                    raise ConflictError(
                        f"{path} is a database, and stays. Name another file to write."
                    )
        draft = target.with_name(f".zhdb-{os.urandom(6).hex()}.part")
        try:
            draft.touch()
            yield draft
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise ZhdbError(f"{path} cannot be written: {error.strerror or error}.") from None
