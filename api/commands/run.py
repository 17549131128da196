"""`compoundry run`."""

from typing import TYPE_CHECKING

import typer

from compoundry.api.commands import cluster, evaluate, extract, ingest
from compoundry.api.commands import scoring_options as options
from compoundry.api.commands.common import Json, Seed, print_json

if TYPE_CHECKING:
    from compoundry.api.workflow import Run


def show(result: "Run", *, json: bool) -> None:
    if json:
        print_json(result.as_dict())
        return
    print(ingest.summary(result.ingestion))
    extract.show(result.rows)
    if result.clustering:
        cluster.show(result.clustering)
    print()
    evaluate.show(result.evaluation)


def command(
    context: typer.Context,
    inputs: ingest.Inputs,
    compounds: options.Compounds,
    out: ingest.Out,
    validation: options.Validation = None,
    test: options.Test = None,
    kernel: options.Kernel = "default",
    labels: options.Labels = "coarse",
    wordnet: options.Wordnet = None,
    clusters: cluster.Clusters = cluster.DEFAULTS.clusters,
    iterations: cluster.Iterations = None,
    method: cluster.Method = cluster.DEFAULTS.method,
    seed: Seed = 0,
    format: ingest.FormatOption = None,
    encoding: ingest.Encoding = None,
    lang: ingest.Lang = None,
    parser: ingest.Parser = None,
    no_parse: ingest.NoParse = False,
    written_only: ingest.WrittenOnly = False,
    all_documents: ingest.AllDocuments = False,
    text_column: ingest.TextColumn = "text",
    max_rejects: ingest.MaxRejects = 0.05,
    json: Json = False,
) -> None:
    """Ingest, extract, cluster and evaluate, skipping what is up to date."""
    from compoundry.api.workflow import run

    given = {
        name: value for name, value in context.params.items() if name not in ("json", "no_parse")
    }
    show(run(**given, parse=not no_parse, beam_args=context.obj, progress=True), json=json)
