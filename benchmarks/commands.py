"""How long the commands that should feel instant take: `python -m benchmarks.commands`."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import compoundry
from compoundry.api.commands.common import print_table
from compoundry.api.interpretation import load_model
from compoundry.classify.models.word_scores import BUILT_IN, WordScores

COMPOUNDS = 1_000_000
PLURAL_SHARE = 0.15
UNKNOWN_SHARE = 0.02
REPEATS = 5


def write_compounds(path: Path) -> None:
    """Random pairs from the built-in model's whole vocabulary, with plurals and unknown words."""
    model = load_model(BUILT_IN)
    assert isinstance(model, WordScores)
    random = np.random.default_rng(0)
    shares = [1 - PLURAL_SHARE - UNKNOWN_SHARE, PLURAL_SHARE, UNKNOWN_SHARE]
    words = random.choice(np.array(model.nouns, object), (COMPOUNDS, 2))
    words += random.choice(np.array(["", "s", "qz"], object), words.shape, p=shares)
    path.write_text("".join(f"{modifier} {head}\n" for modifier, head in words), "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        listed = folder / "compounds.txt"
        write_compounds(listed)
        trials: list[tuple[str, float, int, list[object]]] = [
            ("--help", 0.3, REPEATS, ["--help"]),
            ("interpret, one compound", 0.6, REPEATS, ["interpret", "cheese knife"]),
        ]
        for suffix in ("txt", "json", "csv", "parquet"):
            command = ["interpret", listed, "--out", folder / f"out.{suffix}"]
            trials.append((f"interpret, {COMPOUNDS:,} to .{suffix}", 5.0, 1, [*command]))
        rows = []
        for name, target, repeats, arguments in trials:
            seconds = statistics.median(compoundry(*arguments).seconds for _ in range(repeats))
            rows.append([name, f"{seconds:.2f}", target, "met" if seconds <= target else "missed"])
    print_table(["Command", "Seconds", "Target", "Result"], rows)


if __name__ == "__main__":
    main()
