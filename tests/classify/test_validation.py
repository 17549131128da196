import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from compoundry.classify.smo import held_out_decisions
from compoundry.classify.svm import fit_svm
from compoundry.classify.validation import (
    PAPER_COSTS,
    Search,
    choose,
    common_labels,
    cross_validate,
    hold_out,
    stratified_folds,
)
from compoundry.formats.errors import CompoundryError
from compoundry.kernels import unit_kernel


def problem(seed=0, items=120, classes=3):
    """Noisy labels, with empty rows and repeated rows, as real tables have."""
    draw = np.random.default_rng(seed)
    codes = draw.integers(classes, size=items)
    counts = draw.poisson(0.5 + 0.8 * draw.random((classes, 40))[codes])
    counts[:4] = 0
    counts[4:12] = counts[12:20]
    return unit_kernel(counts, dtype=np.float32).astype(float), np.array(list("cabde"))[codes]


def one_against_all(cost=1.0):
    return OneVsRestClassifier(SVC(C=cost, kernel="precomputed"))


@pytest.mark.parametrize("seed", range(6))
def test_the_solver_takes_the_same_steps_as_libsvm(seed):
    gram, labels = problem(seed, items=97 + seed)
    held, members = np.arange(len(gram)) % 7 == 0, labels == "a"
    costs = np.array([1e-3, *PAPER_COSTS[:4]])
    ours = held_out_decisions(gram.astype(np.float32), gram.diagonal().copy(), members, held, costs)
    for cost, decisions in zip(costs, ours, strict=True):
        machine = SVC(C=cost, kernel="precomputed", shrinking=False)
        machine.fit(gram[~held][:, ~held], members[~held])
        # Two solutions that were merely both within the tolerance would differ by about 1e-3.
        assert_allclose(decisions, machine.decision_function(gram[held][:, ~held]), atol=1e-8)


def test_costs_beyond_every_multiplier_give_one_answer():
    gram, labels = problem()
    gram, held = (gram + np.eye(len(gram))).astype(np.float32), np.arange(len(gram)) < 20
    arguments = (gram, gram.diagonal().astype(float), labels == "a", held)
    together = held_out_decisions(*arguments, np.array(PAPER_COSTS))
    assert_array_equal(together[-1], held_out_decisions(*arguments, np.array([4096.0]))[0])
    assert not np.allclose(together[0], together[-1])


def test_the_fitted_arrays_are_one_against_all():
    gram, labels = problem(classes=4)
    svm = fit_svm(gram[30:, 30:], labels[30:], cost=2)
    reference = one_against_all(2).fit(gram[30:, 30:], labels[30:])
    assert_allclose(svm.decisions(gram[:30, 30:]), reference.decision_function(gram[:30, 30:]))
    assert_array_equal(svm.predict(gram[:30, 30:]), reference.predict(gram[:30, 30:]))


def test_nested_cross_validation_equals_grid_search():
    gram, labels = problem(1)
    folds, search = stratified_folds(labels, 3), Search(costs=(0.25, 1, 16), inner_folds=4, seed=5)
    outcome = cross_validate(gram, labels, folds, search=search)
    for fold, choice in enumerate(outcome.choices):
        train = folds != fold
        inner = PredefinedSplit(stratified_folds(labels[train], 4, seed=5))
        reference = GridSearchCV(one_against_all(), {"estimator__C": search.costs}, cv=inner)
        reference.fit(gram[train][:, train], labels[train])
        assert choice.cost == reference.best_params_["estimator__C"]
        assert choice.accuracy == pytest.approx(reference.best_score_)
        assert_array_equal(outcome.predicted[~train], reference.predict(gram[~train][:, train]))


def test_a_folds_own_labels_never_affect_its_predictions():
    gram, labels = problem()
    folds = stratified_folds(labels, 2) + 7

    def run(labels):
        def trained(train):
            known = np.where(np.isin(np.arange(len(labels)), train), labels, "")
            return gram + 0.01 * (known[:, None] == known)

        return cross_validate({"plain": gram, "trained": trained}, labels, folds)

    changed = np.where(folds == 7, labels[::-1], labels)
    assert_array_equal(run(labels).decisions[folds == 7], run(changed).decisions[folds == 7])


def test_the_validation_set_chooses_the_kernel_and_the_cost():
    gram, labels = problem(2)
    train, validation, test = np.split(np.arange(120)[::-1], [70, 95])
    candidates = {"noise": np.eye(120), "signal": gram, "copy": gram}
    outcome = hold_out(candidates, labels, train=train, validation=validation, test=test)
    machines = [
        one_against_all(cost).fit(gram[np.ix_(train, train)], labels[train])
        for cost in Search().costs
    ]
    scores = [m.score(gram[np.ix_(validation, train)], labels[validation]) for m in machines]
    (choice,), best = outcome.choices, np.argmax(scores)
    assert choice[:3] == ("signal", Search().costs[best], scores[best])
    assert choice.decisions.shape == (25, 3)
    assert_array_equal(outcome.predicted, machines[best].predict(gram[np.ix_(test, train)]))
    assert (outcome.margins >= 0).all()


def test_a_label_that_only_one_fold_has_is_never_predicted_there():
    gram, labels = problem()
    folds = np.arange(120) % 3
    labels[[0, 3]], labels[1] = "0", "z"
    outcome = cross_validate(gram, labels, folds)
    assert outcome.classes.tolist() == ["0", "a", "b", "c", "z"]
    assert "0" not in outcome.predicted[folds == 0]
    assert np.isfinite(outcome.decisions).all()


def test_fewer_items_than_inner_folds():
    assert choose(np.eye(2), ["a", "b"], train=[0, 1]).accuracy == 0


def test_folds_are_even_and_seeded():
    labels = np.repeat(list("abc"), [23, 11, 2])
    folds = stratified_folds(labels, seed=1)
    for members in [labels != "", *(labels == label for label in "abc")]:
        assert np.ptp(np.bincount(folds[members], minlength=5)) <= 1
    assert_array_equal(folds, stratified_folds(labels, seed=1))
    assert (folds != stratified_folds(labels, seed=2)).any()


def test_ten_items_are_too_few_and_eleven_enough():
    assert common_labels(["a"] * 10 + ["b"] * 11).tolist() == [False] * 10 + [True] * 11


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fit_svm(np.eye(2), ["a", "a"]), CompoundryError, "only a"),
        (lambda: fit_svm(np.eye(3), ["a", "b"]), ValueError, "2 labels"),
        (lambda: choose(np.eye(3), ["a", "b"], train=[0, 1]), ValueError, "2 labels"),
        (lambda: choose(np.eye(2) * np.nan, ["a", "b"], train=[0, 1]), ValueError, "NaN"),
        (lambda: cross_validate(np.eye(2), ["a", "b"], [1, 1]), CompoundryError, "two or more"),
        (lambda: Search(costs=[1, 0]), CompoundryError, "positive"),
        (lambda: Search(inner_folds=1), CompoundryError, "2 or more"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
