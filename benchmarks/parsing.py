"""Raw text to tokens: `compoundry ingest` against spaCy's `nlp.pipe` on two processes."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.harness import Bench, Comparison, compoundry, measure
from compoundry.pipelines.parsing.models import prepare_parser

CHARACTERS = {"small": 540_000, "large": 5_400_000}  # about 100,000 and 1M tokens
PEER_BATCH_SIZES = (16, 32, 64, 256)
TARGET = 2.5
LEAST_AGREEMENT = 0.999


def write_sample(bench: Bench, characters: int, folder: Path) -> Path:
    """Wikipedia's paragraphs, a line each, with single spaces so that both sides see the same."""
    lines, size = [], 0
    with bench.corpus("text", 1)[0].open(encoding="utf-8") as file:
        for line in file:
            if size < characters and line.strip() and not line.startswith("<"):
                lines.append(" ".join(line.split()))
                size += len(line)
    sample = folder / f"sample-{characters}.txt"
    sample.write_text("\n".join(lines), encoding="utf-8")
    return sample


def run_peer(model: str, sample: Path, batch_size: int, out: Path) -> float:
    script = Path(__file__).with_name("spacy_peer.py")
    return measure([sys.executable, script, model, sample, batch_size, out]).seconds


def agreement(tables: Path, peer_output: Path) -> tuple[int, str]:
    """The number of tokens, and the share of each annotation that is the peer's."""
    ours = pq.read_table(tables / "tokens")
    numbers = np.load(peer_output.with_suffix(".npy"))
    strings = dict(json.loads(peer_output.read_text(encoding="utf-8")))

    def same(name: str, column: int) -> np.ndarray:
        theirs = [strings[key] for key in numbers[:, column].tolist()]
        return np.array(ours[name].to_pylist(), object) == np.array(theirs, object)

    if len(ours) != len(numbers) or not same("form", 0).all():
        raise AssertionError("The tokens differ from spaCy's")
    heads = ours["head_offset"].to_numpy() == numbers[:, 5].astype(np.int64)
    shares = {
        "tags": (same("tag", 1) & same("pos", 2)).mean(),
        "lemmas": same("lemma", 3).mean(),
        "arcs": (same("label", 4) & heads).mean(),
    }
    report = ", ".join(f"{share:.3%} of {name}" for name, share in shares.items()) + " the same"
    if min(shares.values()) < LEAST_AGREEMENT:
        raise AssertionError(report)
    return len(ours), report


def run(bench: Bench) -> Iterator[Comparison]:
    model = prepare_parser(None, "en").location
    with bench.scratch() as scratch:
        folder = Path(scratch)
        peer_output = folder / "peer.json"
        compoundry("ingest", write_sample(bench, 1000, folder), "--out", folder / "compiled")
        small = write_sample(bench, CHARACTERS["small"], folder)
        batch = min(PEER_BATCH_SIZES, key=lambda size: run_peer(model, small, size, peer_output))
        for size in bench.sizes:
            sample = write_sample(bench, CHARACTERS[size], folder)
            seconds = compoundry("ingest", sample, "--out", folder / size).seconds
            peer_seconds = run_peer(model, sample, batch, peer_output)
            tokens, check = agreement(folder / size, peer_output)
            peer = f"spaCy nlp.pipe, no NER, 2 processes, batches of {batch}"
            yield Comparison(
                "Raw text to tokens",
                f"{tokens:,} tokens",
                peer,
                seconds,
                peer_seconds,
                TARGET,
                check,
            )
