"""Counting string keys across a corpus: each task spills its rows, and each bucket sums them.

Rows go to a bucket by their first column, so all the rows of one word meet in one file. A task
sums its own rows first, so a frequent word weighs no more than its distinct keys.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats import storage
from compoundry.pipelines.jobs import Message
from compoundry.pipelines.tokens import Words

TOKENS_PER_BUCKET = 10_000_000
MAX_BUCKETS = 512


def bucket_count(tokens: int) -> int:
    return min(max(-(-tokens // TOKENS_PER_BUCKET), 1), MAX_BUCKETS)


def dictionary(ids: np.ndarray, values: pa.Array) -> pa.DictionaryArray:
    """`values[ids]` as a column, without copying the strings."""
    return pa.DictionaryArray.from_arrays(ids.astype(np.int32, copy=False), values, safe=False)


def compact(ids: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Renumber ids below `size` densely. Returns the new ids, and the old id of each new one."""
    return _compact(ids, np.zeros(size, np.int32))


@numba.njit(cache=True, nogil=True)
def _compact(ids: np.ndarray, renumbered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    new_ids = np.empty(len(ids), np.int32)
    old_ids = np.empty(min(len(ids), len(renumbered)), np.int64)
    used = 0
    for row, old in enumerate(ids):
        if renumbered[old] == 0:
            old_ids[used] = old
            used += 1
            renumbered[old] = used
        new_ids[row] = renumbered[old] - 1
    return new_ids, old_ids[:used]


def distinct_words(column: pa.ChunkedArray, *, sort: bool = False) -> Words:
    """A string or dictionary column as ids into values that each stand once."""
    if not pa.types.is_dictionary(column.type):
        column = pa.chunked_array([column.combine_chunks().dictionary_encode()])
    chunks = column.chunks or [pa.array([], column.type)]
    merged = pa.concat_arrays([chunk.dictionary for chunk in chunks]).dictionary_encode()
    values, new_ids = merged.dictionary, merged.indices.to_numpy()
    if sort:
        order = pc.sort_indices(values)
        values, new_ids = values.take(order), np.argsort(order.to_numpy()).astype(np.int32)[new_ids]
    starts = np.cumsum([0, *(len(chunk.dictionary) for chunk in chunks)])
    ids = [new_ids[at:].take(c.indices.to_numpy()) for at, c in zip(starts, chunks, strict=False)]
    return Words(np.concatenate(ids), values)


def sum_counts(table: pa.Table, *, sort: bool = True) -> pa.Table:
    """Sum `count` over equal keys: the other columns, which hold strings or dictionaries.

    Without a `count` column each row counts once. The keys come back as dictionary columns, in
    the order of their strings if `sort`.
    """
    names = [name for name in table.column_names if name != "count"]
    columns = [distinct_words(table[name], sort=sort) for name in names]
    widths = [len(column.values).bit_length() for column in columns]
    if sum(widths) > 63:
        raise OverflowError(f"The keys {names} do not fit in 63 bits")
    keys = np.zeros(table.num_rows, np.int64)
    for column, width in zip(columns, widths, strict=True):
        keys <<= width
        keys |= column.ids
    counts = table["count"].to_numpy() if "count" in table.column_names else np.ones(1, np.int64)
    keys, counts = _sum_by_key(keys, counts.astype(np.int64, copy=False), 63 - sum(widths))
    summed = {}
    for name, column, width in reversed(list(zip(names, columns, widths, strict=True))):
        summed[name] = dictionary(keys & ((1 << width) - 1), column.values)
        keys >>= width
    return pa.table({**{name: summed[name] for name in names}, "count": counts})


def _sum_by_key(
    keys: np.ndarray, counts: np.ndarray, spare_bits: int
) -> tuple[np.ndarray, np.ndarray]:
    width = int(counts.max(initial=0)).bit_length()
    if width <= spare_bits and counts.min(initial=0) >= 0:
        # Sorting keys with their counts inside is several times faster than an indirect sort.
        keys <<= width
        keys |= counts
        keys.sort()
        counts = keys & ((1 << width) - 1)
        keys >>= width
    else:
        order = keys.argsort()
        keys, counts = keys[order], np.broadcast_to(counts, keys.shape)[order]
    distinct = _merge_runs(keys, counts)
    return keys[:distinct], counts[:distinct]


@numba.njit(cache=True, nogil=True)
def _merge_runs(keys: np.ndarray, counts: np.ndarray) -> int:
    last = 0
    for row in range(1, len(keys)):
        same = keys[row] == keys[last]
        count = counts[row] + same * counts[last]
        last += 1 - same
        keys[last], counts[last] = keys[row], count
    return min(last + 1, len(keys))


def string_hashes(values: pa.StringArray) -> np.ndarray:
    """A 64-bit hash of each string that is the same on every machine."""
    _, offsets, data = values.buffers()
    bounds = np.frombuffer(offsets or b"", np.int32)[values.offset :][: len(values) + 1]
    return _fnv1a(bounds, np.frombuffer(data or b"", np.uint8))


@numba.njit(cache=True, nogil=True)
def _fnv1a(bounds: np.ndarray, data: np.ndarray) -> np.ndarray:
    hashes = np.empty(max(len(bounds) - 1, 0), np.uint64)
    for string in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for at in range(bounds[string], bounds[string + 1]):
            state = (state ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        hashes[string] = state ^ (state >> np.uint64(32))
    return hashes


def _buckets_of(column: pa.Array, buckets: int) -> np.ndarray:
    if pa.types.is_dictionary(column.type):
        return _buckets_of(column.dictionary, buckets).take(column.indices.to_numpy())
    return (string_hashes(column) % np.uint64(buckets)).astype(np.int16)


def _with_own_dictionary(column: pa.Array) -> pa.Array:
    if not pa.types.is_dictionary(column.type):
        return column
    ids, used = compact(column.indices.to_numpy(), len(column.dictionary))
    return dictionary(ids, column.dictionary.take(used))


def spill(location: str, tables: Mapping[str, pa.Table], buckets: int) -> list[Message]:
    """Write the named tables to one file, cut into buckets. Returns a message for every bucket."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    spans: list[dict[str, tuple[int, int]]] = [{} for _ in range(buckets)]
    for name, table in tables.items():
        columns = [column.combine_chunks() for column in table.columns]
        bucket_of = _buckets_of(columns[0], buckets)
        order = np.argsort(bucket_of, kind="stable")
        bounds = np.searchsorted(bucket_of[order], np.arange(buckets + 1, dtype=np.int16))
        for bucket, (start, stop) in enumerate(pairwise(bounds)):
            rows = pa.array(order[start:stop])
            arrays = [_with_own_dictionary(column.take(rows)) for column in columns]
            batch = pa.record_batch(arrays, names=table.column_names)
            offset = sink.tell()
            with pa.ipc.new_stream(sink, batch.schema, options=options) as writer:
                writer.write_batch(batch)
            spans[bucket][name] = (offset, sink.tell() - offset)
    storage.write_bytes(location, sink.getvalue())
    return [(f"{bucket:04}", [location, span]) for bucket, span in enumerate(spans)]


def gather(parts: Sequence[Any], name: str) -> pa.Table:
    """The rows of table `name` that were spilled to one bucket, given the bucket's messages."""
    tables = []
    options = pa.ipc.IpcReadOptions(use_threads=False)
    for location, spans in parts:
        offset, length = spans[name]
        with storage.open_input(location) as file:
            file.seek(offset)
            tables.append(pa.ipc.open_stream(file.read_buffer(length), options=options).read_all())
    return pa.concat_tables(tables)


def merge(parts: Sequence[Any], name: str) -> pa.Table:
    """Like `gather`, summed and sorted."""
    return sum_counts(gather(parts, name))
