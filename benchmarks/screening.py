"""`ingest --only-pairs` against a full `ingest`: the time, and the contexts that each gives."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.harness import Bench, Comparison, compoundry

PARTS = {"small": 2, "large": 4}  # of about 2M tokens each
TARGET = 5.0


def contexts(bench: Bench, tables: Path) -> set[tuple[str, str, tuple[str, ...]]]:
    compoundry("extract", tables, "--compounds", bench.compounds)
    rows = pq.read_table(tables / "contexts").to_pylist()
    return {(row["modifier"], row["head"], tuple(row["tokens"])) for row in rows}


def run(bench: Bench) -> Iterator[Comparison]:
    with bench.scratch() as scratch:
        folder = Path(scratch)
        (folder / "first.txt").write_text("This run fetches the parser and compiles its loops.\n")
        compoundry("ingest", folder / "first.txt", "--out", folder / "compiled")
        for size in bench.sizes:
            files = bench.corpus("text", PARTS[size])
            full, screened = folder / f"full-{size}", folder / f"screened-{size}"
            full_seconds = compoundry("ingest", *files, "--out", full).seconds
            options = ["--only-pairs", bench.compounds, "--out", screened]
            seconds = compoundry("ingest", *files, *options).seconds
            wanted, found = contexts(bench, full), contexts(bench, screened)
            tokens, parsed = (
                len(pq.read_table(t / "tokens", columns=[])) for t in (full, screened)
            )
            check = (
                f"{len(wanted & found) / len(wanted):.2%} of {len(wanted):,} contexts found, "
                f"{len(found - wanted):,} others, {parsed / tokens:.1%} of tokens parsed"
            )
            yield Comparison(
                "ingest --only-pairs",
                f"{tokens:,} tokens",
                "full ingest",
                seconds,
                full_seconds,
                TARGET,
                check,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=list(PARTS), help="default: both")
    size = parser.parse_args().size
    for row in run(Bench.from_environment([size] if size else list(PARTS))):
        ratio = row.peer_seconds / row.seconds
        print(f"{row.size}: {row.seconds:.1f} s against {row.peer_seconds:.1f} s, {ratio:.1f}x")
        print(f"  {row.check}", flush=True)


if __name__ == "__main__":
    main()
