import csv
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from sklearn.metrics import f1_score

from compoundry.api.evaluation import check_evaluation, evaluate
from compoundry.classify.tasks import read_task
from compoundry.formats.errors import CompoundryError
from tests.classify.tables import toy_compounds, toy_tables, toy_task, write_compounds, write_tables

COMPOUNDS = toy_compounds()


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_task(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def run(cli, toy):
    def run(*args, compounds=toy[1], tables=toy[0]):
        return cli("evaluate", tables, "--compounds", compounds, "--inner-folds", 2, *args)

    return run


def test_the_report_has_scores_labels_and_coverage(run):
    out = run().out
    without = sum(not texts for texts in toy_tables()["contexts"].values())
    assert "Kernel default: 108 compounds, 5-fold cross-validation" in out
    assert "Accuracy 100.0%   Macro F 100.0%" in out
    assert ["ABOUT", "100.0", "100.0", "100.0", "36"] in [line.split() for line in out.splitlines()]
    assert "Words with no evidence: 0 of 24" in out
    assert f"Pairs with no context strings: {without} of 108" in out


def test_scores_are_those_of_the_saved_predictions(run):
    report = run("--kernel", "strings123", "--json").json
    saved = pq.read_table(report["predictions"]).to_pydict()
    assert list(zip(saved["modifier"], saved["head"], saved["label"], strict=True)) == COMPOUNDS
    assert 0.6 < report["accuracy"] == sum(saved["correct"]) / 108 < 1
    for average in ("macro", "weighted"):
        expected = f1_score(saved["label"], saved["predicted"], average=average)
        assert report[f"{average}_f1"] == pytest.approx(expected)


def test_the_seed_decides_the_folds(toy):
    def predictions(seed):
        options = {"kernel": "grs:head:rbf", "seed": seed, "inner_folds": 2}
        return evaluate(toy[0], compounds=toy[1], **options).predictions

    assert predictions(1) == predictions(1)
    assert predictions(1)["fold"] != predictions(2)["fold"]


def test_own_folds_are_kept_and_rare_labels_dropped(run, tmp_path):
    rows = [(*row, number % 3) for number, row in enumerate(COMPOUNDS)]
    rows = [("modifier", "head", "label", "fold"), *rows, ("zzz", "pan", "BE", 0)]
    report = run("--kernel", "grs", "--json", compounds=write_compounds(tmp_path / "a", rows)).json
    assert report["dropped_labels"] == {"BE": 1}
    assert pq.read_table(report["predictions"])["fold"].to_pylist() == [0, 1, 2] * 36


def test_a_test_file_is_scored_whole_and_never_trained_on(toy, tmp_path):
    test = [*COMPOUNDS[::6], ("zzz", "yyy", "BE")]
    result = evaluate(
        toy[0],
        compounds=toy[1],
        validation=write_compounds(tmp_path / "val.txt", COMPOUNDS[::3]),
        test=write_compounds(tmp_path / "test.txt", test),
        kernel="clusters",
    )
    task = result.task
    assert (len(task.train), len(task.validation), len(task.test)) == (72, 18, 19)
    assert len(set(task.pairs)) == len(task.pairs)
    assert task.overlap == 36 + 18
    assert result.accuracy == pytest.approx(18 / 19)
    assert result.coverage.unknown_words == ["yyy", "zzz"]


def test_lists_may_spell_a_label_differently(run, tmp_path):
    rows = [(m, h, label.title() if label == "INST" else label) for m, h, label in COMPOUNDS[::6]]
    test = write_compounds(tmp_path / "test.txt", [*rows, ("zzz", "yyy", "BE")])
    result = run("--test", test, "--kernel", "clusters", "--json")
    assert result.json["accuracy"] == pytest.approx(18 / 19)
    assert "never predicted: BE." in result.err


def test_predictions_are_written_as_their_name_says(run, tmp_path):
    run("--kernel", "grs", "--out", tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [(row["modifier"], row["head"], row["label"]) for row in rows] == COMPOUNDS


def test_python_arguments_are_checked(toy):
    with pytest.raises(CompoundryError, match="path of one file, not a list"):
        evaluate(toy[0], compounds=COMPOUNDS)
    with pytest.raises(CompoundryError, match="2 or more folds"):
        evaluate(toy[0], compounds=toy[1], folds=0)


def test_contexts_may_come_from_another_corpus(run, toy, tmp_path):
    tables = write_tables(tmp_path / "own tables", grs=toy_tables()["grs"], contexts={})
    refused = run("--kernel", "grs+strings2", tables=tables)
    assert f"Run `compoundry extract '{tables}' --compounds {toy[1]}`" in refused.err
    report = run("--kernel", "grs+strings2", "--contexts", toy[0], "--json", tables=tables).json
    assert report["resources"]["contexts"] == str(toy[0])


def test_bad_input_is_refused(run, toy, tmp_path):
    def listing(name, rows):
        return write_compounds(tmp_path / name, rows)

    (mine := tmp_path / "mine.parquet").write_text("mine")
    strangers = [(f"q{m}q", f"q{h}q", label) for m, h, label in COMPOUNDS]
    unparsed = write_tables(tmp_path / "unparsed", grs=[])
    for result, message in [
        (run("--kernel", "grz"), "Did you mean grs?"),
        (run("--test", toy[1]), "Every compound in"),
        (run("--validation", toy[1]), "needs --test"),
        (run("--test", listing("b", [("a", "b", "X"), ("c", "d", "X")])), "none of the labels"),
        (run("--out", tmp_path / "a.xlsx"), "End the name in"),
        (run("--cost", 0), "positive"),
        (run("--out", mine), "did not write it"),
        (run(compounds=listing("c", [row[:2] for row in COMPOUNDS])), "has no labels"),
        (run(compounds=listing("d", COMPOUNDS[:40])), "needs two labels"),
        (run("--kernel", "grs", compounds=listing("e", strangers)), "finds nothing"),
        (run(tables=tmp_path / "nowhere"), "holds no compoundry tables"),
        (run("--kernel", "grs", tables=unparsed), "no grammatical relations"),
        (run("--kernel", "clusters", tables=unparsed), "Run `compoundry cluster"),
    ]:
        assert (result.code, result.out) == (1, "")
        assert message in result.err
    assert mine.read_text() == "mine"


def test_arguments_can_be_checked_without_tables(toy):
    assert check_evaluation(compounds=toy[1], kernel="grs+strings1") == {"grs", "nouns", "contexts"}
    with pytest.raises(CompoundryError, match="no term"):
        check_evaluation(compounds=toy[1], kernel="nonsense")


def test_beam_is_never_imported(toy):
    script = (
        "import sys; from compoundry.api import evaluate;"
        "evaluate(sys.argv[1], compounds=sys.argv[2], inner_folds=2);"
        "assert 'apache_beam' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, *toy], check=True)


def test_plurals_and_spellings_of_a_compound_share_its_fold(tmp_path):
    variants = [("colour", "box"), ("color", "boxes"), ("colors", "box"), ("colour", "boxes")]
    others = [(f"m{number}", "h", "AB"[number % 2]) for number in range(30)]
    listed = write_compounds(tmp_path / "list.txt", [*((*v, "A") for v in variants), *others])
    for seed in range(5):
        assert len(set(read_task(listed, seed=seed).folds[:4])) == 1
