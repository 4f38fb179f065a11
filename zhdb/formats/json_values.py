"""JSON Lines, or the items of a JSON array, a piece of the file at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from zhdb.base import limits
from zhdb.errors import BadRequestError, TooLargeError

_GAP = re.compile(r"[\s,\ufeff\x1a]*")
_PIECE = 4 * limits.MIB


def read_values(file: IO[str]) -> Iterator[Any]:
    """Arrays may follow one another, as they do in files that were joined."""
    decode = json.JSONDecoder(parse_constant=lambda name: None).raw_decode  # NaN is no value
    text, at, lines, in_array, is_last = "", 0, 1, False, False
    while True:
        at = _GAP.match(text, at).end()  # type: ignore[union-attr]
        if text[at : at + 1] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
            continue
        if is_last and at == len(text) and not in_array:
            return
        try:
            value, at = decode(text, at)
        except RecursionError:
            raise BadRequestError("its JSON is nested too deeply") from None
        except ValueError as error:
            stop = getattr(error, "pos", at)
            if is_last or text.find("\n", stop) >= 0:  # else the piece may have ended in it
                line = lines + text.count("\n", 0, at)
                reason = (
                    "the file ends too soon" if stop >= len(text) else getattr(error, "msg", error)
                )
                raise BadRequestError(f"the record on line {line} is broken ({reason})") from None
            lines, text, at = lines + text.count("\n", 0, at), text[at:], 0
            if len(text) > limits.BOOK_BYTES:
                raise TooLargeError(
                    f"the record on line {lines} is over the limit of "
                    f"{limits.BOOK_BYTES // limits.MIB} MiB"
                ) from None
            piece = file.read(max(_PIECE, len(text)))
            text, is_last = text + piece, not piece
        else:
            yield value
