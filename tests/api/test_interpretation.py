import csv
import io
import json
import shutil
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from compoundry.api import CompoundryError, extract, ingest, interpret, train
from compoundry.api.interpretation import load_model
from compoundry.classify.models.word_scores import BUILT_IN
from tests.classify.tables import toy_task
from tests.toy_corpus import PAIRS, write_compounds, write_corpus

QUICK = {"costs": [1], "inner_folds": 2}


def test_the_built_in_model_is_small_wide_and_within_its_card():
    model = load_model(BUILT_IN)
    assert BUILT_IN.stat().st_size <= 5_000_000 and len(model.nouns) >= 30_000
    assert model.about["accuracy"] >= 0.635 and model.about["calibration_error"] <= 0.05
    assert all(model.labelling.glosses)


def test_clear_cases_get_their_relation(cli):
    expected = {"cheese knife": "INST", "physics textbook": "ABOUT", "mountain cabin": "IN"}
    rows = cli("interpret", *expected, "--json").json
    assert {f"{row['modifier']} {row['head']}": row["relation"] for row in rows} == expected
    for row in rows:
        ranked = [row["probability"], row["second_probability"], row["third_probability"]]
        assert ranked == sorted(ranked, reverse=True) and sum(ranked) <= 1
        assert len({row["relation"], row["second"], row["third"]}) == 3
        assert row["gloss"] and row["unknown"] is None


def test_plurals_and_capitals_change_nothing():
    typed = ["Cheese KNIVES", "cheeses  knife", "blue-veined cheese knife", ("Cheese", "Knife")]
    rows = interpret("cheese knife", *typed).drop_columns(["modifier", "head"]).to_pylist()
    assert rows == rows[:1] * 5


def test_unknown_words_are_named_and_two_get_no_guess(cli):
    result = cli("interpret", "blorfq knife", "cheese zzyxq", "blorfq zzyxq", "--json")
    assert [row["unknown"] for row in result.json] == ["modifier", "head", "both"]
    assert [row["relation"] is None for row in result.json] == [False, False, True]
    assert {key for key, value in result.json[2].items() if value} == {
        "modifier",
        "head",
        "unknown",
    }
    assert "blorfq, zzyxq. No answer for 1 of 3." in result.err
    assert cli("interpret", "blorfq zzyxq").out.splitlines()[1].split()[2:] == ["?", "both"]


def test_every_way_in_gives_the_same_rows(cli, tmp_path, monkeypatch):
    compounds = ["cheese knife", "Tax Law", "cheese knife"]
    expected = cli("interpret", *compounds, "--json").json
    (text := tmp_path / "my list.txt").write_text("\n".join(compounds))
    table = pa.Table.from_pylist(expected).select(["head", "modifier", "probability"])
    pq.write_table(table, tmp_path / "list.parquet")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.read_bytes())))
    for arguments in [[], [text], ["--file", text], [tmp_path / "list.parquet"]]:
        assert cli("interpret", *arguments, "--json").json == expected
    assert interpret(compounds) == interpret(table) == interpret(text)
    assert cli("interpret", "cheese", "knife", "--json").json == expected[:1]


def test_columns_and_keys_are_found_by_name():
    expected = interpret("cheese knife")
    for given in [
        pd.DataFrame({"compound": ["cheese knife"], "label": ["INST"]}),
        pd.DataFrame({"Head": ["knife"], "Modifier": ["cheese"]}),
        pd.DataFrame({"count": [1], "word1": ["cheese"], "word2": ["knife"]}),
        pd.DataFrame([["cheese", "knife"]]),
        [{"head": "knife", "modifier": "cheese"}],
        {"head": "knife", "modifier": "cheese"},
        pa.array(["cheese knife"]),
    ]:
        assert interpret(given) == expected
    for given in [pd.DataFrame({"text": ["cheese knife"], "label": ["INST"]}), None]:
        with pytest.raises(CompoundryError):
            interpret(given)


def test_columns_of_the_list_can_be_kept(cli, tmp_path):
    (file := tmp_path / "scores.csv").write_text(
        "Phrase,Score,count,code,relation\ncheese knife,-1.5,3,007,INST\ntax law,,20,12,BE\n"
    )
    keep = [word for name in ["score", "count", "code", "relation"] for word in ("--keep", name)]
    rows = cli("interpret", file, *keep, "--json").json
    assert [list(row.values())[:7] for row in rows] == [
        ["cheese", "knife", -1.5, 3, "007", "INST", "INST"],
        ["tax", "law", None, 20, "12", "BE", "ABOUT"],
    ]
    assert list(rows[0])[5:7] == ["given_relation", "relation"]
    assert cli("interpret", file, *keep).out.splitlines()[1].split()[2:5] == ["-1.50", "3", "007"]
    assert "It has Phrase, Score" in cli("interpret", file, "--keep", "size").err


def test_every_way_out_holds_the_same_rows(cli, tmp_path):
    compounds = ["cheese knife", '=1+"1" knife', "blorfq zzyxq"]
    expected = interpret(compounds).to_pylist()
    for name in ["a.json", "a.parquet", "a.csv", "a.txt", "a.csv"]:
        assert cli("interpret", *compounds, "--out", tmp_path / name).code == 0
    assert json.loads((tmp_path / "a.json").read_text()) == expected
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == expected
    assert (tmp_path / "a.txt").read_text() == cli("interpret", *compounds).out
    rows = list(csv.DictReader(cli("interpret", *compounds, "--format", "csv").out.splitlines()))
    assert rows == list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert rows[0] == {key: str(value or "") for key, value in expected[0].items()}
    assert rows[1]["modifier"] == '\'=1+"1"'


def test_an_empty_list_gives_no_rows(cli, tmp_path):
    (tmp_path / "empty").write_text("")
    assert cli("interpret", tmp_path / "empty", "--json").json == []
    assert cli("interpret", tmp_path / "empty").out.split()[0] == "compound"


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["knife"], "neither a file nor a compound"),
        (["my missing list.csv"], "neither a file nor a compound"),
        ([f"{sys.prefix}/missing list"], "Cannot read"),
        (["cheese knife, tax law"], "is not a compound"),
        (["cheese knife", "--keep", "count"], "columns of a file"),
        (["--file", "missing file"], "Cannot read"),
        (["cheese knife", "--model", "missing"], "There is no model"),
        (["cheese knife", "--explain"], "Give --model"),
        (["cheese knife", "--out", "a.doc"], "--format"),
        (["cheese knife", "--json", "--format", "csv"], "choose one"),
        (["cheese knife", "--out", __file__, "--format", "csv"], "did not write it"),
    ],
)
def test_faults_are_explained(cli, arguments, message):
    result = cli("interpret", *arguments)
    assert result.code and message in result.err and not result.out


def test_the_built_in_model_loads_no_slow_library():
    command = [sys.executable, "-X", "importtime", "-m", "compoundry.api", "interpret", "tax law"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"sklearn", "scipy", "numba", "pandas.core", "apache_beam", "spacy"}


def test_explanations_show_similar_compounds_and_contexts(cli, tmp_path):
    tables, compounds = toy_task(tmp_path)
    model = train(tables, compounds=compounds, out=tmp_path / "model", kernel="grs", **QUICK).model
    stored = pq.read_table(tables / "contexts").slice(0, 1).to_pylist()[0]
    asked = [f"{stored['modifier']} {stored['head']}", "--model", model, "--explain"]
    [row] = cli("interpret", *asked, "--json").json
    assert " ".join(stored["tokens"]) in row["contexts"]
    itself = {key: row[key] for key in ("modifier", "head", "relation")}
    assert row["similar"][0] == {**itself, "similarity": 1}
    assert row["similar"][1]["similarity"] >= row["similar"][2]["similarity"]
    assert " ".join(stored["tokens"]) in cli("interpret", *asked).out

    # These tables have no corpus to search.
    result = cli("interpret", "blorfq zzyxq", *asked[1:], "--json")
    assert (result.json[0]["relation"], result.json[0]["similar"]) == (None, [])
    assert "Cannot show contexts" in result.err
    assert interpret([], model=model).num_rows == 0


def test_pairs_that_were_not_searched_are_searched_on_the_spot(tmp_path):
    bare, searched = tmp_path / "bare", tmp_path / "searched"
    ingest([write_corpus(tmp_path / "corpus", range(2))], out=bare)
    extract(bare)
    shutil.copytree(bare, searched)
    extract(searched, compounds=[write_compounds(tmp_path / "all.txt")])
    seen = write_compounds(tmp_path / "seen.txt", PAIRS[:20])

    def answers(tables, model):
        train(tables, compounds=seen, out=tmp_path / model, kernel="strings12", **QUICK)
        return interpret(PAIRS[20:], model=tmp_path / model, explain=True).to_pylist()

    expected = answers(searched, "a")
    assert all(row["contexts"] for row in expected if row["relation"])
    assert len({row["probability"] for row in expected}) > 5
    assert answers(bare, "b") == expected
    extract(bare, compounds=[seen])
    assert interpret(PAIRS[20:], model=tmp_path / "b", explain=True).to_pylist() == expected
    extract(bare, window=1)
    with pytest.raises(CompoundryError, match=r"`contexts` in .* is not what this model"):
        interpret(PAIRS[20:], model=tmp_path / "b")
