"""Where a book's counted words stand in its text, as two bitmaps: first and last characters."""

import numpy as np

from zhdb.base.arrays import Flags, Ints


def pack_marks(kept: Flags, starts: Ints, ends: Ints) -> bytes:
    """`starts` and `ends` count only those characters of the text that are `kept`."""
    positions = None if kept.all() else np.flatnonzero(kept)
    marks = np.zeros((2, len(kept)), np.bool_)
    for bitmap, indexes in zip(marks, (starts, ends - 1), strict=True):
        bitmap[indexes if positions is None else positions.take(indexes)] = True
    return np.packbits(marks, axis=1).tobytes()


def unpack_marks(packed: bytes) -> tuple[Ints, Ints]:
    """Where each word starts and ends."""
    firsts, lasts = np.unpackbits(np.frombuffer(packed, np.uint8)).view(np.bool_).reshape(2, -1)
    return np.flatnonzero(firsts), np.flatnonzero(lasts) + 1
