"""Starting servers on loopback, and stopping them with all their children."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil

from tests.toy_jobs import wait_for

HOST = "127.0.0.1"
ROOT = Path(__file__).parents[2]


def installed(*names):
    """A path among what infra/test-clusters.sh has installed."""
    return Path(os.environ["COMPOUNDRY_CLUSTERS_HOME"], *names)


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def request(url, method="GET"):
    with urllib.request.urlopen(urllib.request.Request(url, method=method), timeout=30) as reply:
        body = reply.read()
    return json.loads(body) if body.startswith(b"{") else body


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Services:
    """Each runs in a folder of its own, with its own cache, as on a machine of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        exposed = [address for address in self.addresses() if not address.endswith((HOST, "::1"))]
        for name in list(self.processes):
            self.stop(name)
        assert not exposed

    def start(self, name, *command):
        home = self.folder / name
        home.mkdir(exist_ok=True)
        settings = {"COMPOUNDRY_CACHE": home, "TMPDIR": home, "PYTHONPATH": ROOT}
        with (home / "log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [str(word) for word in command],
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {key: str(value) for key, value in settings.items()},
            )

    def python(self, name, module, *args):
        self.start(name, sys.executable, "-m", module, *args)

    def worker_python(self, name, module, *args):
        """With the libraries, but without compoundry."""
        self.start(name, installed("workers/bin/python"), "-m", module, *args)

    def wait_until(self, condition):
        def ready():
            for name, process in self.processes.items():
                assert process.poll() is None, (self.folder / name / "log").read_text()[-3000:]
            return condition()

        return wait_for(ready)

    def wait_for_port(self, port):
        self.wait_until(lambda: _listens(port))

    def family(self, name):
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self.processes[name].pid)
            return [parent, *parent.children(recursive=True)]
        return []

    def addresses(self):
        for name in self.processes:
            for process in self.family(name):
                with suppress(psutil.Error):
                    sockets = process.net_connections()
                    yield from (s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN)

    def stop(self, name):
        for process in self.family(name):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.processes.pop(name).wait()
