"""ZIP archives, which EPUB and .docx files are."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from zhdb.base import limits
from zhdb.errors import BadRequestError, TooLargeError

# What `zipfile` and lxml raise for a damaged, encrypted or incomplete archive.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, etree.LxmlError),
    *(KeyError, ValueError, EOFError, OSError, RuntimeError),
)


@contextmanager
def opened(data: bytes, kind: str) -> Iterator[zipfile.ZipFile]:
    """Damage that is found inside the `with` block is reported too."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            require_within(archive.infolist(), limits.UNPACKED_BYTES)
            yield archive
    except _DAMAGE as error:
        raise BadRequestError(
            f"it is not a readable {kind} ({error}); save it as plain text"
        ) from None


def require_within(members: list[zipfile.ZipInfo], limit: int) -> None:
    if sum(member.file_size for member in members) > limit:
        raise TooLargeError(f"it unpacks to over the limit of {limit // limits.MIB} MiB; split it")
