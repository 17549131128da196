"""Running a job on Beam."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.jobs import Job, collect_facts, encode, run_step


@dataclass(frozen=True)
class Runner:
    """Where jobs run: Beam's own options, as typed after `--`."""

    beam_args: Sequence[str] = ()
    progress: bool = False

    @property
    def is_local(self) -> bool:
        """Whether the workers share this machine's disk."""
        return not any(arg.startswith("--runner") and "Direct" not in arg for arg in self.beam_args)

    def run(self, job: Job) -> list[dict[str, dict[str, Any]]]:
        """Run what is left of the job, and return each step's facts by key."""
        import apache_beam as beam
        from apache_beam.options.pipeline_options import PipelineOptions

        logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
        mode = "multi_processing" if job.holds_gil else "in_memory"
        defaults = [
            f"--direct_running_mode={mode}",
            f"--direct_num_workers={os.cpu_count()}",
            "--prism_location=/nonexistent",
        ]
        storage.remove_tree(job.errors)
        pipeline = beam.Pipeline(options=PipelineOptions([*defaults, *self.beam_args]))
        messages = pipeline | beam.Create(encode(job.seeds), reshuffle=False)
        for step in job.steps:
            call = partial(run_step, step=step, receipts=job.receipts(step), errors=job.errors)
            messages = messages | f"Group for {step.name}" >> beam.GroupByKey()
            messages = messages | step.name >> beam.FlatMap(call).with_output_types(tuple[str, str])
        try:
            pipeline.run().wait_until_finish()
        except Exception:
            for error in storage.list_files(job.errors):
                raise CompoundryError(storage.read_bytes(error.location).decode()) from None
            raise
        return collect_facts(job)
