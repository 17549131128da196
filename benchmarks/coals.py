"""From the token table to COALS vectors, against a plain SciPy and scikit-learn version."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Comparison, compoundry, measure
from compoundry.formats.tables import open_table
from compoundry.pipelines.phrases.spaces import Space
from compoundry.pipelines.phrases.vector_features import unit

PARTS = {"small": 1, "large": 40}
COMPARED_WORDS = 2_000

# The stages of `compoundry compositionality` that make the COALS space.
OURS = """
import sys
from compoundry.formats.tables import open_table
from compoundry.formats.workspace import open_workspace
from compoundry.pipelines.phrases.corpus_tables import corpus_stages, distinct_sentences
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.spaces import COALS, fit_spaces
from compoundry.pipelines.phrases.vocabulary import count_vocabulary
from compoundry.pipelines.runner import Runner

with open_workspace(sys.argv[1]) as workspace:
    tokens, settings = open_table(sys.argv[1], "tokens"), PhraseSettings()
    stages = corpus_stages(workspace, tokens, Runner())
    corpus = distinct_sentences(stages, tokens)
    vocabulary, _ = count_vocabulary(stages, tokens, corpus, settings)
    fit_spaces(stages, corpus, vocabulary, settings, [COALS])
"""


def _check(folder: Path, result: Path) -> str:
    ours = Space.read(open_table(folder, "coals_vectors"), open_table(folder, "coals_columns"))
    peer = np.load(result)
    if ours.words.to_pylist() != peer["words"].tolist() or any(ours.totals != peer["totals"]):
        raise AssertionError("The words or their counts differ from the peer's.")
    # Both decompositions are randomised, so they agree in what they keep, not entry by entry.
    both = ours.vectors, peer["vectors"]
    kept = np.divide(*(np.square(vectors, dtype=float).sum() for vectors in both))
    sample = [unit(vectors[:: len(vectors) // COMPARED_WORDS]) for vectors in both]
    gap = np.nanmean(np.abs(np.subtract(*(rows @ rows.T for rows in sample))))
    if kept < 0.999 or gap > 0.02:
        raise AssertionError(f"The vectors keep {kept:.4f} of the peer's, and differ by {gap}.")
    return f"the same column totals; {kept:.1%} of its variance; mean cosine gap {gap:.3f}"


def run(bench: Bench) -> Iterator[Comparison]:
    for size in bench.sizes:
        with bench.scratch() as scratch:
            folder, result = Path(scratch, "tables"), Path(scratch, "peer.npz")
            compoundry("ingest", *bench.corpus("conllu", PARTS[size]), "--out", folder)
            if size == bench.sizes[0]:  # compiling is paid once, at the first use after installing
                warm = Path(scratch, "warm")
                compoundry("ingest", *bench.corpus("conllu", 1), "--out", warm)
                measure([sys.executable, "-c", OURS, warm])
            ours = measure([sys.executable, "-c", OURS, folder])
            peer = measure(
                [sys.executable, "-m", "benchmarks.coals_peer", folder / "tokens", result]
            )
            yield Comparison(
                "COALS counts and SVD",
                f"{open_table(folder, 'tokens').record.rows / 1e6:.1f}M tokens",
                "SciPy and TruncatedSVD",
                ours.seconds,
                peer.seconds,
                2,
                _check(folder, result),
            )
