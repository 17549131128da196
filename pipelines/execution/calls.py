"""One call of one step, as every worker makes it, and the files that it leaves in `work`."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.execution.permits import Permit
from compoundry.pipelines.jobs import PROGRESS_LISTENER, Message, Outcome, Step

# A key and a JSON text: every runner can shuffle two strings.
Encoded = tuple[str, str]
REPORT_SECONDS = 1.0


class Stopped(BaseException):
    """Ends a long call whose job was interrupted, or has failed elsewhere."""


def encode(messages: Iterable[Message]) -> list[Encoded]:
    return [(key, json.dumps(value, sort_keys=True)) for key, value in messages]


def file_name(key: str) -> str:
    return quote(key, safe="") + ".json"


def receipts_folder(work: str, step: Step) -> str:
    return storage.join(work, "receipts", quote(step.name.replace(" ", "-"), safe=""))


def progress_folder(work: str) -> str:
    return storage.join(work, "progress")


def errors_folder(work: str) -> str:
    return storage.join(work, "errors")


def read_receipt(location: str) -> Outcome | None:
    """None if the call has not finished, or if a power cut damaged its receipt."""
    with suppress(FileNotFoundError, ValueError):
        return Outcome(**json.loads(storage.read_bytes(location)))
    return None


@dataclass(frozen=True)
class Call:
    step: Step
    work: str
    key: str
    values: frozenset[str]  # a set, since a bundle that ran twice has sent its messages twice
    permit: Permit | None = None

    @property
    def receipt(self) -> str:
        return storage.join(receipts_folder(self.work, self.step), file_name(self.key))

    def replay(self) -> list[Encoded] | None:
        """The messages of an earlier run of this call, if one finished."""
        outcome = read_receipt(self.receipt)
        return None if outcome is None else encode(outcome.messages)

    def perform(self, stopping: threading.Event | None = None) -> list[Encoded]:
        """Call the step's function, leave a receipt, and return its messages."""
        listening = PROGRESS_LISTENER.set(self._reporter(stopping))
        try:
            outcome = self.step.function(self.key, [json.loads(v) for v in sorted(self.values)])
        finally:
            PROGRESS_LISTENER.reset(listening)
        storage.write_bytes(self.receipt, json.dumps(vars(outcome)).encode())
        return encode(outcome.messages)

    def perform_remotely(self) -> list[Encoded]:
        """Replay or perform the call. A user's error goes by file, which spares it the retries."""
        try:
            if self.permit:
                self.permit.check()
            messages = self.replay()
            return self.perform() if messages is None else messages
        except CompoundryError as error:
            with suppress(CompoundryError):
                location = storage.join(errors_folder(self.work), file_name(self.key))
                storage.write_bytes(location, json.dumps(str(error)).encode())
            raise

    def _reporter(self, stopping: threading.Event | None) -> Callable[[int, int], None]:
        location = storage.join(progress_folder(self.work), file_name(self.key))
        due = time.monotonic()

        def report(done: int, total: int) -> None:
            nonlocal due
            if stopping and stopping.is_set():
                raise Stopped
            if time.monotonic() >= due:
                if self.permit:
                    self.permit.check()
                storage.write_bytes(location, json.dumps([self.step.name, done, total]).encode())
                due = time.monotonic() + REPORT_SECONDS

        return report
