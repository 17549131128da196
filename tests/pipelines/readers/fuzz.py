"""Damaged files through the compiled scanners. Run with NUMBA_BOUNDSCHECK=1 and a fresh cache."""

import random
import sys
from contextlib import suppress

import numpy as np

from benchmarks.corpus_writers import written
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.base import Piece, ReadOptions
from compoundry.pipelines.readers.interning import intern_spans
from compoundry.pipelines.readers.registry import FORMATS
from tests.pipelines.readers.pieces import assert_sound, awkward_documents, damaged


def checks_are_on():
    try:
        intern_spans(np.frombuffer(b"short", np.uint8), np.array([[0, 50]], np.int32))
    except IndexError:
        return True
    return False


def fuzz(rounds):
    rng = random.Random(0)
    for name in ["conllu", "conllx", "pukwac", "vertical", "rasp"]:
        whole = written(name, awkward_documents(0, 2))
        # Every length of tail past a block, and the shortest lines, which fill the output most.
        cases = [whole[:size] for size in range(140)]
        cases += [
            line * 50 for line in (b"a\t\t\n", b"<doc>\na\t\t\n", b"1\ta" + b"\t" * 8 + b"\n")
        ]
        cases += [damaged(whole[: rng.choice([90, 400, 900])], rng) for _ in range(rounds)]
        for data in cases:
            with suppress(CompoundryError):
                assert_sound(FORMATS[name].read(Piece("f", "f", data, whole, ReadOptions())))


if __name__ == "__main__":
    if not checks_are_on():
        sys.exit("Bounds are not being checked.")
    fuzz(int(sys.argv[1]))
