import pytest
from scipy.stats import ttest_rel

from compoundry.classify.metrics import paired_t_test, score


def test_scores_of_a_worked_case():
    scores = score(list("aaabbc"), list("aabbdb"))
    assert scores.labels.tolist() == list("abcd")
    assert scores.accuracy == 0.5
    assert scores.precision.tolist() == pytest.approx([1, 1 / 3, 0, 0])
    assert scores.recall.tolist() == pytest.approx([2 / 3, 0.5, 0, 0])
    assert scores.macro_f1 == pytest.approx((0.8 + 0.4) / 4)
    assert scores.weighted_f1 == pytest.approx((3 * 0.8 + 2 * 0.4) / 6)
    assert scores.support.tolist() == [3, 2, 1, 0]
    assert scores.confusion.tolist() == [[2, 1, 0, 0], [0, 1, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0]]


def test_one_label():
    assert score(["a"], ["a"])[:3] == (1, 1, 1)


def test_the_t_test_is_paired_and_two_tailed():
    first, second = [0.6, 0.7, 0.5, 0.65, 0.55], [0.58, 0.69, 0.47, 0.66, 0.52]
    assert paired_t_test(first, second) == pytest.approx(ttest_rel(first, second).pvalue)
    assert paired_t_test(second, first) == paired_t_test(first, second)


def test_differences_without_spread():
    assert paired_t_test([0.5, 0.6], [0.5, 0.6]) == 1
    assert paired_t_test([0.6, 0.7], [0.5, 0.6]) == 0
