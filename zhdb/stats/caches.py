"""Cache models: what followed the same context in the text just read (Kuhn and De Mori 1990).

There is one for each length of context and each span of memory. Counts fade with distance: rather
than shrink them all at every step, the kernel makes each new count a little larger.
"""

import math

import numpy as np

from zhdb.base.arrays import BOUNDARY, GOLDEN, Floats, Ints, Stream
from zhdb.base.jit import kernel, leaf

ORDERS = 3  # contexts of 0, 1 and 2 tokens
MEMORIES = (50.0, 500.0, 10_000.0)  # tokens over which a count fades to 1 / e
CACHES = ORDERS * len(MEMORIES)

# A cache's state says how far it may be trusted, and is known before the token. 0: it is empty.
_WEIGHT_STEPS, _VARIETY_STEPS = 10, 3
STATES = 1 + _WEIGHT_STEPS * _VARIETY_STEPS * ORDERS

_ROOT = 0
_HIGHEST = 1e290  # then all are scaled down, before they overflow


@kernel
def predict_from_caches(text: Stream, start: int) -> tuple[Floats, Ints]:
    """For each token from `start` on, its probability in each cache, and each cache's state.

    A boundary is context, and is never predicted.
    """
    spans = len(MEMORIES)
    probabilities = np.zeros((len(text) - start, CACHES), np.float32)
    states = np.zeros((len(text) - start, CACHES), np.uint8)
    # Each n-gram has a row: its faded counts, and the faded and plain counts of what followed it.
    bits = int(math.log2(len(text) * ORDERS + 1)) + 2
    slots, keys = np.zeros(1 << bits, np.int32), np.empty(len(text) * ORDERS + 1, np.int64)
    counts, totals = np.zeros((2, len(keys), spans))
    uses, varieties = np.zeros((2, len(keys)), np.int32)
    contexts, size = np.full(ORDERS + 1, -1), 1
    contexts[0] = _ROOT
    increments, growth = np.ones(spans), np.exp(1 / np.array(MEMORIES))
    for at in range(len(text)):
        token, longer = text[at], 0
        for order in range(min(at, ORDERS - 1), -1, -1):
            context = contexts[order]
            row = contexts[order + 1] = _row_of(context << 32 | token, slots, keys, bits, size)
            is_new = row == size
            size += is_new
            if token == BOUNDARY:
                continue
            if at >= start and uses[context]:
                variety = int(5 * varieties[context] >= 2 * uses[context])
                variety += 5 * varieties[context] >= 4 * uses[context]
                for span in range(spans):
                    cache, total = order * spans + span, totals[context, span]
                    if total < 1 / _HIGHEST:  # forgotten
                        continue
                    probabilities[at - start, cache] = counts[row, span] / total
                    weight = _weight_step(total / increments[span])
                    states[at - start, cache] = (
                        1 + (weight * _VARIETY_STEPS + variety) * ORDERS + longer
                    )
                longer += 1
            for span in range(spans):
                counts[row, span] += increments[span]
                totals[context, span] += increments[span]
            uses[context] += 1
            varieties[context] += is_new
        for span in range(spans):
            increments[span] *= growth[span]
            if increments[span] > _HIGHEST:
                counts[:size, span] /= _HIGHEST
                totals[:size, span] /= _HIGHEST
                increments[span] /= _HIGHEST
    return probabilities, states


@leaf
def _row_of(key: int, slots: Ints, keys: Ints, bits: int, unused: int) -> int:
    slot = np.int64(np.uint64(key) * GOLDEN >> np.uint64(64 - bits))
    while slots[slot] and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    if not slots[slot]:
        slots[slot], keys[unused] = unused, key
    return int(slots[slot])


@leaf
def _weight_step(weight: float) -> int:
    step = 0
    for edge in (0.01, 0.1, 0.4, 0.8, 1.5, 3.0, 6.0, 12.0, 30.0):
        step += weight >= edge
    return step
