"""One writer at a time in a folder. A dead writer's lock never blocks the next."""

import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import PRIVATE

HEARTBEAT_SECONDS = 2.0
MISSED_HEARTBEATS = 6


def lock(directory: str) -> AbstractContextManager[None]:
    return _file_lock(directory) if storage.is_local(directory) else _lease(directory)


def _busy(directory: str) -> CompoundryError:
    return CompoundryError(
        f"Another compoundry run is writing to {directory}. Wait for it, or use another folder."
    )


@contextmanager
def _file_lock(directory: str) -> Iterator[None]:
    # The operating system releases this lock when its holder dies.
    file_lock = FileLock(os.path.join(directory, PRIVATE, "lock"), blocking=False)
    try:
        file_lock.acquire()
    except Timeout:
        raise _busy(directory) from None
    except OSError as error:
        raise CompoundryError(
            f"Cannot write to {directory}: {error.strerror}. Choose another folder."
        ) from error
    try:
        yield
    finally:
        file_lock.release()


@contextmanager
def _lease(directory: str) -> Iterator[None]:
    """An object that its holder keeps rewriting. Others watch it, so clocks need not agree."""
    folder = storage.join(directory, PRIVATE, "leases")
    mine = storage.join(folder, uuid.uuid4().hex)
    released = threading.Event()

    def beat() -> None:
        storage.write_bytes(mine, uuid.uuid4().bytes)

    def keep_beating() -> None:
        while not released.wait(HEARTBEAT_SECONDS):
            with suppress(CompoundryError):
                beat()

    # Announce first and look second: of two runs that start together, one sees the other.
    beat()
    heart = threading.Thread(target=keep_beating, daemon=True)
    heart.start()
    try:
        others = [file.location for file in storage.list_files(folder) if file.location != mine]
        if others and _any_alive(others):
            raise _busy(directory)
        for lease in others:
            storage.remove(lease)
        yield
    finally:
        released.set()
        heart.join()
        storage.remove(mine)


def _any_alive(leases: list[str]) -> bool:
    def look() -> set[bytes]:
        beats = set()
        for lease in leases:
            with suppress(FileNotFoundError):
                beats.add(storage.read_bytes(lease))
        return beats

    first = look()
    for _ in range(MISSED_HEARTBEATS):
        time.sleep(HEARTBEAT_SECONDS)
        if look() - first:
            return True
    return False
