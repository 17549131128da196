"""`compoundry evaluate`, and the options that other commands share with it."""

from typing import TYPE_CHECKING, Annotated

import typer

from compoundry.api.commands.common import Directory, Json, Seed, print_json, print_table

if TYPE_CHECKING:
    from compoundry.api.evaluation import Evaluation

EXAMPLES_SHOWN = 5


def _option(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Compounds = Annotated[str, _option("--compounds", "FILE", "Modifier, head and label of each.")]
Validation = Annotated[
    str | None, _option("--validation", "FILE", "Choose C on these compounds. Needs --test.")
]
Test = Annotated[
    str | None, _option("--test", "FILE", "Score these compounds instead of cross-validating.")
]
Contexts = Annotated[
    str | None, _option("--contexts", "DIR", "Take the context strings from another corpus.")
]
KernelOption = Annotated[
    str,
    typer.Option(
        "--kernel",
        metavar="EXPR",
        help="default (the corpus alone), enriched (with outside resources), or terms joined with "
        "+: coordination, grs, clusters, strings1 to strings123, pairclass and more, with options "
        "as in grs:l2 and clusters:head.",
    ),
]
Labels = Annotated[
    str,
    typer.Option(
        "--labels", metavar="LEVEL", help="coarse, directed or fine, for a list that has all three."
    ),
]
WordnetOption = Annotated[
    str | None,
    _option("--wordnet", "DIR", "A WordNet database folder, if it is not in a usual place."),
]
VectorsOption = Annotated[
    str | None,
    _option("--vectors", "PATH", "For the term `vectors`: a word2vec file or a spaCy pipeline."),
]
EncoderOption = Annotated[
    str | None,
    _option("--encoder", "MODEL", "For the encoder terms: an ONNX model's folder or hub name."),
]


def command(
    directory: Directory,
    compounds: Compounds,
    validation: Validation = None,
    test: Test = None,
    contexts: Contexts = None,
    kernel: KernelOption = "default",
    labels: Labels = "coarse",
    seed: Seed = 0,
    out: Annotated[
        str | None,
        _option("--out", "FILE", "Parquet file for the predictions. [default: in DIR/predictions]"),
    ] = None,
    wordnet: WordnetOption = None,
    vectors: VectorsOption = None,
    encoder: EncoderOption = None,
    costs: Annotated[
        list[float] | None, _option("--cost", "C", "A value of C to try. May be repeated.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="Folds, unless the list has its own.")] = 5,
    inner_folds: Annotated[
        int | None, typer.Option(min=2, help="Folds for choosing C. [default: 10, fewer if large]")
    ] = None,
    rare: Annotated[
        int, typer.Option(min=0, help="Cross-validation drops labels with at most this many.")
    ] = 10,
    as_json: Json = False,
) -> None:
    """Score a kernel on labelled compounds, and save its predictions."""
    from compoundry.api.evaluation import evaluate

    result = evaluate(
        directory,
        compounds=compounds,
        validation=validation,
        test=test,
        contexts=contexts,
        kernel=kernel,
        seed=seed,
        labels=labels,
        out=out,
        wordnet=wordnet,
        vectors=vectors,
        encoder=encoder,
        costs=costs,
        folds=folds,
        inner_folds=inner_folds,
        rare=rare,
    )
    if as_json:
        print_json(result.as_dict())
    else:
        show(result)


def show(result: "Evaluation") -> None:
    task, scores = result.task, result.scores
    if task.test is None:
        scored = (
            f"{len(task.pairs):,} compounds, {len(result.outcome.choices)}-fold cross-validation"
        )
    else:
        scored = f"{len(task.test):,} test compounds, after training on {len(task.train):,}"
    print(f"Kernel {result.kernel}: {scored}\n")
    print(
        f"Accuracy {result.accuracy:.1%}   Macro F {result.macro_f1:.1%}   "
        f"Weighted F {result.weighted_f1:.1%}\n"
    )
    columns = zip(scores.precision, scores.recall, scores.f1, strict=True)
    print_table(
        ["Label", "Precision", "Recall", "F", "Compounds"],
        (
            [label, *(f"{100 * value:.1f}" for value in values), f"{support:,}"]
            for label, values, support in zip(scores.labels, columns, scores.support, strict=True)
        ),
    )
    print("", *_notes(result), f"Predictions: {result.saved_to}", sep="\n")


def _notes(result: "Evaluation") -> list[str]:
    coverage, task = result.coverage, result.task
    notes = []
    if (unknown := coverage.unknown_words) is not None:
        more = ", ..." if len(unknown) > EXAMPLES_SHOWN else ""
        examples = f" ({', '.join(unknown[:EXAMPLES_SHOWN])}{more})" if unknown else ""
        notes.append(f"Words with no evidence: {len(unknown):,} of {coverage.words:,}{examples}")
    if (without := coverage.pairs_without_contexts) is not None:
        notes.append(f"Pairs with no context strings: {without:,} of {coverage.pairs:,}")
    if task.dropped:
        dropped = ", ".join(f"{label} ({count})" for label, count in task.dropped.items())
        notes.append(f"Labels dropped as too rare: {dropped}")
    if task.overlap:
        notes.append(f"Held out of training because another list has them: {task.overlap:,}")
    notes += [f"Uses {name}: {where}" for name, where in result.outside_resources.items()]
    return notes
