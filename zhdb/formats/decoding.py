"""A file's bytes as text."""

import codecs
import re
import sys
from pathlib import Path
from typing import IO, NamedTuple

import chardet

from zhdb.base import limits
from zhdb.errors import BadRequestError, NotFoundError, TooLargeError, ZhdbError

DAMAGED = "\ufffd"

# No single-byte encoding is listed: any bytes at all would pass for one.
_DETECTED = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs"),
)
# chardet weighs only the start of a file, whatever `max_bytes` says.
_ASCII_HEADER = re.compile(rb"\A([\t\n\r -~]{256})[\t\n\r -~]+")
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs"}

# A stray byte can turn its neighbours into other characters, so they count as damaged too. In GBK
# and Big5 it pairs the bytes wrongly up to the next ASCII character, where one is left over, and
# nothing tells where that began. In UTF-8 it can take the place of a character's last byte.
_SHIFTED_RUN = re.compile(f"(?<![^\0-\x7f])[^\0-\x7f]++(?<={DAMAGED})(?=[\0-\x7f])")
_SPLIT_CHARACTER = re.compile(rb"[\xe0-\xef][\x80-\xbf]{3,}+|[\xc2-\xdf][\x80-\xbf]{2,}+")


class Decoded(NamedTuple):
    text: str  # with "\n" for every line break, and DAMAGED for what could not be read
    encoding: str
    damaged: int


def read_bytes(source: Path | IO[bytes], limit: int = limits.BOOK_BYTES) -> bytes:
    too_large = TooLargeError(f"it is over the limit of {limit // limits.MIB} MiB; split it")
    try:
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
    except OSError as error:
        kind = NotFoundError if isinstance(error, FileNotFoundError) else BadRequestError
        raise kind(f"it cannot be read ({error.strerror})") from None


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
    found = chardet.detect(
        _ASCII_HEADER.sub(rb"\1", data, count=1),
        max_bytes=len(data) + 1,
        include_encodings=_DETECTED,
        no_match_encoding=None,
        compat_names=False,
    )
    kind = found["mime_type"] or "text/plain"
    if not kind.startswith("text/") and kind != "application/octet-stream":
        raise BadRequestError(f"it is not text but {kind}; save it as plain text")
    encoding = checked_encoding(encoding) or found["encoding"]
    if encoding is None:
        raise BadRequestError(
            "it is not text, or stray bytes hide its encoding; if it is text, name the encoding "
            "with --encoding (utf-8, gb18030, big5, cp1252)"
        )
    text = data.decode(encoding, "replace")
    if DAMAGED in text:
        if text.count(DAMAGED) > 3 + len(text) // 20:
            raise BadRequestError(f"much of it is not {encoding} text; try another --encoding")
        if encoding.startswith("utf-8"):
            text = _SPLIT_CHARACTER.sub(b"\xff", data).decode(encoding, "replace")
        elif encoding in (*_SUPERSETS.values(), "cp950"):
            text = _SHIFTED_RUN.sub(lambda run: DAMAGED * len(run[0]), text)
    if encoding not in _DETECTED:  # UTF-7 and its like can make halves of surrogate pairs
        text = re.sub("[\ud800-\udfff]", DAMAGED, text)
    padded = normalize_breaks(text).lstrip("\ufeff")
    damaged = padded.count(DAMAGED) + padded.count("\0")
    text = padded.rstrip("\0\x1a").replace("\0", DAMAGED)
    return Decoded(text, encoding.removesuffix("-sig"), damaged)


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
        return decode(read_bytes(path or sys.stdin.buffer, limit), encoding).text
    except ZhdbError as error:
        raise type(error)(f"{path or 'Standard input'}: {error}.") from None
