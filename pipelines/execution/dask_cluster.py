"""What a Dask cluster needs beyond Beam's `DaskRunner`: this package, and enough partitions."""

import hashlib
import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from typing import Any

from apache_beam.runners.dask.dask_runner import DaskOptions
from distributed import Client, WorkerPlugin

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.jobs import Job

# Keys are hashed into partitions, so there must be several partitions for each worker.
PARTITIONS_PER_THREAD = 8
MOST_PARTITIONS = 1024


@contextmanager
def prepared_cluster(options: Any, job: Job, wheel: bytes) -> Iterator[int]:
    """Connect, install the package, and yield how many elements the job must start with."""
    dask = options.view_as(DaskOptions)
    timeout = {"timeout": dask.timeout} if dask.timeout else {}
    try:
        client = Client(
            dask.address, scheduler_file=dask.scheduler_file, set_as_default=False, **timeout
        )
    except OSError as error:
        raise CompoundryError(
            f"Cannot reach the Dask scheduler at {dask.address or dask.scheduler_file}. "
            "Check that it is running, and check --dask_client_address."
        ) from error
    with client:
        _install(client, wheel)
        dask.address, dask.scheduler_file = client.scheduler.address, None
        # Every later step has as many partitions as the first, however few the seeds are.
        keys = max(len(job.seeds), *(step.expected or 0 for step in job.steps))
        threads = max(sum(client.nthreads().values()), 1)
        partitions = min(max(keys, threads * PARTITIONS_PER_THREAD), MOST_PARTITIONS)
        if not dask.npartitions and not dask.partition_size:
            dask.npartitions = partitions
        yield dask.npartitions or partitions


def _install(client: Client, wheel: bytes) -> None:
    digest = hashlib.sha256(wheel).hexdigest()[:16]

    # These two are local so that they are sent as code: the cluster cannot import them yet.
    def unpack() -> None:
        prefix = f"compoundry-{digest}-"
        if any(os.path.basename(path).startswith(prefix) for path in sys.path[:1]):
            return
        folder = tempfile.TemporaryDirectory(prefix=prefix)
        zipfile.ZipFile(io.BytesIO(wheel)).extractall(folder.name)
        sys.path.insert(0, folder.name)
        for name in [name for name in sys.modules if name.partition(".")[0] == "compoundry"]:
            del sys.modules[name]
        invalidate_caches()
        vars(__import__("compoundry"))["_folder"] = folder  # removed when the process ends

    class Unpack(WorkerPlugin):
        def setup(self, worker: Any) -> None:
            unpack()

    if client.cluster is None:  # a cluster that Dask has just started here has this installation
        client.run_on_scheduler(unpack)
        client.register_plugin(Unpack(), name="compoundry")
