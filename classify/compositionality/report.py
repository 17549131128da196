"""Scores as an HTML report, as tables of text, and as DiSCo's submission files."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from compoundry.classify.compositionality.features import UNSUPERVISED
from compoundry.classify.compositionality.lists import rescale
from compoundry.classify.compositionality.regression import RECIPES
from compoundry.classify.compositionality.scoring import SUMMARY, Evaluation, Scores
from compoundry.classify.reporting.charts import Point, scatter_plot
from compoundry.classify.reporting.page import Cell, render, table
from compoundry.formats.phrases import PERCENT

OUTLIERS = 15
MAX_SHOWN = 2_000  # phrases in the plot and the ranking
REFERENCES = {
    "frequency": "frequency alone",
    "endocentricity": "COALS endocentricity alone",
    UNSUPERVISED: "the unsupervised score",
}

Lines = list[list[str]]  # the first is the header


def number(value: float | None, places: int = 3) -> str:
    return "-" if value is None else f"{value:.{places}f}"


def _places(scores: Scores) -> int:
    return 1 if abs(scores.scale[1] - scores.scale[0]) > 10 else 2


def describe(scores: Scores) -> str:
    recipe = RECIPES.get(scores.model)
    return recipe.description if recipe else REFERENCES[UNSUPERVISED]


def ranking_lines(scores: Scores, rows: Sequence[dict[str, Any]]) -> Lines:
    numbers = ["score", *(["gold"] if scores.evaluation else [])]
    return [["phrase", "type", *numbers, "label", "frequency", "seen"]] + [
        [
            row["phrase"],
            row["type"],
            *(number(row[name], _places(scores)) for name in numbers),
            row["label"],
            f"{row['frequency']:,}",
            "yes" if row["seen"] else "no",
        ]
        for row in rows
    ]


def correlation_lines(scores: Scores) -> Lines:
    """Features that are the same for all phrases are left out."""
    return [["feature", "Spearman", "", "p", "phrases", "folds using it"]] + [
        [
            row.feature,
            number(row.spearman),
            row.stars,
            number(row.p_value, 4).replace("0.0000", "<0.0001"),
            f"{row.phrases:,}",
            f"{scores.chosen[row.feature]:.0%}" if row.feature in scores.chosen else "",
        ]
        for row in scores.correlations
        if row.spearman is not None
    ]


def agreement_lines(scores: Scores, evaluation: Evaluation) -> Lines:
    parts = {"all": evaluation.overall} | (
        evaluation.by_type if len(evaluation.by_type) > 1 else {}
    )
    header = ["type", "phrases", "Spearman", "mean error", "baseline", "coarse", "baseline"]
    return [header] + [
        [
            name,
            f"{part.scored:,}",
            number(part.spearman),
            number(part.mean_absolute_error, _places(scores) + 1),
            number(part.baseline_error, _places(scores) + 1),
            f"{part.coarse_accuracy:.1%}",
            f"{part.baseline_coarse_accuracy:.1%}",
        ]
        for name, part in parts.items()
    ]


def reference_lines(evaluation: Evaluation) -> Lines:
    rows = [[REFERENCES[name], number(rho)] for name, rho in evaluation.references.items()]
    return [["ranking without gold", "Spearman"], *rows]


def _table(lines: Lines) -> Markup:
    words = [name in ("type", "label", "seen", "") for name in lines[0]]
    header, *rows = (
        [Cell(text, "text" * is_word) for text, is_word in zip(line, words, strict=True)]
        for line in lines
    )
    return table([header], rows)


def _plot(rows: Sequence[dict[str, Any]], with_gold: bool) -> Markup:
    def point(row: dict[str, Any]) -> Point:
        x = row["gold"] if with_gold else math.log10(1 + row["frequency"])
        return Point(x, row["score"], row["phrase"], not row["seen"])

    step = len(rows) // MAX_SHOWN + 1
    x_title = "Gold score" if with_gold else "log₁₀ (1 + frequency)"
    points = list(map(point, rows[::step]))
    return scatter_plot(points, x_title=x_title, y_title="Score", diagonal=with_gold)


def render_report(scores: Scores, *, sources: Sequence[str], corpus: str) -> str:
    rows, evaluation = scores.summary(), scores.evaluation
    half = MAX_SHOWN // 2
    shown = rows if len(rows) <= MAX_SHOWN else rows[:half] + rows[-half:]
    tables = {"ranking": ranking_lines(scores, shown)}
    judged = [row for row in rows if row["gold"] is not None]
    if evaluation:
        worst = sorted(judged, key=lambda row: -abs(row["score"] - row["gold"]))[:OUTLIERS]
        tables["outliers"] = ranking_lines(scores, worst)
        tables["agreement"] = agreement_lines(scores, evaluation)
        tables["references"] = reference_lines(evaluation)
    if scores.correlations:
        tables["correlations"] = correlation_lines(scores)
    return render(
        "compositionality.html",
        folder=Path(__file__).parent / "templates",
        title="How literal the phrases are",
        scores=scores,
        description=describe(scores),
        sources=sources,
        corpus=corpus,
        unseen=sum(not row["seen"] for row in rows),
        shown=len(shown),
        plot=_plot(judged or rows, bool(judged)),
        tables={name: _table(lines) for name, lines in tables.items()},
        number=number,
        places=_places(scores) + 1,
    )


def submission(scores: Scores, lang: str, *, coarse: bool = False) -> str:
    """In the list's order: the type, the phrase, and a whole score of 0 to 100 or a label."""
    listed = scores.phrases.select([*SUMMARY, "position"]).sort_by("position").to_pydict()
    percents = rescale(listed["score"], scores.scale, PERCENT).round().astype(int)
    rows = zip(
        listed["type"], listed["phrase"], listed["label"] if coarse else percents, strict=True
    )
    return "".join(f"{lang.upper()}_{kind}\t{phrase}\t{value}\n" for kind, phrase, value in rows)
