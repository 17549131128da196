import shutil
from itertools import product

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.stats import ttest_rel

from compoundry.api import compare, evaluate
from compoundry.classify.comparison import grid
from compoundry.classify.evidence import Evidence
from compoundry.classify.terms import FEATURES
from tests.browser import ask_browser
from tests.classify.tables import toy_compounds, toy_tables, write_compounds, write_tables

QUICK = {"costs": [1], "folds": 3, "inner_folds": 2}
QUICK_FLAGS = ["--cost", 1, "--folds", 2, "--inner-folds", 2]
MARKUP = "<i>IN&amp;"

# The paper's Appendix A: each rule's compounds in the first direction and in the second.
APPENDIX_A = {
    "BE": [(110, 0), (50, 0), (31, 0)],
    "HAVE": [(27, 4), (10, 1), (54, 3), (51, 23), (11, 15)],
    "IN": [(84, 104), (32, 26), (2, 24), (17, 19)],
    "ACTOR": [(31, 37), (42, 126)],
    "INST": [(100, 64), (71, 31)],
    "ABOUT": [(3, 116), (0, 7), (2, 91), (0, 24)],
}


def rows(result, table, **wanted):
    found = pq.read_table(result.saved_to[table]).to_pylist()
    return [row for row in found if wanted.items() <= row.items()]


def only(*kernels):
    return lambda recipes: dict.fromkeys(kernels)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """Tables, and a list in which every seventh label is wrong."""
    folder = tmp_path_factory.mktemp("toy")
    listed = [
        (modifier, head, MARKUP if label == "IN" or number % 7 == 0 else label)
        for number, (modifier, head, label) in enumerate(toy_compounds())
    ]
    return write_tables(folder / "wiki", **toy_tables()), write_compounds(
        folder / "list.txt", listed
    )


@pytest.fixture(scope="module")
def whole(toy):
    return compare(toy[0], compounds=toy[1], **QUICK)


def test_runs_every_experiment_of_the_paper(whole):
    ran = {row["kernel"] for row in rows(whole, "scores", corpus="wiki", labels="coarse")}
    lexical = ["coordination", "grs", "clusters"]
    relational = [f"strings{lengths}" for lengths in (1, 2, 3, 12, 23, 123)] + ["pairclass"]
    options = ["l2", "hellinger", "l1", "rbf", "l2:rbf", "head", "modifier"]
    assert ran == {
        *lexical,
        *relational,
        *map("+".join, product(lexical, relational)),
        *map(":".join, product(lexical, options)),
        *(f"({name}+strings1+strings2+strings3):align" for name in lexical),
        "default",
    }


@pytest.mark.parametrize("kernel", ["clusters+strings123", "grs:head", grid.aligned("grs")])
def test_agrees_with_evaluate(toy, whole, kernel):
    alone = evaluate(toy[0], compounds=toy[1], kernel=kernel, **QUICK)
    (scores,) = rows(whole, "scores", kernel=kernel)
    assert (scores["accuracy"], scores["macro_f1"]) == (alone.accuracy, alone.macro_f1)
    predicted = [row["predicted"] for row in rows(whole, "predictions", kernel=kernel)]
    assert predicted == alone.predictions["predicted"].to_pylist()


def test_every_table_follows_from_the_predictions(whole):
    def right(kernel, keep):
        found = rows(whole, "predictions", kernel=kernel)
        return [row["label"] == row["predicted"] for row in found if keep(row)]

    def by_fold(kernel):
        return [np.mean(right(kernel, lambda row, k=k: row["fold"] == k)) for k in range(3)]

    kernel = "grs:head"
    assert [row["accuracy"] for row in rows(whole, "folds", kernel=kernel)] == by_fold(kernel)
    (test,) = rows(whole, "significance", kernel=kernel, metric="accuracy", baseline="grs")
    assert test["p_value"] == pytest.approx(ttest_rel(by_fold(kernel), by_fold("grs")).pvalue)
    assert test["difference"] < 0

    inst = right(kernel, lambda row: row["label"] == "INST")
    assert rows(whole, "relations", kernel=kernel, label="INST")[0]["recall"] == np.mean(inst)
    (hits,) = rows(whole, "confusion", kernel=kernel, label="ABOUT", predicted="ABOUT")
    assert hits["compounds"] == sum(right(kernel, lambda row: row["label"] == "ABOUT"))

    contexts = toy_tables()["contexts"]
    bare = right("strings1", lambda row: not contexts[row["modifier"], row["head"]])
    none, some = rows(whole, "context_sizes", kernel="strings1")
    assert (none["compounds"], none["accuracy"]) == (len(bare), np.mean(bare))
    assert (some["min_strings"], some["max_strings"], some["compounds"]) == (1, 9, 108 - len(bare))


def test_the_report_in_a_browser(whole, toy, tmp_path):
    question = """{
      sections: [...page.querySelectorAll("section")].map(section => section.id),
      dead: [...page.links].filter(link => !page.getElementById(link.hash.slice(1))).length,
      loaded: view.performance.getEntriesByType("resource").length + page.scripts.length,
      spills: page.documentElement.scrollWidth > view.innerWidth,
      bars: [...page.querySelectorAll("#sizes rect")].map(bar => bar.getBBox().height),
      table2: [...page.querySelectorAll("#lexical td > :first-child")].map(cell => cell.innerText),
      labels: [...page.querySelectorAll("#confusion tbody th")].map(cell => cell.innerText),
      errors: [...page.querySelectorAll("#errors td:nth-child(4)")].map(cell => +cell.innerText),
    }"""
    seen = ask_browser(
        shutil.copy(whole.report, tmp_path / "r.html"), question, tmp_path, width=420
    )
    assert len(seen["sections"]) == 12
    assert (seen["dead"], seen["loaded"], seen["spills"]) == (0, 0, False)
    assert len(seen["bars"]) == 6
    assert min(seen["bars"]) > 0
    assert seen["table2"] == [
        f"{100 * rows(whole, 'scores', kernel=name + option)[0][metric]:.1f}"
        for name, option, metric in product(grid.LEXICAL, ["", ":l2"], ["accuracy", "macro_f1"])
    ]
    assert seen["labels"] == [MARKUP, "ABOUT", "INST"]
    assert seen["errors"]
    assert seen["errors"] == sorted(seen["errors"], reverse=True)


def test_appendix_a_gives_6_10_and_27_labels(tmp_path, monkeypatch, cli):
    kinds = [
        (relation, direction, f"2.1.{group}.{rule}")
        for group, (relation, rules) in enumerate(APPENDIX_A.items(), 1)
        for rule, counts in enumerate(rules, 1)
        for direction, count in enumerate(counts, 1)
        for _ in range(count)
    ]
    listed = [(f"m{number}", f"h{number}", *kind) for number, kind in enumerate(kinds)]
    tables = write_tables(
        tmp_path / "tables", coordination=[(row[0], str(row[2:]), 1) for row in listed]
    )
    monkeypatch.setattr(grid, "experiments", only("coordination:modifier"))
    computed, term_gram = [], Evidence.term_gram
    monkeypatch.setattr(Evidence, "term_gram", lambda *a: computed.append(a) or term_gram(*a))
    compounds = write_compounds(tmp_path / "1443.txt", listed)
    answer = cli(
        "compare", tables, "--compounds", compounds, "--labels", "all", *QUICK_FLAGS, "--json"
    ).json

    relations = pq.read_table(answer["tables"]["relations"])["labels"].to_pylist()
    assert [relations.count(level) for level in ("coarse", "directed", "fine")] == [6, 10, 27]
    assert [row["compounds"] for row in answer["scores"]] == [1443, 1438, 1411]
    # A rule with a compound or two may have none in the training fold. Fine labels drop those.
    assert [row["accuracy"] for row in answer["scores"]] == [*[pytest.approx(1, abs=0.01)] * 2, 1]
    assert answer["dropped_labels"]["directed"] == {"ABOUT1": 5}
    assert len(computed) == 1
    with open(answer["report"], encoding="utf-8") as report:
        assert "ABOUT1 (5)" in report.read()


def test_corpora_side_by_side_share_their_strings(toy, tmp_path, monkeypatch):
    lexical = {name: table for name, table in toy_tables().items() if name != "contexts"}
    corpora = [write_tables(tmp_path / name / "tables", **lexical) for name in ("old", "new")]
    monkeypatch.setattr(grid, "experiments", only("strings2", "grs+strings2"))
    computed, feature = [], FEATURES["strings2"]
    counting = feature._replace(gram=lambda *a: computed.append(a) or feature.gram(*a))
    monkeypatch.setitem(FEATURES, "strings2", counting)
    result = compare(corpora, compounds=toy[1], contexts=toy[0], out=tmp_path / "a.html", **QUICK)
    found = rows(result, "scores", kernel="grs+strings2")
    assert [row["corpus"] for row in found] == ["old/tables", "new/tables"]
    assert result.saved_to["scores"] == str(tmp_path / "a-scores.parquet")
    assert len(computed) == 1


def test_a_fixed_test_file_and_missing_tables(tmp_path, cli):
    tables = write_tables(tmp_path / "tables", coordination=toy_tables()["coordination"])
    listed = toy_compounds()
    parts = {"compounds": listed[::3], "validation": listed[1::3], "test": listed[2::3]}
    parts["test"].append(("unheard", "of", "NEW"))
    files = [f"--{name}={write_compounds(tmp_path / name, part)}" for name, part in parts.items()]
    shown = cli("compare", tables, *files, "--out", tmp_path / "out")
    assert shown.code == 0, shown.err
    assert "coordination" in shown.out
    assert "Leaving out" in shown.err
    scores = pq.read_table(tmp_path / "out/scores.parquet").to_pylist()
    assert {row["compounds"] for row in scores} == {37}
    assert all(row["kernel"].startswith("coordination") for row in scores)
    assert "Left out" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_the_lists_own_folds(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "experiments", only("grs"))
    listed = [(*row, 7 + number % 2) for number, row in enumerate(toy_compounds())]
    compounds = write_compounds(
        tmp_path / "a.txt", [("modifier", "head", "label", "fold"), *listed]
    )
    result = compare(toy[0], compounds=compounds, out=tmp_path, costs=[1])
    assert [row["fold"] for row in rows(result, "predictions")] == [row[3] for row in listed]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--labels", "fine"], "five columns"),
        (["--labels", "finest"], "Unknown labels"),
        (["--kernel", "grz"], "grz"),
        (["--contexts", "nowhere"], "nowhere"),
        (["nowhere"], "nowhere"),
        (["--out", "mine.html"], "did not write it"),
        (["--out", "notes.txt"], "is a file"),
    ],
)
def test_mistakes_are_caught_before_any_work(toy, tmp_path, monkeypatch, cli, options, message):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.html", "notes.txt"):
        (tmp_path / name).write_text("mine")
    shown = cli("compare", toy[0], "--compounds", toy[1], *options)
    assert shown.code == 1
    assert message in shown.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]
