"""Small jobs whose calls can be watched, held up and made to fail.

Run as a module, it is a driver that can be killed: `python -m tests.toy_jobs FOLDER KIND`.
"""

import logging
import os
import signal
import sys
import time
import uuid
import warnings
from functools import partial
from pathlib import Path

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.jobs import Job, Outcome, Step, available_cores, report_progress
from compoundry.pipelines.runner import Runner

TEXTS = ["cheese knife", "bread knife", "cheese board", "knife edge"]
COUNTS = {"board": 1, "bread": 1, "cheese": 2, "edge": 1, "knife": 3}
PATIENCE_SECONDS = 120


def split(key, texts):
    words = [word for text in texts for word in text.split()]
    facts = {"pid": os.getpid(), "call": uuid.uuid4().hex}
    return Outcome([(word, [key, place]) for place, word in enumerate(words)], facts)


def split_key(key, values):
    return split(key, [key])


def tally(word, places):
    return Outcome([(word, len(places))], {"count": len(places)})


def word_count(work, *, first=split, texts=TEXTS, holds_gil=False):
    seeds = [(str(number), text) for number, text in enumerate(texts)]
    steps = [Step("splitting", first), Step("tallying", tally)]
    return Job("words", str(work), seeds, steps, holds_gil=holds_gil)


def counts(facts):
    return {word: fact["count"] for word, fact in facts[-1].items()}


def wait_for(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def refuse_last(key, texts):
    if key == "3":
        raise CompoundryError("Text 3 is bad. Mend it.")
    return split(key, texts)


def crash(key, texts):
    raise ZeroDivisionError("a bug")


def die(key, texts):
    os.kill(os.getpid(), signal.SIGKILL)


def spin(folder, key, texts):
    """Leaves its process number in `folder`, and goes on until it is stopped."""
    Path(folder, f"{os.getpid()}-{key}.pid").touch()
    wait_for(lambda: report_progress(1, 4))


def split_at_second_try(folder, key, texts):
    if key == "2" and not list(Path(folder).glob("*.pid")):
        spin(folder, key, texts)
    return split(key, texts)


def spin_or_refuse(folder, key, texts):
    if key != "1":
        spin(folder, key, texts)
    wait_for(lambda: list(Path(folder).glob("*.pid")))
    raise CompoundryError("Text 1 is bad. Mend it.")


def noisy_split(key, texts):
    print("chatter")
    logging.getLogger("library").error("chatter")
    warnings.warn("chatter", stacklevel=1)
    outcome = split(key, texts)
    outcome.facts |= {"blas": os.environ.get("OPENBLAS_NUM_THREADS"), "cores": available_cores()}
    return outcome


if __name__ == "__main__":
    from tests import toy_jobs  # workers cannot import `__main__`

    folder, kind = sys.argv[1:3]
    first = {"spin": partial(toy_jobs.spin, folder), "noisy": toy_jobs.noisy_split}[kind]
    job = toy_jobs.word_count(Path(folder, "work"), first=first, holds_gil=True)
    print(counts(Runner(sys.argv[3:]).run(job)), "apache_beam" in sys.modules)
