import gzip

import pytest

from benchmarks.corpus_writers import written
from compoundry.api.ingestion import check
from compoundry.pipelines.ingest import survey
from tests.api.test_ingest import BAD_SENTENCE, CONLLU, DOCUMENTS, FORMS, folder_of
from tests.sentences import random_documents

TOKENS = sum(map(len, FORMS))


def test_a_small_corpus_is_counted_exactly(tmp_path, cli):
    files = {"a": CONLLU, "b": written("ukwac", DOCUMENTS, "latin-1"), "README": "Words."}
    folder_of(tmp_path, {**files, "c": written("parquet", DOCUMENTS)})
    report = cli("check", tmp_path, "--json").json
    parsed, tagged, raw = report["formats"]
    assert [found["format"] for found in report["formats"]] == ["conllu", "ukwac", "parquet"]
    assert (parsed["label_scheme"], parsed["tokens"]) == ("spaCy English", TOKENS)
    assert (parsed["tokens_to_parse"], tagged["tokens_to_parse"]) == (0, TOKENS)
    assert parsed["exact"] and not raw["exact"] and raw["tokens"] > 0
    assert "README is skipped" in report["problems"][0]
    assert "ingest should take about" in cli("check", tmp_path).out
    assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_large_file_is_estimated_from_samples(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(survey, "SAMPLE_BYTES", 20_000)
    documents = random_documents(0, 300)
    (found,) = check(folder_of(tmp_path, {"a": pack(written("conllu", documents))})).formats
    tokens = sum(len(tokens) for document in documents for tokens in document.sentences)
    assert not found.exact and found.tokens == pytest.approx(tokens, rel=0.1)


@pytest.mark.parametrize(
    ("data", "code", "message"),
    [
        (CONLLU + BAD_SENTENCE, 0, "Note: 1."),
        (CONLLU + BAD_SENTENCE * 20, 1, "head out of range: 20"),
        (gzip.compress(CONLLU)[:-20], 1, "truncated or corrupt"),
        (b'<DOC id="a" type="advis">\n</DOC>', 1, "Error: The samples hold no sentence"),
        (b"%PDF-1.7", 1, "a PDF file"),
    ],
    ids=range(5),
)
def test_it_fails_where_ingest_would(tmp_path, cli, data, code, message):
    result = cli("check", folder_of(tmp_path, {"a": data}) / "a")
    assert result.code == code and message in result.out


def test_two_languages_stop_both_commands_unless_one_is_chosen(tmp_path, cli):
    texts = {"a": "The cat is in the hat.\n", "b": "Das ist der Hut, und das die Katze.\n"}
    corpus = folder_of(tmp_path / "corpus", texts)
    assert "mixes English (a) and German (b)" in cli("ingest", corpus, "--out", tmp_path / "t").err
    assert (cli("check", corpus).code, cli("check", corpus, "--lang", "de").code) == (1, 0)
