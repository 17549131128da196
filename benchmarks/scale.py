"""`extract` at 10M, 100M and 1B tokens, then `cluster` and `evaluate` on the largest.

    python -m benchmarks.scale [MILLIONS ...] [--build]

The corpus is the token table of Wikipedia, repeated. Plain copies would deduplicate away, so in
each copy after the first some rare words are respelled and some content words change places with
others of the same tag. The largest size needs 15 GB of disk.
"""

import argparse
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.harness import Bench, compoundry
from compoundry.formats.manifest import fingerprint, read_manifest
from compoundry.formats.tables import StoredTable, find_table, open_table
from compoundry.formats.workspace import open_workspace
from compoundry.pipelines.counting import dictionary
from compoundry.pipelines.scans import ADJECTIVE, word_classes
from compoundry.pipelines.tokens import TOKEN_SCHEMA, Tokens, write_tokens

SWAPPED = 0.15  # of content tokens
RESPELLED = 0.2  # of the lemmas that a file has once or twice
SWEEPS = 50  # the sample has a fixed size, so more sweeps say nothing about scale
COLUMNS = [
    "Tokens",
    "Seconds",
    "Peak GB",
    "Shuffled MB",
    "Noun forms",
    "GR keys",
    "Context strings",
    "Largest bucket",
]


def perturbed(tokens: Tokens, copy: int, rng: np.random.Generator) -> pa.Table:
    pos = tokens.words("pos")
    chosen = np.flatnonzero((word_classes(pos) <= ADJECTIVE) & (rng.random(len(tokens)) < SWAPPED))
    shuffled = rng.permutation(chosen)
    source = np.arange(len(tokens))
    source[chosen[np.argsort(pos.ids[chosen], kind="stable")]] = shuffled[
        np.argsort(pos.ids[shuffled], kind="stable")
    ]
    lemmas = tokens.words("lemma")
    rare = np.bincount(lemmas.ids, minlength=len(lemmas.values)) <= 2
    respelled = (rare & (rng.random(len(rare)) < RESPELLED))[lemmas.ids]
    columns = {name: tokens.table[name] for name in TOKEN_SCHEMA.names}
    for name, changed in [("form", respelled), ("lemma", respelled), ("document", None)]:
        ids, values = tokens.words(name)
        renamed = pc.binary_join_element_wise(values, f"q{copy}", "")
        if changed is None:
            columns[name] = dictionary(ids, renamed)
            continue
        ids = ids.copy()
        old, new = np.unique(ids[changed], return_inverse=True)
        ids[changed] = len(values) + new
        columns[name] = dictionary(ids[source], pa.concat_arrays([values, renamed.take(old)]))
    return pa.table(columns, schema=TOKEN_SCHEMA)


def build_corpus(base: StoredTable, size: int, folder: Path) -> None:
    sizes = np.tile(base.record.details["file_tokens"], size // base.record.rows + 1)
    sizes = sizes[: np.searchsorted(np.cumsum(sizes), size) + 1].tolist()
    version = fingerprint("scale", base.record.fingerprint, size)
    if (built := find_table(folder, "tokens")) and built.record.fingerprint == version:
        return
    with open_workspace(folder) as workspace, workspace.work("scale", version) as work:

        def write(number: int) -> str:
            copy, index = divmod(number, len(base.files))
            if not copy:
                return base.files[index]
            part = f"{work}/{number}.parquet"
            if not Path(part).exists():
                tokens = Tokens.read(base.files[index], TOKEN_SCHEMA.names)
                write_tokens(part, perturbed(tokens, copy, np.random.default_rng(number)))
            return part

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            parts = list(pool.map(write, range(len(sizes))))
        workspace.publish(
            "tokens",
            parts,
            fingerprint=version,
            command="ingest",
            rows=sum(sizes),
            settings=base.record.settings,
            details={"file_tokens": sizes, "screened": [False] * len(sizes), "only_pairs": None},
        )


def measure_extract(bench: Bench, folder: Path) -> str:
    if "grs" in read_manifest(str(folder)):
        raise SystemExit(f"{folder} has been extracted already. Delete it to measure again.")
    run = compoundry("extract", folder, "--compounds", bench.compounds)
    tokens, nouns, grs, contexts = (
        open_table(folder, name).record for name in ["tokens", "nouns", "grs", "contexts"]
    )
    shuffled = grs.details["spilled_bytes"] + contexts.details["spilled_bytes"]
    # Each bucket writes one file, so a hot key would show as one large file.
    sizes = [file.stat().st_size for file in (folder / "grs").iterdir()]
    return (
        f"| {tokens.rows:,} | {run.seconds:.1f} | {run.peak_bytes / 1e9:.2f} | "
        f"{shuffled / 1e6:,.0f} | {nouns.rows:,} | {grs.rows:,} | {contexts.rows:,} | "
        f"{max(sizes) / sum(sizes):.1%} of {len(sizes)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("millions", nargs="*", type=int, default=[10, 100, 1000])
    parser.add_argument("--build", action="store_true", help="only build the corpora, for later")
    options = parser.parse_args()
    bench = Bench.from_environment()
    base = open_table(bench.tables(), "tokens")
    folders = {size: bench.work / f"scale-{size}" for size in sorted(options.millions)}
    for millions, folder in folders.items():
        build_corpus(base, millions * 10**6, folder)
    if options.build:
        return
    print("| " + " | ".join(COLUMNS) + " |\n|" + " --: |" * len(COLUMNS))
    for folder in folders.values():
        print(measure_extract(bench, folder), flush=True)
    for command in [
        ["cluster", folder, "--iterations", SWEEPS],
        ["evaluate", folder, "--compounds", bench.compounds, "--kernel", "default"],
    ]:
        run = compoundry(*command)
        print(f"{command[0]}: {run.seconds:.0f} s, {run.peak_bytes / 1e9:.2f} GB", flush=True)
    for folder in folders.values():
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
