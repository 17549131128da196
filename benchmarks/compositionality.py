"""The figures of docs/compositionality.md: python -m benchmarks.compositionality [--tables DIR]"""

import argparse
import json
from pathlib import Path

from benchmarks.harness import Bench, compoundry
from compoundry.api import compositionality
from compoundry.classify.compositionality.features import read_features, unsupervised_score
from compoundry.classify.compositionality.regression import RECIPES
from compoundry.classify.compositionality.statistics import correlate
from compoundry.formats.phrases import read_phrases

DEVELOPMENT = Path(__file__).parent / "data/phrases_model_labelled.tsv"
LIST_SIZE = 400


def gold_sets(bench: Bench) -> dict[str, list[Path]]:
    reddy = bench.data / "gold/reddy/MeanAndDeviations.clean.txt"
    cordeiro = bench.data / "gold/cordeiro/compounds90.txt"
    return {"EN-180": [reddy, cordeiro], "Development": [DEVELOPMENT]}


def time_lists(bench: Bench, tables: Path) -> None:
    """The first list meets a folder that has nothing but tokens."""
    files = [DEVELOPMENT, *gold_sets(bench)["EN-180"], *(bench.data / "gold/disco").iterdir()]
    lines = ["\t".join([p.type, *p[:2]]) + "\n" for f in files for p in read_phrases(f).phrases]
    first, second = lines[0::2][:LIST_SIZE], lines[1::2][:LIST_SIZE]
    print("| Run | Seconds | Peak GB |\n| --- | --: | --: |")
    for name, listed in {"first": first, "second": second, "same again": second}.items():
        (tables.parent / "list.tsv").write_text("".join(listed))
        run = compoundry(
            "compositionality", tables, "--phrases", tables.parent / "list.tsv", "--json"
        )
        size = len(json.loads(run.stdout)["phrases"])
        print(f"| {size} phrases, {name} | {run.seconds:.0f} | {run.peak_bytes / 1e9:.1f} |")


def measure_accuracy(bench: Bench, tables: Path) -> None:
    for name, files in gold_sets(bench).items():
        print(f"\n| {name} | Spearman | Mean error | Baseline |\n| --- | --: | --: | --: |")
        for model in ["unsupervised", *RECIPES]:
            scores = compositionality(tables, phrases=files, model=model, scale=(0, 5))
            assert scores.evaluation
            found = scores.evaluation.overall
            errors = f"{found.mean_absolute_error:.2f} | {found.baseline_error:.2f}"
            print(f"| --model {model} | {found.spearman:.3f} | {errors} |")
        features = read_features(scores.phrases)
        corpus_only = {
            k: v for k, v in features.items() if not k.startswith(("word", "definition"))
        }
        others = scores.evaluation.references | {
            "unsupervised, without WordNet": correlate(
                "", unsupervised_score(corpus_only), features["gold"]
            ).spearman
        }
        for ranking, rho in others.items():
            print(f"| {ranking} | {rho:.3f} | | |")
        frequency = features["frequency"]
        print(
            f"\n{sum(frequency == 0)} are unseen, and {sum(frequency < 10)} occur under 10 times."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="measure only accuracy, on these tables")
    tables, bench = parser.parse_args().tables, Bench.from_environment()
    with bench.scratch() as scratch:
        if not tables:
            tables = Path(scratch, "tables")
            compoundry("ingest", *bench.corpus("conllu"), "--out", tables)
            time_lists(bench, tables)
        measure_accuracy(bench, tables)
