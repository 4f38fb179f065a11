"""Input files by their paths or fsspec addresses, such as s3://bucket/novels."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import fsspec

from zhdb.errors import BadRequestError, NotFoundError
from zhdb.formats.sources import Source, find_sources, wanted_among

_COMPRESSED = (".gz", ".epub", ".docx", ".parquet")
_USUAL_COMPRESSION = 3


class Input(NamedTuple):
    """Any worker can open it."""

    address: str
    size: int  # in bytes, roughly as it will be once it is unpacked
    is_named: bool

    @contextmanager
    def fetched(self) -> Iterator[Source]:
        if not is_remote(self.address):
            yield Source(Path(self.address), is_named=self.is_named)
            return
        files, name = file_system(self.address)
        with TemporaryDirectory() as folder:
            files.get_file(name, str(copy := Path(folder, PurePosixPath(name).name)))
            yield Source(copy, is_named=self.is_named, called=self.address)


def is_remote(address: str) -> bool:
    return "://" in address


def file_system(address: str) -> tuple[Any, str]:
    """And the path in it."""
    if not is_remote(address):
        return fsspec.filesystem("file"), Path(address).as_posix()
    try:
        files, path = fsspec.url_to_fs(address)
    except (ImportError, ValueError) as error:
        raise BadRequestError(f"{address} cannot be reached: {error}") from None
    return files, path.rstrip("/")


def find_inputs(given: Iterable[str], include: Sequence[str] | None) -> list[Input]:
    found: list[tuple[str, int, bool]] = []
    for address in given:
        if is_remote(address):
            found += _remote_files(address, include)
            continue
        for source in find_sources([Path(address).expanduser().absolute()], include)[0]:
            if source.problem or not source.location:
                raise BadRequestError(f"{source.label}: {source.problem or 'it is no plain file'}.")
            found.append((str(source.path), source.size, source.is_named))
    return [
        Input(
            name, size * (_USUAL_COMPRESSION if name.lower().endswith(_COMPRESSED) else 1), is_named
        )
        for name, size, is_named in dict.fromkeys(found)
    ]


def _remote_files(address: str, include: Sequence[str] | None) -> list[tuple[str, int, bool]]:
    files, root = file_system(address)
    if files.isfile(root):
        return [(address, files.size(root) or 0, True)]
    listed = {
        PurePosixPath(n).relative_to(root): i for n, i in files.find(root, detail=True).items()
    }
    if not (wanted := wanted_among(sorted(listed), include)):
        raise NotFoundError(f"There is no text or table at {address}.")
    return [
        (f"{address.rstrip('/')}/{name}", listed[PurePosixPath(name)]["size"], False)
        for name in wanted
    ]
