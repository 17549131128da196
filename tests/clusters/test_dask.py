"""A real scheduler and two worker processes, none of which has compoundry installed."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.jobs import Job, Step
from compoundry.pipelines.runner import Runner
from tests import toy_jobs
from tests.clusters.services import HOST, Services, free_port, installed
from tests.clusters.workflow import BUCKET
from tests.toy_jobs import COUNTS, counts, wait_for, word_count

pytestmark = pytest.mark.clusters


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    from distributed import Client

    port = free_port()
    address = f"tcp://{HOST}:{port}"
    quiet = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
    with Services(tmp_path_factory.mktemp("dask")) as services:
        services.worker_python("scheduler", "dask", "scheduler", "--port", port, *quiet)
        for name in ("first", "second"):
            services.worker_python(name, "dask", "worker", address, "--nthreads", 1, *quiet)
        services.wait_for_port(port)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=toy_jobs.PATIENCE_SECONDS)
        yield ["--runner=DaskRunner", f"--dask_client_address={address}"]


def test_the_workers_lack_compoundry(tmp_path):
    command = [installed("workers/bin/python"), "-c", "import compoundry"]
    assert b"No module named" in subprocess.run(command, cwd=tmp_path, capture_output=True).stderr


def test_every_command_gives_the_local_tables(dask, workflow, cli):
    workflow.check(cli, f"s3://{BUCKET}/dask", dask, everything=True)


def test_one_seed_fans_out_over_both_workers(dask, tmp_path):
    steps = [Step("splitting", toy_jobs.split), Step("again", toy_jobs.split_key)]
    text = " ".join(f"word{number}" for number in range(40))
    facts = Runner(dask).run(Job("fan", str(tmp_path), [("0", text)], steps))
    assert len({fact["pid"] for fact in facts[1].values()}) == 2


def test_a_users_error_is_short_and_the_job_resumes(dask):
    work = f"s3://{BUCKET}/dask-error"
    with pytest.raises(CompoundryError, match=r"^Text 3 is bad\. Mend it\.$"):
        Runner(dask).run(word_count(work, first=toy_jobs.refuse_last))
    assert counts(Runner(dask).run(word_count(work))) == COUNTS


def test_a_bug_is_named(dask, tmp_path):
    with pytest.raises(CompoundryError, match=r"failed on the cluster: .*a bug"):
        Runner(dask).run(word_count(tmp_path, first=toy_jobs.crash))


def test_a_killed_workers_calls_are_made_again_and_count_once(dask, tmp_path):
    job = word_count(tmp_path / "work", first=partial(toy_jobs.split_at_second_try, tmp_path))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(Runner(dask).run, job)
        [mark] = wait_for(lambda: list(tmp_path.glob("*.pid")))
        os.kill(int(mark.name.partition("-")[0]), signal.SIGKILL)
        assert counts(running.result()) == COUNTS


def test_a_new_driver_stops_the_job_of_a_killed_one(dask, tmp_path):
    with subprocess.Popen([sys.executable, "-m", "tests.toy_jobs", tmp_path, "spin", *dask]) as old:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        finally:
            old.kill()
    # Both workers' only threads are taken until the old calls end.
    with ThreadPoolExecutor() as pool:
        running = pool.submit(Runner(dask).run, word_count(tmp_path / "work"))
        assert counts(running.result(toy_jobs.PATIENCE_SECONDS / 2)) == COUNTS


def test_a_folder_that_the_workers_cannot_see_is_named(dask, monkeypatch):
    monkeypatch.setattr("compoundry.formats.storage.write_bytes", lambda *_: None)
    with pytest.raises(CompoundryError, match="Every worker must reach that folder"):
        Runner(dask).run(word_count(f"s3://{BUCKET}/unseen"))


def test_a_scheduler_that_is_down_is_named(tmp_path):
    options = [f"--dask_client_address=tcp://{HOST}:{free_port()}", "--dask_connection_timeout=1"]
    with pytest.raises(CompoundryError, match="Cannot reach the Dask scheduler"):
        Runner(["--runner=DaskRunner", *options]).run(word_count(tmp_path))
