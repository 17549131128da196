"""Correlations with gold scores, and DiSCo's measures. Missing values are NaN."""

from typing import NamedTuple

import numpy as np
from scipy import special, stats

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


def rank_correlations(values: np.ndarray, gold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Spearman's rho of each column with `gold`, over the rows that have both, and its p-value."""
    known = ~(np.isnan(values) | np.isnan(gold)[:, None])
    sizes = known.sum(axis=0)
    x, y = (
        (stats.rankdata(np.where(known, side, np.inf), axis=0) - (sizes + 1) / 2) * known
        for side in (values, gold[:, None])
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        rho = (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0))
        rho = np.where(sizes >= MIN_PAIRS, rho.clip(-1, 1), np.nan)
        t = np.abs(rho) * np.sqrt((sizes - 2) / (1 - rho**2))
    return rho, 2 * special.stdtr(sizes - 2, -t)


def correlate(name: str, values: np.ndarray, gold: np.ndarray) -> Correlation:
    (rho,), (p_value,) = rank_correlations(values[:, None], gold)
    phrases = int(np.count_nonzero(~np.isnan(values + gold)))
    if np.isnan(rho):
        return Correlation(name, None, None, phrases)
    return Correlation(name, float(rho), float(p_value), phrases)


def coarse_cuts(scores: np.ndarray) -> tuple[float, float]:
    """The mean, minus and plus the mean deviation."""
    mean = float(scores.mean())
    deviation = float(np.abs(scores - mean).mean())
    return mean - deviation, mean + deviation


def coarse_labels(scores: np.ndarray, cuts: tuple[float, float]) -> np.ndarray:
    return np.array(COARSE_LABELS)[(scores >= cuts[0]).astype(int) + (scores > cuts[1])]
