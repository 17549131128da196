"""Correlations with gold scores, and DiSCo's measures. Missing values are NaN."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import stats

from compoundry.formats.phrases import COARSE_LABELS

MIN_PAIRS = 3


class Correlation(NamedTuple):
    feature: str
    spearman: float | None  # None where either side is constant
    p_value: float | None
    phrases: int  # those that have the feature

    @property
    def stars(self) -> str:
        """The paper's marks: * for p < 0.05, and ** for p < 0.01."""
        return "" if self.p_value is None else "*" * sum(self.p_value < p for p in (0.05, 0.01))


def correlate(name: str, values: np.ndarray, gold: np.ndarray) -> Correlation:
    """Over the phrases that have both."""
    known = ~(np.isnan(values) | np.isnan(gold))
    values, gold = values[known], gold[known]
    if len(gold) < MIN_PAIRS or not (np.ptp(values) and np.ptp(gold)):
        return Correlation(name, None, None, len(gold))
    result = stats.spearmanr(values, gold)
    return Correlation(name, float(result.statistic), float(result.pvalue), len(gold))


def correlation_table(features: Mapping[str, np.ndarray], gold: np.ndarray) -> list[Correlation]:
    return [correlate(name, values, gold) for name, values in features.items()]


def coarse_cuts(scores: np.ndarray) -> tuple[float, float]:
    """The mean, minus and plus the mean deviation."""
    mean = float(scores.mean())
    deviation = float(np.abs(scores - mean).mean())
    return mean - deviation, mean + deviation


def coarse_labels(scores: np.ndarray, cuts: tuple[float, float]) -> np.ndarray:
    return np.array(COARSE_LABELS)[(scores >= cuts[0]).astype(int) + (scores > cuts[1])]
