"""Making a run crash, or find the disk full, before any one of its changes to storage."""

import errno
import itertools
import os
import re
import shutil
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pytest

from compoundry.formats import storage
from compoundry.formats.parquet import read_parquet, write_parquet
from compoundry.formats.tables import find_table, open_table
from compoundry.formats.workspace import open_workspace

# Everything that changes what a later run finds. Removing a local tree comes down to `os.unlink`.
CHANGES = [
    (os, "rename"),
    (os, "unlink"),
    (storage, "copy"),
    (storage, "remove"),
    (storage, "remove_tree"),
    (storage, "write_bytes"),
]
NEEDING_SPACE = [(Path, "write_bytes"), (os, "link"), (shutil, "copyfile")]
UNCOUNTED = re.compile(r"/leases/|/progress/|/lock$")
OLD, NEW = "0" * 16, "1" * 16


class Crash(BaseException):
    pass


@contextmanager
def _failing(functions, error, after):
    made = itertools.count()
    counting = threading.Lock()

    def guarded(name, change):
        def call(location, *args, **options):
            is_cleanup = name == "unlink" and str(location).endswith(".partial")
            with counting:
                if not is_cleanup and not UNCOUNTED.search(str(location)) and next(made) >= after:
                    raise error
            return change(location, *args, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in functions:
            patch.setattr(owner, name, guarded(name, getattr(owner, name)))
        yield


def crashing(after):
    """Let so many changes happen, and no more. The lock's own changes are not counted."""
    return _failing(CHANGES, Crash(), after)


def disk_filling(after):
    """Let so many local files be written. Files can still be removed."""
    return _failing(NEEDING_SPACE, OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), after)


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
