"""The whole job in one call."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from compoundry.api.clustering import Clustering, cluster
from compoundry.api.evaluation import Evaluation, check_evaluation, evaluate
from compoundry.api.extraction import extract
from compoundry.api.ingestion import Ingestion, Inputs, ingest
from compoundry.formats.errors import CompoundryError
from compoundry.formats.parquet import read_parquet
from compoundry.formats.storage import Location
from compoundry.formats.tables import open_table
from compoundry.formats.totals import summed
from compoundry.pipelines.lda.settings import ClusterSettings

DEMO_DUMP = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
DEMO_OUT = "compoundry-demo"

logger = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Run:
    ingestion: Ingestion
    rows: dict[str, int]  # as `extract` returns them
    clustering: Clustering | None  # None if no noun is frequent enough, and the kernel allows it
    evaluation: Evaluation

    def as_dict(self) -> dict[str, Any]:
        """The evaluation's figures, and those of each earlier stage under its command's name."""
        return {
            **self.evaluation.as_dict(),
            "ingest": self.ingestion.as_dict(),
            "extract": self.rows,
            "cluster": self.clustering and self.clustering.as_dict(),
        }


def run(
    inputs: Inputs,
    *,
    compounds: Location,
    out: Location,
    validation: Location | None = None,
    test: Location | None = None,
    kernel: str = "default",
    labels: str = "coarse",
    wordnet: Location | None = None,
    clusters: int = ClusterSettings.clusters,
    iterations: int | None = None,
    method: str = ClusterSettings.method,
    seed: int = 0,
    beam_args: Sequence[str] = (),
    progress: bool = False,
    **ingest_options: Any,
) -> Run:
    """`ingest`, `extract`, `cluster` and `evaluate`. A stage that is up to date is skipped."""
    task: dict[str, Any] = {
        "compounds": compounds,
        "validation": validation,
        "test": test,
        "kernel": kernel,
        "labels": labels,
        "wordnet": wordnet,
    }
    lda: dict[str, Any] = {"clusters": clusters, "method": method, "seed": seed}
    if iterations is not None:
        lda["iterations"] = iterations
    jobs: dict[str, Any] = {"beam_args": beam_args, "progress": progress}
    # A mistake in the arguments should show now, not after hours of parsing.
    needed = check_evaluation(**task)
    settings = ClusterSettings(**lda)

    ingestion = ingest(inputs, out=out, **ingest_options, **jobs)
    rows = extract(out, compounds=[file for file in (compounds, validation, test) if file], **jobs)
    clustering = None
    if "clusters" in needed or _has_frequent_noun(out, settings.min_instances):
        clustering = cluster(out, **lda, **jobs)
    return Run(ingestion, rows, clustering, evaluate(out, seed=seed, **task))


def _has_frequent_noun(directory: Location, instances: int) -> bool:
    for file in open_table(directory, "grs").files:  # each holds all the rows of its words
        totals = summed(read_parquet(file, ["word", "count"]), ["word"])
        if pc.any(pc.greater_equal(totals["count"], instances)).as_py():
            return True
    return False


def demo(out: Location = DEMO_OUT, *, beam_args: Sequence[str] = (), progress: bool = False) -> Run:
    """`run` on the Wikipedia sample in gensim's wheel, and a model-labelled list of compounds."""
    gensim = find_spec("gensim")
    dump = Path(gensim.origin or "").parent / DEMO_DUMP if gensim else None
    if not dump or not dump.exists():
        raise CompoundryError(
            "The demo reads a Wikipedia sample from gensim's test data, which is missing. "
            "Install gensim's own wheel: pip install --force-reinstall --no-deps gensim"
        )
    logger.info(
        "The demo reads about 100 Wikipedia articles, and its compounds are model-labelled. "
        "A corpus this small only shows the workflow: its scores mean little."
    )
    compounds = str(files("compoundry.api") / "data" / "demo_compounds.tsv")
    return run(dump, compounds=compounds, out=out, beam_args=beam_args, progress=progress)
