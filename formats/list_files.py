"""The bytes of a list: from a file, a pipe, standard input or a folder of Parquet files."""

import re
import sys
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import read_manifest
from compoundry.formats.tables import MADE_BY, open_table


# A pipe gives its content once, and a command such as `run` reads a list at each stage.
@lru_cache(maxsize=1)
def _drain_input(stream: TextIO) -> bytes:
    return stream.buffer.read()


@lru_cache(maxsize=4)
def _drain_pipe(pipe: Path, inode: int) -> bytes:
    return pipe.read_bytes()


def read_standard_input() -> bytes:
    return _drain_input(sys.stdin)


def read_file(location: str) -> bytes:
    try:
        if not storage.is_local(location):
            return storage.read_bytes(location)
        # Arrow needs to seek, which a pipe such as the shell's <(...) cannot.
        path = Path(location)
        if path.is_relative_to("/dev") and path.is_fifo():
            return _drain_pipe(path, path.stat().st_ino)
        return path.read_bytes()
    except OSError as error:
        raise CompoundryError(
            f"Cannot read {location}: {error.strerror or error}. Check the path."
        ) from error


def parquet_files(location: str) -> list[str] | None:
    """A folder's files, or None if it is no folder.

    One of compoundry's own tables must be there, whole and up to date.
    """
    directory, name = storage.parent_of(location), storage.name_of(location)
    if not storage.is_folder(location):
        if name in MADE_BY and not storage.exists(location) and _tables_in(directory):
            return open_table(directory, name).files
        return None
    if name in _tables_in(directory):
        return open_table(directory, name).files
    files = [file.location for file in storage.list_files(location)]
    files = [file for file in files if re.fullmatch(r"[^._].*\.parquet", storage.name_of(file))]
    if not files:
        raise CompoundryError(
            f"{location} is a folder without Parquet files. Give the list's own file, or a table "
            "such as DIR/compounds."
        )
    return files


def _tables_in(directory: str) -> set[str]:
    try:
        return set(read_manifest(directory))
    except CompoundryError:  # another program's manifest.json
        return set()
