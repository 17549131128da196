import pytest

from compoundry.formats import locking, storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.results import write_result
from compoundry.formats.workspace import open_workspace
from tests.clusters.workflow import BUCKET
from tests.crashes import check_every_crash_of_publishing
from tests.toy_corpus import tables_of, write_compounds, write_corpus

pytestmark = pytest.mark.clusters


@pytest.fixture(params=["s3", "gs"])
def root(request):
    return f"{request.param}://{BUCKET}/{request.node.originalname}"


def test_the_commands_work_on_remote_input_and_tables(root, workflow, cli):
    out = workflow.check(cli, root, [])
    options = ["--compounds", write_compounds(f"{root}/list.txt"), "--json"]
    options += ["--kernel", "grs+clusters+strings1"]
    remote, local = (cli("evaluate", tables, *options).json for tables in (out, workflow.local))
    assert remote["accuracy"] == local["accuracy"]


def test_added_files_replace_the_table(root, cli, tmp_path):
    for numbers in ([0], [1]):
        assert cli("ingest", write_corpus(f"{root}/in", numbers), "--out", f"{root}/out").code == 0
    assert cli("ingest", write_corpus(tmp_path / "in", [0, 1]), "--out", tmp_path / "out").code == 0
    assert tables_of(f"{root}/out") == tables_of(tmp_path / "out")


def test_a_crash_while_publishing_leaves_a_whole_table(root):
    check_every_crash_of_publishing(root)


def test_a_busy_folder_is_refused_and_a_dead_runs_lease_is_not_obeyed(root, monkeypatch):
    monkeypatch.setattr(locking, "HEARTBEAT_SECONDS", 0.5)
    with (
        open_workspace(root),
        pytest.raises(CompoundryError, match="Another compoundry run"),
        open_workspace(root),
    ):
        pass
    storage.write_bytes(f"{root}/.compoundry/leases/dead", b"last beat")
    with open_workspace(root):
        assert not storage.exists(f"{root}/.compoundry/leases/dead")


def test_foreign_objects_are_left_alone(root, cli):
    for name in ("out/tokens/mine.txt", "report.html"):
        storage.write_bytes(f"{root}/{name}", b"mine")
    result = cli("ingest", write_corpus(f"{root}/in", [0]), "--out", f"{root}/out")
    assert "mine.txt was not written by compoundry" in result.err
    with pytest.raises(CompoundryError, match="did not write it"):
        write_result(f"{root}/report.html", b"new")
    assert storage.read_bytes(f"{root}/out/tokens/mine.txt") == b"mine"


def test_removing_a_folder_spares_its_namesakes(root):
    for name in ("work/a/b", "work/c", "work2/d", "work.txt"):
        storage.write_bytes(f"{root}/{name}", b"x")
    storage.remove_tree(f"{root}/work")
    left = [file.location for file in storage.list_files(root, recursive=True)]
    assert left == [f"{root}/work.txt", f"{root}/work2/d"]


def test_a_missing_bucket_is_named(root, cli, tmp_path):
    out = root.replace(BUCKET, "no-such-bucket")
    result = cli("ingest", write_corpus(tmp_path, [0]), "--out", out)
    assert result.code == 1
    assert out in result.err
    assert "bucket exists" in result.err
