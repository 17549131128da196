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
import yaml

from tests.clusters import compiled
from tests.clusters.compiled import ROOT
from tests.toy_jobs import wait_for

HOST = "127.0.0.1"
# These listen on every interface whatever host they are given, which is why infra/test-clusters.sh
# runs the tests in a network that has only loopback.
BEAMS_JAVA_SERVERS = {"jobserver", "taskmanager"}
# Below the range from which the system gives ports to clients, so none is taken before its use.
_PORTS = iter(range(21000, 32000))
COMPOSE = ROOT / "infra/flink/compose.yaml"


def installed(*names):
    """A path among what infra/test-clusters.sh has installed."""
    return Path(os.environ["COMPOUNDRY_CLUSTERS_HOME"], *names)


def new_environment(folder):
    base = installed("tools/bin/python")
    subprocess.run([installed("tools/bin/uv"), "venv", "-q", "--python", base, folder], check=True)


def compose_services():
    return yaml.safe_load(COMPOSE.read_text())["services"]


def documented_options(runner):
    return (ROOT / "infra" / runner / "options.txt").read_text().split()


def free_port():
    return next(port for port in _PORTS if not _listens(port))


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
        exposed = {name for name, ip in self.addresses() if not ip.endswith((HOST, "::1"))}
        for name in list(self.processes):
            self.stop(name)
        assert exposed <= BEAMS_JAVA_SERVERS

    def start(self, name, *command):
        home = self.folder / name
        home.mkdir(exist_ok=True)
        settings = {"COMPOUNDRY_CACHE": home, "TMPDIR": home, **compiled.SETTINGS}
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
            with suppress(OSError):  # a server that is starting up may refuse, or answer 503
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
                    yield from ((name, s.laddr.ip) for s in sockets if s.status == "LISTEN")

    def stop(self, name):
        for process in self.family(name):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.processes.pop(name).wait()
