import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from compoundry.pipelines.lda.bags import read_bags
from compoundry.pipelines.lda.sampling import read_sample, thin, write_offer
from compoundry.pipelines.lda.settings import ClusterSettings
from tests.pipelines.lda.corpora import bags_of, themed_rows, write_grs


@given(st.lists(st.integers(1, 10**9), min_size=1, max_size=20), st.integers(1, 400))
def test_thinning_keeps_each_features_share(counts, cap):
    rows = [(word, "r", f"c{i}", count) for word in "ab" for i, count in enumerate(counts)]
    thinned = thin(bags_of(rows), cap=cap, seed=0)
    kept = min(cap, sum(counts))
    assert thinned.totals.tolist() == [kept, kept]
    assert np.all(abs(thinned.counts - np.tile(counts, 2) * kept / sum(counts)) < 1)


def test_every_instance_is_equally_likely_to_stay():
    bags = bags_of([("a", "r", f"c{i}", 1) for i in range(10)])
    shares = np.mean([thin(bags, cap=3, seed=seed).counts for seed in range(1000)], axis=0)
    assert np.allclose(shares, 0.3, atol=0.05)


def test_the_sample_is_the_most_frequent_nouns_however_they_are_filed(tmp_path):
    settings = ClusterSettings(sample_size=200, noun_cap=50)
    samples = []
    for files in (1, 7, 40):  # some of the 40 are empty
        grs = write_grs(tmp_path / str(files), themed_rows(), files)
        folders = [f"{grs.directory}/offer{number}" for number in range(files)]
        for folder, file in zip(folders, grs.files, strict=True):
            write_offer(folder, read_bags(file, min_instances=10), settings)
        samples.append(read_sample(folders, settings))
    assert samples[0].words.to_pylist() == ["animal11", "food11", "tool11", "animal10"]
    assert samples[0].totals.tolist() == [50] * 4
    for sample in samples[1:]:
        assert sample.to_table() == samples[0].to_table()
        assert sample.names == samples[0].names


def test_only_the_most_frequent_features_are_kept(tmp_path):
    settings = ClusterSettings(features=2)
    counts = {"a": {"x": 9, "y": 1, "z": 5}, "b": {"w": 6, "y": 7}, "c": {"v": 3, "u": 3, "t": 4}}
    rows = [(word, "r", *cell) for word, own in counts.items() for cell in own.items()]
    [file] = write_grs(tmp_path, rows, 1).files
    write_offer(f"{tmp_path}/offer", read_bags(file, min_instances=10), settings)
    kept = read_sample([f"{tmp_path}/offer"], settings).to_table().to_pylist()
    assert [tuple(row.values()) for row in kept] == [
        ("a", "r x", 9),
        ("a", "r y", 1),
        ("b", "r y", 7),
    ]
