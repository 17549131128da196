import io
import shutil
import zipfile

import numpy as np
import pytest

from compoundry.api import CompoundryError, interpret, train
from compoundry.api.interpretation import load_model
from compoundry.classify.models.files import ModelFile, open_model
from compoundry.classify.models.inputs import as_pairs
from tests.classify.tables import (
    KINDS,
    toy_compounds,
    toy_tables,
    toy_task,
    write_compounds,
    write_tables,
)

QUICK = {"costs": [1], "inner_folds": 2}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_task(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="module")
def model(toy):
    tables, compounds = toy
    return train(tables, compounds=compounds, out=tables.parent / "model", kernel="grs", **QUICK)


@pytest.mark.parametrize("kernel", ["clusters+strings12", "(grs+pairclass):align:rbf"])
def test_a_saved_model_labels_new_compounds(cli, toy, tmp_path, kernel):
    seen = write_compounds(tmp_path / "seen.txt", toy_compounds()[::2])
    options = ["--kernel", kernel, "--inner-folds", 2, "--gloss", "inst=a tool", "--json"]
    report = cli("train", toy[0], "--compounds", seen, "--out", tmp_path / "model", *options).json
    assert (report["compounds"], report["labels"]) == (54, ["ABOUT", "IN", "INST"])
    assert "align" not in report["kernel"]
    unseen = toy_compounds()[1::2]
    answers = interpret([row[:2] for row in unseen], model=tmp_path / "model").to_pylist()
    assert np.mean([a["relation"] == row[2] for a, row in zip(answers, unseen, strict=True)]) > 0.9
    glosses = {answer["relation"]: answer["gloss"] for answer in answers}
    assert glosses["INST"] == "a tool" and "topic" in glosses["ABOUT"]


def test_cross_validation_scores_as_evaluate_does(cli, toy, tmp_path):
    options = [toy[0], "--compounds", toy[1], "--kernel", "grs:head", "--inner-folds", 2, "--json"]
    report = cli("train", *options, "--out", tmp_path / "model", "--cross-validate").json
    assert report["accuracy"] == cli("evaluate", *options).json["accuracy"] < 0.9
    assert 0 < report["calibration_error"] < 0.3


def test_validation_compounds_are_not_trained_on(toy, tmp_path):
    held = write_compounds(tmp_path / "held.txt", toy_compounds()[::4])
    result = train(toy[0], compounds=toy[1], validation=held, out=tmp_path / "m", kernel="grs")
    assert set(load_model(result.model).pairs).isdisjoint(row[:2] for row in toy_compounds()[::4])
    assert result.compounds == 81


def test_a_standalone_model_gives_the_same_answers_without_tables(tmp_path):
    words = [word for kind in KINDS.values() for word in kind]
    nouns = [(word, word, 9) for word in words] + [("knives", "knife", 3), ("unseen", "unseen", 1)]
    tables = write_tables(tmp_path / "tables", nouns=nouns, **toy_tables())
    listed = write_compounds(tmp_path / "list.txt", toy_compounds())
    options = {"compounds": listed, "kernel": "2*grs+clusters:head+coordination:l2", **QUICK}
    train(tables, out=tmp_path / "whole", **options)
    assert train(tables, out=tmp_path / "alone", standalone=True, **options).nouns == len(words)
    assert train(tables, out=tmp_path / "few", standalone=True, nouns=5, **options).nouns == 5
    words += ["knives", "forks", "harbor", "unseen", "blue cheese"]
    pairs = as_pairs((modifier, head) for modifier in words for head in words)
    expected = interpret(pairs, model=tmp_path / "whole")
    shutil.rmtree(tables)
    found = interpret(pairs, model=tmp_path / "alone")
    assert found.select(["relation", "unknown"]) == expected.select(["relation", "unknown"])
    assert np.allclose(found["probability"], expected["probability"], atol=2e-4, equal_nan=True)


def test_a_model_notices_moved_and_changed_tables(tmp_path):
    tables, compounds = toy_task(tmp_path)
    model = train(tables, compounds=compounds, out=tmp_path / "model", kernel="grs", **QUICK).model
    before = interpret("cheese knife", model=model)
    moved = tables.rename(tmp_path / "moved")
    with pytest.raises(CompoundryError, match="needs the tables"):
        interpret("cheese knife", model=model)
    assert interpret("cheese knife", model=model, tables=moved) == before
    write_tables(moved, grs=toy_tables()["grs"][1:])
    with pytest.raises(CompoundryError, match=r"`grs` in .* is not what this model was trained on"):
        interpret("cheese knife", model=model, tables=moved)


def test_a_model_is_plain_data(model):
    with np.load(model.model, allow_pickle=False) as archive:
        assert {archive[name].dtype.kind for name in archive} == {"u", "f"}


def test_damaged_foreign_and_newer_models_are_refused(model, tmp_path):
    with open_model(model.model) as file:
        header, arrays = file
    data = file.encode()
    pickled, foreign = io.BytesIO(), io.BytesIO()
    np.savez(pickled, header=np.array([{}]))
    with zipfile.ZipFile(foreign, "w") as archive:
        archive.writestr("header", "[1]")
    path = tmp_path / "model"
    for damaged in [
        b"",
        b"cheese knife INST\n",
        data[:-40],
        data[:200] + bytes(20) + data[220:],
        pickled.getvalue(),
        foreign.getvalue(),
        ModelFile(header, {}).encode(),
        ModelFile(header, arrays | {"intercepts": np.zeros(2)}).encode(),
        ModelFile(header | {"labelling": None}, arrays).encode(),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(CompoundryError, match="is damaged, or is not a compoundry model"):
            interpret("cheese knife", model=path)
    path.write_bytes(ModelFile(header | {"compoundry_model": 2}, arrays).encode())
    with pytest.raises(CompoundryError, match="Upgrade compoundry"):
        interpret("cheese knife", model=path)


@pytest.mark.parametrize(
    "rows, options, message",
    [
        ([("cheese", "knife"), ("fish", "fork")], [], "has no labels"),
        ([("cheese", "knife", "A"), ("fish", "fork", "A")], [], "at least two labels"),
        ([("qa", "qb", "A"), ("qc", "qd", "B")], [], "finds nothing"),
        (toy_compounds(), ["--kernel", "grs:rbf", "--standalone"], "cannot be --standalone"),
        (toy_compounds(), ["--gloss", "TOOL=x"], "the labels are ABOUT, IN, INST"),
        (toy_compounds(), ["--gloss", "IN"], "LABEL=TEXT"),
    ],
)
def test_faults_are_explained(cli, toy, tmp_path, rows, options, message):
    listed, out = write_compounds(tmp_path / "list.txt", rows), tmp_path / "model"
    result = cli("train", toy[0], "--compounds", listed, "--out", out, "--kernel", "grs", *options)
    assert result.code and message in result.err and not out.exists()


def test_a_users_file_is_not_overwritten(cli, toy):
    result = cli("train", toy[0], "--compounds", toy[1], "--out", toy[1], "--kernel", "grs")
    assert "compoundry did not write it" in result.err
