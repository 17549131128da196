import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from compoundry.api import CompoundClassifier, CompoundryError, interpret
from compoundry.classify.evidence import Evidence
from compoundry.classify.expressions import parse_kernel
from compoundry.classify.grams import Grams
from tests.classify.tables import toy_compounds, toy_task

PAIRS = [(modifier, head) for modifier, head, _ in toy_compounds()]
LABELS = np.array([label for *_, label in toy_compounds()])
FOLDS = StratifiedKFold(2, shuffle=True, random_state=0)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    tables, _ = toy_task(tmp_path_factory.mktemp("toy"))
    return CompoundClassifier(tables, kernel="grs", C=1, inner_folds=2)


def test_it_decides_as_scikit_learns_own_classifier_does(classifier):
    gram = Grams(Evidence(classifier.directory), PAIRS).matrix(parse_kernel("grs"))
    reference = OneVsRestClassifier(SVC(kernel="precomputed")).fit(gram[::2, ::2], LABELS[::2])
    fitted = clone(classifier).fit(PAIRS[::2], LABELS[::2])
    expected = reference.decision_function(gram[1::2, ::2])
    assert np.allclose(fitted.decision_function(PAIRS[1::2]), expected, atol=0.005)
    probabilities = fitted.predict_proba(PAIRS[1::2])
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(fitted.classes_[probabilities.argmax(axis=1)], LABELS[1::2])


def test_it_works_in_model_selection(classifier):
    assert cross_val_score(classifier, PAIRS, LABELS, cv=FOLDS).min() > 0.9
    grid = {"kernel": ["grs:head", "grs+strings1"], "C": [0.5, 2]}
    search = GridSearchCV(classifier, grid, cv=FOLDS, scoring="neg_log_loss", error_score="raise")
    assert search.fit(np.array(PAIRS), LABELS).best_params_["kernel"] == "grs+strings1"


def test_compounds_come_in_many_shapes(classifier):
    fitted = clone(classifier).fit([" ".join(pair).title() for pair in PAIRS], LABELS)
    columns = {"head": ["book", "knife"], "modifier": ["fish", "garden"], "count": [1, 2]}
    for compounds in [
        ["fish books", "Garden_Knife"],
        np.array([["fish", "book"], ["garden", "knife"]]),
        pd.DataFrame(columns),
        pd.DataFrame([["fish", "book"], ["garden", "knife"]]),
        pd.DataFrame({"compound": ["fish book", "garden knife"]}),
        pa.table(columns),
    ]:
        assert fitted.predict(compounds).tolist() == ["ABOUT", "IN"]
    for wrong in (["knife"], [("a", "b", "c")], [("fish", None)], [3]):
        with pytest.raises(CompoundryError, match="is not a compound"):
            fitted.predict(wrong)


def test_two_numbered_classes(classifier, tmp_path):
    numbers = np.where(LABELS == "IN", 10, 2)
    fitted = clone(classifier).fit(PAIRS, numbers)
    assert np.array_equal(fitted.predict(PAIRS), numbers)
    assert np.array_equal(fitted.decision_function(PAIRS) > 0, numbers == 10)
    [row] = interpret("garden fork", model=fitted.save(tmp_path / "model")).to_pylist()
    assert (row["relation"], row["second"], row["third"]) == ("10", "2", None)


def test_misuse_raises_the_usual_errors(classifier):
    with pytest.raises(NotFittedError):
        clone(classifier).predict(PAIRS)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        clone(classifier).fit(PAIRS, LABELS[1:])
    with pytest.raises(CompoundryError, match="compoundry extract"):
        clone(classifier).set_params(kernel="strings1").fit([*PAIRS, "a b"], [*LABELS, "IN"])
