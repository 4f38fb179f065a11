"""A file's bytes as text."""

import codecs
import gzip
import io
import math
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

import chardet

from zhdb.base import limits
from zhdb.errors import BadRequestError, NotFoundError, TooLargeError, ZhdbError

DAMAGED = "\ufffd"

# No single-byte encoding is listed: any bytes at all would pass for one.
_UNICODE = (
    "utf-8",
    "utf-8-sig",
    *(f"utf-{n}{order}" for n in (16, 32) for order in ("", "-le", "-be")),
)
_CHINESE = ("gb18030", "big5hkscs")
_NEIGHBOURS = ("cp949", "euc_jis_2004", "cp932")  # else Korean and Japanese pass for Chinese
# chardet weighs only the start of a file, whatever `max_bytes` says.
_ASCII_HEADER = re.compile(rb"\A([\t\n\r -~]{256})[\t\n\r -~]+")
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs"}

# chardet's wrong answers come with 0.002 to 0.04. A right one can be as low on a few characters.
_CREDIBLE = {16: 0.015, 64: 0.035, math.inf: 0.05}  # up to so many bytes beyond ASCII
_CERTAIN = 0.3
_COMPARED_BYTES = 1 << 16
_ASCII = bytes(range(128))
_NEUTRAL = {*map(chr, range(1, 128)), "\ufeff"}

# A stray byte can turn its neighbours into other characters, so they count as damaged too. In GBK
# and Big5 it pairs the bytes wrongly up to the next ASCII character, where one is left over, and
# nothing tells where that began. In UTF-8 it can take the place of a character's last byte.
_SHIFTED_RUN = re.compile(f"(?<![^\0-\x7f])[^\0-\x7f]++(?<={DAMAGED})(?=[\0-\x7f])")
_SPLIT_CHARACTER = re.compile(rb"[\xe0-\xef][\x80-\xbf]{3,}+|[\xc2-\xdf][\x80-\xbf]{2,}+")


class Decoded(NamedTuple):
    text: str  # with "\n" for every line break, and DAMAGED for what could not be read
    encoding: str
    damaged: int
    markup: int = 0  # tags, entities and the like that were dropped


@contextmanager
def explaining_io() -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadRequestError(f"its gzip stream is damaged ({error})") from None
    except OSError as error:
        kind = NotFoundError if isinstance(error, FileNotFoundError) else BadRequestError
        raise kind(f"it cannot be read ({error.strerror or error})") from None


def read_bytes(source: Path | IO[bytes], limit: int = limits.BOOK_BYTES) -> bytes:
    too_large = TooLargeError(f"it is over the limit of {limit // limits.MIB} MiB; split it")
    with explaining_io():
        if not isinstance(source, Path):
            data = bytearray()
            while len(data) <= limit and (block := source.read(limits.MIB)):
                data += block
            if len(data) > limit:
                raise too_large
            return bytes(data)
        if source.stat().st_size > limit:
            raise too_large
        with source.open("rb") as file:
            return file.read() if source.is_file() else read_bytes(file, limit)


def unzipped(data: bytes, limit: int = limits.BOOK_BYTES) -> bytes:
    is_gzip = data.startswith(b"\x1f\x8b")
    return read_bytes(cast(IO[bytes], gzip.open(io.BytesIO(data))), limit) if is_gzip else data


def checked_encoding(encoding: str | None) -> str | None:
    """The codec's own name, or that of the codec that extends it."""
    if encoding is None:
        return None
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise BadRequestError(
            f"There is no encoding '{encoding}'. Try utf-8, gb18030, big5 or utf-16."
        ) from None
    name = codecs.lookup(encoding).name
    return _SUPERSETS.get(name, name)


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    encoding = encoding_of(data, checked_encoding(encoding))
    text = data.decode(encoding, "replace")
    if DAMAGED in text:
        require_little_damage(text.count(DAMAGED), len(text), encoding)
        if encoding.startswith("utf-8"):
            text = _SPLIT_CHARACTER.sub(b"\xff", data).decode(encoding, "replace")
        text = without_shifted_runs(text, encoding)
    if encoding not in (
        *_UNICODE,
        *_CHINESE,
    ):  # UTF-7 and its like can make halves of surrogate pairs
        text = re.sub("[\ud800-\udfff]", DAMAGED, text)
    padded = normalize_breaks(text).lstrip("\ufeff")
    damaged = padded.count(DAMAGED) + padded.count("\0")
    text = padded.rstrip("\0\x1a").replace("\0", DAMAGED)
    return Decoded(text, encoding.removesuffix("-sig"), damaged)


def require_little_damage(damaged: int, size: int, encoding: str) -> None:
    if damaged > 3 + size // 20:
        raise BadRequestError(f"much of it is not {encoding} text; try another --encoding")


def without_shifted_runs(text: str, encoding: str) -> str:
    if DAMAGED in text and encoding in (*_CHINESE, "cp950"):
        return _SHIFTED_RUN.sub(lambda run: DAMAGED * len(run[0]), text)
    return text


def encoding_of(data: bytes, named: str | None) -> str:
    sample = _ASCII_HEADER.sub(rb"\1", data, count=1)
    found = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=(*_UNICODE, *_CHINESE, *_NEIGHBOURS),
        no_match_encoding=None,
        compat_names=False,
    )
    kind, detected = found["mime_type"] or "text/plain", found["encoding"]
    if not kind.startswith("text/") and kind != "application/octet-stream":
        raise BadRequestError(f"it is not text but {kind}; save it as plain text")
    size = len(sample[:4096].translate(None, _ASCII))
    least = next(least for most, least in _CREDIBLE.items() if size <= most)
    if detected in _NEIGHBOURS or (named and size <= min(_CREDIBLE)):
        least = _CERTAIN
    is_credible = detected in _UNICODE or found["confidence"] >= least
    if not (detected and is_credible):
        if named:
            return named
        raise BadRequestError(
            "it is not text, or its encoding is unclear; if it is text, name the encoding with "
            "--encoding (utf-8, gb18030, cp950 for Big5, utf-16-le, cp1252)"
        )
    if named and _differ(sample[:_COMPARED_BYTES], named, detected):
        raise BadRequestError(f"it is {detected}, not {named}; give another --encoding, or none")
    return named or detected


def _differ(data: bytes, first: str, second: str) -> bool:
    """Variants of one encoding, such as Big5's, read nearly every character alike."""
    one, other = ({*data.decode(name, "ignore")} - _NEUTRAL for name in (first, second))
    return len(one ^ other) > len(one & other)


def normalize_breaks(text: str) -> str:
    # Twice, as a Windows program makes "\r\r\n" of a line that already ended in "\r\n".
    for ending in ("\r\n", "\r\n", "\r"):
        if "\r" in text:
            text = text.replace(ending, "\n")
    return text


def read_text(
    path: Path | None, encoding: str | None = None, limit: int = limits.BOOK_BYTES
) -> str:
    """The text of a file other than a book, or of standard input. A failure names the file."""
    encoding = checked_encoding(encoding)
    try:
        return decode(unzipped(read_bytes(path or sys.stdin.buffer, limit), limit), encoding).text
    except ZhdbError as error:
        raise type(error)(f"{path or 'Standard input'}: {error}.") from None
