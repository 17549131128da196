"""Files as they come: compressed, cut into pieces, in other encodings, damaged or no corpus."""

import bz2
import gzip
import io
import tarfile

import pytest

from benchmarks.corpus_writers import written
from benchmarks.formats import compressed
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.ingest import compression, cutting, files
from compoundry.pipelines.ingest.cutting import cut_files
from compoundry.pipelines.ingest.files import NotACorpus, content, identify
from compoundry.pipelines.ingest.reading import read_span
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.runner import Runner
from tests.pipelines.readers.pieces import awkward_documents, read, sentences

SUFFIXES = [".gz", ".bz2", ".xz", ".zst"]
DOCUMENTS = awkward_documents(0, 40, words=["word", "café"])
CONLLU = written("conllu", DOCUMENTS)


def identified(path, data, **settings):
    path.write_bytes(data)
    return identify(storage.stat(str(path)), path.name, IngestSettings(**settings))


def read_in_pieces(folder, named, **settings):
    settings = IngestSettings(**settings)
    pieces = cut_files(named, settings, Runner(), str(folder))
    return {
        name: [read_span(span, settings, str(folder)) for span in spans]
        for name, spans in pieces.items()
    }


def said(readings):
    lines = [line for reading in readings for _, text in reading.texts for line in text.split("\n")]
    tables = [reading.tokens for reading in readings if reading.tokens]
    return lines + [s for table in tables for s in sentences(table, "form", "tag", "head_offset")]


def test_pieces_add_up_to_the_whole_file(tmp_path):
    named = {
        name: identified(
            tmp_path / name, written(name, DOCUMENTS, format_.encoding or "utf-8"), format=name
        )
        for name, format_ in FORMATS.items()
    }
    for name, readings in read_in_pieces(tmp_path / "work", named, piece_bytes=1500).items():
        assert len(readings) > 1 and not any(reading.rejects for reading in readings), name
        assert said(readings) == said([read(name, written(name, DOCUMENTS))]), name


def test_each_compression_and_a_wide_encoding_are_known_and_cut(tmp_path):
    half = len(CONLLU) // 2
    named = {
        suffix[1:]: identified(
            tmp_path / f"misnamed{number}.txt",
            compressed(CONLLU[:half], suffix) + compressed(CONLLU[half:], suffix),
        )
        for number, suffix in enumerate(SUFFIXES)
    }
    named["wide"] = identified(tmp_path / "w", CONLLU.decode().encode("utf-16"), encoding="utf-16")
    named["unpacked"] = identified(tmp_path / "unpacked.gz", CONLLU)
    for name, readings in read_in_pieces(tmp_path / "work", named, piece_bytes=9000).items():
        assert len(readings) > 1 and said(readings) == said([read("conllu", CONLLU)]), name


def test_a_multistream_dump_is_unpacked_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "SEGMENT_BYTES", 1000)
    monkeypatch.setattr(files, "HEAD_BYTES", 2000)
    dump = written("mediawiki", DOCUMENTS)
    streams = b"".join(bz2.compress(dump[at : at + 1500]) for at in range(0, len(dump), 1500))
    file = identified(tmp_path / "dump.xml.bz2", streams)
    assert len(compression.segments(file.location, "bz2", len(streams))) > 3
    readings = read_in_pieces(tmp_path / "work", {"dump": file}, piece_bytes=4000)["dump"]
    assert said(readings) == said([read("mediawiki", dump)])


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("damage", ["half", "end", "second stream", "empty", "start"])
def test_a_damaged_archive_is_an_error(tmp_path, suffix, damage):
    whole = compressed(CONLLU, suffix)
    data = {
        "half": whole[: len(whole) // 2],
        "end": whole[:-2],
        "second stream": whole + b"junk" + whole[4:],
        "empty": b"",
        "start": bytes(50) + whole[50:],
    }[damage]
    with pytest.raises(CompoundryError, match=f"a{suffix} is truncated or corrupt") as raised:
        list(content(identified(tmp_path / f"a{suffix}", data)))
    assert not isinstance(raised.value, NotACorpus)  # which a folder would pass over


def test_an_archive_that_unpacks_without_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "RATIO_ALLOWANCE", 1 << 20)
    file = identified(tmp_path / "a.bz2", bz2.compress(b"Cats purr.\n" * 10_000) * 100)
    with pytest.raises(CompoundryError, match="unpacks to over 500 times"):
        list(content(file))


def test_a_line_over_the_limit_is_refused_while_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 100)
    file = identified(tmp_path / "a", b"Cats purr.\n")
    assert len(list(files.limit_lines(file, [b"a" * 50, b"a" * 50 + b"\n" + b"a" * 100]))) == 2
    with pytest.raises(CompoundryError, match="has a line of over"):
        list(files.limit_lines(file, [b"\n" + b"a" * 50, b"a" * 51 + b"\n"]))


def test_a_document_that_never_ends_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "MAX_DOCUMENT_BYTES", 1000)
    file = identified(tmp_path / "a", b'<doc id="1">\n' + b"Cats purr.\n" * 1000)
    with pytest.raises(CompoundryError, match=r"a, line \d+: a document of over"):
        read_in_pieces(tmp_path / "work", {"a": file}, piece_bytes=100)


def tar_archive():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.conllu"))
    return gzip.compress(buffer.getvalue())


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b" \n", "empty"),
        (bytes(range(256)), "binary data"),
        (b"%PDF-1.7", "a PDF file"),
        (b'[{"text": "Cats purr."}]', "one JSON array"),
        (b"PK\3\4", "a zip archive"),
        (tar_archive(), "a tar archive"),
        (b"<!DOCTYPE html><p>Cats purr.", "an HTML page"),
        (b"<?xml version='1.0'?><TEI>Cats purr.</TEI>", "in no format"),
        (b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
        (CONLLU.replace(b"\t", b"  "), "CoNLL with spaces"),
        (b"Cats\tNNS\npurr\tVBP\n.\t.\n", "a list of words"),
        (b"Cats NNS B-NP\npurr VBP B-VP\n", "a list of words"),
        (b"cheese knife INST\nhistory book ABOUT\n", "a list of words"),
        (b"Cats/NNS purr/VBP ./.\nDogs_NNS bark_VBP\n", "text with a tag on each word"),
        (b'id,text\n1,"Cats purr, and dogs bark."\n', "a table of separated values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_corpus_is_named(tmp_path, data, kind):
    with pytest.raises(NotACorpus, match=f"no corpus: it is {kind}"):
        identified(tmp_path / "a", data)


@pytest.mark.parametrize(
    "text",
    ["Yes, we can.\nHe joined NATO\nand/or the EU.\n", "CHAPTER I\n\nCats purr.\nDogs bark.\n"],
)
def test_prose_is_not_taken_for_a_table(tmp_path, text):
    assert identified(tmp_path / "a", text.encode()).format == "text"


def test_one_odd_line_does_not_change_the_format(tmp_path):
    assert identified(tmp_path / "a", b"Cats purr.\0\nDogs bark.\n").format == "text"
    assert identified(tmp_path / "a", b"# export\n" + written("jsonl", DOCUMENTS)).format == "jsonl"
