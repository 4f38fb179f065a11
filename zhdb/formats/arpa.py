"""Writing a language model as an ARPA file."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from zhdb.base.arrays import Bytes, Floats, Ints
from zhdb.base.jit import kernel, leaf
from zhdb.base.progress import Progress
from zhdb.base.threads import map_ahead
from zhdb.formats.output import replacing
from zhdb.stats.backoff_model import Listing, Ngrams

_TAB, _LINE_FEED, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"
_DECIMALS = 6
_LONGEST_NUMBER = 11  # bytes, with the tab or line feed after it
_RESERVED = re.compile(r"[\t ]|^<(?=/?s>$|unk>$)", re.M)


def write_arpa(path: Path, tokens: list[str], listing: Listing, progress: Progress) -> None:
    """Token i has the id i + 1. It is gzipped if the name ends in .gz."""
    escaped = _RESERVED.sub(lambda found: "＜" if found[0] == "<" else "▁", "\n".join(tokens))
    spellings = np.frombuffer(bytearray(f"</s>\n{escaped}\n<unk>\n<s>\n".encode()), np.uint8)
    edges = np.append(0, np.flatnonzero(spellings == _LINE_FEED) + 1)

    def encoded(piece: str | Ngrams) -> bytes | memoryview:
        data = piece.encode() if isinstance(piece, str) else _lines(piece, spellings, edges).data
        # Each piece is a gzip member of its own, so that every core can compress.
        return gzip.compress(data, 1, mtime=0) if path.suffix.lower() == ".gz" else data

    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(map_ahead(encoded, _pieces(listing, progress)))


def _pieces(listing: Listing, progress: Progress) -> Iterator[str | Ngrams]:
    yield "\\data\\\n" + "".join(f"ngram {n}={size}\n" for n, size in enumerate(listing.sizes, 1))
    batch, done = next(listing.batches, None), 0
    for n in range(1, len(listing.sizes) + 1):
        yield f"\n\\{n}-grams:\n"
        while batch is not None and batch.tokens.shape[1] == n:
            yield batch
            progress("Writing", (done := done + len(batch.tokens)) / sum(listing.sizes))
            batch = next(listing.batches, None)
    yield "\n\\end\\\n"


@kernel
def _lines(ngrams: Ngrams, spellings: Bytes, edges: Ints) -> Bytes:
    """The probability, a tab, the tokens, and a tab and the backoff if there is one."""
    tokens, probabilities, backoffs = ngrams
    room = 2 * _LONGEST_NUMBER * len(tokens)
    for token in tokens.flat:
        room += edges[token + 1] - edges[token]
    out, size = np.empty(room, np.uint8), 0
    for row in range(len(tokens)):
        size = _put_log(out, size, probabilities, row)
        for token in tokens[row]:
            for at in range(edges[token], edges[token + 1] - 1):
                out[size], size = spellings[at], size + 1
            out[size], size = _SPACE, size + 1
        if backoffs[row]:
            out[size - 1] = _TAB
            size = _put_log(out, size, backoffs, row)
        out[size - 1] = _LINE_FEED
    return out[:size]


@leaf
def _put_log(out: Bytes, at: int, logs: Floats, index: int) -> int:
    """One from -99 to 0, and a tab. Returns where they end."""
    digits = np.uint32(0.5 - min(np.float64(logs[index]), 0.0) * 10**_DECIMALS)
    point = at + 2 + int(digits >= 10 ** (_DECIMALS + 1))
    out[at], out[point], out[point + _DECIMALS + 1] = _MINUS, _POINT, _TAB
    for place in range(point + _DECIMALS, at, -1):
        if place != point:
            out[place] = _ZERO + digits % np.uint32(10)
            digits = np.uint32(digits // np.uint32(10))
    return point + _DECIMALS + 2
