"""Files on a local disk or in an object store, named by a path or a `gs://` or `s3://` URL."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import pyarrow as pa
from pyarrow import fs

from compoundry.formats.errors import CompoundryError

Location = str | os.PathLike[str]
SCHEMES = ("gs", "s3")
REQUESTS_AT_ONCE = 16
# Arrow's default would let a store that is down stall a run for a quarter of an hour.
GCS_RETRY_LIMIT = timedelta(seconds=60)
T = TypeVar("T")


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
    scheme, _, path = text.partition("://")
    if scheme not in SCHEMES or not path.partition("/")[0]:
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


def _endpoint(scheme: str) -> str | None:
    """A server to use in place of the cloud's own, set as for the cloud's own tools."""
    if scheme == "gs":
        return os.environ.get("STORAGE_EMULATOR_HOST")
    return os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")


@cache
def _bucket_filesystem(scheme: str, bucket: str, endpoint: str | None) -> fs.FileSystem:
    options = {}
    if endpoint:
        protocol, _, host = endpoint.rstrip("/").rpartition("://")
        options = {"endpoint_override": host, "scheme": protocol or "https"}
    if scheme == "gs":
        return fs.GcsFileSystem(
            anonymous=bool(endpoint), retry_time_limit=GCS_RETRY_LIMIT, **options
        )
    if endpoint:
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        return fs.S3FileSystem(region=region or "us-east-1", **options)
    return fs.S3FileSystem(region=fs.resolve_s3_region(bucket))


def filesystem(location: str) -> tuple[fs.FileSystem, str]:
    """The file system that holds `location`, and the path within it."""
    if is_local(location):
        return fs.LocalFileSystem(), location
    scheme, _, path = location.partition("://")
    return _bucket_filesystem(scheme, path.partition("/")[0], _endpoint(scheme)), path


def for_each(function: Callable[[str], T], locations: Sequence[str]) -> list[T]:
    """The function's value for each location. Requests to an object store overlap."""
    if all(map(is_local, locations)):
        return [function(location) for location in locations]
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(function, locations))


@contextmanager
def _reaching(location: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except OSError as error:
        if is_local(location):
            raise
        raise CompoundryError(
            f"Cannot reach {location}: {error}. Check the bucket's name, the credentials and the "
            "network, then run the same command again."
        ) from error


def _info(location: str) -> fs.FileInfo:
    with _reaching(location):
        system, path = filesystem(location)
        return system.get_file_info(path)


def exists(location: str) -> bool:
    return _info(location).type != fs.FileType.NotFound


def is_folder(location: str) -> bool:
    return _info(location).type == fs.FileType.Directory


def stat(location: str) -> FileInfo:
    info = _info(location)
    if not info.is_file:
        raise CompoundryError(f"There is no file at {location}. Check the path.")
    return FileInfo(location, info.size, info.mtime_ns or 0)


def list_files(folder: str, *, recursive: bool = False) -> list[FileInfo]:
    """The files in `folder`, by name. A folder that doesn't exist has none."""
    with _reaching(folder):
        system, path = filesystem(folder)
        selector = fs.FileSelector(path, allow_not_found=True, recursive=recursive)
        try:
            found = system.get_file_info(selector)
        except FileNotFoundError:  # Arrow raises this if the folder appears while it looks
            found = system.get_file_info(selector)
    prefix = folder.removesuffix(path)
    return sorted(FileInfo(prefix + i.path, i.size, i.mtime_ns or 0) for i in found if i.is_file)


def open_input(location: str) -> pa.NativeFile:
    """A seekable stream of the file's bytes as stored."""
    with _reaching(location):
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
        cure = (
            "Free some space or check the permissions"
            if is_local(location)
            else "Check that the bucket exists, and check the credentials and the network"
        )
        raise CompoundryError(
            f"Cannot write {location}: {error.strerror or error}. "
            f"{cure}, then run the same command again."
        ) from error


@contextmanager
def _replacing(location: str) -> Iterator[Path]:
    """A hidden file to fill, which then takes the place of `location` in one step."""
    target = Path(location)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _upload(location: str, data: bytes | pa.Buffer) -> None:
    system, path = filesystem(location)
    with system.open_output_stream(path, compression=None) as stream:
        stream.write(data)


def write_bytes(location: str, data: bytes | pa.Buffer) -> None:
    """Write a file that appears whole or not at all."""
    with _writing(location):
        if not is_local(location):
            # Arrow stores whatever a dropped stream holds, so Ctrl-C must not reach the upload.
            with ThreadPoolExecutor(1) as elsewhere:
                elsewhere.submit(_upload, location, data).result()
            return
        with _replacing(location) as partial:
            partial.write_bytes(data)


def copy(source: str, target: str) -> None:
    """Copy within one file system. Local files share their blocks where the disk allows."""
    with _writing(target):
        if not is_local(target):
            system, source_path = filesystem(source)
            system.copy_file(source_path, filesystem(target)[1])
            return
        with _replacing(target) as partial:
            try:
                os.link(source, partial)
            except OSError:
                shutil.copyfile(source, partial)


def remove(location: str) -> None:
    with suppress(FileNotFoundError), _reaching(location):
        system, path = filesystem(location)
        system.delete_file(path)


def remove_tree(folder: str) -> None:
    if is_local(folder):
        shutil.rmtree(folder, ignore_errors=True)
        return
    with suppress(FileNotFoundError), _reaching(folder):
        system, path = filesystem(folder)
        if list_files(folder, recursive=True):
            system.delete_dir(path)
