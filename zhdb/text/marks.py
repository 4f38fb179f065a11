"""Where a book's counted words stand in its text, as two bitmaps: first and last characters."""

import numpy as np

from zhdb.arrays import Flags, Ints


def pack_marks(kept: Flags, token_ends: Ints, is_word: Flags) -> bytes:
    """The tokens cover, with no gap, those characters of the text that are `kept`."""
    among_kept = np.zeros((2, np.count_nonzero(kept) + 1), np.bool_)
    among_kept[0, 0] = is_word[:1].any()
    among_kept[0, token_ends[:-1]] = is_word[1:]
    among_kept[1, token_ends - 1] = is_word
    marks = np.zeros((2, len(kept)), np.bool_)
    for bitmap, flags in zip(marks, among_kept, strict=True):
        bitmap[kept] = flags[:-1]
    return np.packbits(marks, axis=1).tobytes()


def unpack_marks(packed: bytes) -> tuple[Ints, Ints]:
    """Where each word starts and ends."""
    firsts, lasts = np.unpackbits(np.frombuffer(packed, np.uint8)).view(np.bool_).reshape(2, -1)
    return np.flatnonzero(firsts), np.flatnonzero(lasts) + 1
