"""How far a job has come, read from its receipts. It works the same on every runner."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from compoundry.formats import storage
from compoundry.pipelines.execution import calls
from compoundry.pipelines.jobs import Job, Step

Facts = list[dict[str, dict[str, Any]]]


class Standing(NamedTuple):
    step: str
    done: float
    total: int


class Ledger:
    """Follows a job step by step, and reads each receipt once."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.facts: Facts = []  # of the finished steps, by key in order
        self.pending = {key for key, _ in job.seeds}  # keys of the current step with no receipt
        self._step_facts: dict[str, dict[str, Any]] = {}
        self._next_keys: set[str] = set()
        self.update()

    @property
    def finished(self) -> bool:
        return len(self.facts) == len(self.job.steps)

    @property
    def step(self) -> Step:
        """The first step that is not finished."""
        return self.job.steps[len(self.facts)]

    def update(self) -> None:
        while not self.finished:
            self._read_new_receipts()
            if self.pending:
                return
            self.facts.append(dict(sorted(self._step_facts.items())))
            self.pending, self._next_keys, self._step_facts = self._next_keys, set(), {}

    def _read_new_receipts(self) -> None:
        folder = calls.receipts_folder(self.job.work, self.step)
        present = {storage.name_of(file.location) for file in storage.list_files(folder)}
        keys = [key for key in self.pending if calls.file_name(key) in present]
        receipts = [storage.join(folder, calls.file_name(key)) for key in keys]
        for key, outcome in zip(keys, storage.for_each(calls.read_receipt, receipts), strict=True):
            if outcome is not None:
                self.pending.remove(key)
                self._step_facts[key] = outcome.facts
                self._next_keys.update(next_key for next_key, _ in outcome.messages)

    def standings(self) -> list[Standing]:
        """Calls done out of all, for each step reached. A lone call gives its own count."""
        steps = [
            Standing(step.name, len(facts), len(facts))
            for step, facts in zip(self.job.steps, self.facts, strict=False)
        ]
        if not self.finished:
            reports = self._reports()
            total = len(self._step_facts) + len(self.pending)
            done = len(self._step_facts) + sum(r.done / max(r.total, 1) for r in reports)
            lone = total == 1 and reports
            steps.append(reports[0] if lone else Standing(self.step.name, done, total))
        return steps

    def _reports(self) -> list[Standing]:
        running = {calls.file_name(key) for key in self.pending}
        reports = []
        for file in storage.list_files(calls.progress_folder(self.job.work)):
            if storage.name_of(file.location) in running:
                with suppress(OSError, ValueError):  # it is being rewritten
                    reports.append(Standing(*json.loads(storage.read_bytes(file.location))))
        return [report for report in reports if report.step == self.step.name]

    def error(self) -> str | None:
        """What a worker on another machine has to tell the user."""
        for file in storage.list_files(calls.errors_folder(self.job.work)):
            if file.location.endswith(".json"):
                return json.loads(storage.read_bytes(file.location))
        return None
