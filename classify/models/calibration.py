"""From decision values to probabilities, by temperature scaling.

One positive scale serves all labels, so the most probable label is always the SVM's own choice.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from compoundry.classify.validation import UNTRAINED, Outcome

SCALE_RANGE = (0.01, 100.0)
CALIBRATION_BINS = 10


def fit_scale(decisions: np.ndarray, classes: np.ndarray, gold: np.ndarray) -> float:
    """The scale under which the `gold` labels of held-out decision values are most likely."""
    trained = np.abs(decisions) < abs(UNTRAINED)
    limit = np.abs(decisions).max(initial=1, where=trained)
    decisions = decisions.clip(-limit, limit)
    # Platt's prior: getting n items right is not proof of never being wrong.
    targets = (len(gold) * (gold[:, None] == classes) + 1) / (len(gold) + len(classes))

    def loss(log_scale: float) -> float:
        return -np.sum(targets * log_softmax(np.exp(log_scale) * decisions, axis=1))

    return float(np.exp(minimize_scalar(loss, bounds=np.log(SCALE_RANGE)).x))


def held_out_confidence(outcome: Outcome) -> np.ndarray:
    """The probability of each cross-validated prediction, calibrated inside its training folds."""
    confidence = np.empty(len(outcome.gold))
    for fold, choice in zip(np.unique(outcome.folds), outcome.choices, strict=True):
        held = outcome.folds == fold
        trained_on = outcome.gold[~held]
        scale = fit_scale(choice.decisions, np.unique(trained_on), trained_on)
        confidence[held] = softmax(scale * outcome.decisions[held], axis=1).max(axis=1)
    return confidence


def calibration_error(
    confidence: np.ndarray, right: np.ndarray, *, bins: int = CALIBRATION_BINS
) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    numbers = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(numbers, confidence - right)).sum() / len(right))
