"""Leases are for object stores, but work on any storage."""

import subprocess
import sys

import pytest

from compoundry.formats import locking, storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.locking import lease, lock

HOLDER = """
import sys
from compoundry.formats.locking import lock
with lock(sys.argv[1]):
    print(flush=True)
    input()
"""


@pytest.fixture(autouse=True)
def quick_heart(monkeypatch):
    monkeypatch.setattr(locking, "HEARTBEAT_SECONDS", 0.02)


@pytest.mark.parametrize("hold", [lock, lease])
def test_a_second_holder_is_refused_until_the_first_is_done(tmp_path, hold, monkeypatch):
    monkeypatch.setattr(locking, "MISSED_HEARTBEATS", 1000)
    with hold(str(tmp_path)) as confirm:
        with pytest.raises(CompoundryError, match="Another compoundry run"), hold(str(tmp_path)):
            pass
        confirm()
    with hold(str(tmp_path)) as confirm:
        confirm()


def test_a_killed_holder_blocks_nobody(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(CompoundryError, match="Another compoundry run"), lock(str(tmp_path)):
            pass
        holder.kill()
    with lock(str(tmp_path)) as confirm:
        confirm()


def test_a_silent_lease_is_taken_over_and_its_holder_is_told(tmp_path, monkeypatch):
    with lease(str(tmp_path)) as confirm:
        write, [sleeping] = storage.write_bytes, tmp_path.glob(".compoundry/leases/[!.]*")
        monkeypatch.setattr(
            storage, "write_bytes", lambda at, data: at == str(sleeping) or write(at, data)
        )
        with lease(str(tmp_path)), pytest.raises(CompoundryError, match="took over"):
            confirm()
