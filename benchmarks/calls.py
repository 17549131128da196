"""Times a library call in a new process, so that imports and loading compiled code count."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Bench, measure

_PROGRAM = """
import sys, time
import numpy as np
{imports}
globals().update(np.load(sys.argv[1]))
start = time.perf_counter()
result = {expression}
print(time.perf_counter() - start)
np.save(sys.argv[2], result)
"""


class Call(NamedTuple):
    seconds: float
    call_seconds: float  # without start-up
    peak_bytes: int
    result: np.ndarray


def cold_call(bench: Bench, imports: str, expression: str, **arrays: np.ndarray) -> Call:
    """Evaluate `expression`, in which each of `arrays` is a variable."""
    with bench.scratch() as scratch:
        given, result = Path(scratch, "given.npz"), Path(scratch, "result.npy")
        np.savez(given, allow_pickle=False, **arrays)
        program = _PROGRAM.format(imports=imports, expression=expression)
        run = measure([sys.executable, "-c", program, given, result])
        return Call(run.seconds, float(run.stdout), run.peak_bytes, np.load(result))


def agreement(ours: np.ndarray, theirs: np.ndarray, *, within: float = 1e-5) -> str:
    difference = np.abs(ours - theirs).max()
    if not difference <= within:
        raise AssertionError(f"The results differ by {difference:.1e}.")
    return f"within {difference:.0e}"
