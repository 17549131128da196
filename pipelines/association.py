"""How much more often two words meet than chance would have it."""

import numpy as np
from numpy.typing import ArrayLike


def log_likelihood_ratio(
    joint: ArrayLike, first: ArrayLike, second: ArrayLike, total: ArrayLike
) -> np.ndarray:
    """Dunning's G², from the counts of the pair, of each word, and of all pairs."""
    joint, first, second, total = (np.asarray(x, float) for x in (joint, first, second, total))
    cells = [
        (joint, first, second),
        (first - joint, first, total - second),
        (second - joint, total - first, second),
        (total - first - second + joint, total - first, total - second),
    ]
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = [
            np.where(seen > 0, seen * np.log(seen * total / (row * column)), 0.0)
            for seen, row, column in cells
        ]
    return np.maximum(2 * np.sum(terms, axis=0), 0.0)


def pointwise_mutual_information(
    joint: ArrayLike, first: ArrayLike, second: ArrayLike, total: ArrayLike
) -> np.ndarray:
    """In bits, from the same counts."""
    return np.log2(np.asarray(joint, float) * np.asarray(total) / first / second)
