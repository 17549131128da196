import gzip
import lzma
import re
import tracemalloc

import conllu
import pyarrow.parquet as pq
import pytest

from benchmarks.corpus_writers import written
from compoundry.api.ingestion import ingest
from compoundry.formats.errors import CompoundryError
from compoundry.formats.tables import open_table
from compoundry.pipelines.ingest import plan
from compoundry.pipelines.tokens import Document
from tests.pipelines.readers.pieces import sentences
from tests.sentences import random_documents, sentence

DOCUMENTS = random_documents(3, 12)
CONLLU = written("conllu", DOCUMENTS)
FORMS = [[token.form for token in s] for document in DOCUMENTS for s in document.sentences]
BAD_SENTENCE = b"1\tcat\tcat\tNOUN\tNN\t_\t9\tnsubj\t_\t_\n\n"
KNIFE = "The//DET:AT0 knife//NOUN:NN1 cuts/cut/VERB:VVZ old//ADJ:AJ0 cheese//NOUN:NN1 .//PUNCT:PUN"
TAGGED = [Document("A00", [sentence(KNIFE)])]
DEWAC = '<text id="a">\n<s>\nDer\tART\td\nKäse\tNN\tKäse\nist\tVAFIN\tsein\nmit\tAPPR\tmit\n</s>\n'


def folder_of(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def column(directory, table, name):
    return open_table(directory, table).read()[name].to_pylist()


def test_only_own_output_is_skipped_in_a_corpus_folder(tmp_path, cli):
    corpus = folder_of(tmp_path / "corpus", {f"{name}/a.conllu": CONLLU for name in "abc"})
    cli("interpret", "cheese knife", "tax law", "--out", corpus / "a/answers.txt")
    ingest(corpus / "b", out=corpus / "b")
    result = ingest(corpus, out=tmp_path / "t")
    assert result.files == {"conllu": 3}
    assert set(result.strays) == {str(corpus / "a/answers.txt"), str(corpus / "b")}


def test_formats_mix_and_strays_are_named(tmp_path, cli):
    corpus = folder_of(
        tmp_path / "corpus",
        {
            "a.conllu.gz": gzip.compress(CONLLU),
            "b/A00.xml": written("bnc", TAGGED),
            "README": "This corpus is about the cats of the town.",
            ".DS_Store": b"\0\0\0\1Bud1",
            "logo.png": b"\x89PNG" + bytes(100),
        },
    )
    result = cli("ingest", corpus, "--out", tmp_path / "t", "--no-parse", "--json")
    assert result.json["files"] == {"conllu": 1, "bnc": 1}
    assert all(name in result.err for name in ["README", ".DS_Store", "logo.png"])
    assert sentences(pq.read_table(tmp_path / "t/tokens")) == [
        *FORMS,
        "The knife cuts old cheese .".split(),
    ]


def test_a_glob_and_a_file_named_twice_give_each_file_once(tmp_path):
    corpus = folder_of(
        tmp_path / "corpus", {"x/a.conllu": CONLLU, "y/a.conllu": CONLLU, "b": CONLLU}
    )
    result = ingest([f"{corpus}/**/*.conllu", corpus / "x/a.conllu"], out=tmp_path / "t")
    assert (result.files, result.sentences) == ({"conllu": 2}, 2 * len(FORMS))


def test_many_small_files_keep_their_order(tmp_path):
    documents = random_documents(0, 2 * plan.FEW_FILES)
    files = {f"{number:02}": written("conllu", [one]) for number, one in enumerate(documents)}
    ingest(folder_of(tmp_path / "corpus", files), out=tmp_path / "t")
    names = column(tmp_path / "t", "tokens", "document")
    assert list(dict.fromkeys(names)) == [document.name for document in documents]
    assert len(open_table(tmp_path / "t", "tokens").files) < len(files)


def test_rejects_have_their_file_and_line_in_any_piece(tmp_path):
    corpus = folder_of(tmp_path, {"a.gz": gzip.compress(CONLLU + BAD_SENTENCE + CONLLU)})
    result = ingest(corpus / "a.gz", out=tmp_path / "t", piece_bytes=3000)
    assert (result.rejects, result.sentences) == ({"head out of range": 1}, 2 * len(FORMS))
    assert pq.read_table(tmp_path / "t/rejects").to_pylist() == [
        {
            "file": str(corpus / "a.gz"),
            "line": CONLLU.count(b"\n") + 1,
            "reason": "head out of range",
            "excerpt": BAD_SENTENCE.decode().strip(),
        }
    ]


def test_too_many_rejects_fail_and_leave_the_old_table(tmp_path):
    corpus = folder_of(tmp_path, {"good": CONLLU, "bad": CONLLU + BAD_SENTENCE * 20})
    ingest(corpus / "good", out=tmp_path / "t")
    with pytest.raises(CompoundryError, match=r"20 of \d+ .* limit is 5%.*bad, line \d+"):
        ingest(corpus / "bad", out=tmp_path / "t")
    assert sentences(open_table(tmp_path / "t", "tokens").read()) == FORMS
    assert ingest(corpus / "bad", out=tmp_path / "t", max_rejects=0.5).sentences == len(FORMS)


@pytest.mark.parametrize(
    ("files", "args", "message"),
    [
        ({}, ["missing"], "There is no file or folder at"),
        ({}, ["*.xml"], "No file matches"),
        ({"c/README.md": "Words."}, ["c"], "There is no corpus in .*README.md"),
        ({"a": ""}, ["a"], "no corpus: it is empty"),
        ({"a": bytes(range(256))}, ["a"], "no corpus: it is binary data"),
        ({"a": "# newdoc\n"}, ["a", "--format", "conllu"], "Found no sentence"),
        ({"a": CONLLU}, ["a", "--format", "tei"], "no format tei. Choose from"),
        ({"a": CONLLU}, ["a", "--encoding", "klingon"], "no encoding klingon"),
        ({"a": CONLLU}, ["a", "--lang", "klingon"], "no language klingon"),
        ({"a": CONLLU.decode().encode("utf-16")}, ["a"], "Give --encoding utf-16"),
        ({"a": CONLLU.decode().encode("latin-1")}, ["a"], "not UTF-8.*--encoding"),
        ({"a": DEWAC}, ["a"], "is in UTF-8.*Give --encoding utf-8"),
        ({"c/a.gz": gzip.compress(CONLLU * 20)[:-20]}, ["c"], "a.gz is truncated or corrupt"),
        ({"a": '<DOC id="a" type="advis">\n</DOC>'}, ["a"], "no sentence.*--all-documents"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gives_a_short_error_and_no_table(tmp_path, cli, files, args, message):
    result = cli("ingest", folder_of(tmp_path, files) / args[0], *args[1:], "--out", tmp_path / "t")
    assert result.code == 1
    assert re.search(message, result.err) and "Traceback" not in result.err
    assert not (tmp_path / "t/tokens").exists()


def test_a_line_of_gigabytes_is_refused_in_little_memory(tmp_path):
    corpus = folder_of(tmp_path, {"a.gz": gzip.compress(b"word " * 1_000_000) * 1000, "b": CONLLU})
    ingest(corpus / "b", out=tmp_path / "t")  # tracing would slow the imports
    tracemalloc.start()
    try:
        with pytest.raises(CompoundryError, match=r"a\.gz has a line of over 16 MB"):
            ingest(corpus / "a.gz", out=tmp_path / "t")
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("stored", "option"), [("latin-1", None), ("utf-8", "utf-8")])
def test_dewac_is_latin_1_unless_told_otherwise(tmp_path, stored, option):
    corpus = folder_of(tmp_path / "c", {"a": DEWAC.encode(stored)})
    assert ingest(corpus, out=tmp_path / "t", encoding=option, parse=False).lang == "de"
    assert column(tmp_path / "t", "tokens", "form") == ["Der", "Käse", "ist", "mit"]


def test_a_tagged_corpus_is_parsed_unless_it_is_to_keep_its_tags(tmp_path, cli):
    folder_of(tmp_path, {"A00.xml": written("bnc", TAGGED), "list": "cheese knife\n"})
    for out, options, tag, has_relations in [
        ("own", ["--no-parse"], "NN1", False),
        ("t", [], "NN", True),
    ]:
        assert cli("ingest", tmp_path / "A00.xml", "--out", tmp_path / out, *options).code == 0
        rows = cli("extract", tmp_path / out, "--compounds", tmp_path / "list", "--json").json
        assert column(tmp_path / out, "tokens", "tag")[1] == tag
        assert (rows["grs"] > 0) == has_relations
        assert column(tmp_path / out, "contexts", "tokens") == [
            ["the:d", "H:n", "cut:v", "old:j", "M:n"]
        ]


@pytest.mark.parametrize("head", ["_", "0"])
def test_only_the_sentences_without_labels_are_parsed(tmp_path, head):
    bare = f"1\tCats\t_\tX\t_\t_\t{head}\t_\t_\t_\n2\tpurr\t_\tX\t_\t_\t{head}\t_\t_\t_\n\n"
    ingest(folder_of(tmp_path / "c", {"a": bare.encode() + CONLLU}), out=tmp_path / "t")
    own = [token.label for document in DOCUMENTS for s in document.sentences for token in s]
    labels = column(tmp_path / "t", "tokens", "label")
    assert "ROOT" in labels[:2] and labels[2:] == own


def test_screened_text_gives_contexts_but_no_counts(tmp_path, cli):
    text = "Dogs chase wild cats. She cut the cheese with two knives. The cheese was old.\n"
    folder_of(tmp_path, {"a.txt": text, "list": "cheese knife\n", "other": "dog cat\n"})
    out, listed = tmp_path / "t", tmp_path / "list"
    cli("ingest", tmp_path / "a.txt", "--out", out, "--only-pairs", listed)
    assert " ".join(column(out, "tokens", "form")) == "She cut the cheese with two knives ."
    assert cli("extract", out, "--compounds", listed, "--json").json["grs"] == 0
    assert column(out, "contexts", "tokens") == ["she:p cut:v the:d M:n with:i two:m H:n".split()]

    assert "that list lacks 1" in cli("extract", out, "--compounds", tmp_path / "other").err
    assert "--max-gap of 10 or less" in cli("extract", out, "--max-gap", 11).err
    assert cli("extract", out, "--max-gap", 1, "--json").json["contexts"] == 0


def conllu_words(text):
    words = conllu.parse(text, fields=["id"], field_parsers={"id": lambda line, at: line[at]})
    return sum(word["id"].isdigit() for tokens in words for word in tokens)


def numbered_lines(text):
    return len(re.findall(r"^\d+\t", text, re.MULTILINE))


def vertical_words(text):
    return sum("\t" in line for line in text.split("\n"))


def rasp_words(text):
    headers = re.findall(r"^\((.*)\) -?\d+ ; \(", text, re.MULTILINE)
    return sum(len(header.split()) for header in headers)


def candc_words(text):
    return sum(len(line.split()) - 1 for line in text.split("\n") if line.startswith("<c>"))


@pytest.mark.parametrize(
    ("pattern", "name", "count"),
    [
        ("corpora/treebanks/de_*", "conllu", conllu_words),
        ("corpora/treebanks/en_*", "conllu", numbered_lines),
        ("samples/conll-x/*", "conllx", conllu_words),
        ("samples/wacky/dewac.txt", "dewac", vertical_words),
        ("samples/wacky/pukwac.gz", "pukwac", vertical_words),
        ("samples/rasp/*", "rasp", rasp_words),
        ("samples/candc/*", "candc", candc_words),
    ],
)
def test_real_corpora_have_an_independent_readers_token_count(
    tmp_path, test_data, pattern, name, count
):
    files = sorted(test_data.glob(pattern))
    assert files
    for file in files:
        unpack = {".gz": gzip.decompress, ".xz": lzma.decompress}.get(file.suffix, bytes)
        result = ingest(file, out=tmp_path / file.name, parse=False)
        assert (result.files, result.rejects) == ({name: 1}, {})
        assert result.tokens == count(unpack(file.read_bytes()).decode(errors="replace"))


def test_the_bnc_sample_has_the_words_that_nltk_finds(tmp_path, test_data, monkeypatch):
    import nltk

    folder = test_data / "samples/bnc"
    monkeypatch.setattr(nltk.data, "path", [str(folder)])
    ingest(folder, out=tmp_path, parse=False)
    expected = nltk.corpus.reader.BNCCorpusReader(str(folder), "FX8.xml", lazy=False).sents()
    assert sentences(pq.read_table(tmp_path / "tokens")) == [list(s) for s in expected if s]


def test_the_gigaword_samples_have_the_text_of_their_paragraphs(tmp_path, test_data):
    folder = test_data / "samples/gigaword"
    ingest(folder, out=tmp_path, all_documents=True)
    text = "".join(file.read_text() for file in sorted(folder.iterdir()))
    expected = "".join(re.findall(r"<P>(.*?)</P>", text, re.DOTALL))
    assert "".join(column(tmp_path, "tokens", "form")) == "".join(expected.split())
