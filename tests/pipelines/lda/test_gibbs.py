import itertools
import math
from collections import Counter

import numpy as np
import pytest

from compoundry.pipelines.lda import gibbs
from compoundry.pipelines.lda.gibbs import Sampler, fit_gibbs
from compoundry.pipelines.lda.settings import ClusterSettings
from tests.pipelines.lda.corpora import bags_of, themed_rows

SETTINGS = ClusterSettings(clusters=7, iterations=35)


def joint_probability(sampler, assigned):
    """P(features, assignments) of collapsed LDA, up to a constant."""
    alpha, beta = sampler.settings.alpha, sampler.settings.beta

    def rising(start, counts):
        return math.prod(start + step for count in counts.values() for step in range(count))

    return (
        rising(alpha, Counter(zip(sampler.nouns, assigned, strict=True)))
        * rising(beta, Counter(zip(sampler.features, assigned, strict=True)))
        / rising(beta * len(sampler.names), Counter(assigned))
    )


def grouping(assigned):
    """Which instances share a cluster, whatever the clusters' numbers."""
    return tuple(assigned.index(cluster) for cluster in assigned)


# With the small beta, empty clusters make rejection fail, and the full scan takes over.
@pytest.mark.parametrize("clusters, alpha, beta", [(3, 0.5, 0.7), (3, 0.02, 0.05), (6, 0.3, 0.2)])
def test_the_chain_visits_states_as_often_as_the_exact_posterior_says(clusters, alpha, beta):
    rows = [("a", "r", "x", 2), ("a", "r", "y", 1), ("b", "r", "x", 1), ("b", "r", "z", 1)]
    sampler = Sampler(bags_of(rows), ClusterSettings(clusters=clusters, alpha=alpha, beta=beta))
    exact = Counter()
    for assigned in itertools.product(range(clusters), repeat=5):
        exact[grouping(assigned)] += joint_probability(sampler, assigned)
    seen, sweeps = Counter(), 15_000
    for _ in range(sweeps):
        sampler.sweep(None)
        seen[grouping(sampler.assigned.tolist())] += 1
    total = exact.total()
    assert sum(abs(seen[state] / sweeps - exact[state] / total) for state in exact) < 0.07


@pytest.fixture
def partitioned(monkeypatch):
    monkeypatch.setattr(gibbs, "PARTITION_INSTANCES", 100)
    monkeypatch.setattr(gibbs, "CHECKPOINT_SECONDS", 0)


def fit(checkpoint, settings=SETTINGS, threads=1, on_iteration=lambda done: None):
    sample = bags_of(themed_rows())
    model = fit_gibbs(
        sample, settings, checkpoint=str(checkpoint), threads=threads, on_iteration=on_iteration
    )
    return model.starts.tolist(), model.clusters.tolist(), model.counts.tolist()


def test_threads_change_nothing_but_the_seed_does(tmp_path, partitioned):
    one = fit(tmp_path / "one")
    assert fit(tmp_path / "five", threads=5) == one
    assert fit(tmp_path / "other", ClusterSettings(clusters=7, iterations=35, seed=1)) != one


def test_an_interrupted_fit_resumes_to_the_same_result(tmp_path, partitioned):
    def interrupt(done):
        if done == 24:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "checkpoint", on_iteration=interrupt)
    sweeps = []
    resumed = fit(tmp_path / "checkpoint", threads=2, on_iteration=sweeps.append)
    assert sweeps == list(range(21, 36))
    assert resumed == fit(tmp_path / "fresh")


def test_a_damaged_checkpoint_is_ignored(tmp_path, partitioned):
    checkpoint = tmp_path / "checkpoint"
    whole = fit(checkpoint)
    saved = checkpoint.read_bytes()
    for damaged in [b"", saved[:500], saved[:900] + b"\xff\xff" + saved[902:]]:
        checkpoint.write_bytes(damaged)
        assert fit(checkpoint) == whole


@pytest.mark.parametrize("clusters", [1, 4, 5, 300])
def test_the_lists_keep_in_step_with_the_assignments(partitioned, clusters):
    class InTurn:
        map = map

    rows = themed_rows()
    sampler = Sampler(bags_of(rows), ClusterSettings(clusters=clusters))
    assert sampler.partitions == 8
    for _ in range(gibbs.SORT_EVERY):
        sampler.sweep(InTurn)
    cells, sizes = sampler._cells, sampler._sizes
    sampler.restore(0, sampler.assigned)
    assert np.array_equal(sizes, sampler._sizes)
    assert np.array_equal(cells["count"], sampler._cells["count"])
    assert np.array_equal(cells[cells["count"] > 0], sampler._cells[cells["count"] > 0])
    assert sampler.model().counts.sum() == sum(row[3] for row in rows)
