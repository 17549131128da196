"""Nested cross-validation and fixed test sets. Nothing is chosen with a test item's label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from compoundry.classify.smo import held_out_decisions
from compoundry.classify.svm import fit_svm, submatrix, training_classes
from compoundry.formats.errors import CompoundryError
from compoundry.kernels.threads import map_threads

PAPER_COSTS = (2.0**-4, 1.0, 2.0**4, 2.0**8, 2.0**12)
DEFAULT_COSTS = (0.25, 0.5, 1.0, 2.0, 4.0, 16.0)
OUTER_FOLDS = 5
RARE_LABEL_ITEMS = 10
# (most training items, inner folds): large sets give a steady estimate from fewer folds.
INNER_FOLDS = ((2_500, 10), (6_000, 5), (np.inf, 3))
# The decision value of a label that no training item has.
UNTRAINED = -100.0

# A Gram matrix over all the items, or a function from the training items' indices to one.
Candidate: TypeAlias = np.ndarray | Callable[[np.ndarray], np.ndarray]
Candidates: TypeAlias = np.ndarray | Mapping[str, Candidate]


@dataclass(frozen=True)
class Search:
    """How C and the kernel are chosen."""

    costs: Sequence[float] = DEFAULT_COSTS
    inner_folds: int | None = None  # by the size of the training set
    seed: int = 0

    def __post_init__(self) -> None:
        if not len(self.costs) or not all(0 < cost < np.inf for cost in self.costs):
            raise CompoundryError(f"Every cost C must be a positive number: got {self.costs}.")
        if self.inner_folds is not None and self.inner_folds < 2:
            raise CompoundryError(
                f"Choosing C needs 2 or more inner folds, not {self.inner_folds}."
            )


DEFAULT_SEARCH = Search()


class Choice(NamedTuple):
    candidate: str
    cost: float
    accuracy: float
    # For the validation items, or else for each training item while it was held out. The columns
    # are the sorted training labels.
    decisions: np.ndarray


class Outcome(NamedTuple):
    """One row for each item that was tested."""

    items: np.ndarray
    gold: np.ndarray
    folds: np.ndarray
    classes: np.ndarray
    decisions: np.ndarray  # (items, classes)
    choices: list[Choice]  # one for each fold, in order

    @property
    def predicted(self) -> np.ndarray:
        return self.classes[self.decisions.argmax(axis=1)]

    @property
    def margins(self) -> np.ndarray:
        """How far the predicted label is ahead of the next."""
        ranked = np.sort(self.decisions, axis=1)
        return ranked[:, -1] - ranked[:, -2]


def common_labels(labels: ArrayLike, *, rare: int = RARE_LABEL_ITEMS) -> np.ndarray:
    """A mask of the items whose label has more than `rare` items."""
    _, codes, counts = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    return counts[codes] > rare


def stratified_folds(labels: ArrayLike, count: int = OUTER_FOLDS, *, seed: int = 0) -> np.ndarray:
    """Each item's fold. Every label is dealt out evenly, however few items it has."""
    labels = np.asarray(labels)
    order = np.lexsort([np.random.default_rng(seed).permutation(len(labels)), labels])
    folds = np.empty(len(labels), np.int64)
    folds[order] = np.arange(len(labels)) % count
    return folds


def _named(candidates: Candidates) -> Mapping[str, Candidate]:
    return candidates if isinstance(candidates, Mapping) else {"": candidates}


def _gram_of(candidate: Candidate, train: np.ndarray, count: int) -> np.ndarray:
    gram = candidate(train) if callable(candidate) else candidate
    if gram.shape != (count, count):
        raise ValueError(f"There are {count} labels for a Gram matrix of shape {gram.shape}.")
    return gram


def _trial_decisions(
    gram: np.ndarray,
    items: np.ndarray,
    codes: np.ndarray,
    trials: list[np.ndarray],
    class_count: int,
    costs: np.ndarray,
) -> np.ndarray:
    """Hold out each mask of `trials` in turn. The shape is (costs, items, classes)."""
    shared = submatrix(gram, items, items, np.float32)
    diagonal = gram.diagonal()[items].astype(np.float64)
    decisions = np.full((len(costs), len(items), class_count), UNTRAINED)

    def run(task: tuple[np.ndarray, int]) -> None:
        held, code = task
        members = codes == code
        if members[~held].all():
            decisions[:, held, code] = -UNTRAINED
        elif members[~held].any():
            decisions[:, held, code] = held_out_decisions(shared, diagonal, members, held, costs)

    map_threads(run, product(trials, range(class_count)))
    return decisions


def choose(
    candidates: Candidates,
    labels: ArrayLike,
    *,
    train: ArrayLike,
    validation: ArrayLike | None = None,
    search: Search = DEFAULT_SEARCH,
) -> Choice:
    """The most accurate candidate and C, on `validation` or else across folds of `train`.

    Ties go to the earlier candidate, then to the smaller C.
    """
    labels, train = np.asarray(labels), np.asarray(train)
    classes, codes = training_classes(labels[train])
    if validation is None:
        count = search.inner_folds or next(n for most, n in INNER_FOLDS if len(train) <= most)
        folds = stratified_folds(codes, count, seed=search.seed)
        items, trials = train, [folds == fold for fold in np.unique(folds)]
    else:
        items = np.concatenate([train, np.asarray(validation, dtype=train.dtype)])
        if len(items) == len(train):
            raise CompoundryError("The validation set is empty. Add compounds, or leave it out.")
        codes = np.pad(codes, (0, len(items) - len(train)), constant_values=-1)
        trials = [codes < 0]
    costs, scored = np.unique(search.costs), np.any(trials, axis=0)

    def best_cost(name: str, candidate: Candidate) -> Choice:
        gram = _gram_of(candidate, train, len(labels))
        decisions = _trial_decisions(gram, items, codes, trials, len(classes), costs)
        right = classes[decisions.argmax(axis=2)] == labels[items]
        accuracies = np.column_stack([right[:, held].mean(axis=1) for held in trials]).mean(axis=1)
        best = accuracies.argmax()
        return Choice(name, float(costs[best]), float(accuracies[best]), decisions[best, scored])

    choices = (best_cost(name, candidate) for name, candidate in _named(candidates).items())
    return max(choices, key=lambda choice: choice.accuracy)


def hold_out(
    candidates: Candidates,
    labels: ArrayLike,
    *,
    train: ArrayLike,
    test: ArrayLike,
    validation: ArrayLike | None = None,
    search: Search = DEFAULT_SEARCH,
) -> Outcome:
    """Choose, fit on `train`, and predict `test`. All three sets are indices into `labels`."""
    labels, train, test = np.asarray(labels), np.asarray(train), np.asarray(test)
    choice = choose(candidates, labels, train=train, validation=validation, search=search)
    gram = _gram_of(_named(candidates)[choice.candidate], train, len(labels))
    svm = fit_svm(submatrix(gram, train, train, np.float64), labels[train], cost=choice.cost)
    decisions = svm.decisions(submatrix(gram, test, train, np.float64))
    folds = np.zeros(len(test), np.int64)
    return Outcome(test, labels[test], folds, svm.classes, decisions, [choice])


def cross_validate(
    candidates: Candidates, labels: ArrayLike, folds: ArrayLike, *, search: Search = DEFAULT_SEARCH
) -> Outcome:
    """Predict each fold from the others, choosing afresh inside each training set."""
    labels, folds = np.asarray(labels), np.asarray(folds)
    if folds.shape != labels.shape:
        raise ValueError(f"There are {len(labels)} labels but {len(folds)} fold numbers.")
    if len(np.unique(folds)) < 2:
        raise CompoundryError("Cross-validation needs compounds in two or more folds.")
    classes = np.unique(labels)
    decisions = np.full((len(labels), len(classes)), UNTRAINED)
    choices = []
    for fold in np.unique(folds):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        part = hold_out(candidates, labels, train=train, test=test, search=search)
        decisions[np.ix_(test, np.searchsorted(classes, part.classes))] = part.decisions
        choices += part.choices
    return Outcome(np.arange(len(labels)), labels, folds, classes, decisions, choices)
