"""The shape of every job: seeds, then steps, with a shuffle of small messages before each.

    Create(seeds) | GroupByKey | ParDo(step) | GroupByKey | ParDo(step) ...

Data travels in files, and only their locations are shuffled. Each finished call leaves a receipt,
which is how a job resumes, reports progress and returns its counts on any runner.
"""

import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

# A short key and a small JSON value.
Message = tuple[str, Any]

# Set by whatever calls a step.
PROGRESS_LISTENER: ContextVar[Callable[[int, int], None] | None] = ContextVar(
    "progress_listener", default=None
)
CORES: ContextVar[int] = ContextVar("cores", default=0)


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
    seeds: Sequence[Message]  # on one machine, they are taken in this order
    steps: Sequence[Step]
    holds_gil: bool = False  # on one machine, it needs processes rather than threads

    def __post_init__(self) -> None:
        if len({step.name for step in self.steps}) < len(self.steps):
            raise ValueError(f"The steps of {self.name} must have different names")


def report_progress(done: int, total: int) -> None:
    """Tell the progress bar how far a long call has come. Call it on the step's own thread.

    This is also where a long call ends when its job is stopped. Outside a job it does nothing.
    """
    if listener := PROGRESS_LISTENER.get():
        listener(done, total)


def available_cores() -> int:
    """How many cores the job may use on this machine."""
    if hasattr(os, "sched_getaffinity"):
        return CORES.get() or len(os.sched_getaffinity(0))
    return CORES.get() or os.cpu_count() or 1
