"""`compoundry compare`."""

from typing import TYPE_CHECKING, Annotated

import typer

from compoundry.api.commands import scoring_options as options
from compoundry.api.commands.common import Json, Seed, print_json, print_table

if TYPE_CHECKING:
    from compoundry.api.comparison import Comparison


def command(
    directories: Annotated[
        list[str], typer.Argument(metavar="DIR...", help="The tables of one corpus, or of several.")
    ],
    compounds: options.Compounds,
    validation: options.Validation = None,
    test: options.Test = None,
    contexts: options.Contexts = None,
    labels: Annotated[
        list[str] | None,
        options.option("--labels", "LEVEL", "coarse, directed, fine or all. May be repeated."),
    ] = None,
    kernels: Annotated[
        list[str] | None,
        options.option("--kernel", "EXPR", "One more kernel, such as enriched. May be repeated."),
    ] = None,
    seed: Seed = 0,
    out: Annotated[
        str | None,
        options.option("--out", "PATH", "A folder, or an .html file. [default: DIR/comparisons]"),
    ] = None,
    wordnet: options.Wordnet = None,
    vectors: options.Vectors = None,
    encoder: options.Encoder = None,
    costs: options.Costs = None,
    folds: options.Folds = 5,
    inner_folds: options.InnerFolds = None,
    rare: options.Rare = 10,
    as_json: Json = False,
) -> None:
    """Run the paper's whole grid of experiments, and write a report."""
    from compoundry.api.comparison import compare

    result = compare(
        directories,
        compounds=compounds,
        validation=validation,
        test=test,
        contexts=contexts,
        labels=labels or "coarse",
        kernels=kernels or (),
        seed=seed,
        out=out,
        wordnet=wordnet,
        vectors=vectors,
        encoder=encoder,
        costs=costs,
        folds=folds,
        inner_folds=inner_folds,
        rare=rare,
        progress=True,
    )
    if as_json:
        print_json(result.as_dict())
    else:
        _show(result)


def _show(result: "Comparison") -> None:
    print_table(
        ["Corpus", "Labels", "Kernel", "Accuracy", "Macro F"],
        (
            [run.corpus.name, run.level, kernel, f"{scores.accuracy:.1%}", f"{scores.macro_f1:.1%}"]
            for run in result.runs
            for kernel in result.main_kernels
            if kernel in run.results
            for scores in [run.results[kernel].scores]
        ),
    )
    print(f"\nReport: {result.report}\nThe same numbers are beside it, as Parquet.")
