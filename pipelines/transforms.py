"""compoundry's jobs as Beam transforms, for use in a pipeline of your own."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from compoundry.formats import storage
from compoundry.pipelines.execution.calls import Call, Encoded, encode
from compoundry.pipelines.execution.permits import Permit
from compoundry.pipelines.execution.pool import Pool
from compoundry.pipelines.jobs import Job, Message, Step

__all__ = ["RunJob", "RunSteps"]

PADDING = ("", "")  # no JSON text is empty


class RunSteps(beam.PTransform):
    """In: `(key, value)` messages in the global window. Out: the last step's messages.

    Keys are strings and values are small JSON values. Before each step the messages are grouped
    by key. `work` is a folder that all workers can reach. A call with a receipt there is not made
    again, so give other inputs another folder.
    """

    def __init__(self, steps: Sequence[Step], *, work: storage.Location) -> None:
        super().__init__()
        self._steps = steps
        self._work = storage.normalize(work)

    def expand(self, messages: Any) -> Any:
        encoded = messages | "Encode" >> beam.FlatMap(_encode).with_output_types(Encoded)
        return _apply_steps(encoded, self._steps, self._work)


class RunJob(beam.PTransform):
    """In: the pipeline. Out: the `(key, value)` messages of the job's last step.

    `elements` pads the seeds to that many, for a runner that sizes every step by the first.
    `pool` is how `Runner` spreads the calls over one machine, and `permit` how it stops a cluster.
    """

    def __init__(
        self, job: Job, *, elements: int = 0, pool: Pool | None = None, permit: Permit | None = None
    ) -> None:
        super().__init__(job.name)
        self._job = job
        self._padding = [PADDING] * (elements - len(job.seeds))
        self._pool = pool
        self._permit = permit

    def expand(self, pipeline: Any) -> Any:
        elements = [*encode(self._job.seeds), *self._padding]
        seeds = pipeline | beam.Create(elements, reshuffle=False).with_output_types(Encoded)
        if self._padding:
            seeds |= "Drop padding" >> beam.Filter(_is_seed)
        return _apply_steps(seeds, self._job.steps, self._job.work, self._pool, self._permit)


def _apply_steps(
    messages: Any,
    steps: Sequence[Step],
    work: str,
    pool: Pool | None = None,
    permit: Permit | None = None,
) -> Any:
    for step in steps:
        call = beam.ParDo(_CallStep(step, work, pool, permit)).with_output_types(Encoded)
        messages = messages | f"Group for {step.name}" >> beam.GroupByKey() | step.name >> call
    return messages | "Decode" >> beam.Map(_decode)


class _CallStep(beam.DoFn):
    """In: a key and its encoded values. Out: encoded messages for the next step."""

    def __init__(self, step: Step, work: str, pool: Pool | None, permit: Permit | None) -> None:
        self._step = step
        self._work = work
        self._pool = pool
        self._permit = permit

    def start_bundle(self) -> None:
        self._calls: list[Call] = []

    def process(self, group: Any) -> Iterator[Any]:
        key, values = group
        call = Call(self._step, self._work, key, frozenset(values), self._permit)
        if self._pool:
            self._calls.append(call)
        else:
            yield from call.perform_remotely()

    def finish_bundle(self) -> Iterator[Any]:
        if self._pool:
            yield from map(GlobalWindows.windowed_value, self._pool.run(self._calls))


def _is_seed(element: Encoded) -> bool:
    return element != PADDING


def _encode(message: Any) -> list[Encoded]:
    return encode([message])


def _decode(message: Encoded) -> Message:
    return message[0], json.loads(message[1])
