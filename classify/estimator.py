"""The relation classifier as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from compoundry.classify.evidence import Evidence
from compoundry.classify.grams import Grams
from compoundry.classify.models.inputs import as_pairs
from compoundry.classify.models.kernel_model import fit_model
from compoundry.classify.validation import DEFAULT_COSTS, Search
from compoundry.formats.results import write_result
from compoundry.formats.storage import Location


class CompoundClassifier(ClassifierMixin, BaseEstimator):
    """One-against-all SVMs over a kernel on the tables in `directory`.

    `X` holds compounds: strings such as "cheese knife", pairs, or a table with `modifier` and
    `head`. A kernel that reads contexts needs `extract` to have searched for all of them.

    `C` is a cost, or several to choose from. That choice, any that `kernel` leaves open, and the
    calibration of `predict_proba` are made on `inner_folds` folds of the training data.
    The other parameters are those of `compoundry.api.evaluate`.
    """

    def __init__(
        self,
        directory: Location,
        *,
        kernel: str = "default",
        C: float | Sequence[float] = DEFAULT_COSTS,
        inner_folds: int | None = None,
        seed: int = 0,
        contexts: Location | None = None,
        wordnet: Location | None = None,
        vectors: Location | None = None,
        encoder: Location | None = None,
    ) -> None:
        self.directory = directory
        self.kernel = kernel
        self.C = C
        self.inner_folds = inner_folds
        self.seed = seed
        self.contexts = contexts
        self.wordnet = wordnet
        self.vectors = vectors
        self.encoder = encoder

    def fit(self, X: Any, y: ArrayLike) -> Self:
        pairs, labels = as_pairs(X), column_or_1d(y, warn=True)
        check_consistent_length(pairs, labels)
        check_classification_targets(labels)
        evidence = Evidence(
            self.directory,
            contexts=self.contexts,
            wordnet=self.wordnet,
            vectors=self.vectors,
            encoder=self.encoder,
        )
        costs = np.atleast_1d(self.C).tolist()
        search = Search(costs=costs, inner_folds=self.inner_folds, seed=self.seed)
        self.model_ = fit_model(
            Grams(evidence, pairs), evidence.parse(self.kernel), labels, search=search
        )
        self.classes_ = np.unique(labels)
        self.C_ = self.model_.about["cost"]
        return self

    def _decisions(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.decisions(self.model_.open_evidence(), as_pairs(X))

    def decision_function(self, X: Any) -> np.ndarray:
        """A column for each class; with two classes, one value that is positive for the second."""
        decisions = self._decisions(X)
        return decisions if len(self.classes_) > 2 else (decisions[:, 1] - decisions[:, 0]) / 2

    def predict(self, X: Any) -> np.ndarray:
        """A class for every compound. Unlike `interpret`, it guesses where there is no evidence."""
        best = self._decisions(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        decisions = self._decisions(X)
        return self.model_.labelling.probabilities(decisions)

    def save(self, location: Location) -> str:
        """Write a model for `interpret`, and return where it is."""
        check_is_fitted(self)
        return write_result(location, self.model_.to_file().encode())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags
