"""Running a job on Beam, here or on a cluster. Beam is imported only when there is work to do."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.execution import calls
from compoundry.pipelines.execution.ledger import Facts, Ledger
from compoundry.pipelines.execution.pool import GRACE_SECONDS, Pool
from compoundry.pipelines.execution.progress import display
from compoundry.pipelines.execution.quiet import import_beam, log_is_wanted, quiet_beam
from compoundry.pipelines.execution.settings import Settings
from compoundry.pipelines.jobs import Job, available_cores

DISK_POLL_SECONDS = 0.25
STORE_POLL_SECONDS = 2.0


class Runner:
    """Where jobs run. `beam_args` are Beam's own options, as typed after `--`."""

    def __init__(self, beam_args: Sequence[str] = (), progress: bool = False) -> None:
        self.beam_args = beam_args
        self.progress = progress
        self._settings = Settings()
        if beam_args:
            with quiet_beam():
                import_beam()
                from compoundry.pipelines.execution.options import read_settings

                self._settings = read_settings(beam_args)

    @property
    def is_local(self) -> bool:
        """Whether the workers share this machine's disk."""
        return self._settings.runner == "direct"

    @property
    def cores(self) -> int:
        """How many calls run at once on this machine."""
        return self._settings.cores or available_cores()

    def run(self, job: Job) -> Facts:
        """Run what is left of the job, and return each step's facts by key."""
        ledger = Ledger(job)
        if ledger.finished:
            return ledger.facts
        storage.remove_tree(calls.errors_folder(job.work))
        storage.remove_tree(calls.progress_folder(job.work))
        with quiet_beam(), ExitStack() as stack:
            show = stack.enter_context(display()) if self.progress else None

            def look() -> None:
                ledger.update()
                if show:
                    show(ledger.standings())
                if error := ledger.error():
                    raise CompoundryError(error)

            look()
            ended = stack.enter_context(
                (self._locally if self.is_local else self._remotely)(ledger)
            )
            pause = DISK_POLL_SECONDS if storage.is_local(job.work) else STORE_POLL_SECONDS
            while not wait([ended], pause).done:
                look()
            look()
            ended.result()
        if not ledger.finished:
            raise CompoundryError(
                f"The {job.name} job ended, but its results are not in {job.work}. Every worker "
                "must reach that folder: use a shared disk, or a gs:// or s3:// URL."
            )
        return ledger.facts

    @contextmanager
    def _locally(self, ledger: Ledger) -> Iterator[Future[None]]:
        chosen = self._settings.processes
        processes = ledger.job.holds_gil if chosen is None else chosen
        with closing(Pool(self.cores, processes=processes, show_log=log_is_wanted())) as pool:
            pool.prepare(len(ledger.pending))  # processes start up while Beam is imported
            import_beam()
            from compoundry.pipelines.execution.local import run_locally

            ended = _in_background(partial(run_locally, ledger.job, self.beam_args, pool))
            try:
                yield ended
            finally:
                pool.stop()
                wait([ended], GRACE_SECONDS)

    @contextmanager
    def _remotely(self, ledger: Ledger) -> Iterator[Future[None]]:
        from compoundry.pipelines.execution.remote import submitted

        with submitted(ledger.job, self.beam_args, self._settings.runner) as wait_for_cluster:
            yield _in_background(wait_for_cluster)


def _in_background(function: Callable[[], None]) -> Future[None]:
    """On a daemon thread, so that a runner that hangs cannot keep the program from ending."""
    future: Future[None] = Future()

    def call() -> None:
        try:
            function()
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future
