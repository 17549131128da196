"""The figures of docs/accuracy.md.

python -m benchmarks.accuracy seeds [KERNEL...]   the 1,443, over five fold seeds
python -m benchmarks.accuracy tratz [KERNEL...]   Tratz's four splits, with time and memory
python -m benchmarks.accuracy curve [KERNEL...]   `seeds` on parts of the corpus
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, compoundry
from compoundry.classify.evidence import Evidence
from compoundry.classify.grams import Grams
from compoundry.classify.metrics import score
from compoundry.classify.tasks import read_task
from compoundry.classify.validation import Search
from compoundry.formats.tables import open_table

SEEDS = range(5)
PAPER_KERNELS = [
    *(name + option for name in ("coordination", "grs", "clusters") for option in ("", ":l2")),
    *("strings123", "pairclass", "clusters+strings123"),
]
RECIPES = ["default", "enriched"]
SPLITS = ("coarse-lexical", "fine-lexical", "coarse-random", "fine-random")
CURVE_FILES = (2, 4, 10, 20)


def over_seeds(bench: Bench, tables: Path, kernels: list[str]) -> None:
    tasks = [read_task(bench.compounds, seed=seed) for seed in SEEDS]
    evidence = Evidence(tables)
    grams = Grams(evidence, tasks[0].pairs)
    for text in kernels:
        candidates = grams.candidates(evidence.parse(text), tasks[0].labels)
        outcomes = [tasks[seed].run(candidates, Search(seed=seed)) for seed in SEEDS]
        scores = [score(outcome.gold, outcome.predicted) for outcome in outcomes]
        values = 100 * np.array([(each.accuracy, each.macro_f1) for each in scores])
        cells = [f"{column.mean():.1f} ± {column.std(ddof=1):.1f}" for column in values.T]
        print(f"| `{text}` | {' | '.join(cells)} |", flush=True)


def tratz(bench: Bench, tables: Path, kernels: list[str], splits: list[str]) -> None:
    for split in splits:
        train, val, test = (
            bench.data / f"gold/tratz/{split}/{part}.tsv" for part in ("train", "val", "test")
        )
        compoundry("extract", tables, "--compounds", train, val, test)
        lists = ["--compounds", train, "--validation", val, "--test", test]
        for text in kernels:
            run = compoundry("evaluate", tables, *lists, "--kernel", text, "--json")
            f1 = json.loads(run.stdout)["weighted_f1"]
            print(
                f"| {split} | `{text}` | {f1:.3f} | {run.seconds:.0f} s | "
                f"{run.peak_bytes / 1e9:.1f} GB |",
                flush=True,
            )


def curve(bench: Bench, kernels: list[str]) -> None:
    for count in CURVE_FILES:
        tables = bench.tables(count)
        print(f"{open_table(tables, 'tokens').record.rows:,} tokens")
        over_seeds(bench, tables, kernels)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["seeds", "tratz", "curve"])
    parser.add_argument("kernels", nargs="*", metavar="KERNEL")
    parser.add_argument("--tables", type=Path, help="of the whole corpus, if they are made already")
    parser.add_argument("--splits", nargs="+", choices=SPLITS, default=SPLITS)
    args, bench = parser.parse_args(), Bench.from_environment()
    if args.part == "seeds":
        tables = args.tables or bench.tables(clusters=True)
        over_seeds(bench, tables, args.kernels or [*PAPER_KERNELS, *RECIPES])
    elif args.part == "tratz":
        tratz(bench, args.tables or bench.tables(), args.kernels or RECIPES, args.splits)
    else:
        curve(bench, args.kernels or ["grs", "strings123", "default"])


if __name__ == "__main__":
    main()
