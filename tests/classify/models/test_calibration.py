import numpy as np
import pytest
from scipy.special import softmax

from compoundry.classify.models.calibration import (
    calibration_error,
    fit_scale,
    held_out_confidence,
)
from compoundry.classify.validation import UNTRAINED, Choice, Outcome

CLASSES = np.array(["a", "b", "c"])


def drawn_with_scale(scale, count=4000):
    random = np.random.default_rng(0)
    decisions = random.normal(size=(count, 3))
    return decisions, CLASSES[(scale * decisions + random.gumbel(size=(count, 3))).argmax(axis=1)]


@pytest.mark.parametrize("scale", [0.5, 3])
def test_the_true_scale_is_recovered(scale):
    decisions, gold = drawn_with_scale(scale)
    assert fit_scale(decisions, CLASSES, gold) == pytest.approx(scale, rel=0.07)


def test_a_label_missing_from_an_inner_fold_does_not_flatten_the_scale():
    decisions, gold = drawn_with_scale(3)
    decisions[np.flatnonzero(gold == "c")[:5], 2] = UNTRAINED
    assert fit_scale(decisions, CLASSES, gold) == pytest.approx(3, rel=0.1)


def test_a_few_right_answers_give_no_certainty():
    decisions = np.tile(np.eye(3), (3, 1))
    scale = fit_scale(decisions, CLASSES, np.tile(CLASSES, 3))
    assert softmax(scale * decisions[0]).max() == pytest.approx(10 / 12, abs=0.001)


def test_calibration_error_weights_each_bin_by_its_items():
    confidence, right = np.array([0.92, 0.98, 1.0, 0.45]), np.array([True, False, True, True])
    assert calibration_error(confidence, right) == pytest.approx((0.9 + 0.55) / 4)


def test_a_folds_confidence_does_not_depend_on_its_own_labels():
    decisions, gold = drawn_with_scale(2, 200)
    folds = np.arange(200) % 2
    choices = [Choice("", 1, 0, decisions[folds != fold]) for fold in (0, 1)]
    outcome = Outcome(np.arange(200), gold, folds, CLASSES, decisions, choices)
    relabelled = outcome._replace(gold=np.where(folds == 0, np.roll(gold, 2), gold))
    before, after = held_out_confidence(outcome), held_out_confidence(relabelled)
    assert np.array_equal(before[::2], after[::2])
    assert after[1::2].mean() < before[1::2].mean()
