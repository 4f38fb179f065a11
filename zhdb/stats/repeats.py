"""Passages that are repeated at length, inside a corpus or between two books."""

import numpy as np

from zhdb.base.arrays import BOUNDARY, GOLDEN, Flags, Ints, Stream, run_heads, tally

_PASSAGE_WORDS = 16
_PASSAGE_BITS = 110  # by its words' frequencies; a duller passage may recur by chance

_STEP = 1 << 16  # words, which fit in the cache

_SHINGLE_CHARS = 16
_ONE_IN = 128  # of a long book's shingles are in its sketch
_SMALLEST_SKETCH = 48


def _window_hashes(values: Ints, width: int) -> Ints:
    """A 63-bit hash of each run of `width` values, where that is a power of two."""
    hashes, done = values.astype(np.uint64) * GOLDEN, 1
    while done < width:
        hashes = (hashes[:-done] ^ (hashes[:-done] >> np.uint64(29))) * GOLDEN + hashes[done:]
        done *= 2
    mixed: Ints = ((hashes ^ (hashes >> np.uint64(32))) * GOLDEN >> np.uint64(1)).view(np.int64)
    return mixed


def repeated_words(stream: Stream) -> Flags:
    """Which items of the stream are words of a long passage that has come before."""
    words = stream[stream != BOUNDARY]
    # The hashes lose their low bits to the positions, so that one sort orders both.
    keys = np.empty(max(len(words) - _PASSAGE_WORDS + 1, 0), np.int64)
    bits = len(keys).bit_length()
    for start in range(0, len(keys), _STEP):
        hashes = _window_hashes(words[start : start + _STEP + _PASSAGE_WORDS - 1], _PASSAGE_WORDS)
        keys[start : start + _STEP] = hashes >> bits << bits | np.arange(start, start + len(hashes))
    keys.sort()
    surprisals = -np.log2(np.maximum(tally(words), 1) / max(len(words), 1))
    is_repeat = np.zeros(len(words), np.bool_)
    for start in range(0, len(keys), _STEP):
        some = keys[start : start + _STEP + 1]
        later = np.flatnonzero(~run_heads(some >> bits))
        passages, earlier = (
            (some[index] & ((1 << bits) - 1))[:, None] + np.arange(_PASSAGE_WORDS)
            for index in (later, later - 1)
        )
        is_same = np.all(words[passages] == words[earlier], axis=1)
        is_repeat[passages[is_same & (surprisals[words[passages]].sum(1) >= _PASSAGE_BITS)]] = True
    del keys
    in_stream: Flags = stream != BOUNDARY
    in_stream[in_stream.copy()] = is_repeat
    return in_stream


def sketch(characters: Ints) -> Ints:
    """The smallest hashes of a text's shingles: a sample that any copy of the text shares."""
    hashes = _window_hashes(characters, _SHINGLE_CHARS)
    smallest = hashes[hashes < 2**63 // _ONE_IN]
    if len(smallest) < _SMALLEST_SKETCH:
        return np.unique(hashes)[:_SMALLEST_SKETCH]
    return np.unique(smallest)


def overlaps(sketches: list[Ints]) -> list[tuple[int, int, float, float]]:
    """For each text that repeats an earlier one: both indexes, and the share of each."""
    owners = np.repeat(np.arange(len(sketches)), [len(hashes) for hashes in sketches])
    hashes = np.concatenate([np.zeros(0, np.int64), *sketches])
    order = np.argsort(hashes, kind="stable")
    owners, is_first = owners[order], run_heads(hashes[order])
    earliest = owners[is_first][np.cumsum(is_first) - 1]
    pairs, counts = np.unique([owners[~is_first], earliest[~is_first]], axis=1, return_counts=True)
    found = []
    for (later, earlier), shared in zip(pairs.T.tolist(), counts.tolist(), strict=True):
        both = sketches[later], sketches[earlier]
        highest = min(hashes[-1] for hashes in both)  # only up to here do both samples reach
        sizes = [int(np.searchsorted(hashes, highest, "right")) for hashes in both]
        found.append((later, earlier, shared / sizes[0], shared / sizes[1]))
    return found
