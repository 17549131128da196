"""The worker image and the compose file, as far as they can be checked without an engine.

test_flink.py starts its cluster from the compose file's own settings.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.clusters import compiled
from tests.clusters.services import COMPOSE, ROOT, compose_services, installed, new_environment
from tests.toy_corpus import write_corpus

pytestmark = pytest.mark.clusters


@pytest.fixture
def dockerfile():
    from dockerfile_parse import DockerfileParser

    with (ROOT / "infra/Dockerfile").open("rb") as file:
        yield DockerfileParser(fileobj=file)


def test_the_compose_file_follows_the_specification():
    schema = ["--builtin-schema", "vendor.compose-spec"]
    subprocess.run([sys.executable, "-m", "check_jsonschema", *schema, COMPOSE], check=True)


def test_the_images_have_the_versions_that_are_tested(dockerfile):
    beam = version("apache-beam")
    [flink] = re.findall(r"beam-runners-flink-([\d.]+)", COMPOSE.with_name("pom.xml").read_text())
    services = compose_services()
    assert dockerfile.parent_images == [f"apache/beam_python3.11_sdk:{beam}", "python:3.11-slim"]
    assert services["jobserver"]["image"] == f"apache/beam_flink{flink}_job_server:{beam}"
    assert services["taskmanager"]["image"].startswith(f"flink:{flink}-")


def test_the_services_can_reach_what_they_need():
    services = compose_services()
    build = services["workers"]["build"]
    assert (COMPOSE.parent / build["context"] / build["dockerfile"]).is_file()
    assert services["workers"]["network_mode"] == "service:taskmanager"
    assert services["workers"]["volumes"] == services["driver"]["volumes"]
    [artifacts] = services["jobserver"]["volumes"]
    assert artifacts in services["taskmanager"]["volumes"]
    assert f"--artifacts-dir={artifacts.partition(':')[2]}" in services["jobserver"]["command"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert all(port.startswith("127.0.0.1:") for port in ports)


def test_the_images_steps_install_a_working_program(dockerfile, tmp_path):
    """Replays COPY and RUN in a new environment. uv stands in for pip, for speed."""
    image = tmp_path / "image"
    image.mkdir()
    new_environment(tmp_path / "venv")
    settings = {
        "BEAM": version("apache-beam"),
        "VIRTUAL_ENV": str(tmp_path / "venv"),
        "UV_CONSTRAINT": str(installed("versions.txt")),
    }
    pip = f'pip() {{ "{installed("tools/bin/uv")}" pip "$@"; }}; '
    for step in dockerfile.structure:
        if step["instruction"] == "COPY" and not step["value"].startswith("--from"):
            *sources, target = step["value"].split()
            for source in sources:
                copy = shutil.copytree if (ROOT / source).is_dir() else shutil.copy
                copy(ROOT / source, image / target)
        elif step["instruction"] == "RUN":
            script = pip + step["value"]
            subprocess.run(script, shell=True, cwd=image, env=os.environ | settings, check=True)
    shutil.rmtree(image)
    corpus = write_corpus(tmp_path / "corpus", [0])
    program = tmp_path / "venv/bin/compoundry"
    subprocess.run(
        [program, "ingest", corpus, "--out", "out"],
        cwd=tmp_path,
        env=os.environ | compiled.SETTINGS,
        check=True,
    )
    assert list(tmp_path.glob("out/tokens/*.parquet"))
