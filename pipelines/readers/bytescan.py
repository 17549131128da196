"""Compiled building blocks that look at many bytes at once.

The wide loads are reached only through `separators`, `word_at` and `words_at`, which check the
bounds.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import UniTuple
from numba.extending import intrinsic

BLOCK = 64
TAB, NEWLINE = 9, 10

# Counting references to arrays would take half the time of these loops, which allocate nothing.
compiled = numba.njit(cache=True, nogil=True, _nrt=False)
inlined = numba.njit(cache=True, nogil=True, _nrt=False, forceinline=True)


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
def _load_words(_: Any, data: Any, at: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, lane = ir.VectorType(ir.IntType(8), 32), cgutils.int32_t
        sizes = builder.insert_element(vector(None), builder.trunc(args[2], ir.IntType(8)), lane(0))
        sizes = builder.shuffle_vector(sizes, sizes, ir.VectorType(lane, 32)(None))
        within = builder.icmp_signed("<", vector(list(range(32))), sizes)
        block = _load(context, builder, signature, args, vector, 32)
        kept = builder.and_(block, builder.sext(within, vector))
        words = builder.bitcast(kept, ir.VectorType(ir.IntType(64), 4))
        items = [builder.extract_element(words, lane(i)) for i in range(4)]
        return context.make_tuple(builder, signature.return_type, items)

    return UniTuple(types.uint64, 4)(data, types.intp, types.intp), generate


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


@inlined
def separators(data: np.ndarray, at: int) -> tuple[int, int]:
    """Bit masks of the tabs and of the line ends in the block from `at`. The data ends a line."""
    if at + BLOCK <= len(data):
        return _match_block(data, at, TAB), _match_block(data, at, NEWLINE)
    tabs, ends = 0, 1 << (len(data) - at)
    for offset in range(len(data) - at):
        tabs |= (data[at + offset] == TAB) << offset
        ends |= (data[at + offset] == NEWLINE) << offset
    return tabs, ends


@inlined
def word_at(data: np.ndarray, at: int, end: int) -> np.uint64:
    """The first 8 bytes of `data[at:end]` as a little-endian number."""
    size = max(min(end - at, 8), 0)
    if at + 8 <= len(data):
        half = np.uint64(4 * size)  # one shift by 64 would be undefined
        return _load_word(data, at) & ~(~np.uint64(0) << half << half)
    word = np.uint64(0)
    for offset in range(size):
        word |= np.uint64(data[at + offset]) << np.uint64(8 * offset)
    return word


@inlined
def words_at(data: np.ndarray, at: int, end: int) -> tuple[np.uint64, ...]:
    """The first 32 bytes of `data[at:end]` as four numbers."""
    if at + 32 <= len(data):
        return _load_words(data, at, min(end - at, 32))
    a, b = word_at(data, at, end), word_at(data, at + 8, end)
    return a, b, word_at(data, at + 16, end), word_at(data, at + 24, end)


def as_word(text: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(text, "little"))


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Hint that an item will soon be needed. It reads nothing, so any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        items = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(items, [args[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # for reading, to keep, data
        type_ = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        function = cgutils.get_or_insert_function(builder.module, type_, "llvm.prefetch.p0")
        builder.call(function, [address, *flags])
        return context.get_dummy_value()

    return types.void(array, types.intp), generate
