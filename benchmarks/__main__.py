"""Run the benchmarks, and print a Markdown table."""

import argparse
from importlib import import_module

from benchmarks.harness import Bench

STAGES = ["parsing", "counting", "lda", "gram", "strings", "svm", "coals"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"any of {', '.join(STAGES)}")
    parser.add_argument("--size", choices=["small", "large"], help="default: both")
    args = parser.parse_args()
    if unknown := set(args.stages) - set(STAGES):
        parser.error(f"unknown stage {unknown.pop()}")
    bench = Bench.from_environment([args.size] if args.size else ["small", "large"])
    print("| Stage | Size | Ours (s) | Peer | Peer (s) | Ratio | Target | Output |")
    print("| --- | --- | --: | --- | --: | --: | --: | --- |")
    for stage in args.stages or STAGES:
        for row in import_module(f"benchmarks.{stage}").run(bench):
            ratio = row.peer_seconds / row.seconds
            target = (
                f"{row.target:g}x{'' if ratio >= row.target else ', missed'}" if row.target else ""
            )
            shown = f"{ratio:.1f}x" if row.reached else "none"
            print(
                f"| {row.stage} | {row.size} | {row.seconds:.2f} | {row.peer} | "
                f"{row.peer_seconds:.1f} | {shown} | {target} | {row.check} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
