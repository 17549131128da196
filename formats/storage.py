"""Files on a local disk or in an object store, named by a path or a `gs://` or `s3://` URL."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pyarrow import fs

from compoundry.formats.errors import CompoundryError

Location = str | os.PathLike[str]
SCHEMES = ("gs", "s3")


class FileInfo(NamedTuple):
    location: str
    size: int
    modified_ns: int


def is_local(location: str) -> bool:
    return "://" not in location


def normalize(location: Location) -> str:
    """An absolute path or a URL, which means the same to every worker."""
    text = os.fspath(location).removeprefix("file://")
    if is_local(text):
        return os.path.abspath(os.path.expanduser(text))
    if text.partition("://")[0] not in SCHEMES:
        raise CompoundryError(f"Cannot use {text}. Give a local path, or a gs:// or s3:// URL.")
    return text.rstrip("/")


def join(location: str, *names: str) -> str:
    return "/".join([location.rstrip("/"), *names])


def name_of(location: str) -> str:
    return location.rpartition("/")[2]


def parent_of(location: str) -> str:
    return location.rpartition("/")[0] or "/"


def user_cache() -> Path:
    """Where downloads are kept for all of this user's runs."""
    if folder := os.environ.get("COMPOUNDRY_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "compoundry"


@cache
def _bucket_filesystem(scheme: str, bucket: str) -> fs.FileSystem:
    return fs.FileSystem.from_uri(f"{scheme}://{bucket}")[0]


def filesystem(location: str) -> tuple[fs.FileSystem, str]:
    """The file system that holds `location`, and the path within it."""
    if is_local(location):
        return fs.LocalFileSystem(), location
    scheme, _, path = location.partition("://")
    return _bucket_filesystem(scheme, path.partition("/")[0]), path


def _file_type(location: str) -> fs.FileType:
    system, path = filesystem(location)
    return system.get_file_info(path).type


def exists(location: str) -> bool:
    return _file_type(location) != fs.FileType.NotFound


def is_folder(location: str) -> bool:
    return _file_type(location) == fs.FileType.Directory


def stat(location: str) -> FileInfo:
    system, path = filesystem(location)
    info = system.get_file_info(path)
    if not info.is_file:
        raise CompoundryError(f"There is no file at {location}. Check the path.")
    return FileInfo(location, info.size, info.mtime_ns or 0)


def list_files(folder: str, *, recursive: bool = False) -> list[FileInfo]:
    """The files in `folder`, by name. A folder that doesn't exist has none."""
    system, path = filesystem(folder)
    prefix = folder.removesuffix(path)
    found = system.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=recursive))
    return sorted(FileInfo(prefix + i.path, i.size, i.mtime_ns or 0) for i in found if i.is_file)


def open_input(location: str) -> pa.NativeFile:
    """A seekable stream of the file's bytes as stored."""
    system, path = filesystem(location)
    return system.open_input_file(path)


def read_bytes(location: str) -> bytes:
    with open_input(location) as file:
        return file.read()


@contextmanager
def _writing(location: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CompoundryError(
            f"Cannot write {location}: {error.strerror or error}. "
            "Free some space or check the permissions, then run the same command again."
        ) from error


def write_bytes(location: str, data: bytes | pa.Buffer) -> None:
    """Write a file that appears whole or not at all."""
    with _writing(location):
        if not is_local(location):
            system, path = filesystem(location)
            with system.open_output_stream(path, compression=None) as stream:
                stream.write(data)
            return
        target = Path(location)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def copy(source: str, target: str) -> None:
    """Copy within one file system. Local files share their blocks where the disk allows."""
    with _writing(target):
        if not is_local(target):
            system, source_path = filesystem(source)
            system.copy_file(source_path, filesystem(target)[1])
            return
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(source, target)
        except OSError:
            shutil.copyfile(source, target)


def remove(location: str) -> None:
    system, path = filesystem(location)
    with suppress(FileNotFoundError):
        system.delete_file(path)


def remove_tree(folder: str) -> None:
    if is_local(folder):
        shutil.rmtree(folder, ignore_errors=True)
        return
    for file in list_files(folder, recursive=True):
        remove(file.location)
