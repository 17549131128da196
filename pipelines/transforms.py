"""compoundry's jobs as Beam transforms, for use in a pipeline of your own."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from compoundry.formats import storage
from compoundry.pipelines.execution.calls import Call, Encoded, encode
from compoundry.pipelines.execution.pool import Pool
from compoundry.pipelines.jobs import Job, Message, Step

__all__ = ["RunJob", "RunSteps"]


class RunSteps(beam.PTransform):
    """In: `(key, value)` messages in the global window. Out: the last step's messages.

    Keys are strings and values are small JSON values. Before each step the messages are grouped
    by key. `work` is a folder that all workers can reach. A call with a receipt there is not made
    again, so give other inputs another folder.
    """

    def __init__(
        self, steps: Sequence[Step], *, work: storage.Location, pool: Pool | None = None
    ) -> None:
        super().__init__()
        self._steps = steps
        self._work = storage.normalize(work)
        self._pool = pool

    def expand(self, messages: Any) -> Any:
        messages |= "Encode" >> beam.FlatMap(_encode).with_output_types(Encoded)
        for step in self._steps:
            call = beam.ParDo(_CallStep(step, self._work, self._pool)).with_output_types(Encoded)
            messages = messages | f"Group for {step.name}" >> beam.GroupByKey() | step.name >> call
        return messages | "Decode" >> beam.Map(_decode)


class RunJob(beam.PTransform):
    """In: the pipeline. Out: the `(key, value)` messages of the job's last step.

    `elements` pads the seeds to that many, for a runner that sizes every step by the first.
    `pool` is how `Runner` spreads the calls over one machine.
    """

    def __init__(self, job: Job, *, elements: int = 0, pool: Pool | None = None) -> None:
        super().__init__(job.name)
        self._seeds = [json.dumps(seed) for seed in job.seeds]
        self._seeds += [""] * (elements - len(self._seeds))
        self._run_steps = RunSteps(job.steps, work=job.work, pool=pool)

    def expand(self, pipeline: Any) -> Any:
        seeds = pipeline | beam.Create(self._seeds, reshuffle=False).with_output_types(str)
        return seeds | "Read seeds" >> beam.FlatMap(_read_seed) | self._run_steps


class _CallStep(beam.DoFn):
    """In: a key and its encoded values. Out: encoded messages for the next step."""

    def __init__(self, step: Step, work: str, pool: Pool | None) -> None:
        self._step = step
        self._work = work
        self._pool = pool

    def start_bundle(self) -> None:
        self._calls: list[Call] = []

    def process(self, group: Any) -> Iterator[Any]:
        key, values = group
        call = Call(self._step, self._work, key, frozenset(values))
        if self._pool:
            self._calls.append(call)
        else:
            yield from call.perform_remotely()

    def finish_bundle(self) -> Iterator[Any]:
        if self._pool:
            yield from map(GlobalWindows.windowed_value, self._pool.run(self._calls))


def _read_seed(text: str) -> Iterable[Any]:
    return [json.loads(text)] if text else []


def _encode(message: Any) -> list[Encoded]:
    return encode([message])


def _decode(message: Encoded) -> Message:
    return message[0], json.loads(message[1])
