"""The compiled loops behind every kernel on distributions.

Each measure is a sum over columns of a term that is 0 unless both rows have the column. Terms are
computed in float32, which doubles the SIMD width, and summed in float64.

The loops share a file with the logarithm because numba's cache doesn't notice a change to a
function in another file.
"""

from typing import Any

import numba
import numpy as np
from numpy import float32, int32, uint64

from compoundry.kernels.threads import for_row_blocks

PRODUCT, MINIMUM, ENTROPY = range(3)
# Hellinger's kernel is the product of square roots, which the caller takes.
TERMS = {"jsd": ENTROPY, "l2": PRODUCT, "hellinger": PRODUCT, "l1": MINIMUM}
MEASURES = tuple(TERMS)

_SQRT_HALF_BITS = 0x3F3504F3
_DENSE_RUN = 1024  # columns summed in float32 before the sum moves to float64


def check_measure(measure: str) -> None:
    if measure not in MEASURES:
        raise ValueError(f"Unknown measure {measure!r}. Choose from {', '.join(MEASURES)}.")


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _half_x_log2_x(x: Any) -> Any:
    """Has no branch or library call, so loops over it vectorise. Gives 0 for 0."""
    bits = np.float32(x).view(np.int32)
    exponent = int32(bits - _SQRT_HALF_BITS) >> 23
    t = np.int32(bits - (exponent << 23)).view(np.float32) - float32(1)
    # A minimax fit to log2(1 + t) / t for 1 + t between sqrt(1/2) and sqrt(2).
    series = float32(-0.145745802)
    series = series * t + float32(0.236893100)
    series = series * t + float32(-0.250069704)
    series = series * t + float32(0.286707134)
    series = series * t + float32(-0.360087133)
    series = series * t + float32(0.480939456)
    series = series * t + float32(-0.721357151)
    series = series * t + float32(1.442694772)
    return float32(0.5) * x * (series * t + float32(int32(exponent)))


@numba.njit(cache=True, nogil=True)
def _entropies(values: np.ndarray) -> np.ndarray:
    result = np.empty_like(values)
    for index in range(len(values)):
        result[index] = _half_x_log2_x(values[index])
    return result


@numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "nsz", "nnan"})
def _dense_rows(
    left: np.ndarray,
    right: np.ndarray,
    term: int,
    upper: bool,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    for first in range(0, left.shape[1], _DENSE_RUN):
        run = range(uint64(first), uint64(min(first + _DENSE_RUN, left.shape[1])))
        for j in range(start if upper else 0, len(right)):
            for i in range(start, min(stop, j + 1) if upper else stop):
                total = float32(0)
                if term == ENTROPY:
                    for column in run:
                        total += _half_x_log2_x(left[i, column] + right[j, column])
                else:
                    for column in run:
                        total += min(left[i, column], right[j, column])
                out[i - start, j] += total


def fill_dense(out: np.ndarray, left: np.ndarray, right: np.ndarray | None, term: int) -> None:
    """Compare dense rows by MINIMUM or ENTROPY. Without `right`, fill the upper triangle."""
    # Both terms scale with their input. Values near 1 have small logarithms, so less cancels.
    scale = left.shape[1]
    rows = np.ascontiguousarray(left * scale, dtype=np.float32)
    columns = rows if right is None else np.ascontiguousarray(right * scale, dtype=np.float32)
    row_own, column_own = (
        _entropies(side.ravel()).reshape(side.shape).sum(axis=1, dtype=np.float64)
        for side in (rows, columns)
    )

    def fill(start: int, stop: int) -> None:
        sums = np.zeros((stop - start, len(columns)))
        _dense_rows(rows, columns, term, right is None, start, stop, sums)
        if term == ENTROPY:
            sums -= row_own[start:stop, None] + column_own
        out[start:stop] = np.clip(sums / scale, 0, 1)

    for_row_blocks(fill, len(rows), size=32)
    out[~rows.any(axis=1)] = 0
    out[:, ~columns.any(axis=1)] = 0


@numba.njit(cache=True, nogil=True)
def _partners(
    offsets: np.ndarray, owners: np.ndarray, row_count: int, split: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its entries, each with the range of entries that it is compared with."""
    bounds = np.zeros(row_count + 2, np.int64)
    partners = np.empty((0, 3), np.uint32)
    for filling in (False, True):
        for column in range(len(offsets) - 1):
            start, stop = offsets[column], offsets[column + 1]
            middle = start
            while middle < stop and owners[middle] < split:
                middle += 1
            if middle == stop:
                continue
            for entry in range(start, middle if split else stop - 1):
                if filling:
                    slot = bounds[owners[entry] + 1]
                    bounds[owners[entry] + 1] += 1
                    partners[slot, 0] = entry
                    partners[slot, 1] = max(middle, entry + 1)
                    partners[slot, 2] = stop
                else:
                    bounds[owners[entry] + 2] += 1
        if not filling:
            for row in range(1, len(bounds)):
                bounds[row] += bounds[row - 1]
            partners = np.empty((bounds[-1], 3), np.uint32)
    return bounds, partners


@numba.njit(cache=True, nogil=True, fastmath={"contract", "nsz", "nnan"})
def _sparse_rows(
    bounds: np.ndarray,
    partners: np.ndarray,
    owners: np.ndarray,
    values: np.ndarray,
    entropies: np.ndarray,
    term: int,
    sums: np.ndarray,
) -> None:
    terms = np.empty(sums.shape[1], np.float32)
    for row in range(len(sums)):
        for slot in range(bounds[row], bounds[row + 1]):
            entry, first = uint64(partners[slot, 0]), uint64(partners[slot, 1])
            count = uint64(partners[slot, 2]) - first
            value = values[entry]
            # The arithmetic is kept apart from the scattered additions so that it vectorises.
            if term == ENTROPY:
                own = entropies[entry]
                for k in range(count):
                    joint = _half_x_log2_x(value + values[first + k])
                    terms[k] = joint - own - entropies[first + k]
            elif term == PRODUCT:
                for k in range(count):
                    terms[k] = value * values[first + k]
            else:
                for k in range(count):
                    terms[k] = min(value, values[first + k])
            for k in range(count):
                sums[row, uint64(owners[first + k])] += terms[k]


def add_sparse(
    out: np.ndarray,
    offsets: np.ndarray,
    owners: np.ndarray,
    values: np.ndarray,
    term: int,
    *,
    split: int,
) -> None:
    """Add some columns' terms to `out`, with work that follows the shared non-zeros.

    The columns are in CSC form, with `owners` rising inside each. Owners below `split` are the rows
    of `out` and the rest its columns. With `split` 0 they are both, and only the part above the
    diagonal is added.
    """
    owners, values = owners.astype(np.int32, copy=False), values.astype(np.float32, copy=False)
    bounds, partners = _partners(offsets.astype(np.int64, copy=False), owners, len(out), split)
    entropies = _entropies(values) if term == ENTROPY else values

    def add(start: int, stop: int) -> None:
        if bounds[start] < bounds[stop]:
            sums = np.zeros((stop - start, split + out.shape[1]))
            _sparse_rows(bounds[start:], partners, owners, values, entropies, term, sums)
            first = 0 if split else start
            out[start:stop, first:] += sums[:, split + first :]

    for_row_blocks(add, len(out))


def mirror(out: np.ndarray, diagonal: np.ndarray) -> None:
    """Complete a symmetric matrix from the part above its diagonal, without a second copy."""

    def copy(start: int, stop: int) -> None:
        out[stop:, start:stop] = out[start:stop, stop:].T
        corner = np.triu(out[start:stop, start:stop], 1)
        out[start:stop, start:stop] = corner + corner.T + np.diag(diagonal[start:stop])

    for_row_blocks(copy, len(out), size=128)
