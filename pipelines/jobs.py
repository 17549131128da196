"""The shape of every job: seeds, then steps, with a shuffle of small messages before each.

    Create(seeds) | GroupByKey | ParDo(step) | GroupByKey | ParDo(step) ...

Data travels in files, and only their locations are shuffled. Each finished call leaves a receipt,
which is how a job resumes, reports progress and returns its counts on any runner.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError

# A key, safe as a file name, and a small JSON value.
Message = tuple[str, Any]


@dataclass
class Outcome:
    messages: list[Message] = field(default_factory=list)  # for the next step
    facts: dict[str, Any] = field(default_factory=dict)  # for the driver


@dataclass(frozen=True)
class Step:
    """`function(key, values)` is called once for each key, with its distinct values.

    It must be picklable (a module-level function or a `partial` of one), and safe to repeat.
    """

    name: str  # also the progress bar's label
    function: Callable[[str, list[Any]], Outcome]
    expected: int | None = None  # how many keys, where that is known beforehand


@dataclass(frozen=True)
class Job:
    name: str
    work: str  # its scratch folder; the receipts found there count as done
    seeds: Sequence[Message]
    steps: Sequence[Step]
    holds_gil: bool = False  # on one machine, it needs processes rather than threads

    def receipts(self, step: Step) -> str:
        return storage.join(self.work, "receipts", step.name.replace(" ", "-"))

    @property
    def errors(self) -> str:
        return storage.join(self.work, "errors")


def encode(messages: Iterable[Message]) -> list[tuple[str, str]]:
    return [(key, json.dumps(value, sort_keys=True)) for key, value in messages]


def run_step(
    group: tuple[str, Iterable[str]], *, step: Step, receipts: str, errors: str
) -> Iterator[tuple[str, str]]:
    """In: a key and its encoded values. Out: encoded messages for the next step."""
    key, encoded = group
    receipt = storage.join(receipts, f"{key}.json")
    if storage.exists(receipt):
        outcome = Outcome(**json.loads(storage.read_bytes(receipt)))
    else:
        # A set, since a bundle that ran twice may have sent its messages twice.
        values = [json.loads(value) for value in sorted(set(encoded))]
        try:
            outcome = step.function(key, values)
        except CompoundryError as error:
            storage.write_bytes(storage.join(errors, f"{key}.txt"), str(error).encode())
            raise
        storage.write_bytes(receipt, json.dumps(vars(outcome)).encode())
    yield from encode(outcome.messages)


def collect_facts(job: Job) -> list[dict[str, dict[str, Any]]]:
    """For each step of a finished job, the facts of each key that it reached, in key order."""
    facts = []
    keys = sorted({key for key, _ in job.seeds})
    with ThreadPoolExecutor(16) as pool:
        for step in job.steps:
            locations = [storage.join(job.receipts(step), f"{key}.json") for key in keys]
            outcomes = [Outcome(**json.loads(r)) for r in pool.map(storage.read_bytes, locations)]
            facts.append({key: outcome.facts for key, outcome in zip(keys, outcomes, strict=True)})
            keys = sorted({key for outcome in outcomes for key, _ in outcome.messages})
    return facts
