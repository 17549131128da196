"""Crashing a publication before each of its changes to storage in turn."""

import itertools
import os
import threading
from contextlib import contextmanager, suppress

import pyarrow as pa
import pytest

from compoundry.formats import storage
from compoundry.formats.parquet import read_parquet, write_parquet
from compoundry.formats.tables import find_table, open_table
from compoundry.formats.workspace import open_workspace

CHANGES = [(os, "rename"), (storage, "copy"), (storage, "remove_tree"), (storage, "write_bytes")]
OLD, NEW = "0" * 16, "1" * 16


class Crash(BaseException):
    pass


@contextmanager
def crashing(after):
    """Let so many changes happen, and no more. The lock's own changes are not counted."""
    made = itertools.count()
    counting = threading.Lock()

    def guarded(change):
        def call(*args):
            with counting:
                if "/leases/" not in str(args[0]) and next(made) >= after:
                    raise Crash
            return change(*args)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for module, name in [*CHANGES, (storage, "remove")]:
            patch.setattr(module, name, guarded(getattr(module, name)))
        yield


def publish(directory, version, name="numbers", sources=()):
    """A table of two files, as a command would write it. Each holds its `version`."""
    with open_workspace(directory) as workspace:
        if table := workspace.current(name, version):
            return table
        with workspace.work(name, version) as work:
            parts = [storage.join(work, f"{number}.parquet") for number in range(2)]
            for part in parts:
                write_parquet(part, pa.table({"version": [version]}))
            return workspace.publish(
                name, parts, fingerprint=version, command="count", rows=2, sources=sources
            )


def versions_in_folder(directory):
    """What a tool that ignores the manifest finds."""
    files = storage.list_files(storage.join(directory, "numbers"))
    return [read_parquet(file.location)["version"][0].as_py() for file in files]


def check_every_crash_of_publishing(root):
    for changes in itertools.count():
        directory = storage.join(str(root), str(changes))
        publish(directory, OLD)
        finished = False
        with suppress(Crash), crashing(after=changes):
            finished = bool(publish(directory, NEW))
        if storage.is_local(directory):
            assert versions_in_folder(directory) in ([OLD, OLD], [NEW, NEW], [])
        table = find_table(directory, "numbers")
        if table is None:  # between the manifest and the renames, which the next run completes
            assert storage.is_local(directory)
            with open_workspace(directory):
                table = open_table(directory, "numbers")
        assert table.read()["version"].to_pylist() == [table.record.fingerprint] * 2
        publish(directory, NEW)
        assert versions_in_folder(directory) == [NEW, NEW]
        if finished:
            assert changes > 5
            return
