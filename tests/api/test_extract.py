import io
import lzma
from collections import Counter

import conllu
import duckdb
import polars
import pyarrow.parquet as pq
import pytest

from compoundry.formats.lexicon import Lexicon
from compoundry.formats.tables import open_table
from compoundry.pipelines import counting, extract_contexts, scans
from compoundry.pipelines.contexts import find_contexts
from compoundry.pipelines.tokens import Token
from tests.pipelines.naive_contexts import all_contexts, as_mapping
from tests.pipelines.relations.naive import count_relations
from tests.sentences import conllu_text, random_documents

DOCUMENTS = random_documents(7, 60)
PAIRS = [("cheese", "knife"), ("history", "book"), ("cat", "cat"), ("unseen", "dog")]


def write_corpus(folder, files, documents=DOCUMENTS):
    folder.mkdir(exist_ok=True)
    size = -(-len(documents) // files)
    for number in range(files):
        text = conllu_text(documents[number * size : (number + 1) * size])
        (folder / f"{number}.conllu").write_text(text)
    return folder


def write_list(file, pairs):
    file.write_text("".join(f"{modifier} {head}\n" for modifier, head in pairs))
    return file


def counts(folder):
    rows = [tuple(row.values()) for row in pq.read_table(folder).to_pylist()]
    found = Counter({row[:-1]: row[-1] for row in rows})
    assert len(found) == len(rows)
    return found


@pytest.fixture
def tables(tmp_path, cli):
    assert cli("ingest", write_corpus(tmp_path / "corpus", 2), "--out", tmp_path / "t").code == 0
    return tmp_path / "t"


@pytest.mark.parametrize(("files", "workers"), [(1, 1), (5, 1), (5, 2)])
def test_tables_equal_the_naive_reference(tmp_path, cli, monkeypatch, files, workers):
    monkeypatch.setattr(scans, "MIN_TASK_TOKENS", 1)
    monkeypatch.setattr(counting, "TOKENS_PER_BUCKET", 10_000 // files)
    monkeypatch.setattr(extract_contexts, "PAIR_TOKENS_PER_BUCKET", 30_000 // files)
    out, options = tmp_path / "t", ["--", f"--direct_num_workers={workers}"]
    assert cli("ingest", write_corpus(tmp_path / "c", files), "--out", out, *options).code == 0
    listed = write_list(tmp_path / "list.txt", PAIRS)
    rows = cli("extract", out, "--compounds", listed, "--json", *options).json

    expected = count_relations(s for document in DOCUMENTS for s in document.sentences)
    assert counts(out / "grs") == expected
    assert counts(out / "coordination") == {
        (word, context): n for (word, name, context), n in expected.items() if name == "n:and:n"
    }
    contexts = all_contexts(DOCUMENTS, PAIRS)
    assert as_mapping(pq.read_table(out / "contexts")) == contexts
    assert (rows["grs"], rows["contexts"], rows["pairs"]) == (len(expected), len(contexts), 4)
    on_the_spot = find_contexts(open_table(out, "tokens"), PAIRS, Lexicon.open(out))
    assert as_mapping(on_the_spot) == contexts


def test_lists_add_up_and_follow_a_changed_corpus(tmp_path, cli, tables):
    lists = [write_list(tmp_path / f"{n}.txt", [pair]) for n, pair in enumerate(PAIRS)]
    cli("extract", tables, "--compounds", lists[0])
    assert cli("extract", tables, "--compounds", *lists[1:], "--json").json["pairs"] == 4
    assert as_mapping(pq.read_table(tables / "contexts")) == all_contexts(DOCUMENTS, PAIRS)

    cli("ingest", write_corpus(tmp_path / "corpus", 2, DOCUMENTS[:20]), "--out", tables)
    assert cli("extract", tables).code == 0
    assert as_mapping(pq.read_table(tables / "contexts")) == all_contexts(DOCUMENTS[:20], PAIRS)


def test_a_changed_setting_applies_to_all_pairs_and_stays(tmp_path, cli, tables):
    cli("extract", tables, "--compounds", write_list(tmp_path / "a.txt", PAIRS[:1]))
    cli("extract", tables, "--window", 0, "--max-gap", 0)
    cli("extract", tables, "--compounds", write_list(tmp_path / "b.txt", PAIRS[1:]))
    found = as_mapping(pq.read_table(tables / "contexts"))
    assert {tokens for _, _, tokens in found} == {("M:n", "H:n"), ("H:n", "M:n")}


def test_other_tools_read_the_tables(tmp_path, cli, tables):
    cli("extract", tables, "--compounds", write_list(tmp_path / "list.txt", PAIRS))
    for name in ["tokens", "grs", "coordination", "contexts", "nouns"]:
        rows = open_table(tables, name).record.rows
        assert rows > 0
        assert duckdb.sql(f"select count(*) from '{tables}/{name}/*.parquet'").fetchall() == [
            (rows,)
        ]
        assert len(polars.read_parquet(tables / name)) == rows
    assert [str(t) for t in pq.read_table(tables / "grs").schema.types] == [
        *["string"] * 3,
        "int64",
    ]


def test_a_folder_without_tokens_is_an_error(tmp_path, cli):
    result = cli("extract", tmp_path / "nowhere")
    assert result.code == 1
    assert "compoundry ingest" in result.err
    assert not (tmp_path / "nowhere").exists()


def test_a_real_treebank_equals_the_naive_reference(tmp_path, cli, test_data):
    text = lzma.decompress((test_data / "corpora/treebanks/en_ewt.conllu.xz").read_bytes()).decode()
    text = text[: text.index("\n\n", 1_500_000) + 2]
    (tmp_path / "ewt.conllu").write_text(text)
    cli("ingest", tmp_path / "ewt.conllu", "--out", tmp_path / "t")
    cli("extract", tmp_path / "t")
    sentences = [
        [
            Token(
                w["form"],
                w["form"] if w["lemma"] == "_" else w["lemma"],
                w["upos"],
                w["xpos"],
                w["head"] and w["head"] - w["id"],
                w["deprel"],
            )
            for w in words
            if isinstance(w["id"], int)
        ]
        for words in conllu.parse_incr(io.StringIO(text))
    ]
    assert counts(tmp_path / "t/grs") == count_relations(sentences)
