"""`compoundry train`"""

from typing import TYPE_CHECKING, Annotated

import typer

from compoundry.api.commands import scoring_options as options
from compoundry.api.commands.common import Directory, Json, Seed, print_json

if TYPE_CHECKING:
    from compoundry.api.training import Training


def command(
    directory: Directory,
    compounds: options.Compounds,
    out: Annotated[str, typer.Option(metavar="MODEL", help="The model file to write.")],
    kernel: options.Kernel = "default",
    validation: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Choose C and calibrate on these compounds."),
    ] = None,
    standalone: Annotated[
        bool,
        typer.Option(
            "--standalone",
            help="Save a score for each noun, so that the model needs no tables. "
            "The kernel must be a sum of terms on single words.",
        ),
    ] = False,
    nouns: Annotated[
        int, typer.Option(min=1, help="How many of the corpus's nouns a standalone model keeps.")
    ] = 30_000,
    cross_validate: Annotated[
        bool,
        typer.Option("--cross-validate", help="Also measure accuracy and calibration error."),
    ] = False,
    glosses: Annotated[
        list[str] | None,
        typer.Option("--gloss", metavar="LABEL=TEXT", help="A label's meaning. May be repeated."),
    ] = None,
    labels: options.Labels = "coarse",
    seed: Seed = 0,
    costs: options.Costs = None,
    inner_folds: options.InnerFolds = None,
    contexts: options.Contexts = None,
    wordnet: options.Wordnet = None,
    vectors: options.Vectors = None,
    encoder: options.Encoder = None,
    as_json: Json = False,
) -> None:
    """Fit a model to labelled compounds, for `interpret`."""
    from compoundry.api.training import train

    if not all("=" in gloss for gloss in glosses or ()):
        raise typer.BadParameter("write it as LABEL=TEXT.", param_hint="--gloss")
    result = train(
        directory,
        compounds=compounds,
        out=out,
        kernel=kernel,
        validation=validation,
        standalone=standalone,
        nouns=nouns,
        cross_validate=cross_validate,
        glosses=dict(gloss.partition("=")[::2] for gloss in glosses or ()),
        labels=labels,
        seed=seed,
        costs=costs,
        inner_folds=inner_folds,
        contexts=contexts,
        wordnet=wordnet,
        vectors=vectors,
        encoder=encoder,
    )
    if as_json:
        print_json(result.as_dict())
    else:
        _show(result)


def _show(result: "Training") -> None:
    print(f"Trained on {result.compounds:,} compounds with {len(result.labels)} labels")
    print(f"Kernel {result.kernel}, C = {result.cost:g}")
    if result.unknown_words:
        print(f"Words with no evidence: {result.unknown_words:,}")
    if result.accuracy is not None:
        print(
            f"Nested cross-validation: accuracy {result.accuracy:.1%}, "
            f"expected calibration error {result.calibration_error:.3f}"
        )
    needs = "needs its tables" if result.nouns is None else f"{result.nouns:,} nouns"
    print(f"Model: {result.model} ({result.bytes / 1000:,.0f} kB, {needs})")
