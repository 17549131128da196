"""The cores of this machine, to which the local runner's bundles hand their calls.

Beam's local runner deals keys to its workers in turn, so one slow key leaves cores idle, and it
hangs when a worker dies. Here every core takes the next call from one queue.
"""

import threading
import time
import uuid
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import ClassVar
from weakref import WeakValueDictionary

from compoundry.pipelines.execution.calls import Call, Encoded
from compoundry.pipelines.execution.processes import WorkerProcess
from compoundry.pipelines.jobs import CORES

# A thread cannot be killed, so a stopping job gives its calls this long to end.
GRACE_SECONDS = 5.0


class Pool:
    """Runs calls on threads, or through them on processes. The first error stops all."""

    _open: ClassVar[WeakValueDictionary[str, "Pool"]] = WeakValueDictionary()

    def __init__(self, cores: int, *, processes: bool, show_log: bool = False) -> None:
        self.error: BaseException | None = None
        self._cores = cores
        self._wants_processes = processes
        self._show_log = show_log
        self._workers: list[WorkerProcess] = []
        self._threads: list[threading.Thread] = []
        self._stopping = threading.Event()
        self._changed = threading.Condition()
        self._name = uuid.uuid4().hex
        self._open[self._name] = self

    def __reduce__(self) -> tuple[object, tuple[str]]:
        # Beam pickles every transform, even to run it in this process.
        return _open_pool, (self._name,)

    def prepare(self, calls: int) -> list[WorkerProcess]:
        """Start the processes that so many calls need. A lone call needs none."""
        count = min(calls, self._cores)
        with self._changed:
            if not self._wants_processes or count < 2 or self._stopping.is_set():
                return []
            while len(self._workers) < count:
                self._workers.append(WorkerProcess(show_log=self._show_log))
            return self._workers[:count]

    def run(self, calls: Sequence[Call]) -> list[Encoded]:
        """The messages of all the calls, in the calls' order."""
        results = [call.replay() for call in calls]
        waiting = deque(index for index, result in enumerate(results) if result is None)
        left = len(waiting)

        def work(worker: WorkerProcess | None) -> None:
            nonlocal left
            CORES.set(self._cores)
            try:
                while (index := self._take(waiting)) is not None:
                    call = calls[index]
                    results[index] = (
                        worker.call(call.perform) if worker else call.perform(self._stopping)
                    )
                    with self._changed:
                        left -= 1
                        self._changed.notify_all()
            except BaseException as error:
                self.stop(error)

        with self._changed:
            workers: list[WorkerProcess | None] = [*self.prepare(left)] or [None] * min(
                left, self._cores
            )
            self._threads = [
                threading.Thread(target=partial(work, w), daemon=True) for w in workers
            ]
            for thread in self._threads:
                thread.start()
            self._changed.wait_for(lambda: not left or self._stopping.is_set())
        if left:
            raise RuntimeError("The job was stopped")
        return [message for result in results for message in result or ()]

    def _take(self, waiting: deque[int]) -> int | None:
        with self._changed:
            return waiting.popleft() if waiting and not self._stopping.is_set() else None

    def stop(self, error: BaseException | None = None) -> None:
        with self._changed:
            if not self._stopping.is_set():
                self.error = error
            self._stopping.set()
            self._changed.notify_all()
        for worker in self._workers:
            worker.kill()

    def close(self) -> None:
        self.stop()
        deadline = time.monotonic() + GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        for worker in self._workers:
            worker.close()


def _open_pool(name: str) -> Pool:
    return Pool._open[name]
