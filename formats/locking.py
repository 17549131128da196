"""One writer at a time in a folder. A dead writer's lock never blocks the next."""

import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import PRIVATE

HEARTBEAT_SECONDS = 2.0
MISSED_HEARTBEATS = 6

# Raises if the lock is no longer held.
Confirm = Callable[[], None]


def lock(directory: str) -> AbstractContextManager[Confirm]:
    return _file_lock(directory) if storage.is_local(directory) else lease(directory)


def _busy(directory: str) -> CompoundryError:
    return CompoundryError(
        f"Another compoundry run is writing to {directory}. Wait for it, or use another folder."
    )


@contextmanager
def _file_lock(directory: str) -> Iterator[Confirm]:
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
        yield lambda: None
    finally:
        file_lock.release()


@contextmanager
def lease(directory: str) -> Iterator[Confirm]:
    """An object that its holder keeps rewriting. Others watch it, so clocks need not agree."""
    folder = storage.join(directory, PRIVATE, "leases")
    mine = storage.join(folder, uuid.uuid4().hex)
    released = threading.Event()

    def beat() -> None:
        storage.write_bytes(mine, uuid.uuid4().bytes)

    def keep_beating() -> None:
        while not released.wait(HEARTBEAT_SECONDS):
            with suppress(CompoundryError, OSError):
                if not storage.exists(mine):
                    return
                beat()

    def confirm() -> None:
        # A run that slept, as a laptop does, was taken for dead, and its lease was removed.
        if not storage.exists(mine):
            raise CompoundryError(
                f"Another compoundry run took over {directory} while this one was paused or "
                "offline. Run the same command again."
            )

    # Announce first and look second: of two runs that start together, one sees the other.
    beat()
    heart = threading.Thread(target=keep_beating, daemon=True)
    heart.start()
    try:
        listed = [file.location for file in storage.list_files(folder)]
        others = [other for other in listed if other != mine]
        if _any_alive(others):
            raise _busy(directory)
        storage.for_each(storage.remove, others)
        yield confirm
    finally:
        released.set()
        heart.join()
        with suppress(CompoundryError):  # a lease that stays behind only delays the next run
            storage.remove(mine)


def _any_alive(leases: list[str]) -> bool:
    def look() -> set[bytes]:
        beats = set()
        for other in leases:
            with suppress(FileNotFoundError):
                beats.add(storage.read_bytes(other))
        return beats

    first = latest = look()
    for _ in range(MISSED_HEARTBEATS):
        if latest <= first and latest:
            time.sleep(HEARTBEAT_SECONDS)
            latest = look()
    return bool(latest - first)
