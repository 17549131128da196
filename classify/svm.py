"""One-against-all support vector machines on precomputed Gram matrices, fitted by LIBSVM."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from compoundry.formats.errors import CompoundryError
from compoundry.kernels.threads import for_row_blocks, map_threads

_CACHE_MEGABYTES = 400


class Svm(NamedTuple):
    classes: np.ndarray
    coefficients: np.ndarray  # (classes, training items); 0 except for support vectors
    intercepts: np.ndarray

    def decisions(self, gram: np.ndarray) -> np.ndarray:
        """From a Gram matrix of shape (items, training items) to scores of (items, classes)."""
        return gram @ self.coefficients.T + self.intercepts

    def predict(self, gram: np.ndarray) -> np.ndarray:
        return self.classes[self.decisions(gram).argmax(axis=1)]


def submatrix(gram: np.ndarray, rows: np.ndarray, columns: np.ndarray, dtype: type) -> np.ndarray:
    """`gram[rows][:, columns]` as `dtype`, with no other large array made on the way."""
    part: np.ndarray = np.empty((len(rows), len(columns)), dtype)

    def copy(start: int, stop: int) -> None:
        part[start:stop] = gram[rows[start:stop]].take(columns, axis=1)
        if not np.isfinite(part[start:stop]).all():
            raise ValueError("The Gram matrix holds NaN or infinity.")

    for_row_blocks(copy, len(rows), size=256)
    return part


def training_classes(labels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each item's index among them."""
    classes, codes = np.unique(np.asarray(labels), return_inverse=True)
    if len(classes) < 2:
        found = f"only {classes[0]}" if len(classes) else "none"
        raise CompoundryError(
            f"Training needs at least two labels, but the training compounds have {found}. "
            "Add compounds with other labels, in every fold."
        )
    return classes, codes


def fit_svm(gram: np.ndarray, labels: ArrayLike, *, cost: float = 1.0) -> Svm:
    """Fit one machine for each label. `gram` has shape (items, items)."""
    # Imported here because it takes a second, and prediction doesn't need it.
    from sklearn import config_context
    from sklearn.svm import SVC

    classes, codes = training_classes(labels)
    gram = np.ascontiguousarray(gram, dtype=np.float64)
    if gram.shape != (len(codes), len(codes)):
        raise ValueError(f"There are {len(codes)} labels for a Gram matrix of shape {gram.shape}.")
    if not np.isfinite(gram.sum()):
        raise ValueError("The Gram matrix holds NaN or infinity.")
    coefficients, intercepts = np.zeros((len(classes), len(codes))), np.zeros(len(classes))

    def fit(code: int) -> None:
        machine = SVC(C=cost, kernel="precomputed", cache_size=_CACHE_MEGABYTES, random_state=0)
        with config_context(assume_finite=True):
            machine.fit(gram, codes == code)
        coefficients[code, machine.support_] = machine.dual_coef_[0]
        intercepts[code] = machine.intercept_[0]

    map_threads(fit, range(len(classes)))
    return Svm(classes, coefficients, intercepts)
