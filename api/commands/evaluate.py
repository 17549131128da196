"""`compoundry evaluate`."""

from typing import TYPE_CHECKING, Annotated

from compoundry.api.commands import scoring_options as options
from compoundry.api.commands.common import Directory, Json, Seed, print_json, print_table

if TYPE_CHECKING:
    from compoundry.api.evaluation import Evaluation

EXAMPLES_SHOWN = 5


def command(
    directory: Directory,
    compounds: options.Compounds,
    validation: options.Validation = None,
    test: options.Test = None,
    contexts: options.Contexts = None,
    kernel: options.Kernel = "default",
    labels: options.Labels = "coarse",
    seed: Seed = 0,
    out: Annotated[
        str | None,
        options.option(
            "--out",
            "FILE",
            "The predictions: .parquet, .csv or .json. [default: in DIR/predictions]",
        ),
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
