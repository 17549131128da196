"""Opening the tables of a folder. Only a table that is whole and up to date opens."""

import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import TableRecord, read_manifest
from compoundry.formats.parquet import read_parquet

MADE_BY = {
    "tokens": "ingest INPUT --out {}",
    "coordination": "extract {}",
    "grs": "extract {}",
    "nouns": "extract {}",
    "contexts": "extract {} --compounds FILE",
    "clusters": "cluster {}",
    "compounds": "discover {}",
}


@dataclass(frozen=True)
class StoredTable:
    directory: str
    name: str
    record: TableRecord

    @property
    def files(self) -> list[str]:
        return [storage.join(self.directory, self.name, file) for file in self.record.files]

    def read(
        self,
        columns: Sequence[str] | None = None,
        *,
        dictionaries: Sequence[str] = (),
        where: tuple[str, Sequence[str]] | None = None,
    ) -> pa.Table:
        """All its files as one table. The arguments are those of `read_parquet`."""

        def read_file(file: str) -> pa.Table:
            return read_parquet(file, columns, dictionaries=dictionaries, where=where)

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return pa.concat_tables(pool.map(read_file, self.files))


def find_table(directory: storage.Location, name: str) -> StoredTable | None:
    """The table, or None if it is missing, incomplete or older than its sources."""
    directory = storage.normalize(directory)
    records = read_manifest(directory)
    if _problem(directory, name, records):
        return None
    return StoredTable(directory, name, records[name])


def open_table(directory: storage.Location, name: str) -> StoredTable:
    """The table, or an error that says which command to run."""
    directory = storage.normalize(directory)
    records = read_manifest(directory)
    if problem := _problem(directory, name, records):
        raise CompoundryError(problem)
    return StoredTable(directory, name, records[name])


def _problem(directory: str, name: str, records: dict[str, TableRecord]) -> str | None:
    if not records:
        first_step = MADE_BY["tokens"].format(shlex.quote(directory))
        return (
            f"{directory} holds no compoundry tables. Check it, or run `compoundry {first_step}`."
        )
    record = records.get(name)
    command = MADE_BY.get(name) or (f"{record.command} {{}}" if record else None)
    cure = f" Run `compoundry {command.format(shlex.quote(directory))}`." if command else ""
    if record is None:
        return f"{directory} has no `{name}` table.{cure}"
    if stale := _stale_table(name, records):
        if stale != name:
            return _problem(directory, stale, records)
        return f"The `{name}` table in {directory} is older than the data it was made from.{cure}"
    present = {
        storage.name_of(file.location) for file in storage.list_files(storage.join(directory, name))
    }
    if not present.issuperset(record.files):
        return f"The `{name}` table in {directory} is missing some of its files.{cure}"
    return None


def _stale_table(name: str, records: dict[str, TableRecord]) -> str | None:
    """The earliest table on the way to `name` whose source has since been replaced."""
    for source, source_fingerprint in records[name].sources.items():
        if source not in records:
            return name
        if stale := _stale_table(source, records):
            return stale
        if records[source].fingerprint != source_fingerprint:
            return name
    return None
