import numpy as np
import pyarrow as pa
import pytest

from compoundry.pipelines.lda import inference
from compoundry.pipelines.lda.inference import infer
from compoundry.pipelines.lda.model import ClusterModel
from compoundry.pipelines.lda.settings import ClusterSettings
from tests.pipelines.lda.corpora import bags_of

# Features by clusters.
COUNTS = np.array([[9, 0, 1, 0], [0, 4, 0, 0], [2, 2, 0, 30], [0, 0, 5, 0], [1, 0, 0, 0]])
MODEL = ClusterModel.from_counts(
    pa.array([f"r c{i}" for i in range(5)]), *COUNTS.nonzero(), COUNTS[COUNTS > 0]
)


def distributions(rows, **options):
    table = infer(bags_of(rows), MODEL, ClusterSettings(clusters=4, **options))
    found = {}
    for row in table.to_pylist():
        found.setdefault(row["word"], np.zeros(4))[row["cluster"]] = row["probability"]
    return found


def dense_em(counts, alpha=0.05, beta=0.01, steps=10):
    features_given_cluster = (COUNTS + beta) / (COUNTS + beta).sum(axis=0)
    expected = np.zeros(4)
    for _ in range(steps):
        joint = features_given_cluster * (expected + alpha)
        expected = counts @ (joint / joint.sum(axis=1, keepdims=True))
    return expected / expected.sum()


def test_it_equals_dense_em_in_any_batch(monkeypatch):
    monkeypatch.setattr(inference, "BATCH_CELLS", 12)
    counts = np.random.default_rng(0).integers(1, 20, (7, 5))
    rows = [(f"w{w}", "r", f"c{c}", int(n)) for (w, c), n in np.ndenumerate(counts)]
    found = distributions([*rows, ("w6", "r", "unseen", 50)], min_probability=0)
    assert np.allclose(list(found.values()), [dense_em(row) for row in counts])


def test_unlikely_clusters_are_dropped_and_the_rest_sum_to_one():
    rows = [("w", "r", "c1", 30), ("w", "r", "c3", 10)]
    assert distributions(rows)["w"] == pytest.approx([0, 0.75, 0.25, 0], abs=0.001)
    assert np.count_nonzero(distributions(rows)["w"]) == 2
    assert distributions(rows, min_probability=0.9)["w"].tolist() == [0, 1, 0, 0]


def test_a_noun_has_no_more_clusters_than_instances():
    assert np.count_nonzero(distributions([("w", "r", "c2", 2)], min_probability=0)["w"]) == 2


def test_a_noun_with_only_unseen_features_gets_the_clusters_sizes():
    found = distributions([("w", "r", "unseen", 20)])["w"]
    assert found == pytest.approx(COUNTS.sum(axis=0) / COUNTS.sum(), abs=0.005)


def test_the_model_survives_its_file(tmp_path):
    MODEL.write(str(tmp_path / "model"))
    read = ClusterModel.read(str(tmp_path / "model"))
    assert all(np.array_equal(vars(read)[name], value) for name, value in vars(MODEL).items())
