import json
import os

import pytest

from tests.clusters.services import HOST, Services, free_port, request
from tests.clusters.workflow import BUCKET, Workflow


@pytest.fixture(scope="session", autouse=True)
def stores(tmp_path_factory):
    """An S3 server and a GCS server. No client gets real credentials, or looks for any."""
    folder = tmp_path_factory.mktemp("stores")
    s3, gcs = free_port(), free_port()
    user = dict.fromkeys(["client_id", "client_secret", "refresh_token", "token"], "dummy")
    user |= {"type": "authorized_user", "expiry": "2999-01-01T00:00:00Z"}
    (folder / "google.json").write_text(json.dumps(user))
    settings = {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL_S3": f"http://{HOST}:{s3}",
        "STORAGE_EMULATOR_HOST": f"http://{HOST}:{gcs}",
        "GOOGLE_APPLICATION_CREDENTIALS": str(folder / "google.json"),
        "GOOGLE_CLOUD_PROJECT": "dummy-project",
        "NO_GCE_CHECK": "true",
        "GCE_METADATA_HOST": f"{HOST}:{gcs}",
        "GCE_METADATA_ROOT": f"{HOST}:{gcs}",
    }
    with pytest.MonkeyPatch.context() as patch, Services(folder) as services:
        for name, value in settings.items():
            patch.setenv(name, value)
        services.python("s3", "moto.server", "--host", HOST, "--port", s3)
        options = ["--host", HOST, "--port", gcs, "--default-bucket", BUCKET, "--in-memory"]
        services.python("gcs", "gcp_storage_emulator", "start", *options)
        services.wait_for_port(s3)
        services.wait_for_port(gcs)
        request(f"http://{HOST}:{s3}/{BUCKET}", "PUT")
        yield services


@pytest.fixture(scope="session")
def workflow(tmp_path_factory):
    return Workflow(tmp_path_factory.mktemp("workflow"))
