"""The report's tables and charts. Each gives None when the runs lack what it shows."""

from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup

from compoundry.classify.comparison import grid
from compoundry.classify.comparison.runs import METRICS, Band, Run
from compoundry.classify.reporting.charts import Range, bar_chart, range_chart
from compoundry.classify.reporting.page import Cell, Row, table

WORST_ERRORS = 25
SIGNIFICANCE = {"**": 0.01, "*": 0.05}
_MANY_LABELS = 12

# A table's rows: titled groups of {the row's name: its kernel}.
Groups = Mapping[str, Mapping[str, str]]


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def run_name(run: Run, runs: Sequence[Run]) -> str:
    """What tells this run from the others."""
    several_corpora = any(other.corpus is not run.corpus for other in runs)
    several_levels = any(other.level != run.level for other in runs)
    if several_corpora:
        return f"{run.corpus.name}, {run.level}" if several_levels else run.corpus.name
    return f"{run.level.capitalize()} labels"


def _score_cell(run: Run, kernel: str, metric: str, rivals: Sequence[str]) -> Cell:
    edge = "edge" if metric == METRICS[0] else ""
    if kernel not in run.results:
        return Cell("–", edge)
    values = {name: getattr(result.scores, metric) for name, result in run.results.items()}
    best = len(rivals) > 1 and values[kernel] == max(values.get(name, 0) for name in rivals)
    cell = Cell(_percent(values[kernel]), f"{edge} best" if best else edge)
    baseline, p = run.baseline(kernel), run.p_value(kernel, metric)
    if baseline is None or p is None or baseline not in rivals:
        return cell
    return cell._replace(
        mark=next((stars for stars, level in SIGNIFICANCE.items() if p < level), ""),
        hint=f"{100 * (values[kernel] - values[baseline]):+.1f} against {baseline}, p = {p:.3f}",
    )


def score_table(runs: Sequence[Run], groups: Groups) -> Markup | None:
    """Accuracy and F for each run, side by side, with the best of each group in bold."""
    rows: list[Row] = []
    for title, members in groups.items():
        ran = {name: k for name, k in members.items() if any(k in run.results for run in runs)}
        if title and ran:
            rows.append([title])
        for name, kernel in ran.items():
            cells = [_score_cell(run, kernel, m, [*ran.values()]) for run in runs for m in METRICS]
            rows.append([Cell(name, "code" if name == kernel else "", hint=kernel), *cells])
    header: list[Row] = [
        ["", *(Cell(run_name(run, runs), "edge", span=2) for run in runs)],
        ["Kernel", *[Cell("Accuracy", "edge"), Cell("F")] * len(runs)],
    ]
    return table(header, rows) if rows else None


def overview_chart(runs: Sequence[Run], kernels: Sequence[str]) -> Markup:
    def spread(run: Run, kernel: str) -> Range | None:
        if kernel not in run.results:
            return None
        result = run.results[kernel]
        folds = [100 * scores.accuracy for scores in result.fold_scores.values()]
        return Range(100 * result.scores.accuracy, min(folds), max(folds))

    series = {run_name(run, runs): [spread(run, kernel) for kernel in kernels] for run in runs}
    return range_chart(kernels, series, x_title="Accuracy (%)") if kernels else Markup()


def label_table(run: Run, kernels: Sequence[str]) -> Markup | None:
    """Precision, recall and F for each label, with one group of columns for each kernel."""
    scores = {kernel: run.results[kernel].scores for kernel in kernels if kernel in run.results}
    if not scores:
        return None
    columns = [
        dict(zip(one.labels, np.column_stack([one.precision, one.recall, one.f1]), strict=True))
        for one in scores.values()
    ]
    first = next(iter(scores.values()))
    support = dict(zip(first.labels, first.support, strict=True))

    def cells(triples: Sequence[np.ndarray]) -> list[Cell]:
        best = max(f1 for _, _, f1 in triples)
        return [
            Cell(_percent(value), style)
            for triple in triples
            for value, style in zip(
                triple, ["edge", "", "best" * int(triple[2] == best)], strict=True
            )
        ]

    rows: list[Row] = [
        [label, f"{support.get(label, 0):,}", *cells([c.get(label, np.zeros(3)) for c in columns])]
        for label in sorted(set().union(*columns))
    ]
    means = [np.mean(list(column.values()), axis=0) for column in columns]
    rows.append([Cell("Macro average", "best"), f"{first.support.sum():,}", *cells(means)])
    accuracies = [[Cell("", "edge", span=2), Cell(_percent(s.accuracy))] for s in scores.values()]
    rows.append([Cell("Accuracy", "best"), "", *(cell for pair in accuracies for cell in pair)])
    header: list[Row] = [
        [Cell("", span=2), *(Cell(kernel, "edge code", span=3) for kernel in scores)],
        [
            "Label",
            "Compounds",
            *[Cell("Precision", "edge"), Cell("Recall"), Cell("F")] * len(scores),
        ],
    ]
    return table(header, rows)


def slot_table(run: Run) -> Markup | None:
    lexical = run.corpus.first_of(grid.LEXICAL[::-1])
    return label_table(run, [f"{lexical}:{slot}" for slot in grid.SLOTS])


def _band_name(band: Band) -> str:
    if band.most is None:
        return f"{band.least:,} or more"
    return f"{band.least:,}–{band.most:,}" if band.most else "none"


def context_size_chart(run: Run) -> Markup | None:
    if not (bands := run.bands()):
        return None
    lexical = run.corpus.first_of(grid.LEXICAL)
    kernels = [grid.ALL_STRINGS, *([lexical, f"{lexical}+{grid.ALL_STRINGS}"] if lexical else [])]
    return bar_chart(
        [(_band_name(band), f"n = {band.members.sum():,}") for band in bands],
        {kernel: [100 * run.band_accuracy(kernel, band) for band in bands] for kernel in kernels},
        x_title="Context strings of the compound",
        y_title="Accuracy (%)",
    )


def confusion_table(run: Run, kernel: str) -> Markup:
    scores = run.results[kernel].scores
    rows: list[Row] = []
    for gold, counts in zip(scores.labels, scores.confusion, strict=True):
        cells = [
            Cell(
                f"{count:,}" if count else "·",
                "best" * int(guess == gold),
                hint=f"{gold} labelled {guess}: {count:,} of {counts.sum():,}",
                shade=count / max(counts.sum(), 1),
            )
            for guess, count in zip(scores.labels, counts, strict=True)
        ]
        rows.append([gold, *cells])
    style = "matrix crowded" if len(rows) > _MANY_LABELS else "matrix"
    return table([["Gold ↓  Predicted →", *scores.labels]], rows, style=style)


def error_table(run: Run, kernel: str) -> Markup | None:
    """The mistakes that the classifier was surest of."""
    outcome = run.results[kernel].outcome
    predicted, margins, counts = outcome.predicted, outcome.margins, run.context_counts
    wrong = np.flatnonzero(predicted != outcome.gold)
    rows: list[Row] = [
        [
            " ".join(run.task.pairs[outcome.items[row]]),
            Cell(outcome.gold[row], "text"),
            Cell(predicted[row], "text"),
            f"{margins[row]:.2f}",
            "–" if counts is None else f"{counts[outcome.items[row]]:,}",
        ]
        for row in wrong[np.argsort(-margins[wrong], kind="stable")][:WORST_ERRORS]
    ]
    header: Row = ["Compound", Cell("Gold", "text"), Cell("Predicted", "text"), "Margin", "Strings"]
    return table([header], rows) if rows else None
