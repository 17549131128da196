"""Timing, and the shape of a result.

A stage is a module with `run(bench: Bench) -> Iterator[Comparison]`, which does the small size and
then the large one, and checks the output wherever the peer does the same job.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

from compoundry.formats.storage import user_cache

T = TypeVar("T")


class Comparison(NamedTuple):
    stage: str
    size: str
    peer: str
    seconds: float
    peer_seconds: float
    target: float | None  # the ratio that is aimed at
    check: str  # how the outputs compared
    reached: bool = True  # False if ours stopped short of the peer's result, so has no ratio


class Measured(NamedTuple):
    seconds: float
    peak_bytes: int  # resident, summed over the process and its children
    stdout: str


def timed(function: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def measure(command: Sequence[object]) -> Measured:
    """Run a command from a cold start."""
    peak = 0
    done = threading.Event()

    def watch(process: psutil.Popen) -> None:
        nonlocal peak
        while not done.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    with tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        process = psutil.Popen(
            [str(word) for word in command], stdout=subprocess.PIPE, stderr=stderr, text=True
        )
        threading.Thread(target=watch, args=[process], daemon=True).start()
        stdout, _ = process.communicate()
        seconds = time.perf_counter() - start
        done.set()
        if process.returncode:
            stderr.seek(0)
            raise RuntimeError(f"{command} failed:\n{stderr.read()[-3000:]}")
    return Measured(seconds, peak, stdout)


def compoundry(*args: object) -> Measured:
    return measure([sys.executable, "-m", "compoundry.api", *args])


@dataclass(frozen=True)
class Bench:
    """The inputs. They are made on first use and kept in `work`."""

    data: Path  # COMPOUNDRY_TEST_DATA
    work: Path
    sizes: Sequence[str] = ("small", "large")

    @classmethod
    def from_environment(cls, sizes: Sequence[str] = ("small", "large")) -> "Bench":
        data = os.environ.get("COMPOUNDRY_TEST_DATA")
        if not data:
            sys.exit("Set COMPOUNDRY_TEST_DATA to the benchmark data: see docs/performance.md.")
        work = os.environ.get("COMPOUNDRY_BENCH_WORK") or user_cache() / "benchmarks"
        return cls(Path(data).resolve(), Path(work).resolve(), sizes)

    @property
    def compounds(self) -> Path:
        return self.data / "gold/oseaghdha/1443_coarse.txt"

    def corpus(self, kind: str, parts: int = 40) -> list[Path]:
        """The first `parts` files of Wikipedia, 2M tokens each, as "conllu" or "text"."""
        folder = self.work / kind
        if len(list(folder.glob("part-*"))) < parts:
            unpack = self.data / "corpora/unpack.py"
            measure([sys.executable, unpack, kind, folder, "--parts", parts])
        return sorted(folder.glob("part-*"))[:parts]

    def tables(self, parts: int = 40, *, clusters: bool = False) -> Path:
        """Tables of that corpus, with contexts for `compounds`."""
        folder = self.work / f"tables-{parts}"
        compoundry("ingest", *self.corpus("conllu", parts), "--out", folder)
        compoundry("extract", folder, "--compounds", self.compounds)
        if clusters:
            compoundry("cluster", folder)
        return folder

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        self.work.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=self.work)
