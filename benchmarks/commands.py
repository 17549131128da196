"""How long the commands that should feel instant take: `python -m benchmarks.commands`."""

import argparse
import statistics
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, compoundry
from compoundry.api.commands.common import print_table
from compoundry.api.interpretation import load_model
from compoundry.classify.models.word_scores import BUILT_IN, WordScores

COMPOUNDS = 1_000_000
PLURAL_SHARE = 0.15
UNKNOWN_SHARE = 0.02
REPEATS = 3
TINY_BLOCKS = 10  # lines of text, or sentences of CoNLL-U

# A name, the target in seconds, and the commands whose median time counts.
Trial = tuple[str, float, list[list[object]]]


def write_compounds(path: Path) -> None:
    """Random pairs from the built-in model's whole vocabulary, with plurals and unknown words."""
    model = load_model(BUILT_IN)
    assert isinstance(model, WordScores)
    random = np.random.default_rng(0)
    shares = [1 - PLURAL_SHARE - UNKNOWN_SHARE, PLURAL_SHARE, UNKNOWN_SHARE]
    words = random.choice(np.array(model.nouns, object), (COMPOUNDS, 2))
    words += random.choice(np.array(["", "s", "qz"], object), words.shape, p=shares)
    path.write_text("".join(f"{modifier} {head}\n" for modifier, head in words), "utf-8")


def answers(bench: Bench, folder: Path) -> Iterator[Trial]:
    yield "--help", 0.3, [["--help"]] * REPEATS
    yield "interpret, one compound", 0.6, [["interpret", "cheese knife"]] * REPEATS
    write_compounds(folder / "compounds.txt")
    for suffix in ("txt", "json", "csv", "parquet"):
        command = ["interpret", folder / "compounds.txt", "--out", folder / f"out.{suffix}"]
        yield f"interpret, {COMPOUNDS:,} to .{suffix}", 5.0, [command]


def tiny_corpora(bench: Bench, folder: Path) -> Iterator[Trial]:
    for kind, separator in [("text", "\n"), ("conllu", "\n\n")]:
        source = bench.corpus(kind, 1)[0]
        blocks = source.read_text("utf-8").split(separator)[1:TINY_BLOCKS]
        tiny = folder / source.name
        tiny.write_text(separator.join([*blocks, ""]), "utf-8")
        outs = [folder / f"{kind}-{number}" for number in range(REPEATS)]
        yield f"ingest, tiny {tiny.suffix}", 3.0, [["ingest", tiny, "--out", out] for out in outs]
    yield "extract, tiny", 3.0, [["extract", out] for out in outs]


def profiles(bench: Bench, folder: Path) -> Iterator[Trial]:
    tables = bench.tables(clusters=True)
    for name, target, words in [
        ("a noun", 1.0, "knife"),
        ("a frequent noun", 1.0, "time"),
        ("a stored pair", 1.0, "kidney disease"),
        ("an unsearched pair", 5.0, "cheese knife"),
        ("a frequent unsearched pair", 5.0, "year time"),
    ]:
        yield f"profile, {name}", target, [["profile", tables, words]] * REPEATS


GROUPS = {"interpret": answers, "tiny": tiny_corpora, "profile": profiles}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(GROUPS), help="default: all")
    only = parser.parse_args().only
    bench, rows = Bench.from_environment(), []
    with bench.scratch() as scratch:
        groups = [
            group(bench, Path(scratch)) for name, group in GROUPS.items() if only in (name, None)
        ]
        for name, target, commands in chain(*groups):
            seconds = statistics.median(compoundry(*command).seconds for command in commands)
            rows.append([name, f"{seconds:.2f}", target, "met" if seconds <= target else "missed"])
    print_table(["Command", "Seconds", "Target", "Result"], rows)


if __name__ == "__main__":
    main()
