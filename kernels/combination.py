"""Kernels made from other kernels' Gram matrices. Results keep the precision of their input."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from compoundry.kernels.threads import for_row_blocks

PARTS = {"both": (0, 1), "modifier": (0,), "head": (1,)}


def _as_gram(gram: ArrayLike) -> np.ndarray:
    gram = np.asarray(gram)
    if gram.ndim != 2:
        raise ValueError(f"A Gram matrix must be 2-D, but this one's shape is {gram.shape}.")
    return gram if gram.dtype.kind == "f" else gram.astype(np.float64)


def _as_pairs(pairs: ArrayLike, words: int) -> np.ndarray:
    pairs = np.asarray(pairs)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise ValueError("Pairs must be integers of shape (n, 2): the modifier, then the head.")
    if pairs.size and not 0 <= pairs.min() <= pairs.max() < words:
        raise ValueError(f"A pair names a word outside the Gram matrix's {words}.")
    return pairs


def pair_kernel(
    word_gram: ArrayLike, rows: ArrayLike, columns: ArrayLike | None = None, *, part: str = "both"
) -> np.ndarray:
    """k((m, h), (m', h')) = (k(m, m') + k(h, h')) / 2, or with `part` one of the two alone.

    `rows` and `columns` hold (modifier, head) indices into the rows and the columns of `word_gram`,
    so each distinct word is compared once, however many pairs it is in.
    """
    if part not in PARTS:
        raise ValueError(f"Unknown part {part!r}. Choose from {', '.join(PARTS)}.")
    words = _as_gram(word_gram)
    left = _as_pairs(rows, words.shape[0])
    right = _as_pairs(rows if columns is None else columns, words.shape[1])
    gram = np.zeros((len(left), len(right)), words.dtype)

    def fill(start: int, stop: int) -> None:
        for side in PARTS[part]:
            gram[start:stop] += words[left[start:stop, side]].take(right[:, side], axis=1)
        gram[start:stop] /= len(PARTS[part])

    for_row_blocks(fill, len(gram))
    return gram


def rbf_form(
    gram: ArrayLike,
    *,
    beta: float = 1.0,
    row_norms: ArrayLike | None = None,
    column_norms: ArrayLike | None = None,
) -> np.ndarray:
    """exp(-beta d(x, y)), where d(x, y) = k(x, x) + k(y, y) - 2 k(x, y).

    d is the squared distance behind the linear kernel: on `l2_kernel` this gives the Gaussian
    kernel, and on `unit_kernel` the Jensen-Shannon RBF kernel. The norms are k(x, x) for the rows
    and k(y, y) for the columns. Leave both out when `gram` compares a set with itself.
    """
    linear = _as_gram(gram)
    if not beta > 0:
        raise ValueError(f"beta must be positive, not {beta}.")
    if row_norms is None and column_norms is None and linear.shape[0] == linear.shape[1]:
        row_norms = column_norms = linear.diagonal()
    if row_norms is None or column_norms is None:
        raise ValueError("Give row_norms and column_norms to compare two different sets.")
    rows = np.broadcast_to(np.asarray(row_norms, linear.dtype), linear.shape[0])
    columns = np.broadcast_to(np.asarray(column_norms, linear.dtype), linear.shape[1])
    result = np.empty(linear.shape, linear.dtype)

    def fill(start: int, stop: int) -> None:
        distances = rows[start:stop, None] + columns - 2 * linear[start:stop]
        np.exp(-float(beta) * np.maximum(distances, 0), out=result[start:stop])

    for_row_blocks(fill, len(result))
    return result


def mean_kernel(grams: Iterable[ArrayLike], weights: Iterable[float] | None = None) -> np.ndarray:
    """The weighted mean. Given a generator, it holds one term at a time."""
    total, weight_sum = None, 0.0
    shares = repeat(1.0) if weights is None else map(float, weights)
    for term, weight in zip(map(_as_gram, grams), shares, strict=weights is not None):
        if not weight >= 0:
            raise ValueError(f"Kernel weights can't be negative, but one is {weight}.")
        if total is None:
            total = np.zeros(term.shape, term.dtype)
        if term.shape != total.shape:
            raise ValueError(f"Can't add Gram matrices of shapes {total.shape} and {term.shape}.")
        for start in range(0, len(term), 64):
            total[start : start + 64] += weight * term[start : start + 64]
        weight_sum += weight
    if total is None or weight_sum == 0:
        raise ValueError("A mean needs at least one kernel with a positive weight.")
    total /= weight_sum
    return total


def alignment_weights(
    grams: Sequence[np.ndarray], labels: ArrayLike, rows: ArrayLike | None = None
) -> np.ndarray:
    """The non-negative weights, summing to 1, whose mixture best matches the labels.

    This is the first stage of Cortes, Mohri and Rostamizadeh (2010): it maximises the centred
    alignment with the kernel that is 1 for two items of the same label and 0 otherwise. `rows`
    picks the training items out of the Gram matrices, and `labels` are those items' labels.
    """
    from scipy.optimize import nnls

    codes = np.unique(np.asarray(labels), return_inverse=True)[1]
    items = np.arange(len(grams[0])) if rows is None else np.asarray(rows)
    if len(items) != len(codes):
        raise ValueError(f"There are {len(codes)} labels for {len(items)} items.")
    count = len(items)
    products = np.zeros((len(grams) + 1, len(grams) + 1))
    row_sums = np.zeros((len(grams) + 1, count))
    for start in range(0, count, 64):
        block = slice(start, start + 64)
        same_label = codes[block, None] == codes
        stack = np.array([*(g[items[block]].take(items, axis=1) for g in grams), same_label], float)
        row_sums[:, block] = stack.sum(axis=2)
        flat = stack.reshape(len(stack), -1)
        products += flat @ flat.T
    # The inner products of the centred matrices, without making those matrices.
    totals = row_sums.sum(axis=1)
    products += np.outer(totals, totals) / count**2 - 2 * row_sums @ row_sums.T / count

    # Minimising w'Mw - 2w'a is a least-squares problem in the square root of M.
    values, vectors = np.linalg.eigh(products[:-1, :-1])
    kept = values > 1e-10 * max(values.max(), 1)
    roots, basis = np.sqrt(values[kept]), vectors[:, kept].T
    weights = np.zeros(len(grams))
    if kept.any():
        weights = nnls(roots[:, None] * basis, basis @ products[:-1, -1] / roots)[0]
    return weights / weights.sum() if weights.any() else np.full(len(grams), 1 / len(grams))
