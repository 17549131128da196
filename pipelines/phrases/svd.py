"""Truncated SVD of a large sparse matrix, by randomised subspace iteration (Halko et al. 2011)."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from scipy import linalg, sparse

from compoundry.pipelines.jobs import available_cores

OVERSAMPLING = 32
# A product is made for this many dense columns at a time, whose sums stay in registers...
PANEL = 64
# ...from this many of their rows at a time, which stay in the processor's cache.
STRIPE = 1024


class StripedMatrix:
    """A sparse matrix laid out for products with dense ones."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self.height = matrix.shape[0]
        self.stripes = _cut_stripes(
            matrix.indptr.astype(np.int64),
            matrix.indices.astype(np.int32, copy=False),
            matrix.data.astype(np.float32, copy=False),
            matrix.shape[1],
        )

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        product = np.empty((self.height, dense.shape[1]), np.float32)

        def fill(start: int) -> None:
            width = min(PANEL, dense.shape[1] - start)
            panel = np.zeros((len(dense), PANEL), np.float32)
            panel[:, :width] = dense[:, start : start + width]
            product[:, start : start + width] = _multiply(*self.stripes, panel)[:, :width]

        with ThreadPoolExecutor(available_cores()) as pool:
            list(pool.map(fill, range(0, dense.shape[1], PANEL)))
        return product


def right_singular_vectors(
    matrix: sparse.csr_array, dimensions: int, *, iterations: int, seed: int
) -> np.ndarray:
    """V, with at most `dimensions` columns, the strongest first. `matrix @ V` is U·Σ."""
    width = dimensions + OVERSAMPLING
    if min(matrix.shape) <= 2 * width:
        _, values, vectors = linalg.svd(matrix.toarray(), full_matrices=False)
        rank = np.count_nonzero(values > 1e-5 * values.max(initial=0))
        return np.ascontiguousarray(vectors[: min(dimensions, rank)].T, np.float32)
    forward, backward = StripedMatrix(matrix), StripedMatrix(matrix.T.tocsr())
    sketch = np.random.default_rng(seed).standard_normal((matrix.shape[0], width), np.float32)
    basis = backward @ sketch
    for step in range(iterations):
        # The first basis has met the matrix only once, so its columns are still far apart.
        basis = backward @ (forward @ (_orthonormal(basis) if step else basis))
    basis = _orthonormal(_orthonormal(basis))  # the second pass removes the rounding of the first
    image = forward @ basis
    _, rotation = linalg.eigh((image.T @ image).astype(np.float64), driver="evd")
    return basis @ rotation[:, : -dimensions - 1 : -1].astype(np.float32)


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """A basis of the same columns, by Cholesky QR, which is all matrix products."""
    precise = basis.astype(np.float64)
    gram = precise.T @ precise
    # The ridge keeps the factor defined where the matrix has fewer dimensions than the basis.
    gram[np.diag_indices_from(gram)] *= 1 + 1e-11
    factor = linalg.cholesky(gram, lower=True, check_finite=False).astype(np.float32)
    return linalg.blas.strsm(1.0, factor, basis.T, lower=True, overwrite_b=True).T


@numba.njit(cache=True, nogil=True)
def _cut_stripes(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Order the cells by stripe, then row. Returns each run's start and end, and the cells."""
    height = len(indptr) - 1
    starts = np.zeros((width // STRIPE + 1, height), np.int64)
    for row in range(height):
        for at in range(indptr[row], indptr[row + 1]):
            starts[indices[at] // STRIPE, row] += 1
    total = 0
    for stripe in range(len(starts)):
        for row in range(height):
            total, starts[stripe, row] = total + starts[stripe, row], total
    ends = starts.copy()
    columns, values = np.empty(total, np.uint32), np.empty(total, np.float32)
    for row in range(height):
        for at in range(indptr[row], indptr[row + 1]):
            stripe = indices[at] // STRIPE
            to = ends[stripe, row]
            columns[to], values[to] = indices[at], data[at]
            ends[stripe, row] = to + 1
    return starts, ends, columns, values


@numba.njit(cache=True, nogil=True, fastmath=True)
def _multiply(
    starts: np.ndarray, ends: np.ndarray, columns: np.ndarray, values: np.ndarray, panel: np.ndarray
) -> np.ndarray:
    product = np.zeros((starts.shape[1], PANEL), np.float32)
    for stripe in range(len(starts)):
        for row in range(len(product)):
            at, end = starts[stripe, row], ends[stripe, row]
            # Four cells at a time share the loads and stores of the sums.
            while at + 4 <= end:
                a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
                p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
                for k in range(PANEL):
                    product[row, k] += (
                        p * panel[a, k] + q * panel[b, k] + r * panel[c, k] + s * panel[d, k]
                    )
                at += 4
            while at < end:
                a, p = columns[at], values[at]
                for k in range(PANEL):
                    product[row, k] += p * panel[a, k]
                at += 1
    return product
