"""Scores of predicted labels, and the significance of a difference between two methods."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Scores(NamedTuple):
    """Shares from 0 to 1. The arrays follow `labels`: all that are gold or predicted, sorted."""

    accuracy: float
    macro_f1: float
    weighted_f1: float
    labels: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    support: np.ndarray
    confusion: np.ndarray  # (gold, predicted) counts


def score(gold: ArrayLike, predicted: ArrayLike) -> Scores:
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    labels, codes = np.unique(np.concatenate([gold, predicted]), return_inverse=True)
    truth, guess = np.split(codes, [np.size(gold)])
    precision, recall, f1, support = precision_recall_fscore_support(truth, guess, zero_division=0)
    return Scores(
        float(np.mean(truth == guess)),
        float(f1.mean()),
        float(np.average(f1, weights=support)),
        labels,
        precision,
        recall,
        f1,
        support.astype(np.int64),
        confusion_matrix(truth, guess) if len(labels) > 1 else np.array([[len(truth)]]),
    )


def paired_t_test(first: ArrayLike, second: ArrayLike) -> float:
    """The two-tailed p-value for two methods' scores on the same folds."""
    from scipy.stats import ttest_1samp

    differences = np.subtract(first, second)
    if len(differences) < 2:
        raise ValueError("A paired t-test needs scores from two or more folds.")
    if np.ptp(differences) < 1e-12:  # With no spread, t is 0/0 or infinite.
        return float(abs(differences[0]) < 1e-12)
    return float(ttest_1samp(differences, 0).pvalue)
