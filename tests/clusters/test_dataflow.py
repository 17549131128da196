"""Dataflow itself is never contacted. A mock takes each job, and runs what the job staged."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError, DryRun
from compoundry.pipelines.runner import Runner
from tests.clusters import compiled
from tests.clusters.services import HOST, documented_options, installed, new_environment
from tests.clusters.workflow import BUCKET
from tests.toy_jobs import word_count

pytestmark = pytest.mark.clusters

PROJECT = ["--project=dummy-project", "--region=europe-west4", f"--temp_location=gs://{BUCKET}/tmp"]
OPTIONS = [*documented_options("dataflow"), *PROJECT, "--no_auth"]


def download(url, folder):
    path = folder / storage.name_of(url)
    path.write_bytes(storage.read_bytes(url.replace("storage.googleapis.com/", "gs://")))
    return path


def run_staged(job, folder):
    """In a new environment that has nothing but the staged wheel and what that asks for."""
    environment = job["environment"]
    [package] = [p for p in environment["workerPools"][0]["packages"] if p["name"].endswith(".whl")]
    python, uv = folder / "venv/bin/python", installed("tools/bin/uv")
    if not python.exists():
        pins = ["--constraints", installed("versions.txt")]
        wheel = download(package["location"], folder)
        new_environment(folder / "venv")
        subprocess.run([uv, "pip", "install", "-q", "--python", python, wheel, *pins], check=True)
    graph = download(environment["sdkPipelineOptions"]["options"]["pipelineUrl"], folder)
    subprocess.run(
        [python, "-P", Path(__file__).with_name("staged_job.py"), graph],
        cwd=folder,
        env=os.environ | compiled.SETTINGS | {"COMPOUNDRY_CACHE": str(folder / "cache")},
        check=True,
    )


class MockDataflow(BaseHTTPRequestHandler):
    def do_POST(self):
        job = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.jobs.append(job | {"path": self.path})
        try:
            run_staged(job, self.server.folder)
        except subprocess.CalledProcessError:
            self.server.state = "JOB_STATE_FAILED"
        self.do_GET()

    def do_GET(self):
        body = json.dumps({"id": f"job-{len(self.server.jobs)}", "currentState": self.server.state})
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def dataflow(tmp_path):
    with ThreadingHTTPServer((HOST, 0), MockDataflow) as server:
        server.jobs, server.folder, server.state = [], tmp_path, "JOB_STATE_DONE"
        server.options = [*OPTIONS, f"--dataflow_endpoint=http://localhost:{server.server_port}"]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_what_is_staged_gives_the_local_tables(dataflow, workflow, cli):
    workflow.check(cli, f"gs://{BUCKET}/dataflow", dataflow.options)
    assert len({job["name"] for job in dataflow.jobs}) == len(dataflow.jobs) >= 4
    for job in dataflow.jobs:
        assert job["name"].startswith("compoundry-")
        assert job["path"].startswith("/v1b3/projects/dummy-project/locations/europe-west4/jobs")
    assert list(dataflow.folder.glob("cache/parsers/*/config.cfg")), "the model came by the store"


def test_a_dry_run_submits_nothing(dataflow, workflow, cli):
    root = f"gs://{BUCKET}/dry"
    options = [*dataflow.options, "--dry_run=True"]
    result = cli("ingest", workflow.corpus(root), "--out", f"{root}/tables", "--", *options)
    assert "job is valid. This was a dry run" in result.err
    with pytest.raises(DryRun):
        Runner(options).run(word_count(f"{root}/work"))
    assert not dataflow.jobs
    assert not storage.exists(f"{root}/tables/manifest.json")


def test_a_dry_run_finds_a_missing_option(dataflow):
    options = [option for option in dataflow.options if not option.startswith("--project")]
    with pytest.raises(CompoundryError, match=r"Missing required .*project"):
        Runner([*options, "--dry_run=True"]).run(word_count(f"gs://{BUCKET}/invalid"))


def test_a_local_folder_is_refused(dataflow, tmp_path):
    with pytest.raises(CompoundryError, match="cannot see this machine's disk"):
        Runner(dataflow.options).run(word_count(tmp_path))
