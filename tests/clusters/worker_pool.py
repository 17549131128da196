"""Stands in for a container of Beam's worker image: `python -m tests.clusters.worker_pool PORT`.

Like the image's entry point, it fetches a job's staged wheels from the runner before it starts a
worker. Unlike Beam's own pool, it listens on loopback only.
"""

import io
import os
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import grpc
from apache_beam.portability.api import beam_artifact_api_pb2 as artifacts
from apache_beam.portability.api import beam_artifact_api_pb2_grpc as artifact_service
from apache_beam.portability.api import beam_fn_api_pb2_grpc as fn_service
from apache_beam.portability.api import beam_provision_api_pb2 as provision
from apache_beam.portability.api import beam_provision_api_pb2_grpc as provision_service
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer

SITE = os.path.abspath("site")


def staged_wheels(request):
    identity = [("worker_id", request.worker_id)]
    with grpc.insecure_channel(request.provision_endpoint.url) as channel:
        stub = provision_service.ProvisionServiceStub(channel)
        info = stub.GetProvisionInfo(provision.GetProvisionInfoRequest(), metadata=identity).info
    with grpc.insecure_channel(request.artifact_endpoint.url) as channel:
        stub = artifact_service.ArtifactRetrievalServiceStub(channel)
        for artifact in info.dependencies:
            if artifact.role_payload.endswith(b".whl"):
                wanted = artifacts.GetArtifactRequest(artifact=artifact)
                yield b"".join(piece.data for piece in stub.GetArtifact(wanted, metadata=identity))


class InstallingPool(BeamFnExternalWorkerPoolServicer):
    installing = threading.Lock()

    def StartWorker(self, request, context):
        with self.installing:
            if not os.path.exists(SITE):  # once, which keeps numba's cache valid
                for wheel in staged_wheels(request):
                    zipfile.ZipFile(io.BytesIO(wheel)).extractall(SITE)
        return super().StartWorker(request, context)


if __name__ == "__main__":
    os.environ["PYTHONPATH"] += os.pathsep + SITE
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    server = grpc.server(ThreadPoolExecutor())
    server.add_insecure_port(f"127.0.0.1:{sys.argv[1]}")
    fn_service.add_BeamFnExternalWorkerPoolServicer_to_server(
        InstallingPool(use_process=True), server
    )
    server.start()
    server.wait_for_termination()
