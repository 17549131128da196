"""Support vector regression from features to scores of 0 to 100."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from compoundry.classify.compositionality.features import (
    UNSUPERVISED,
    Features,
    model_input,
    trust,
)
from compoundry.classify.compositionality.statistics import rank_correlations

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Recipe:
    description: str
    candidates: Sequence[str] | None  # None for every feature but the unsupervised score
    select: bool = True  # keep only those that correlate significantly with the training scores
    temper: bool = True  # draw what is measured on few occurrences towards the mean
    corrects: bool = False  # fit only what a line through the unsupervised score leaves over
    degree: int = 0  # of a polynomial kernel; 0 for the RBF kernel
    cost: float = 20
    epsilon: float = 10


RECIPES = {
    # A short list cannot learn the unsupervised score's weights, so it only corrects that score.
    "default": Recipe("the unsupervised score, corrected by SVR", None, corrects=True, cost=3),
    "significant": Recipe("SVR on all significant features", None),
    "paper": Recipe(
        "the paper's degree-7 SVR on LEFT-ENDOC and RIGHT-ENDOC",
        ["left_endoc", "right_endoc"],
        select=False,
        temper=False,
        degree=7,
        cost=1,
        epsilon=0.1,
    ),
}


def _columns(features: Features, names: Sequence[str]) -> np.ndarray:
    return np.column_stack([model_input(features, name) for name in names])


@dataclass(frozen=True)
class Scaler:
    """Standard scores, in which a missing value is the training mean."""

    features: list[str]
    centres: np.ndarray
    factors: np.ndarray
    temper: bool

    @classmethod
    def fit(cls, features: Features, names: list[str], temper: bool) -> "Scaler":
        values = np.ma.masked_invalid(_columns(features, names))
        factors = 1 / np.ma.masked_less(values.std(axis=0), 1e-9)
        return cls(names, values.mean(axis=0).filled(0), factors.filled(0), temper)

    def points(self, features: Features) -> np.ndarray:
        points = np.nan_to_num((_columns(features, self.features) - self.centres) * self.factors)
        if self.temper:
            points *= np.column_stack([trust(features, name) for name in self.features])
        return points


def _kernel(first: np.ndarray, second: np.ndarray, degree: int) -> np.ndarray:
    """With LIBSVM's default gamma, which is one over the number of features."""
    gamma, dots = 1 / first.shape[1], first @ second.T
    if degree:
        return (gamma * dots) ** degree
    return np.exp(gamma * (2 * dots - (first**2).sum(axis=1)[:, None] - (second**2).sum(axis=1)))


@dataclass(frozen=True)
class Regressor:
    scaler: Scaler
    degree: int
    support: np.ndarray
    weights: np.ndarray
    intercept: float
    slope: float  # of the unsupervised score

    def predict(self, features: Features) -> np.ndarray:
        points = self.scaler.points(features)
        batches = np.array_split(points, len(points) * len(self.support) // 10**7 + 1)
        sums = [_kernel(batch, self.support, self.degree) @ self.weights for batch in batches]
        return np.clip(
            np.concatenate(sums) + self.intercept + self.slope * features[UNSUPERVISED], 0, 100
        )


def _chosen(recipe: Recipe, features: Features, gold: np.ndarray) -> list[str]:
    everything = [name for name in features if name != UNSUPERVISED]
    names = [name for name in recipe.candidates or everything if name in features]
    if not recipe.select:
        return names
    _, p_values = rank_correlations(_columns(features, names), gold)
    # With nothing significant, there is still the score that needs no gold.
    return [n for n, p in zip(names, p_values, strict=True) if p < SIGNIFICANCE] or [UNSUPERVISED]


def fit(recipe: Recipe, features: Features, gold: np.ndarray) -> Regressor:
    """Everything that is chosen with the scores is chosen here, and so inside any fold."""
    from sklearn.svm import SVR

    scaler = Scaler.fit(features, _chosen(recipe, features, gold), recipe.temper)
    prior = features[UNSUPERVISED]
    slope = float(np.polyfit(prior, gold, 1)[0]) if recipe.corrects and prior.std() > 1e-6 else 0.0
    machine = SVR(
        kernel="poly" if recipe.degree else "rbf",
        degree=recipe.degree,
        gamma="auto",
        C=recipe.cost,
        epsilon=recipe.epsilon,
    ).fit(scaler.points(features), gold - slope * prior)
    weights, intercept = machine.dual_coef_[0], float(machine.intercept_[0])
    return Regressor(scaler, recipe.degree, machine.support_vectors_, weights, intercept, slope)
