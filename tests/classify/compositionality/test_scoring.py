import io
import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from compoundry.classify.compositionality.evaluation import agreement, cross_validate
from compoundry.classify.compositionality.features import TERMS, read_features
from compoundry.classify.compositionality.lists import Listing
from compoundry.classify.compositionality.models import Model
from compoundry.classify.compositionality.regression import RECIPES
from compoundry.classify.compositionality.scoring import score_phrases
from compoundry.classify.compositionality.statistics import coarse_cuts, coarse_labels, correlate
from compoundry.formats.errors import CompoundryError
from compoundry.formats.phrase_types import Phrase
from compoundry.formats.phrases import PhraseList

SIZE = 40
GOLD = np.random.default_rng(0).uniform(0, 100, SIZE)


def feature_table(size=SIZE):
    rng = np.random.default_rng(1)
    informative = ["left_endoc", "right_endoc", "sum_endoc", "topic_sum_endoc", "wordnet_kinship"]
    columns = {name: GOLD / 100 + rng.normal(0, 0.15, SIZE) for name in informative}
    columns |= {f"noise{number}": rng.random(SIZE) for number in range(20)}
    columns |= {"type": ["NN_NN", "V_OBJ"] * (SIZE // 2), "seen": [True] * SIZE}
    columns["frequency"] = rng.integers(1, 50, SIZE)
    return pa.table(columns).take(np.arange(size) % SIZE)


def phrase_list(scores, scale=(0, 100), start=0):
    phrases = [Phrase(f"w{start + number}", "x") for number in range(len(scores))]
    return PhraseList("list", phrases, [p.first for p in phrases], list(scores), scale, set())


def scored(*lists, test=None, model="default"):
    listing = Listing.of(lists, test, "en")
    table = feature_table(len(listing.phrases))
    return score_phrases(listing, table, model, lang="en", corpus_tokens=1000)


def in_order(scores, column="score"):
    return scores.phrases.sort_by("position")[column].to_pylist()


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 5, np.nan])] * 2), max_size=15))
def test_correlations_match_scipy_over_the_phrases_that_have_both(rows):
    values, gold = np.array(rows, float).reshape(-1, 2).T
    known = ~np.isnan(values + gold)
    found = correlate("name", values, gold)
    assert found.phrases == known.sum()
    if known.sum() < 3 or not (np.ptp(values[known]) and np.ptp(gold[known])):
        assert (found.spearman, found.p_value, found.stars) == (None, None, "")
    else:
        expected = stats.spearmanr(values[known], gold[known])
        assert (found.spearman, found.p_value) == pytest.approx(tuple(expected), abs=1e-7)
        assert len(found.stars) == int(expected.pvalue < 0.05) + int(expected.pvalue < 0.01)


def test_discos_measures():
    gold = np.array([0.0, 40, 60, 100])
    cuts = coarse_cuts(gold)
    assert cuts == (20, 80)
    assert coarse_labels(gold, cuts).tolist() == ["low", "medium", "medium", "high"]
    found = agreement(np.array([10.0, 60, 40, 70]), np.full(4, 50), gold, cuts)
    assert found == pytest.approx((4, 0.8, 0.2, 20, 30, 0.75, 0.5))


def test_the_papers_model_is_a_degree_7_svr_under_leave_one_out():
    features = read_features(feature_table())
    points = np.column_stack([features["left_endoc"], features["right_endoc"]])
    plain = make_pipeline(StandardScaler(), SVR(kernel="poly", degree=7, gamma=1 / 2))
    expected = cross_val_predict(plain, points, GOLD, cv=LeaveOneOut()).clip(0, 100)
    held = cross_validate(RECIPES["paper"], features, GOLD, range(SIZE))
    np.testing.assert_allclose(held.predicted, expected, atol=0.1)
    np.testing.assert_allclose(held.means, (GOLD.sum() - GOLD) / (SIZE - 1))


def test_the_default_model_keeps_a_good_unsupervised_ranking():
    features = read_features(feature_table())
    gold = 10 + 0.7 * features["unsupervised"]
    held = cross_validate(RECIPES["default"], features, gold, range(SIZE), 5)
    np.testing.assert_allclose(held.predicted, gold, atol=1e-3)


@pytest.mark.parametrize("model", RECIPES)
def test_a_held_out_score_reaches_neither_selection_nor_fitting(model):
    features, groups = read_features(feature_table()), [0, *range(SIZE - 1)]
    changed = np.concatenate([100 - GOLD[:2], GOLD[2:]])
    first, second = (
        cross_validate(RECIPES[model], features, gold, groups, 8) for gold in (GOLD, changed)
    )
    assert first.predicted[:2].tolist() == second.predicted[:2].tolist()
    assert first.predicted[2:].tolist() != second.predicted[2:].tolist()
    assert first.method == "by 8-fold cross-validation"


def test_selection_keeps_the_signal_and_drops_most_noise():
    scores = scored(phrase_list(GOLD), model="significant")
    assert scores.chosen["left_endoc"] == 1
    assert sum(share for name, share in scores.chosen.items() if "noise" in name) < 4
    overall = scores.evaluation.overall
    assert overall.spearman > 0.8
    assert overall.mean_absolute_error < 0.6 * overall.baseline_error


def test_scores_and_errors_are_on_the_lists_own_scale():
    percent, backwards = scored(phrase_list(GOLD)), scored(phrase_list(6 - GOLD / 20, (6, 1)))
    np.testing.assert_allclose(in_order(backwards), 6 - np.array(in_order(percent)) / 20, atol=0.01)
    assert backwards.evaluation.overall.mean_absolute_error == pytest.approx(
        percent.evaluation.overall.mean_absolute_error / 20, abs=0.01
    )
    mixed = scored(phrase_list(GOLD[:20]), phrase_list(GOLD[20:] / 20, (0, 5), start=20))
    assert mixed.scale == (0, 100)
    np.testing.assert_allclose(in_order(mixed, "gold"), GOLD, atol=1e-5)


def test_a_test_file_is_never_learnt_from():
    def on_test(training, test):
        return scored(phrase_list(training), test=phrase_list(test, start=25))

    first = on_test(GOLD[:30], GOLD[30:])
    # Phrases 25 to 29 are in both lists.
    second = on_test([*GOLD[:25], *[0] * 5], 100 - GOLD[30:])
    assert in_order(first) == in_order(second)
    assert first.evaluation.overall.baseline_error == pytest.approx(
        np.abs(GOLD[30:] - GOLD[:25].mean()).mean()
    )


def test_constant_gold_gives_valid_json():
    document = scored(phrase_list([50] * 12)).as_dict()
    assert (document["spearman"], document["mean_absolute_error"]) == (None, pytest.approx(0))
    json.dumps(document, allow_nan=False)


def test_evidence_from_few_occurrences_counts_for_less():
    table = {
        "type": ["NN_NN"] * 4,
        "frequency": [0, 1, 100, 100],
        "topic_sum_endoc": [None, 0.9, 0.9, TERMS["topic_sum_endoc"].typical],
    }
    unseen, rare, common, typical = read_features(pa.table(table))["unsupervised"]
    assert unseen == typical < rare < common


@pytest.fixture(scope="module")
def fitted():
    return scored(phrase_list(GOLD), test=phrase_list([np.nan] * SIZE, None, start=SIZE))


def test_a_saved_model_gives_the_same_scores(fitted, tmp_path):
    (tmp_path / "model").write_bytes(fitted.fitted.encode())
    again = scored(phrase_list([np.nan] * SIZE, None), model=Model.read(tmp_path / "model"))
    assert in_order(again) == in_order(fitted)
    assert again.cuts == fitted.cuts


def test_a_model_says_what_it_cannot_be_used_on(fitted):
    features = read_features(feature_table().drop_columns("wordnet_kinship"))
    with pytest.raises(CompoundryError, match=r"not computed: wordnet_kinship\."):
        fitted.fitted.predict(features)
    with pytest.raises(CompoundryError, match="this one is in 'de'"):
        fitted.fitted.check_corpus("de", 1000)


def test_damaged_models_and_pickles_are_refused(fitted, tmp_path):
    model, pickled = fitted.fitted, io.BytesIO()
    np.savez(pickled, header=np.array([{}], object))
    short = replace(model, regressor=replace(model.regressor, weights=np.ones(1)))
    for data in [model.encode()[:-40], pickled.getvalue(), short.encode()]:
        (tmp_path / "model").write_bytes(data)
        with pytest.raises(CompoundryError, match=r"is damaged.*--save-model"):
            Model.read(tmp_path / "model")
