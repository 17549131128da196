"""Writing tables into a folder: staged out of sight, then published whole."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.locking import Confirm, lock
from compoundry.formats.manifest import PRIVATE, TableRecord, read_manifest, write_manifest
from compoundry.formats.tables import StoredTable, find_table

PART_NAME = re.compile(r"part-[0-9a-f]{16}-\d{6}\.parquet")
# File managers drop these into any folder that is opened.
LITTER = {".DS_Store", "Thumbs.db"}


@dataclass(frozen=True)
class Workspace:
    """A folder of tables whose lock is held."""

    directory: str
    confirm_lock: Confirm

    def private(self, *names: str) -> str:
        """A location that belongs to compoundry alone."""
        return storage.join(self.directory, PRIVATE, *names)

    def current(self, name: str, fingerprint: str) -> StoredTable | None:
        """The table if it is already what `fingerprint` describes.

        Otherwise checks that it could be replaced, so that no work is done in vain.
        """
        table = find_table(self.directory, name)
        if table and table.record.fingerprint == fingerprint:
            return table
        self._refuse_foreign_files(name)
        return None

    @contextmanager
    def work(self, job: str, fingerprint: str) -> Iterator[str]:
        """A scratch folder that outlives a failure, so that the same job resumes from it.

        Work for other fingerprints stays until the job succeeds: a mistyped option loses nothing.
        """
        folder = self.private("work", job, fingerprint)
        # A folder counts only while it has a mark. Half deleted, it has receipts for lost files.
        marks = self.private("unfinished", job)
        mark = storage.join(marks, fingerprint)
        if not storage.exists(mark):
            storage.remove_tree(folder)
            storage.write_bytes(mark, b"\n")
        yield folder
        self.confirm_lock()
        storage.remove_tree(marks)
        storage.remove_tree(self.private("work", job))

    def publish(
        self,
        name: str,
        parts: Sequence[str],
        *,
        fingerprint: str,
        command: str,
        rows: int,
        settings: dict[str, Any] | None = None,
        sources: Sequence[StoredTable] = (),
        details: dict[str, Any] | None = None,
    ) -> StoredTable:
        """Make the Parquet files `parts` (one at least, left in place) the table `name`."""
        record = TableRecord(
            fingerprint=fingerprint,
            command=command,
            files=[f"part-{fingerprint}-{number:06}.parquet" for number in range(len(parts))],
            rows=rows,
            settings=settings or {},
            sources={source.name: source.record.fingerprint for source in sources},
            details=details or {},
        )
        self._refuse_foreign_files(name)
        self.confirm_lock()
        if storage.is_local(self.directory):
            self._swap_folder(name, parts, record)
        else:
            self._copy_objects(name, parts, record)
        return StoredTable(self.directory, name, record)

    def _swap_folder(self, name: str, parts: Sequence[str], record: TableRecord) -> None:
        folder = storage.join(self.directory, name)
        incoming = self.private("incoming", name)
        storage.remove_tree(incoming)
        for part, file in zip(parts, record.files, strict=True):
            storage.copy(part, storage.join(incoming, file))
        # From this write on, the swap is certain: `recover` completes it after a crash.
        self._record(name, record)
        self._swap(incoming, folder)

    def _swap(self, incoming: str, folder: str) -> None:
        outgoing = self.private("outgoing")
        storage.remove_tree(outgoing)
        if os.path.exists(folder):
            os.rename(folder, outgoing)
        os.rename(incoming, folder)
        storage.remove_tree(outgoing)

    def _finish_swaps(self) -> None:
        for name, record in read_manifest(self.directory).items():
            incoming = self.private("incoming", name)
            staged = [storage.name_of(file.location) for file in storage.list_files(incoming)]
            if staged == record.files:
                self._refuse_foreign_files(name)
                self._swap(incoming, storage.join(self.directory, name))
        storage.remove_tree(self.private("incoming"))
        storage.remove_tree(self.private("outgoing"))

    def _copy_objects(self, name: str, parts: Sequence[str], record: TableRecord) -> None:
        targets = StoredTable(self.directory, name, record).files
        source_of = dict(zip(targets, parts, strict=True))
        storage.for_each(lambda target: storage.copy(source_of[target], target), targets)
        self.confirm_lock()
        self._record(name, record)
        self._remove_unlisted(name, record)

    def _remove_unlisted(self, name: str, record: TableRecord) -> None:
        listed = set(record.files)
        folder = storage.join(self.directory, name)
        present = {storage.name_of(file.location) for file in storage.list_files(folder)}
        unlisted = filter(PART_NAME.fullmatch, present - listed)
        storage.for_each(storage.remove, [storage.join(folder, file) for file in unlisted])

    def recover(self) -> None:
        """Finish or undo whatever a killed run was publishing."""
        if storage.is_local(self.directory):
            self._finish_swaps()
            return
        for name, record in read_manifest(self.directory).items():
            self._remove_unlisted(name, record)

    def _record(self, name: str, record: TableRecord) -> None:
        write_manifest(self.directory, {**read_manifest(self.directory), name: record})

    def _refuse_foreign_files(self, name: str) -> None:
        """Refuse to replace a table's folder while it holds anything of the user's."""
        if foreign := _foreign_files(storage.join(self.directory, name)):
            raise CompoundryError(
                f"{foreign[0]} was not written by compoundry, and is where the `{name}` table "
                "goes. Move it away, or choose another folder."
            )


def _foreign_files(folder: str) -> list[str]:
    if not storage.is_local(folder):
        found = [file.location for file in storage.list_files(folder, recursive=True)]
    elif not os.path.lexists(folder):
        return []
    elif os.path.islink(folder) or not os.path.isdir(folder):
        return [folder]
    else:
        found = sorted(storage.join(folder, name) for name in os.listdir(folder))
    names = [location.removeprefix(folder + "/") for location in found]
    return [
        storage.join(folder, n) for n in names if not PART_NAME.fullmatch(n) and n not in LITTER
    ]


@contextmanager
def open_workspace(directory: storage.Location) -> Iterator[Workspace]:
    directory = storage.normalize(directory)
    read_manifest(directory)  # refuses a stranger's manifest before anything is written
    with lock(directory) as confirm:
        workspace = Workspace(directory, confirm)
        workspace.recover()
        yield workspace
