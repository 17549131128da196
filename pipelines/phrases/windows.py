"""Counting the words around occurrences into sparse matrices, and passing those between steps."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from operator import add
from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

from compoundry.formats import storage

_PARTS = ("data", "indices", "indptr", "shape")


class Window(NamedTuple):
    """What is counted around an occurrence."""

    columns: np.ndarray  # of each word of the text; -1 for one that is not counted
    segments: np.ndarray  # each word's sentence or document, which no window leaves
    weights: np.ndarray  # by distance, from 1
    width: int  # the number of columns

    def count_spans(
        self, rows: np.ndarray, height: int, firsts: np.ndarray, lasts: np.ndarray | None = None
    ) -> sparse.csr_array:
        """Sum the windows of occurrences into their `rows`. A row of -1 is skipped.

        An occurrence is the word at `firsts`, or that and a later word at `lasts`. The two count
        as one token: a neighbour is as far away as the nearer of them.
        """
        firsts = firsts.astype(np.int32, copy=False)
        lasts = firsts if lasts is None else lasts.astype(np.int32, copy=False)
        bounds, order = _group(rows.astype(np.int32, copy=False), height)
        reach = (2 if lasts is firsts else 4) * len(self.weights)
        # Memory that is reserved but never touched costs nothing.
        capacity = int(np.minimum(np.diff(bounds) * reach, self.width).sum())
        data, indices = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
        indptr = _count_rows(bounds, order, firsts, lasts, *self, data, indices)
        cells = indptr[-1]
        return _matrix(data[:cells], indices[:cells], indptr, (height, self.width))

    def count_words(self, rows: np.ndarray, height: int) -> sparse.csr_array:
        """The same for single words, given the row of each word of the text."""
        return self.count_spans(rows, height, np.arange(len(rows), dtype=np.int32))


@numba.njit(cache=True, nogil=True)
def _group(rows: np.ndarray, height: int) -> tuple[np.ndarray, np.ndarray]:
    bounds = np.zeros(height + 2, np.int64)
    for row in rows:
        if row >= 0:
            bounds[row + 2] += 1
    for row in range(height):
        bounds[row + 2] += bounds[row + 1]
    order = np.empty(bounds[-1], np.int32)
    for at, row in enumerate(rows):
        if row >= 0:
            order[bounds[row + 1]] = at
            bounds[row + 1] += 1
    return bounds[:-1], order


@numba.njit(cache=True, nogil=True)
def _count_rows(
    bounds: np.ndarray,
    order: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    columns: np.ndarray,
    segments: np.ndarray,
    weights: np.ndarray,
    width: int,
    data: np.ndarray,
    indices: np.ndarray,
) -> np.ndarray:
    indptr = np.zeros(len(bounds), np.int64)
    # Slot 0 takes the words that are not counted, so that the inner loop has no branch for them.
    sums = np.zeros(width + 1, np.int32)
    touched = np.empty(width + 2, np.int32)
    reach, cells = len(weights), 0
    for row in range(len(bounds) - 1):
        used = 0
        for occurrence in order[bounds[row] : bounds[row + 1]]:
            first, last = firsts[occurrence], lasts[occurrence]
            segment = segments[first]
            for at in range(max(first - reach, 0), min(last + reach + 1, len(columns))):
                distance = min(abs(at - first), abs(at - last))
                if 0 < distance <= reach:
                    slot = (columns[at] + 1) * (segments[at] == segment)
                    touched[used] = slot
                    used += sums[slot] == 0
                    sums[slot] += weights[distance - 1]
        for slot in touched[:used]:
            if slot:
                indices[cells], data[cells] = slot - 1, sums[slot]
                cells += 1
            sums[slot] = 0
        indptr[row + 1] = cells
    return indptr


def _matrix(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: tuple[int, ...]
) -> sparse.csr_array:
    narrow = indptr.astype(np.int32) if indptr[-1] < 2**31 else indptr
    return sparse.csr_array((data, indices, narrow), shape=shape)


def count_pairs(rows: np.ndarray, columns: np.ndarray, size: int) -> sparse.csr_array:
    """How often each pair of numbers below `size` occurs. Others are skipped."""
    known = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < size)
    keys, counts = np.unique(
        rows[known].astype(np.int64) * size + columns[known], return_counts=True
    )
    indptr = np.searchsorted(keys, np.arange(size + 1) * size)
    return _matrix(counts, (keys % size).astype(np.int32), indptr, (size, size))


def write_matrices(location: str, matrices: Mapping[str, sparse.csr_array]) -> str:
    arrays = {}
    for name, matrix in matrices.items():
        for part in _PARTS:
            values = np.asarray(getattr(matrix, part))
            arrays[f"{name}.{part}"] = values.astype(np.min_scalar_type(values.max(initial=0)))
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    storage.write_bytes(location, buffer.getvalue())
    return location


def read_matrices(location: str, names: Iterable[str] = ()) -> dict[str, sparse.csr_array]:
    """Those that are named, or else all."""
    matrices = {}
    with storage.open_input(location) as file, np.load(file) as arrays:
        for name in names or dict.fromkeys(key.rpartition(".")[0] for key in arrays):
            data, indices, indptr, shape = (arrays[f"{name}.{part}"] for part in _PARTS)
            matrices[name] = _matrix(
                data.astype(np.int64), indices.astype(np.int32), indptr, tuple(shape.tolist())
            )
    return matrices


def sum_groups(groups: Iterable[Mapping[str, sparse.csr_array]]) -> dict[str, sparse.csr_array]:
    """The sum for each name. Like sizes are added, so that no cell is copied many times over."""
    stacks: dict[str, list[sparse.csr_array]] = defaultdict(list)
    for group in groups:
        for name, matrix in group.items():
            stack = stacks[name]
            while stack and stack[-1].nnz <= 1.3 * matrix.nnz:
                matrix = stack.pop() + matrix
            stack.append(matrix)
    return {name: reduce(add, reversed(stack)) for name, stack in stacks.items()}


def sum_files(locations: Iterable[str], name: str) -> sparse.csr_array:
    return sum_groups(read_matrices(location, [name]) for location in locations)[name]
