"""`compoundry cluster`"""

from typing import TYPE_CHECKING, Annotated

import typer

from compoundry.api.commands.common import Directory, Json, Seed, print_json
from compoundry.pipelines.lda.settings import DEFAULT_ITERATIONS, ClusterSettings

if TYPE_CHECKING:
    from compoundry.api.clustering import Clustering

DEFAULTS = ClusterSettings()

Clusters = Annotated[int, typer.Option(help="How many clusters to fit.")]
Iterations = Annotated[
    int | None,
    typer.Option(
        help="Sweeps of the sampler ({gibbs} by default), or variational passes "
        "({variational}).".format(**DEFAULT_ITERATIONS)
    ),
]
Method = Annotated[
    str, typer.Option(help="gibbs: the sparse sampler. variational: gensim's online LDA.")
]


def command(
    context: typer.Context,
    directory: Directory,
    clusters: Clusters = DEFAULTS.clusters,
    iterations: Iterations = None,
    method: Method = DEFAULTS.method,
    seed: Seed = DEFAULTS.seed,
    alpha: Annotated[
        float, typer.Option(help="The prior on each cluster within a noun.")
    ] = DEFAULTS.alpha,
    beta: Annotated[
        float, typer.Option(help="The prior on each feature within a cluster.")
    ] = DEFAULTS.beta,
    min_instances: Annotated[
        int, typer.Option(help="Leave out nouns with fewer GR instances.")
    ] = DEFAULTS.min_instances,
    sample_size: Annotated[
        int, typer.Option(help="How many GR instances to draw for the fit.")
    ] = DEFAULTS.sample_size,
    noun_cap: Annotated[
        int, typer.Option(help="The most instances that one noun gives to the sample.")
    ] = DEFAULTS.noun_cap,
    features: Annotated[
        int, typer.Option(help="How many of the sample's most frequent features to keep.")
    ] = DEFAULTS.features,
    partitions: Annotated[
        int, typer.Option(help="The most threads that the sampler can use. Changes its draws.")
    ] = DEFAULTS.partitions,
    variational_features: Annotated[
        int, typer.Option(help="How many features the variational method keeps.")
    ] = DEFAULTS.variational_features,
    inference_steps: Annotated[
        int, typer.Option(help="EM steps for each noun, once the clusters are fitted.")
    ] = DEFAULTS.inference_steps,
    min_probability: Annotated[
        float, typer.Option(help="Leave out a noun's less likely clusters.")
    ] = DEFAULTS.min_probability,
    json: Json = False,
) -> None:
    """Cluster the nouns' grammatical relations with LDA."""
    from compoundry.api.clustering import cluster

    result = cluster(
        directory,
        clusters=clusters,
        iterations=iterations,
        method=method,
        seed=seed,
        alpha=alpha,
        beta=beta,
        min_instances=min_instances,
        sample_size=sample_size,
        noun_cap=noun_cap,
        features=features,
        partitions=partitions,
        variational_features=variational_features,
        inference_steps=inference_steps,
        min_probability=min_probability,
        beam_args=context.obj,
        progress=True,
    )
    if json:
        print_json(result.as_dict())
    else:
        show(result)


def show(result: "Clustering") -> None:
    fitted = f"{result.clusters:,} clusters, fitted on {result.instances:,} instances"
    timing = "already up to date" if result.up_to_date else f"in {result.fit_seconds:.1f} s"
    print(f"clusters: {result.nouns:,} nouns over {fitted} ({timing})")
