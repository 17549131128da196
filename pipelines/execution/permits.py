"""How a driver stops its job on any cluster: workers go on only while a file names the job.

Beam's own cancellation is not enough. Flink's job server reports the job as cancelled and leaves
it running, and Dask lets a running task finish all its calls.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError


class Permit(NamedTuple):
    location: str
    token: bytes

    def is_valid(self) -> bool:
        with suppress(FileNotFoundError):
            return storage.read_bytes(self.location) == self.token
        return False

    def check(self) -> None:
        # Not a CompoundryError, which would be passed to the driver of a later run.
        if not self.is_valid():
            raise RuntimeError(
                f"A worker cannot see {storage.parent_of(self.location)}, or the job was stopped. "
                "Every worker must reach that folder: use a shared disk, or a gs:// or s3:// URL"
            )


@contextmanager
def permit_for(work: str) -> Iterator[Permit]:
    """It replaces any earlier one, and so also stops the job of a driver that was killed."""
    permit = Permit(storage.join(work, "permit"), uuid.uuid4().hex.encode())
    storage.write_bytes(permit.location, permit.token)
    try:
        yield permit
    finally:
        with suppress(CompoundryError):  # the store may be what failed
            if permit.is_valid():
                storage.remove(permit.location)
