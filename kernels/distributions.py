"""Linear kernels on rows of counts, in the style of scikit-learn's pairwise functions.

Each takes X of shape (n, features) and Y of shape (m, features), dense or sparse, and returns an
array of shape (n, m). Y defaults to X. Rows are normalised first, so raw counts will do. An empty
row gives 0, even with itself. Values are within 1e-5 of the exact ones.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from compoundry.kernels import measures

Matrix: TypeAlias = Any  # an array-like, or any SciPy sparse matrix or array

# The sparse loop costs about this many times more for each pair of values than the dense one.
_SPARSE_COST = {measures.PRODUCT: 30, measures.MINIMUM: 10, measures.ENTROPY: 3}


def jsd_kernel(X: Matrix, Y: Matrix | None = None) -> np.ndarray:
    """The Jensen-Shannon linear kernel, on rows scaled to sum to 1. k(p, p) is 2.

    k(p, q) = -sum(p log2(p / (p + q)) + q log2(q / (p + q)))
    """
    gram = unit_kernel(X, Y, measure="jsd")
    gram *= 2
    return gram


def l2_kernel(X: Matrix, Y: Matrix | None = None) -> np.ndarray:
    """k(x, y) = sum(x y), on rows scaled to unit Euclidean length. Values may be negative."""
    return unit_kernel(X, Y, measure="l2")


def hellinger_kernel(X: Matrix, Y: Matrix | None = None) -> np.ndarray:
    """k(p, q) = sum(sqrt(p q)), on rows scaled to sum to 1."""
    return unit_kernel(X, Y, measure="hellinger")


def l1_kernel(X: Matrix, Y: Matrix | None = None) -> np.ndarray:
    """k(p, q) = sum(min(p, q)) = 1 - sum(|p - q|) / 2, on rows scaled to sum to 1."""
    return unit_kernel(X, Y, measure="l1")


def unit_kernel(
    X: Matrix, Y: Matrix | None = None, *, measure: str = "jsd", dtype: DTypeLike = np.float64
) -> np.ndarray:
    """The kernel that `measure` names, scaled so that k(x, x) is 1 for a row that isn't empty."""
    measures.check_measure(measure)
    sides = [_normalized(X, "X", measure)]
    if Y is not None and Y is not X:
        sides.append(_normalized(Y, "Y", measure))
    left, right = sides[0], sides[-1]
    if left.shape[1] != right.shape[1]:
        raise ValueError(f"X has {left.shape[1]} columns but Y has {right.shape[1]}.")
    gram = np.zeros((left.shape[0], right.shape[0]), dtype)
    if gram.size == 0:
        return gram
    term = measures.TERMS[measure]
    shared = _nonzeros(left, axis=0).astype(np.float64) @ _nonzeros(right, axis=0)
    if shared * _SPARSE_COST[term] > gram.size * left.shape[1]:
        _compare_dense(gram, sides, term)
    else:
        _compare_sparse(gram, sides, term)
    if len(sides) == 1:
        measures.mirror(gram, _nonzeros(left, axis=1) > 0)
    return gram


def _compare_dense(gram: np.ndarray, sides: list[Matrix], term: int) -> None:
    sides = [side.toarray() if sparse.issparse(side) else side for side in sides]
    if term == measures.PRODUCT:
        sides = [side.astype(gram.dtype, copy=False) for side in sides]
        np.matmul(sides[0], sides[-1].T, out=gram)
    else:
        measures.fill_dense(gram, sides[0], sides[1] if len(sides) == 2 else None, term)


def _compare_sparse(gram: np.ndarray, sides: list[Matrix], term: int) -> None:
    rows = [sparse.csr_array(side, dtype=np.float32) for side in sides]
    columns = (sparse.vstack(rows, format="csr") if len(rows) == 2 else rows[0]).tocsc()
    split = len(gram) if len(sides) == 2 else 0
    measures.add_sparse(gram, columns.indptr, columns.indices, columns.data, term, split=split)


def _nonzeros(matrix: Matrix, *, axis: int) -> np.ndarray:
    if not sparse.issparse(matrix):
        return np.count_nonzero(matrix, axis=axis)
    return np.diff(matrix.indptr) if axis else np.bincount(matrix.indices, None, matrix.shape[1])


def _normalized(matrix: Matrix, name: str, measure: str) -> Matrix:
    """A checked float64 copy, dense or CSR, with rows scaled as the measure needs."""
    if not sparse.issparse(matrix):
        matrix = np.asarray(matrix)
    if matrix.ndim != 2:
        raise ValueError(f"{name} must be 2-D, one row an item, but its shape is {matrix.shape}.")
    if np.iscomplexobj(matrix):
        raise ValueError(f"{name} holds complex numbers.")
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        matrix.check_format()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        values = matrix.data
    else:
        matrix = values = matrix.astype(np.float64)
    if not np.isfinite(values).all():
        raise ValueError(f"{name} holds NaN or infinity.")
    if measure != "l2" and (values < 0).any():
        raise ValueError(f"{name} holds negative values, but the {measure} kernel takes counts.")
    norms = np.sqrt((matrix**2).sum(axis=1)) if measure == "l2" else matrix.sum(axis=1)
    norms[norms == 0] = 1
    values /= np.repeat(norms, np.diff(matrix.indptr)) if values.ndim == 1 else norms[:, None]
    if measure == "hellinger":
        np.sqrt(values, out=values)
    return matrix
