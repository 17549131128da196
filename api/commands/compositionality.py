"""`compoundry compositionality`"""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compoundry.api.commands.common import Directory, Json, print_json, print_table
from compoundry.api.commands.scoring_options import Wordnet

if TYPE_CHECKING:
    from compoundry.classify.compositionality.scoring import Scores


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


def command(
    context: typer.Context,
    directory: Directory,
    phrases: Annotated[
        list[str],
        typer.Option(metavar="FILE...", help="Lists of two-word phrases, with scores or without."),
    ],
    test: Annotated[str | None, _file("Fit on --phrases, and score this list.")] = None,
    model: Annotated[
        str,
        typer.Option(
            "--model",
            metavar="MODEL",
            help="default, significant, paper, unsupervised, or a file from --save-model.",
        ),
    ] = "default",
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate, instead of leaving one out.")
    ] = None,
    scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="A plain list's least and most literal scores."),
    ] = None,
    wordnet: Wordnet = None,
    synonyms: Annotated[str | None, _file("For PARAPHR: a set of synonyms on each line.")] = None,
    phrase_table: Annotated[str | None, _file("For TRANS-LEN: a Moses phrase table.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=N", help="Change a setting, such as wide_slop=3."),
    ] = None,
    out: Annotated[str | None, _file("Write scores and features: .csv, .json or .parquet.")] = None,
    report: Annotated[
        str | None, _file("The HTML report. [default, with gold: DIR/compositionality.html]")
    ] = None,
    submission: Annotated[str | None, _file("Write the scores in DiSCo's format.")] = None,
    coarse_submission: Annotated[str | None, _file("Likewise, as low, medium and high.")] = None,
    save_model: Annotated[str | None, _file("Save the model, fitted on all the scores.")] = None,
    json: Json = False,
) -> None:
    """Score how literal phrases are, from "red tape" to "olive oil"."""
    from compoundry.api.literalness import compositionality

    scores = compositionality(
        directory,
        phrases=phrases,
        test=test,
        model=model,
        folds=folds,
        scale=scale,
        wordnet=wordnet,
        synonyms=synonyms,
        phrase_table=phrase_table,
        settings=dict(map(_setting, changes or ())),
        out=out,
        report=report,
        submission=submission,
        coarse_submission=coarse_submission,
        save_model=save_model,
        beam_args=context.obj,
        progress=True,
    )
    if json:
        print_json(scores.as_dict())
    else:
        _show(scores, with_ranking=not out)


def _setting(change: str) -> tuple[str, int]:
    if match := re.fullmatch(r"([\w-]+)=([0-9]+)", change):
        return match[1].replace("-", "_"), int(match[2])
    raise typer.BadParameter("give a name and a whole number, as in seed=1.", param_hint="--set")


def _show(scores: "Scores", *, with_ranking: bool) -> None:
    from compoundry.classify.compositionality import report

    tables = []
    if with_ranking:
        tables.append(report.ranking_lines(scores, scores.summary()))
    if scores.correlations:
        tables.append(report.correlation_lines(scores))
    if evaluation := scores.evaluation:
        tables += [report.reference_lines(evaluation), report.agreement_lines(scores, evaluation)]
    for header, *rows in tables:
        print_table(header, rows)
        print()
    unseen = scores.phrases["seen"].to_pylist().count(False)
    print(
        f"{scores.phrases.num_rows:,} phrases ({unseen:,} unseen in the corpus), scored from "
        f"{scores.scale[0]:g} (idiomatic) to {scores.scale[1]:g} (literal) by "
        f"{report.describe(scores)}."
    )
    if evaluation:
        print(f"Measured {evaluation.method}. Each baseline predicts the mean score.")
        if scores.chosen:
            print("A model that learnt from gold is not comparable with unsupervised ones.")
