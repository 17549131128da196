import os
import signal
import threading
from types import SimpleNamespace

import pyarrow as pa
import pytest
from pyarrow import fs

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.parquet import LOOKUP_ROW_GROUP, read_parquet, write_parquet
from compoundry.formats.results import write_result
from tests.crashes import Crash, crashing, disk_filling


def test_locations_mean_the_same_to_every_worker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", "/home/ada")
    assert storage.normalize("a/../b/") == str(tmp_path / "b")
    assert storage.normalize("~/b") == "/home/ada/b"
    assert storage.normalize("file:///b") == "/b"
    assert storage.normalize("gs://bucket/b/") == "gs://bucket/b"


@pytest.mark.parametrize("location", ["ftp://host/file", "s3://", "gs:///folder"])
def test_other_urls_are_refused(location):
    with pytest.raises(CompoundryError, match="Give a local path, or a gs:// or s3:// URL"):
        storage.normalize(location)


def test_files_are_listed_by_name_and_stored_as_given(tmp_path):
    names = ["b.gz", "a 100% [é].txt", "c/d"]
    for name in names:
        storage.write_bytes(f"{tmp_path}/{name}", b"abc")
    found = storage.list_files(str(tmp_path), recursive=True)
    assert [file.location for file in found] == [f"{tmp_path}/{name}" for name in sorted(names)]
    assert {storage.read_bytes(file.location) for file in found} == {b"abc"}
    assert storage.list_files(str(tmp_path)) == found[:2]
    assert storage.list_files(f"{tmp_path}/absent") == []


def test_a_failed_write_leaves_the_old_file(tmp_path):
    storage.write_bytes(f"{tmp_path}/file", b"old")
    with disk_filling(after=0), pytest.raises(CompoundryError, match="/file: No space left"):
        storage.write_bytes(f"{tmp_path}/file", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_ctrl_c_cannot_cut_an_upload_short(tmp_path, monkeypatch):
    interrupted = threading.Event()

    def interrupt(*_):
        interrupted.set()
        raise KeyboardInterrupt

    def open_and_interrupt(path, **options):
        stream = fs.LocalFileSystem().open_output_stream(path, **options)
        while not interrupted.is_set():
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            interrupted.wait(5)
        return stream

    store = SimpleNamespace(open_output_stream=open_and_interrupt)
    monkeypatch.setattr(storage, "filesystem", lambda _: (store, f"{tmp_path}/object"))
    before = signal.signal(signal.SIGUSR1, interrupt)
    threads = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        storage.write_bytes("s3://bucket/object", b"whole")
    signal.signal(signal.SIGUSR1, before)
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    assert (tmp_path / "object").read_bytes() == b"whole"


def test_copying_works_on_a_disk_without_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    (tmp_path / "a").write_text("abc")
    storage.copy(f"{tmp_path}/a", f"{tmp_path}/b/c")
    assert (tmp_path / "b/c").read_text() == "abc"


def test_a_look_up_finds_words_at_the_edges_of_row_groups(tmp_path):
    words = [f"{number:06}" for number in range(2 * LOOKUP_ROW_GROUP + 1)]
    write_parquet(f"{tmp_path}/t", pa.table({"word": words}), sorted_by="word")
    for wanted in ([words[LOOKUP_ROW_GROUP - 1], words[-1]], [words[LOOKUP_ROW_GROUP]], []):
        found = read_parquet(f"{tmp_path}/t", where=("word", [*wanted, "absent"]))
        assert found["word"].to_pylist() == wanted


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:90] + b"\xff\0" + b[92:]])
def test_a_damaged_parquet_file_is_named(tmp_path, damage):
    file = tmp_path / "t.parquet"
    write_parquet(str(file), pa.table({"number": range(1000)}))
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(CompoundryError, match=f"Cannot read {file}"):
        read_parquet(str(file))


def test_a_result_replaces_only_an_unedited_result(tmp_path):
    report = tmp_path / "report.html"
    write_result(report, b"first")
    with crashing(after=1), pytest.raises(Crash):
        write_result(report, b"lost")
    write_result(report, b"second")
    assert report.read_bytes() == b"second"
    report.write_text("edited")
    (tmp_path / "mine").write_text("edited")
    (tmp_path / "link").symlink_to("absent")
    (tmp_path / "folder").mkdir()
    for name in ("report.html", "mine", "link", "folder"):
        with pytest.raises(CompoundryError, match="did not write it"):
            write_result(tmp_path / name, b"third")
    assert report.read_text() == (tmp_path / "mine").read_text() == "edited"
