import logging
import os
import subprocess
import sys
import threading
from functools import partial

import pytest

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.execution import progress
from compoundry.pipelines.execution.ledger import Ledger
from compoundry.pipelines.jobs import Job, Outcome, Step, available_cores, report_progress
from compoundry.pipelines.runner import Runner
from tests import toy_jobs
from tests.toy_jobs import COUNTS, counts, wait_for, word_count

TWO = ["--direct_num_workers=2"]


def pids(facts):
    return {fact["pid"] for fact in facts[0].values()}


def test_threads_run_in_this_process(tmp_path):
    facts = Runner().run(word_count(tmp_path))
    assert counts(facts) == COUNTS
    assert list(facts[1]) == sorted(COUNTS)
    assert pids(facts) == {os.getpid()}


def test_processes_have_one_thread_and_make_no_noise(tmp_path, capfd):
    facts = Runner(TWO).run(word_count(tmp_path, first=toy_jobs.noisy_split, holds_gil=True))
    assert counts(facts) == COUNTS
    assert os.getpid() not in pids(facts)
    assert {(fact["blas"], fact["cores"]) for fact in facts[0].values()} == {("1", 1)}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        (TWO, ["cheese knife"]),
        (["--direct_num_workers", "1"], toy_jobs.TEXTS),
        (["--direct_running_mode=multi_threading"], toy_jobs.TEXTS),
    ],
)
def test_no_process_starts_for_one_call_or_against_the_users_options(tmp_path, options, texts):
    facts = Runner(options).run(word_count(tmp_path, texts=texts, holds_gil=True))
    assert pids(facts) == {os.getpid()}


def test_a_fresh_program_is_silent_and_a_finished_job_needs_no_beam(tmp_path):
    command = [sys.executable, "-m", "tests.toy_jobs", tmp_path, "noisy"]
    for options, imports_beam in ((TWO, True), ([], False)):
        done = subprocess.run([*command, *options], capture_output=True, text=True)
        assert (done.stdout, done.stderr) == (f"{COUNTS} {imports_beam}\n", "")


def test_the_programs_logging_is_left_alone(tmp_path, caplog):
    root = logging.getLogger()
    before = (list(root.handlers), list(root.filters), logging.getLogger("apache_beam").level)
    with pytest.raises(CompoundryError):
        Runner().run(word_count(tmp_path, first=toy_jobs.refuse_last))
    assert (root.handlers, root.filters, logging.getLogger("apache_beam").level) == before
    assert not caplog.records


@pytest.mark.parametrize("texts", [[], [""]], ids=["no seeds", "no messages"])
def test_a_job_may_run_dry(tmp_path, texts):
    facts = Runner().run(word_count(tmp_path, texts=texts))
    assert [len(step) for step in facts] == [len(texts), 0]


def test_any_text_is_a_key(tmp_path):
    facts = Runner().run(word_count(tmp_path, texts=["a/b .. naïve 100% a/b"]))
    assert counts(facts) == {"..": 1, "100%": 1, "a/b": 2, "naïve": 1}


def test_a_bundle_that_runs_twice_counts_once(tmp_path):
    job = word_count(tmp_path / "repeated")
    assert counts(Runner(["--direct_runner_bundle_repeat=1"]).run(job)) == COUNTS
    twice = Job("words", str(tmp_path / "sent twice"), [*job.seeds, *job.seeds], job.steps)
    assert counts(Runner().run(twice)) == COUNTS


def test_a_failed_job_resumes_from_its_receipts(tmp_path):
    runner = Runner(["--direct_num_workers=1"])
    with pytest.raises(CompoundryError, match=r"^Text 3 is bad\. Mend it\.$"):
        runner.run(word_count(tmp_path, first=toy_jobs.refuse_last))
    receipts = sorted((tmp_path / "receipts" / "splitting").iterdir())
    receipts[2].write_text("")  # as a power cut leaves it
    kept = [receipt.read_text() for receipt in receipts[:2]]
    facts = runner.run(word_count(tmp_path))
    assert counts(facts) == COUNTS
    assert facts[0]["0"]["call"] in kept[0]
    assert facts[0]["1"]["call"] in kept[1]


@pytest.mark.parametrize("holds_gil", [False, True])
def test_the_first_error_stops_the_other_calls(tmp_path, holds_gil):
    first = partial(toy_jobs.spin_or_refuse, tmp_path)
    with pytest.raises(CompoundryError, match=r"^Text 1 is bad\. Mend it\.$"):
        Runner(TWO).run(word_count(tmp_path / "work", first=first, holds_gil=holds_gil))
    assert [file.name.partition("-")[2] for file in tmp_path.glob("*.pid")] == ["0.pid"]


@pytest.mark.parametrize(("holds_gil", "kind"), [(False, ZeroDivisionError), (True, RuntimeError)])
def test_a_bug_keeps_its_traceback(tmp_path, holds_gil, kind):
    with pytest.raises(kind, match="a bug") as raised:
        Runner(TWO).run(word_count(tmp_path, first=toy_jobs.crash, holds_gil=holds_gil))
    assert "in crash" in str(raised.getrepr(style="native"))


def test_a_dead_worker_is_noticed(tmp_path):
    with pytest.raises(CompoundryError, match=r"killed \(SIGKILL\).*resume"):
        Runner(TWO).run(word_count(tmp_path, first=toy_jobs.die, holds_gil=True))


def _outlast_the_rest(work, key, texts):
    if key == "0":
        wait_for(lambda: len(list(work.glob("receipts/splitting/*.json"))) == 8)
    return toy_jobs.split(key, texts)


def test_no_call_waits_behind_a_slow_one(tmp_path):
    job = word_count(tmp_path, first=partial(_outlast_the_rest, tmp_path), texts=["knife"] * 9)
    assert counts(Runner(TWO).run(job)) == {"knife": 9}


def _tell_cores(key, values):
    return Outcome(facts={"cores": available_cores()})


def test_a_step_learns_the_users_number_of_cores(tmp_path):
    job = Job("cores", str(tmp_path), [("0", None)], [Step("asking", _tell_cores)])
    assert Runner(["--direct_num_workers=3"]).run(job) == [{"0": {"cores": 3}}]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs affinity")
def test_cores_follow_the_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert Runner().cores == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--direct_num_worker=2"], "no option --direct_num_worker. Did you mean --direct_num_w"),
        (["--json"], "no option --json. compoundry's own options go before"),
        (["--direct_num_workers=two"], "invalid int value"),
        (["--direct_num_workers=-1"], "must be 0"),
        (["--runner=Flonk"], "no runner Flonk"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(CompoundryError, match=message):
        Runner(options)


@pytest.mark.parametrize(
    ("options", "local"),
    [([], True), (["--runner", "direct"], True), (["--runner", "FlinkRunner"], False)],
)
def test_is_local(options, local):
    assert Runner(options).is_local == local


def test_prism_is_never_started(tmp_path, monkeypatch):
    from apache_beam.runners.portability.prism_runner import PrismRunner

    started = []
    monkeypatch.setattr(PrismRunner, "run_pipeline", lambda *args: started.append(args))
    assert counts(Runner(["--runner=DirectRunner"]).run(word_count(tmp_path))) == COUNTS
    assert not started


def test_a_log_gets_plain_lines(tmp_path, capsys):
    Runner(progress=True).run(word_count(tmp_path))
    assert capsys.readouterr() == ("", "splitting: done\ntallying: done\n")


def test_a_terminal_gets_bars(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    Runner(progress=True).run(word_count(tmp_path))
    out, err = capsys.readouterr()
    assert out == ""
    assert "4/4" in err.partition("splitting")[2]
    assert "5/5" in err.partition("tallying")[2]


def _sweep(seen, key, values):
    report_progress(250, 1000)
    wait_for(seen.exists)
    return Outcome()


def test_a_long_call_reports_its_own_progress(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0)
    step = Step("fitting", partial(_sweep, tmp_path / "seen"))
    job = Job("fit", str(tmp_path / "work"), [("0", None)], [step])
    thread = threading.Thread(target=Runner(progress=True).run, args=[job])
    thread.start()
    wait_for(lambda: "fitting: 250/1,000" in capsys.readouterr().err)
    (tmp_path / "seen").touch()
    thread.join()
    assert Ledger(job).finished
