"""Compiled building blocks that look at many bytes at once.

The two wide loads are reached only through `separators` and `word_at`, which check the bounds.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

BLOCK = 64
TAB, NEWLINE = 9, 10
_MIX = np.uint64(0x9E3779B97F4A7C15)


def _load(context: Any, builder: Any, signature: Any, args: Any, type_: Any, size: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if context.enable_boundscheck:
        for index in args[1], builder.add(args[1], args[1].type(size - 1)):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    address = builder.gep(array.data, [args[1]])
    return builder.load(builder.bitcast(address, type_.as_pointer()), align=1)


@intrinsic
def _load_word(_: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(context, builder, signature, args, ir.IntType(64), 8)

    return types.uint64(data, types.intp), generate


@intrinsic
def _match_block(_: Any, data: Any, at: Any, byte: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), BLOCK)
        block = _load(context, builder, signature, args, vector, BLOCK)
        equal = builder.icmp_unsigned("==", block, vector([byte.literal_value] * BLOCK))
        return builder.bitcast(equal, ir.IntType(BLOCK))

    if not isinstance(byte, types.IntegerLiteral):
        return None
    return types.int64(data, types.intp, byte), generate


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The place of the lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@numba.njit(cache=True, nogil=True)
def separators(data: np.ndarray, at: int) -> tuple[int, int]:
    """Bit masks of the tabs and of the line ends in the block from `at`. The data ends a line."""
    if at + BLOCK <= len(data):
        return _match_block(data, at, TAB), _match_block(data, at, NEWLINE)
    tabs, ends = 0, 1 << (len(data) - at)
    for offset in range(len(data) - at):
        tabs |= (data[at + offset] == TAB) << offset
        ends |= (data[at + offset] == NEWLINE) << offset
    return tabs, ends


@numba.njit(cache=True, nogil=True)
def word_at(data: np.ndarray, at: int, end: int) -> np.uint64:
    """The first 8 bytes of `data[at:end]` as a little-endian number."""
    size = min(end - at, 8)
    word = np.uint64(0)
    if size > 0 and at + 8 <= len(data):
        return _load_word(data, at) & (~word >> np.uint64(64 - 8 * size))
    for offset in range(size):
        word |= np.uint64(data[at + offset]) << np.uint64(8 * offset)
    return word


def as_word(text: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(text, "little"))


@numba.njit(cache=True, nogil=True)
def intern_spans(data: np.ndarray, spans: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Number the distinct `data[start:end]` of `spans` in `ids`. Returns the first span of each."""
    firsts = np.empty((len(spans), 2), np.int32)
    slots = np.zeros(1 << 10, np.int64)  # 31 bits of the hash, then the id plus one
    count = 0
    for row in range(len(spans)):
        start, end = spans[row, 0], spans[row, 1]
        mixed = np.uint64(end - start)
        for at in range(start, end, 8):
            mixed = (mixed ^ (mixed >> np.uint64(29)) ^ word_at(data, at, end)) * _MIX
        code = np.int64(((mixed ^ (mixed >> np.uint64(32))) * _MIX) >> np.uint64(33))
        slot = code & (len(slots) - 1)
        found = -1
        while slots[slot] and found < 0:
            if slots[slot] >> 32 == code:
                found = (slots[slot] & 0xFFFFFFFF) - 1
                other, other_end = firsts[found, 0], firsts[found, 1]
                if other_end - other != end - start:
                    found = -1
                else:
                    for at in range(0, end - start, 8):
                        if word_at(data, start + at, end) != word_at(data, other + at, other_end):
                            found = -1
            slot = (slot + (found < 0)) & (len(slots) - 1)
        if found < 0:
            found = count
            count += 1
            firsts[found, 0], firsts[found, 1] = start, end
            slots[slot] = code << 32 | count
            if 2 * count > len(slots):
                slots = _enlarged(slots)
        ids[row] = found
    return firsts[:count]


@numba.njit(cache=True, nogil=True)
def _enlarged(slots: np.ndarray) -> np.ndarray:
    larger = np.zeros(4 * len(slots), np.int64)
    for entry in slots:
        if entry:
            slot = (entry >> 32) & (len(larger) - 1)
            while larger[slot]:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot] = entry
    return larger
