"""Single result files (predictions, reports, models), which never replace a user's own file."""

import hashlib
import os

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import PRIVATE


def _ledger(location: str) -> str:
    return storage.join(storage.parent_of(location), PRIVATE, "written", storage.name_of(location))


def _digest(data: bytes | pa.Buffer) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def check_writable(location: storage.Location) -> list[bytes]:
    """Refuse a file that compoundry did not write, or that was edited since.

    Call this before long work. Returns the digest of the file that is there, if any.
    """
    location = storage.normalize(location)
    if not storage.exists(location) and not os.path.islink(location):
        return []
    is_file = storage.exists(location) and not storage.is_folder(location)
    if is_file and storage.exists(_ledger(location)):
        digest = _digest(storage.read_bytes(location))
        if digest in storage.read_bytes(_ledger(location)).split():
            return [digest]
    raise CompoundryError(
        f"{location} exists, and compoundry did not write it (or it was edited since). "
        "Move it away, or choose another name."
    )


def write_result(location: storage.Location, data: bytes | pa.Buffer) -> str:
    """Write the file whole, and return where it is."""
    location = storage.normalize(location)
    # The old digest stays listed in case the run dies between these two writes.
    storage.write_bytes(_ledger(location), b"\n".join([*check_writable(location), _digest(data)]))
    storage.write_bytes(location, data)
    return location
