"""A word and character statistics database for Chinese text."""

from typing import TYPE_CHECKING, Any

from zhdb.errors import (
    BadRequestError,
    BusyError,
    ConflictError,
    NotFoundError,
    TooLargeError,
    ZhdbError,
)
from zhdb.rows import IngestError

if TYPE_CHECKING:
    from zhdb.corpus import Corpus

__all__ = [
    "BadRequestError",
    "BusyError",
    "ConflictError",
    "Corpus",
    "IngestError",
    "NotFoundError",
    "TooLargeError",
    "ZhdbError",
]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`Corpus` loads on first use, so that the command line can prepare for the heavy imports."""
    if name != "Corpus":
        raise AttributeError(f"module 'zhdb' has no attribute {name!r}")
    from zhdb.corpus import Corpus

    return Corpus
