"""A standalone Flink cluster with two slots, Beam's job server, and a pool of Python workers."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import pytest
import yaml

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.runner import Runner
from tests import toy_jobs
from tests.clusters.services import (
    HOST,
    Services,
    compose_services,
    documented_options,
    free_port,
    installed,
    request,
)
from tests.clusters.workflow import BUCKET
from tests.toy_jobs import COUNTS, counts, wait_for, word_count

pytestmark = pytest.mark.clusters

JOB_MANAGER = "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint"
TASK_MANAGER = "org.apache.flink.runtime.taskexecutor.TaskManagerRunner"
JOB_SERVER = "org.apache.beam.runners.flink.FlinkJobServerDriver"
OPENED = ["io", "lang", "net", "nio", "time", "util", "util.concurrent", "util.concurrent.atomic"]
# Flink's start scripts would work these out from one total.
MEMORY = {
    "framework.heap.size": "128m",
    "framework.off-heap.size": "128m",
    "task.heap.size": "512m",
    "task.off-heap.size": "128m",
    "network.min": "64m",
    "network.max": "64m",
    "managed.size": "128m",
    "jvm-metaspace.size": "256m",
    "jvm-overhead.min": "192m",
    "jvm-overhead.max": "192m",
}


class Flink(NamedTuple):
    options: list
    rest: str

    def jobs(self):
        return request(f"{self.rest}/jobs/overview")["jobs"]


def java(folder):
    return [
        "java",
        "-Xmx1g",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        f"-Djava.io.tmpdir={folder}",
        *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED),
        f"--class-path={installed('flink.jar')}",
    ]


def configure(folder, rest):
    hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "rest.address", "rest.bind-address"]
    settings = {
        **yaml.safe_load(compose_services()["taskmanager"]["environment"]["FLINK_PROPERTIES"]),
        **dict.fromkeys([*hosts, "taskmanager.host", "taskmanager.bind-host"], HOST),
        "jobmanager.rpc.port": free_port(),
        "rest.port": rest,
        "rest.retry.delay": "200ms",  # how often the job server asks whether a job has ended
        "taskmanager.cpu.cores": 2,
        **{f"taskmanager.memory.{name}": size for name, size in MEMORY.items()},
    }
    (folder / "config.yaml").write_text("".join(f"{k}: {v}\n" for k, v in settings.items()))


@pytest.fixture(scope="module")
def flink(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flink")
    rest, jobs, artifacts, expansion, pool = (free_port() for _ in range(5))
    configure(folder, rest)
    server_options = [word.partition("=") for word in compose_services()["jobserver"]["command"]]
    here = {
        "--flink-master": f"{HOST}:{rest}",
        "--job-host": HOST,
        "--job-port": jobs,
        "--artifacts-dir": folder / "artifacts",
    }
    with Services(folder) as services:
        services.start("jobmanager", *java(folder), JOB_MANAGER, "--configDir", folder)
        services.start("taskmanager", *java(folder), TASK_MANAGER, "--configDir", folder)
        services.start(
            "jobserver",
            *java(folder),
            JOB_SERVER,
            *(f"{name}={here[name]}" for name, _, _ in server_options),
            f"--flink-conf-dir={folder}",
            f"--artifact-port={artifacts}",
            f"--expansion-port={expansion}",
        )
        services.worker_python("pool", "tests.clusters.worker_pool", pool)
        for port in (rest, jobs, pool):
            services.wait_for_port(port)
        services.wait_until(lambda: request(f"http://{HOST}:{rest}/overview")["slots-total"] == 2)
        options = [
            *documented_options("flink"),
            f"--job_endpoint={HOST}:{jobs}",
            f"--environment_config={HOST}:{pool}",
        ]
        yield Flink(options, f"http://{HOST}:{rest}")


def test_the_commands_give_the_local_tables(flink, workflow, cli):
    workflow.check(cli, f"gs://{BUCKET}/flink", flink.options, everything=True)
    jobs = flink.jobs()
    assert len(jobs) >= 4
    for job in jobs:
        details = request(f"{flink.rest}/jobs/{job['jid']}")
        assert details["state"] == "FINISHED"
        assert max(vertex["parallelism"] for vertex in details["vertices"]) == 2


def test_a_users_error_is_short(flink, tmp_path):
    with pytest.raises(CompoundryError, match=r"^Text 3 is bad\. Mend it\.$"):
        Runner(flink.options).run(word_count(tmp_path, first=toy_jobs.refuse_last))


def test_a_killed_worker_fails_the_job_which_then_resumes(flink, tmp_path):
    job = word_count(tmp_path / "work", first=partial(toy_jobs.split_at_second_try, tmp_path))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(Runner(flink.options).run, job)
        [mark] = wait_for(lambda: list(tmp_path.glob("*.pid")))
        os.kill(int(mark.name.partition("-")[0]), signal.SIGKILL)
        with pytest.raises(CompoundryError, match=r"failed on the cluster.*again to resume"):
            running.result()
    assert counts(Runner(flink.options).run(job)) == COUNTS


def test_terminating_the_driver_stops_the_job(flink, tmp_path):
    command = [sys.executable, "-m", "tests.toy_jobs", tmp_path, "spin", *flink.options]
    with subprocess.Popen(command) as driver:
        try:
            wait_for(lambda: list(tmp_path.glob("*.pid")))
        finally:
            driver.terminate()
    assert driver.returncode == 128 + signal.SIGTERM
    newest = max(flink.jobs(), key=lambda job: job["start-time"])["jid"]
    ended = ("CANCELED", "FAILED")
    # Well before the calls would give up by themselves.
    wait_for(lambda: request(f"{flink.rest}/jobs/{newest}")["state"] in ended, seconds=60)


def test_an_option_that_the_job_server_lacks_is_refused(flink, tmp_path):
    with pytest.raises(CompoundryError, match=r"--paralelism\. Did you mean --parallelism"):
        Runner([*flink.options, "--paralelism=2"]).run(word_count(tmp_path))


def test_a_job_server_that_is_down_is_named(tmp_path):
    options = [*documented_options("flink"), f"--job_endpoint={HOST}:{free_port()}"]
    with pytest.raises(CompoundryError, match="Cannot reach Beam's job server"):
        Runner([*options, "--job_server_timeout=1"]).run(word_count(tmp_path))
