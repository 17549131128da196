"""Nested cross-validation against scikit-learn's grid search, on the same folds and costs."""

from collections.abc import Iterator

import numpy as np

from benchmarks.calls import cold_call
from benchmarks.harness import Bench, Comparison
from compoundry.classify.evidence import Evidence
from compoundry.classify.expressions import parse_kernel
from compoundry.classify.grams import Grams
from compoundry.classify.tasks import read_task
from compoundry.classify.validation import DEFAULT_COSTS, choose, stratified_folds

COMPOUNDS = {"small": 400, "large": None}
INNER_FOLDS = 10

PEER = """
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

def nested():
    predicted = np.empty_like(labels)
    for fold in np.unique(folds):
        train = folds != fold
        search = GridSearchCV(
            OneVsRestClassifier(SVC(kernel="precomputed")),
            {"estimator__C": costs},
            cv=PredefinedSplit(inner[fold, train]),
            n_jobs=2,
        ).fit(gram[np.ix_(train, train)], labels[train])
        predicted[~train] = search.predict(gram[np.ix_(~train, train)])
    return predicted
"""


def run(bench: Bench) -> Iterator[Comparison]:
    task = read_task(bench.compounds)
    whole = Grams(Evidence(bench.tables()), task.pairs).matrix(parse_kernel("grs"))
    order = np.random.default_rng(0).permutation(len(whole))
    # Compiling is paid once, at the first use after installing.
    choose(whole, task.labels, train=order[:50])
    for size in bench.sizes:
        items = np.sort(order[: COMPOUNDS[size]])
        gram, labels = whole[np.ix_(items, items)].astype(np.float64), task.labels[items]
        folds = stratified_folds(labels)
        inner = np.zeros((folds.max() + 1, len(items)), int)
        for fold, row in enumerate(inner):
            row[folds != fold] = stratified_folds(labels[folds != fold], INNER_FOLDS)
        given = {"gram": gram, "labels": labels, "folds": folds}
        ours = cold_call(
            bench,
            "from compoundry.classify.validation import cross_validate",
            "cross_validate(gram, labels, folds).predicted",
            **given,
        )
        peer = cold_call(
            bench, PEER, "nested()", inner=inner, costs=np.array(DEFAULT_COSTS), **given
        )
        if differing := np.count_nonzero(ours.result != peer.result):
            raise AssertionError(f"{differing} predictions differ from the grid search's.")
        yield Comparison(
            "Nested cross-validation",
            f"{len(items):,} compounds, {len(set(labels))} labels",
            "GridSearchCV, two jobs",
            ours.seconds,
            peer.seconds,
            4,
            "the same predictions",
        )
