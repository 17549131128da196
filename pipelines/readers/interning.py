"""Numbering the distinct strings among spans of a buffer, without copying them out first."""

import numpy as np
import pyarrow as pa

from compoundry.pipelines.readers.bytescan import compiled, inlined, prefetch, word_at, words_at
from compoundry.pipelines.tokens import Words

# A key is four numbers: a span's first 31 bytes, and its length.
_KEY_BYTES = 31
_AHEAD = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FOLD = np.uint64(31)


def intern_spans(data: np.ndarray, spans: np.ndarray) -> Words:
    """`spans` holds starts and ends in ascending order. The bytes within must be UTF-8."""
    ids = np.empty(len(spans), np.int32)
    _hash_spans(data, spans, ids)
    keys = np.empty((len(spans), 4), np.uint64)
    firsts = np.empty((len(spans), 2), np.int32)
    slots = np.empty(0, np.int64)
    row = count = 0
    while row < len(spans):
        slots, old = np.zeros(max(8 * len(slots), 1 << 10), np.int64), slots
        row, count = _number_spans(data, spans, ids, keys, firsts, old, slots, row, count)
    # Seen as offsets, the spans give the wanted strings by turns with the gaps between them.
    buffers = [None, pa.py_buffer(firsts), pa.py_buffer(data)]
    with_gaps = pa.Array.from_buffers(pa.string(), 2 * count - 1, buffers)
    return Words(ids, with_gaps.take(np.arange(0, 2 * count, 2)))


@inlined
def _key(data: np.ndarray, start: int, end: int) -> tuple[np.uint64, ...]:
    """Most spans fit, and are then hashed and compared without a loop or a mispredicted branch."""
    a, b, c, d = words_at(data, start, min(end, start + _KEY_BYTES))
    return a, b, c, d | np.uint64(min(end - start, 255)) << np.uint64(56)


@inlined
def _mixed(state: np.uint64, word: np.uint64) -> np.uint64:
    return (state ^ (state >> _FOLD) ^ word) * _MIX


@compiled
def _hash_spans(data: np.ndarray, spans: np.ndarray, codes: np.ndarray) -> None:
    for row in range(len(spans)):
        start, end = spans[row, 0], spans[row, 1]
        a, b, c, d = _key(data, start, end)
        state = _mixed(_mixed(_mixed(a * _MIX, b), c), d)
        for at in range(start + _KEY_BYTES, end, 8):
            state = _mixed(state, word_at(data, at, end))
        codes[row] = _mixed(state, _MIX) >> np.uint64(33)


@inlined
def _same_tail(data: np.ndarray, start: int, end: int, other: int, other_end: int) -> bool:
    same = end - start == other_end - other
    for at in range(_KEY_BYTES, end - start if same else 0, 8):
        same &= word_at(data, start + at, end) == word_at(data, other + at, other_end)
    return same


@compiled
def _number_spans(
    data: np.ndarray,
    spans: np.ndarray,
    ids: np.ndarray,
    keys: np.ndarray,
    firsts: np.ndarray,
    old_slots: np.ndarray,
    slots: np.ndarray,
    row: int,
    count: int,
) -> tuple[int, int]:
    """Replace hash codes with ids, from `row` until the table is half full.

    A slot holds a code in its upper half, and an id plus one in its lower.
    """
    mask = len(slots) - 1
    for entry in old_slots:
        if entry:
            slot = (entry >> 32) & mask
            while slots[slot]:
                slot = (slot + 1) & mask
            slots[slot] = entry
    while row < len(spans) and 2 * count < len(slots):
        if row + 2 * _AHEAD < len(spans):
            prefetch(slots, ids[row + 2 * _AHEAD] & mask)
            prefetch(keys, 4 * ((slots[ids[row + _AHEAD] & mask] & 0xFFFFFFFF) - 1))
        start, end = spans[row, 0], spans[row, 1]
        a, b, c, d = _key(data, start, end)
        code = np.int64(ids[row])
        slot = code & mask
        found = count
        while slots[slot]:
            i = (slots[slot] & 0xFFFFFFFF) - 1
            if (
                slots[slot] >> 32 == code
                and not (keys[i, 0] ^ a) | (keys[i, 1] ^ b) | (keys[i, 2] ^ c) | (keys[i, 3] ^ d)
                and (
                    end - start <= _KEY_BYTES
                    or _same_tail(data, start, end, firsts[i, 0], firsts[i, 1])
                )
            ):
                found = i
                break
            slot = (slot + 1) & mask
        if found == count:
            keys[found, 0], keys[found, 1], keys[found, 2], keys[found, 3] = a, b, c, d
            firsts[found, 0], firsts[found, 1] = start, end
            count += 1
            slots[slot] = code << 32 | count
        ids[row] = found
        row += 1
    return row, count
