"""Each command at one size of corpus and at ten times that: python -m benchmarks.growth"""

from pathlib import Path

from benchmarks.harness import Bench, compoundry
from compoundry.api.commands.common import print_table

PARTS = (1, 10)


def seconds_by_command(bench: Bench, parts: int) -> dict[str, float]:
    files, listed = bench.corpus("conllu", parts), ["--compounds", bench.compounds]
    with bench.scratch() as scratch:
        tables = Path(scratch, "tables")
        commands: list[list[object]] = [
            ["check", *files],
            ["ingest", *files, "--out", tables],
            ["extract", tables, *listed],
            ["cluster", tables, "--iterations", 20],
            ["discover", tables],
            ["profile", tables, "year time"],
            ["evaluate", tables, *listed, "--kernel", "clusters+strings123"],
            ["train", tables, *listed, "--kernel", "grs", "--out", Path(scratch, "model")],
        ]
        return {str(command[0]): compoundry(*command).seconds for command in commands}


def main() -> None:
    bench = Bench.from_environment()
    small, large = (seconds_by_command(bench, parts) for parts in PARTS)
    print_table(
        ["Command", "Small (s)", "Ten times (s)", "Growth"],
        (
            [name, f"{small[name]:.1f}", f"{large[name]:.1f}", f"{large[name] / small[name]:.1f}x"]
            for name in small
        ),
    )


if __name__ == "__main__":
    main()
