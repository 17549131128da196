import pyarrow.parquet as pq
import pytest

from compoundry.api import cluster
from compoundry.formats.tables import find_table, open_table
from compoundry.pipelines.lda import gibbs
from tests.pipelines.lda.corpora import THEMES, themed_rows, write_grs

ROWS = [*themed_rows(), ("nine", "v:obj:n", "food1", 9), ("ten", "v:obj:n", "food1", 10)]


def read_clusters(folder):
    table = pq.read_table(folder / "clusters")
    return table.sort_by([("word", "ascending"), ("cluster", "ascending")])


@pytest.mark.parametrize("method", ["gibbs", "variational"])
def test_nouns_of_different_themes_fall_in_different_clusters(cli, tmp_path, method):
    write_grs(tmp_path, ROWS, files=2)
    options = ["--clusters", 12, "--iterations", 40, "--method", method, "--json"]
    report = cli("cluster", tmp_path, *options).json
    assert report["instances"] == sum(row[3] for row in ROWS) - 9
    assert report["iterations"] == 40 and report["fit_seconds"] > 0

    table = read_clusters(tmp_path)
    assert table.column_names == ["word", "cluster", "probability", "instances"]
    assert {row["instances"] for row in table.to_pylist() if row["word"] == "ten"} == {10}
    assert table.num_rows == report["rows"]
    sums = table.group_by("word").aggregate([("probability", "sum")]).to_pydict()
    assert set(sums["word"]) == {row[0] for row in ROWS} - {"nine"}
    assert sums["probability_sum"] == pytest.approx([1] * report["nouns"])
    main = [row for row in table.to_pylist() if row["probability"] > 0.2]
    used = [{row["cluster"] for row in main if row["word"].startswith(t)} for t in THEMES]
    assert all(used) and len(set.union(*used)) == sum(map(len, used))
    for file in open_table(tmp_path, "clusters").files:
        words = pq.read_table(file)["word"].to_pylist()
        assert words == sorted(words)


def test_the_table_depends_on_neither_files_nor_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(gibbs, "PARTITION_INSTANCES", 100)
    tables = []
    for files, workers in [(1, 1), (5, 2), (50, 3)]:
        write_grs(tmp_path / str(files), ROWS, files)
        options = {"clusters": 5, "iterations": 12, "sample_size": 900, "noun_cap": 40}
        cluster(tmp_path / str(files), **options, beam_args=[f"--direct_num_workers={workers}"])
        tables.append(read_clusters(tmp_path / str(files)))
    assert tables[0] == tables[1] == tables[2]


def test_it_runs_again_only_when_something_changed(cli, tmp_path):
    write_grs(tmp_path, ROWS)
    assert not cluster(tmp_path, clusters=3, iterations=2).up_to_date
    assert "up to date" in cli("cluster", tmp_path, "--clusters", 3, "--iterations", 2).out
    assert not cluster(tmp_path, clusters=3, iterations=2, seed=1).up_to_date
    write_grs(tmp_path, ROWS[1:])
    assert find_table(tmp_path, "clusters") is None
    assert not cluster(tmp_path, clusters=3, iterations=2, seed=1).up_to_date


@pytest.mark.parametrize(
    "rows, options, message",
    [
        ([], [], "nothing to cluster"),
        (ROWS[-2:-1], [], "No noun in `grs` has 10 or more"),
        (ROWS, ["--method", "kmeans"], "Choose gibbs or variational"),
        (ROWS, ["--clusters", 0], "from 1 to 65535"),
        (ROWS, ["--alpha", "nan"], "`alpha` is nan"),
        (ROWS, ["--iterations", 0], "1 or more"),
    ],
)
def test_faults_are_explained_and_leave_no_table(cli, tmp_path, rows, options, message):
    write_grs(tmp_path, rows)
    result = cli("cluster", tmp_path, *options)
    assert result.code and message in result.err
    assert not (tmp_path / "clusters").exists()


def test_a_mistyped_folder_is_not_created(cli, tmp_path):
    assert "holds no compoundry tables" in cli("cluster", tmp_path / "typo").err
    assert not (tmp_path / "typo").exists()
