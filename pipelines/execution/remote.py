"""A job on a cluster."""

import logging
import re
import signal
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options import pipeline_options as beam_options

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError, DryRun
from compoundry.pipelines.execution.options import DASK_RUNNER, StrictOptions
from compoundry.pipelines.execution.permits import permit_for
from compoundry.pipelines.execution.quiet import log_is_wanted
from compoundry.pipelines.execution.shipping import pack_wheel
from compoundry.pipelines.jobs import Job
from compoundry.pipelines.transforms import RunJob

logger = logging.getLogger("compoundry")
CANCEL_SECONDS = 10.0
CONNECT_SECONDS = 30
MESSAGE_CHARACTERS = 400


@contextmanager
def submitted(job: Job, beam_args: Sequence[str], runner: str) -> Iterator[Callable[[], None]]:
    """Submit the job, and yield a function that waits for it. An exception cancels the job."""
    options = StrictOptions(list(beam_args))
    if runner == "dataflow" and storage.is_local(job.work):
        raise CompoundryError(
            "Dataflow's workers cannot see this machine's disk. Put the tables in a gs:// folder."
        )
    with ExitStack() as stack:
        stack.enter_context(_orderly_signals())
        with _explained(f"Cannot submit the {job.name} job"):
            result = _submit(job, options, runner, stack)
        if options.view_as(beam_options.TestOptions).dry_run and runner == "dataflow":
            raise DryRun(f"The {job.name} job is valid. This was a dry run, so nothing was made.")
        if runner == "dataflow" and result.has_job:
            logger.info("The %s job is Dataflow job %s.", job.name, result.job_id())

        def wait() -> None:
            cure = "Finished work is kept: run the same command again to resume."
            with _explained(f"The {job.name} job failed on the cluster", cure):
                result.wait_until_finish()

        try:
            yield wait
        except BaseException:
            _cancel(result)
            raise


def _submit(job: Job, options: Any, runner: str, stack: ExitStack) -> Any:
    name, wheel = pack_wheel()
    elements = 0
    if runner == "portable":
        _check_job_server(options.view_as(beam_options.PortableOptions))
    if runner == "dask":
        from compoundry.pipelines.execution.dask_cluster import prepared_cluster

        options.view_as(beam_options.StandardOptions).runner = DASK_RUNNER
        elements = stack.enter_context(prepared_cluster(options, job, wheel))
    else:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), name)
        path.write_bytes(wheel)
        setup = options.view_as(beam_options.SetupOptions)
        setup.extra_packages = [*(setup.extra_packages or ()), str(path)]
    cloud = options.view_as(beam_options.GoogleCloudOptions)
    cloud.job_name = cloud.job_name or _unique_name(job)
    # Beam would run `pip freeze` for every job, only to log the result.
    debug = options.view_as(beam_options.DebugOptions)
    debug.add_experiment("disable_logging_submission_environment")
    pipeline = beam.Pipeline(options=options)
    _ = pipeline | RunJob(job, elements=elements, permit=stack.enter_context(permit_for(job.work)))
    result = pipeline.run(test_runner_api=False)
    if runner == "dask":
        stack.callback(result.client.close)
    return result


def _check_job_server(options: Any) -> None:
    """Beam would wait five minutes, in silence, for one that isn't there."""
    if options.job_endpoint in (None, "embed"):
        return
    with grpc.insecure_channel(options.job_endpoint) as channel:
        ready = grpc.channel_ready_future(channel)
        try:
            ready.result(min(options.job_server_timeout, CONNECT_SECONDS))
        except grpc.FutureTimeoutError:
            ready.cancel()
            raise CompoundryError(
                f"Cannot reach Beam's job server at {options.job_endpoint}. "
                "Check that it is running, and check --job_endpoint."
            ) from None


def _unique_name(job: Job) -> str:
    """What the cluster's console calls the job. Dataflow allows few characters."""
    return re.sub(r"[^a-z0-9]+", "-", f"compoundry {job.name.lower()} {uuid.uuid4().hex[:8]}")


def _cancel(result: Any) -> None:
    def cancel() -> None:
        with suppress(Exception):  # the cluster may be what failed
            result.cancel()

    thread = threading.Thread(target=cancel, daemon=True)
    thread.start()
    thread.join(CANCEL_SECONDS)


@contextmanager
def _explained(what: str, cure: str = "Check the options after `--`.") -> Iterator[None]:
    """Runners fail with pages of Java and Python traceback, whose last line says why."""
    try:
        yield
    except CompoundryError:
        raise
    except Exception as error:
        if log_is_wanted():
            raise
        lines = [line.strip() for line in str(error).splitlines() if line[:1].strip()]
        invalid = isinstance(error, ValueError)  # Beam lists the invalid options, one a line
        why = " ".join(lines if invalid else lines[-1:]) or type(error).__name__
        raise CompoundryError(
            f"{what}: {why[:MESSAGE_CHARACTERS].rstrip('.')}. {cure} "
            "Set COMPOUNDRY_BEAM_LOG=1 to see Beam's log."
        ) from error


@contextmanager
def _orderly_signals() -> Iterator[None]:
    """Let SIGTERM cancel the job as Ctrl-C does, and undo Beam's own change to Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    if before[signal.SIGTERM] == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
