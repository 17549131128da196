import random

import pyarrow.parquet as pq
import pytest

from compoundry.pipelines.tokens import Document
from tests.sentences import conllu_text, sentence

# A head's class decides the label, and shows in the head's verb and in the linking preposition.
CLASSES = {"ABOUT": ("read", "about"), "IN": ("visit", "near"), "INST": ("wield", "for")}


@pytest.fixture
def inputs(tmp_path):
    rng = random.Random(0)
    rows, sentences = [], []
    for label, (verb, preposition) in CLASSES.items():
        for letter in "abcdefghijklmno":
            modifier, head = f"thing{rng.choice('abc')}", f"{verb}able{letter}"
            rows.append(f"{modifier} {head} {label}\n")
            text = (
                f"{verb}//VERB/0/ROOT {head}//NOUN/1/dobj {preposition}//ADP/2/prep "
                f"{modifier}//NOUN/3/pobj"
            )
            sentences += [sentence(text)] * 6
    (tmp_path / "corpus.conllu").write_text(conllu_text([Document("d", sentences)]))
    (tmp_path / "list.txt").write_text("".join(rows))
    return [
        tmp_path / "corpus.conllu",
        "--compounds",
        tmp_path / "list.txt",
        "--out",
        tmp_path / "t",
    ]


def test_run_learns_the_labels_and_a_repeat_changes_nothing(cli, inputs, tmp_path):
    arguments = ["run", *inputs, "--clusters", 8, "--iterations", 30]
    result = cli(*arguments, "--json").json
    assert result["accuracy"] == result["macro_f1"] == 1
    assert (result["ingest"]["tokens"], result["extract"]["contexts"]) == (45 * 6 * 4, 45)
    assert result["cluster"]["iterations"] == 30
    assert pq.read_table(result["predictions"]).num_rows == 45

    written = (tmp_path / "t/manifest.json").stat().st_mtime_ns
    assert "Accuracy 100.0%" in cli(*arguments).out
    assert (tmp_path / "t/manifest.json").stat().st_mtime_ns == written


def test_a_corpus_too_small_to_cluster_is_still_evaluated(cli, inputs):
    sentences = [sentence(f"read//VERB/0/ROOT readable{x}//NOUN/1/dobj") for x in "abcdefg"]
    inputs[0].write_text(conllu_text([Document("d", sentences)]))
    result = cli("run", *inputs, "--kernel", "grs", "--json").json
    assert (result["cluster"], result["compounds"]) == (None, 45)
    assert "nothing to cluster" in cli("run", *inputs, "--kernel", "clusters").err


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (None, [], "corpus.conllu"),
        (b"", [], "empty"),
        (bytes(range(256)) * 9, [], "corpus.conllu"),
        (..., ["--kernel", "grs+nonsense"], "nonsense"),
        (..., ["--method", "guess"], "guess"),
        (..., ["--", "--no_such_option"], "no_such_option"),
    ],
)
def test_a_mistake_gives_a_short_error_and_no_table(
    cli, inputs, tmp_path, corpus, options, message
):
    if corpus is None:
        inputs[0].unlink()
    elif corpus is not ...:
        inputs[0].write_bytes(corpus)
    result = cli("run", *inputs, *options)
    assert result.code == 1
    assert message in result.err
    assert len(result.err.splitlines()) <= 3
    assert not list(tmp_path.glob("t/[!.]*"))
