"""Running the commands again, on the same or on changed inputs."""

import shutil

import pytest

from compoundry.formats.workspace import open_workspace
from compoundry.pipelines.parsing import annotate
from compoundry.pipelines.runner import Runner
from tests.toy_corpus import (
    PAIRS,
    SMALL_FIT,
    snapshot,
    tables_of,
    write_compounds,
    write_corpus,
    write_text,
)


@pytest.fixture
def commands(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [0, 1], documents=15)
    compounds = write_compounds(tmp_path / "list.txt")
    return lambda out: [
        ["ingest", corpus, "--out", out],
        ["extract", out, "--compounds", compounds],
        ["cluster", out, *SMALL_FIT],
    ]


@pytest.fixture
def build(cli, commands):
    def run(out, *beam_args):
        for command in commands(out):
            result = cli(*command, "--", *beam_args)
            assert result.code == 0, result.err
        return out

    return run


@pytest.fixture
def out(build, tmp_path):
    return build(tmp_path / "out")


@pytest.fixture
def evaluate(cli, out, tmp_path):
    return lambda kernel: cli(
        "evaluate", out, "--compounds", tmp_path / "list.txt", "--kernel", kernel
    )


def test_a_repeat_runs_no_job_and_writes_nothing(build, out, monkeypatch):
    before = snapshot(out)
    monkeypatch.delattr(Runner, "run")
    assert snapshot(build(out)) == before


def test_work_that_is_done_twice_counts_once(build, out, tmp_path, monkeypatch):
    monkeypatch.setattr("compoundry.pipelines.execution.calls.Call.replay", lambda call: None)
    twice = build(tmp_path / "twice", "--direct_runner_bundle_repeat=1")
    assert tables_of(twice) == tables_of(out)


def test_only_added_files_are_parsed(cli, tmp_path, monkeypatch):
    parsed, parse = [], annotate.parse_texts

    def watch(spec, documents, **options):
        parsed.extend(document.text for document in documents)
        return parse(spec, documents, **options)

    def ingest(out):
        parsed.clear()
        options = ["--", "--direct_running_mode=multi_threading"]
        assert cli("ingest", tmp_path / "corpus", "--out", out, *options).code == 0
        return "".join(parsed).split()

    monkeypatch.setattr(annotate, "parse_texts", watch)
    write_text(tmp_path / "corpus/b.txt", 0)
    ingest(tmp_path / "out")
    write_text(added := tmp_path / "corpus/a.txt", 1)
    assert ingest(tmp_path / "out") == added.read_text().split()
    ingest(tmp_path / "fresh")
    assert tables_of(tmp_path / "out") == tables_of(tmp_path / "fresh")


@pytest.mark.parametrize("change", ["added", "removed", "edited"])
def test_a_changed_corpus_never_gives_stale_tables(
    cli, commands, build, out, evaluate, tmp_path, change
):
    corpus = tmp_path / "corpus"
    if change == "added":
        write_corpus(corpus, [2])
    elif change == "removed":
        (corpus / "1.conllu").unlink()
    else:  # to the same size
        (corpus / "1.conllu").write_bytes(
            (corpus / "1.conllu").read_bytes().replace(b"cat", b"dog")
        )
    before = tables_of(out)
    ingest, extract, cluster = commands(out)
    assert cli(*ingest).code == 0
    for result in (cli(*cluster), evaluate("grs"), evaluate("strings1"), evaluate("clusters")):
        assert result.code == 1
        assert f"compoundry extract {out}" in result.err
    assert cli(*extract).code == 0
    assert f"compoundry cluster {out}" in evaluate("clusters").err
    assert tables_of(build(out)) == tables_of(build(tmp_path / "fresh")) != before


def test_a_changed_setting_makes_later_tables_stale(cli, out, evaluate):
    assert cli("extract", out, "--min-context-length", 6).code == 0
    assert f"compoundry cluster {out}" in evaluate("clusters").err


def test_a_pair_that_was_not_searched_is_not_a_pair_without_contexts(cli, out, evaluate, tmp_path):
    compounds = write_compounds(tmp_path / "list.txt", [*PAIRS, ("moon", "dust")])
    assert f"compoundry extract {out} --compounds {compounds}" in evaluate("strings1").err
    assert cli("extract", out, "--compounds", compounds).code == 0
    assert evaluate("strings1").code == 0


def test_a_busy_folder_is_refused_by_every_writer(cli, commands, out, tmp_path):
    write_corpus(tmp_path / "corpus", [2])
    before = snapshot(out)
    with open_workspace(out):
        for command in commands(out):
            assert f"Another compoundry run is writing to {out}" in cli(*command).err
    assert snapshot(out) == before


def test_no_file_of_the_users_is_touched(cli, commands, build, out, tmp_path):
    write_corpus(tmp_path / "corpus", [2])
    for name in ("tokens", "contexts", "clusters"):
        folder = shutil.copytree(out, tmp_path / name)
        mine = [folder / "notes.txt", folder / name / "part-0.parquet"]
        for file in mine:
            file.write_text("mine")
        errors = (cli(*command).err for command in commands(folder))
        assert any(f"{mine[1]} was not written by compoundry" in error for error in errors)
        assert [file.read_text() for file in mine] == ["mine"] * 2
        mine[1].unlink()
        assert (build(folder) / "notes.txt").read_text() == "mine"
