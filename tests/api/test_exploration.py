"""`discover`, `profile`, and the transforms for users' pipelines."""

import math
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from compoundry import api
from compoundry.formats.tables import open_table
from compoundry.pipelines import counting, scans
from compoundry.pipelines.association import log_likelihood_ratio
from compoundry.pipelines.tokens import Document
from tests.sentences import conllu_text, sentence

COMPOUNDS = Counter(
    {("cheese", "knife"): 6, ("bread", "knife"): 3, ("cheese", "board"): 2, ("dog", "lead"): 1}
)


def documents():
    texts = [
        f"The//DET/3/det {m}//NOUN/3/compound {h}//NOUN/4/nsubj broke/break/VERB/0/ROOT"
        for m, h in COMPOUNDS.elements()
    ]
    texts += ["knives/knife/NOUN/0/ROOT for//ADP/1/prep cheese//NOUN/2/pobj"]
    for animal in ["cat", "dog"]:
        texts += [f"fierce//ADJ/2/amod {animal}//NOUN/3/nsubj sleeps/sleep/VERB/0/ROOT"] * 20
    texts += ["cheese//NOUN/0/ROOT and//CCONJ/1/cc wine//NOUN/1/conj"] * 2
    return [Document(f"d{number}", [sentence(text)]) for number, text in enumerate(texts)]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exploration")
    (folder / "corpus.conllu").write_text(conllu_text(documents()))
    (folder / "list.txt").write_text("cheese knife\n")
    api.ingest(folder / "corpus.conllu", out=folder / "tables", piece_bytes=1000)
    api.extract(folder / "tables", compounds=folder / "list.txt")
    api.cluster(folder / "tables", clusters=4, iterations=50)
    return folder / "tables"


def test_discover_counts_and_scores_across_tasks_and_buckets(tables, cli, monkeypatch):
    monkeypatch.setattr(scans, "MIN_TASK_TOKENS", 1)
    monkeypatch.setattr(counting, "TOKENS_PER_BUCKET", 8)
    found = cli("discover", tables, "--json").json
    assert len(open_table(tables, "compounds").files) > 1
    assert found["most_frequent"][0] == {
        "modifier": "cheese",
        "head": "knife",
        "count": 6,
        "log_likelihood": pytest.approx(log_likelihood_ratio(6, 8, 9, 12)),
        "pmi": pytest.approx(math.log2(6 * 12 / (8 * 9))),
        "form": "cheese knife",
        "example": "The cheese knife broke",
        "document": "d0",
        "sentence": 1,
    }
    rows = pq.read_table(found["table"]).to_pylist()
    assert {(row["modifier"], row["head"]): row["count"] for row in rows} == COMPOUNDS
    assert "2 compounds are in" in cli("discover", tables, "--min-count", 3).out


def test_discovered_compounds_are_a_compound_list(tables, tmp_path):
    from compoundry.formats.compounds import read_compounds

    listed = read_compounds(api.discover(tables).table)
    assert (set(listed.pairs), listed.labels) == (set(COMPOUNDS), None)


def test_a_word_profile(tables, cli):
    found = cli("profile", tables, "Cats", "--json").json
    assert (found["lemmas"], found["instances"]) == (["cat"], 40)
    assert found["relations"][0] == {
        "relation": "j:mod-1:n",
        "count": 20,
        "contexts": {"fierce": 20},
    }
    assert sum(cluster["probability"] for cluster in found["clusters"]) == pytest.approx(1)
    assert next(iter(found["neighbours"])) == "dog"
    assert "fierce:20" in cli("profile", tables, "cat").out


def test_a_pair_profile_whether_searched_or_not(tables, cli):
    found = cli("profile", tables, "cheese knife", "--json").json
    assert found["modifier_coordination"] == {"wine": 2}
    assert found["contexts"] == ["H:n for:i M:n", "the:d M:n H:n break:v"]
    assert "the BREAD KNIVES break" in cli("profile", tables, "bread", "knives").out


@pytest.mark.parametrize(("word", "message"), [("zebra", "no noun 'zebra'"), ("a b c", "Give one")])
def test_profile_errors(tables, cli, word, message):
    result = cli("profile", tables, word)
    assert result.code == 1
    assert message in result.err


def test_the_transforms_give_the_tables_rows(tables):
    import apache_beam as beam
    from apache_beam.testing.util import assert_that, equal_to

    from compoundry.pipelines.feature_transforms import CountCompounds, CountRelations, FindContexts

    grs = [tuple(row.values()) for row in pq.read_table(tables / "grs").to_pylist()]
    contexts = pq.read_table(tables / "contexts")["tokens"].to_pylist()
    expected = {
        CountRelations(): [(row[:3], row[3]) for row in grs],
        CountCompounds(): list(COMPOUNDS.items()),
        FindContexts([("cheese", "knife")]): [("cheese", "knife", tuple(t)) for t in contexts],
    }
    with beam.Pipeline("FnApiRunner") as pipeline:
        files = pipeline | beam.Create(open_table(tables, "tokens").files)
        for transform, rows in expected.items():
            assert_that(files | transform, equal_to(rows), label=f"Check {transform.label}")


def test_the_manuals_pipeline(tables, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/exploring.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tables.parent)
    exec(page.split("```python")[1].split("```")[0], {})
    assert sorted(Path("knives.tsv").read_text().splitlines()) == ["bread\t3", "cheese\t6"]


def test_a_corpus_without_compounds_gives_an_empty_table(tmp_path, cli):
    (tmp_path / "corpus.conllu").write_text(conllu_text(documents()[-5:]))
    api.ingest(tmp_path / "corpus.conllu", out=tmp_path / "tables")
    assert cli("discover", tmp_path / "tables").out.startswith("0 compounds are in")
    assert "Run `compoundry extract" in cli("profile", tmp_path / "tables", "dog").err
