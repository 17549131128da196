"""The compounds that the recipes were developed on, which share no pair with any test set.

python -m benchmarks.development OUT writes them as OUT/{coarse,fine}-{train,val}.tsv.
"""

import argparse
from pathlib import Path

from benchmarks.harness import Bench
from compoundry.formats.compounds import read_compounds

LEVELS = ("coarse", "fine")


def write_development_sets(bench: Bench, out: Path) -> None:
    """Tratz's lexical training and validation files, less the pairs that are ever scored."""
    splits = {level: bench.data / f"gold/tratz/{level}-lexical" for level in LEVELS}
    scored = [bench.compounds, *(split / "test.tsv" for split in splits.values())]
    excluded = {pair for file in scored for pair in read_compounds(file).pairs}
    out.mkdir(parents=True, exist_ok=True)
    for level, split in splits.items():
        for part in ("train", "val"):
            listed = read_compounds(split / f"{part}.tsv")
            rows = zip(listed.pairs, listed.labels or (), strict=True)
            lines = [
                "\t".join([*pair, label]) + "\n" for pair, label in rows if pair not in excluded
            ]
            (out / f"{level}-{part}.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT")
    write_development_sets(Bench.from_environment(), parser.parse_args().out)
