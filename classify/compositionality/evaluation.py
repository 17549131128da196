"""Held-out predictions, and how well scores agree with the gold. Scores are from 0 to 100."""

from collections import Counter
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from compoundry.classify.compositionality.features import UNSUPERVISED, Features, select_rows
from compoundry.classify.compositionality.regression import Recipe, fit
from compoundry.classify.compositionality.statistics import coarse_labels, correlate

MAX_LEAVE_ONE_OUT = 1_000  # phrases; its time grows with their cube
FOLDS_BEYOND = 10


class HeldOut(NamedTuple):
    predicted: np.ndarray
    means: np.ndarray  # of each phrase's training scores
    chosen: dict[str, float]  # the share of folds that used each feature
    method: str


def cross_validate(
    recipe: Recipe,
    features: Features,
    gold: np.ndarray,
    groups: Sequence[Hashable],
    folds: int | None = None,
) -> HeldOut:
    """Leave-one-out, unless `folds` is given. Phrases of one group are held out together."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    size = len(numbers)
    count = min(folds or (size if size <= MAX_LEAVE_ONE_OUT else FOLDS_BEYOND), size)
    fold_of = (np.random.default_rng(0).permutation(size) % count)[[numbers[g] for g in groups]]
    predicted, means = np.empty(len(gold)), np.empty(len(gold))

    def hold_out(fold: int) -> list[str]:
        held = fold_of == fold
        regressor = fit(recipe, select_rows(features, ~held), gold[~held])
        predicted[held] = regressor.predict(select_rows(features, held))
        means[held] = gold[~held].mean()
        return regressor.scaler.features

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        uses = Counter(name for names in pool.map(hold_out, range(count)) for name in names)
    method = "by leave-one-out" if count == size else f"by {count}-fold cross-validation"
    return HeldOut(predicted, means, {name: n / count for name, n in uses.most_common()}, method)


class Agreement(NamedTuple):
    """Each baseline is what predicting the training mean gets."""

    scored: int
    spearman: float | None
    p_value: float | None
    mean_absolute_error: float
    baseline_error: float
    coarse_accuracy: float
    baseline_coarse_accuracy: float


def agreement(
    predicted: np.ndarray,
    means: np.ndarray,
    gold: np.ndarray,
    cuts: tuple[float, float],
    *,
    unit: float = 1,
) -> Agreement:
    """Errors are multiplied by `unit`."""
    correlation, labels = correlate("", predicted, gold), coarse_labels(gold, cuts)
    errors = (float(np.abs(guess - gold).mean() * unit) for guess in (predicted, means))
    hits = (float(np.mean(coarse_labels(guess, cuts) == labels)) for guess in (predicted, means))
    return Agreement(len(gold), correlation.spearman, correlation.p_value, *errors, *hits)


def reference_rankings(features: Features, gold: np.ndarray) -> dict[str, float | None]:
    """Spearman's rho of rankings that use no gold. Phrases without a value tie for last place."""
    names = {"frequency": "frequency", "endocentricity": "sum_endoc", UNSUPERVISED: UNSUPERVISED}
    return {
        name: correlate(name, np.nan_to_num(features[feature], nan=-2), gold).spearman
        for name, feature in names.items()
    }
