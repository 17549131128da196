"""Real processes, real signals and a real full disk."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from compoundry import api
from compoundry.pipelines.lda import gibbs
from tests.toy_corpus import snapshot, tables_of, write_corpus, write_text
from tests.toy_jobs import wait_for

COMMAND = [sys.executable, "-m", "compoundry.api"]
TWO = ["--direct_num_workers=2"]
slow = pytest.mark.clusters


@contextmanager
def started(*command):
    """In a process group of its own, as a shell starts it."""
    with psutil.Popen(
        [str(word) for word in command],
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as driver:
        try:
            yield driver
        finally:
            if driver.poll() is None:
                os.killpg(driver.pid, signal.SIGKILL)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def end(driver, how):
    """Returns the driver's standard error, once it and all its workers are gone."""
    workers = driver.children(recursive=True)
    assert len(workers) == 2
    if how == "ctrl-c":
        os.killpg(driver.pid, signal.SIGINT)
    else:
        (workers[0] if how == "worker" else driver).kill()
    _, errors = driver.communicate(timeout=60)
    wait_for(lambda: not any(map(is_alive, workers)))
    assert driver.returncode != 0
    return errors


@pytest.mark.parametrize("how", ["ctrl-c", "driver"])
def test_no_worker_outlives_its_driver(tmp_path, how):
    with started(sys.executable, "-m", "tests.toy_jobs", tmp_path, "spin", *TWO) as driver:
        wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        end(driver, how)


@slow
def test_a_parse_survives_three_deaths_and_repeats_nothing(tmp_path, cli):
    out, expected = tmp_path / "out", tmp_path / "expected"
    api.ingest(write_corpus(tmp_path / "earlier", [0]), out=out)
    earlier = tables_of(out)
    text = write_text(tmp_path / "large.txt", sentences=28_000)
    ingest = ["ingest", text, "--out", out, "--", *TWO]

    def parsed():
        return {(f, f.stat().st_mtime_ns) for f in out.glob(".compoundry/parsed/*/*.json")}

    kept, messages = set(), {}
    for how in ("worker", "driver", "ctrl-c"):
        with started(*COMMAND, *ingest) as driver:
            wait_for(lambda before=kept: parsed() - before or driver.poll() is not None)
            driver.suspend()  # so that it cannot finish meanwhile
            assert "Another compoundry run is writing" in cli("extract", out).err
            driver.resume()
            messages[how] = end(driver, how)
        assert "Traceback" not in messages[how]
        assert tables_of(out) == earlier
        assert parsed() > kept
        kept = parsed()
    assert "killed (SIGKILL). Run the same command again to resume" in messages["worker"]
    assert cli(*ingest).code == 0
    assert parsed() > kept
    api.ingest(text, out=expected, beam_args=TWO)
    assert tables_of(out) == tables_of(expected)


@slow
def test_a_killed_sampler_resumes_from_its_checkpoint(tmp_path, monkeypatch):
    out, expected = tmp_path / "out", tmp_path / "expected"
    api.ingest(write_corpus(tmp_path / "corpus"), out=out)
    api.extract(out)
    shutil.copytree(out, expected)
    script = f"""if True:
        import signal
        from compoundry import api
        from compoundry.pipelines.lda import gibbs, job
        gibbs.CHECKPOINT_SECONDS = 0
        job.report_progress = lambda done, total: done == 25 and signal.raise_signal(signal.SIGKILL)
        api.cluster({str(out)!r}, clusters=5, iterations=50)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    api.cluster(expected, clusters=5, iterations=50)
    sweeps, sweep = [], gibbs.Sampler.sweep
    monkeypatch.setattr(gibbs.Sampler, "sweep", lambda *args: sweeps.append(sweep(*args)))
    api.cluster(out, clusters=5, iterations=50)
    assert len(sweeps) == 30
    assert tables_of(out) == tables_of(expected)


@slow
def test_a_disk_that_really_fills(tmp_path):
    """The disk is a small tmpfs that only this test's own processes see."""
    disk, expected = tmp_path / "disk", tmp_path / "expected"
    disk.mkdir()
    shell = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mount -t tmpfs -o size=1m none disk"
    if not shutil.which("unshare") or subprocess.run([*shell, mount], cwd=tmp_path).returncode:
        pytest.skip("needs Linux's user namespaces")
    api.ingest(write_corpus(tmp_path / "corpus"), out=expected)
    script = f"""
        {mount}
        cp -r expected disk/out
        cat /dev/zero > disk/filler || truncate --size=-20K disk/filler
        "$@" extract disk/out 2> errors || cp -r disk/out failed
        rm disk/filler
        "$@" extract disk/out
        cp -r disk/out resumed
    """
    subprocess.run([*shell, script, "sh", *COMMAND], cwd=tmp_path, check=True, timeout=300)
    errors = (tmp_path / "errors").read_text()
    assert "No space left on device. Free some space" in errors
    assert "Traceback" not in errors
    assert tables_of(tmp_path / "failed") == tables_of(expected)
    assert not [file for file in snapshot(tmp_path / "failed") if ".partial" in file.location]
    api.extract(expected)
    assert tables_of(tmp_path / "resumed") == tables_of(expected)
