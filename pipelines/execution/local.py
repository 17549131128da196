"""A job on this machine."""

from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from compoundry.pipelines.execution.pool import Pool
from compoundry.pipelines.jobs import Job
from compoundry.pipelines.transforms import RunJob

# The pool takes the place of Beam's workers, and has been told the user's choice of both.
ONE_BUNDLE = ["--direct_num_workers=1", "--direct_running_mode=in_memory"]


def run_locally(job: Job, beam_args: Sequence[str], pool: Pool) -> None:
    # This is DirectRunner's engine for batch jobs. Naming it stops a download of Prism.
    pipeline = beam.Pipeline(FnApiRunner(), PipelineOptions([*beam_args, *ONE_BUNDLE]))
    _ = pipeline | RunJob(job, pool=pool)
    try:
        pipeline.run()
    except Exception:
        if pool.error:
            raise pool.error from pool.error.__cause__
        raise
