"""Lays the results out as the paper's Tables 2 to 6 and Figure 2, on one page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from markupsafe import Markup

from compoundry.classify.comparison import grid, views
from compoundry.classify.comparison.runs import Run
from compoundry.classify.reporting.page import Cell, Row, render, table
from compoundry.classify.validation import Search
from compoundry.formats import storage
from compoundry.formats.tables import find_table

_SETS = {"coordination": "Coordination", "grs": "All GRs", "clusters": "GR clusters"}
_STRINGS = {
    name: ("Lengths " if len(lengths) > 1 else "Length ") + " + ".join(lengths)
    for name in grid.RELATIONAL
    for lengths in [name.removeprefix("strings")]
} | {grid.PAIRCLASS: "PairClass"}


def _for_each_set(rows: Mapping[str, str]) -> views.Groups:
    """`rows` maps a row's name to its kernel, with {} for the feature set."""
    return {
        title: {name: kernel.format(lexical) for name, kernel in rows.items()}
        for lexical, title in _SETS.items()
    }


_SCORE_TABLES: dict[str, views.Groups] = {
    "lexical": _for_each_set({"JSD": "{}", "L2": "{}:l2"}),
    "relational": {"": {name: kernel for kernel, name in _STRINGS.items()}},
    "combined": _for_each_set(
        {"Lexical only": "{}"} | {f"with {name}": f"{{}}+{k}" for k, name in _STRINGS.items()}
    ),
    "slots": _for_each_set(
        {"Both": "{}"} | {f"{slot.capitalize()} only": f"{{}}:{slot}" for slot in grid.SLOTS}
    ),
    "forms": _for_each_set({"JSD": "{}"} | {name: f"{{}}:{o}" for o, name in grid.FORMS.items()}),
    "weights": _for_each_set(
        {"Uniform": f"{{}}+{grid.ALL_STRINGS}", "Learnt by alignment": grid.aligned("{}")}
    ),
}


def main_kernels(runs: Sequence[Run], recipes: Sequence[str]) -> list[str]:
    """The kernels that sum the comparison up."""
    sums = [f"{lexical}+{grid.ALL_STRINGS}" for lexical in grid.LEXICAL]
    kernels = dict.fromkeys([*grid.LEXICAL, grid.ALL_STRINGS, *sums, *recipes])
    return [kernel for kernel in kernels if any(kernel in run.results for run in runs)]


def _data_table(runs: Sequence[Run]) -> Markup:
    def counted(number: int | None, total: int | None = None) -> str:
        if number is None:
            return "–"
        return f"{number:,}" + (f" of {total:,}" if total else "")

    def column(run: Run) -> dict[str, str]:
        coverage, counts = run.coverage, run.context_counts
        tokens = find_table(run.corpus.evidence.directory, "tokens")
        unknown = None if coverage.unknown_words is None else len(coverage.unknown_words)
        return {
            "Compounds": counted(len(run.task.pairs)),
            "Labels": counted(len(set(run.task.labels))),
            "Corpus tokens": counted(tokens.record.rows if tokens else None),
            "Context strings": counted(None if counts is None else counts.sum()),
            "Words with no evidence": counted(unknown, coverage.words),
            "Pairs with no strings": counted(coverage.pairs_without_contexts, coverage.pairs),
        }

    columns = [column(run) for run in runs]
    rows: list[Row] = [[name, *(values[name] for values in columns)] for name in columns[0]]
    return table([["", *(Cell(views.run_name(run, runs)) for run in runs)]], rows)


def render_report(runs: Sequence[Run], *, recipes: Sequence[str], search: Search) -> str:
    """The last of `recipes` that ran is the kernel whose errors are shown."""
    main = main_kernels(runs, recipes)
    details = []
    for run in runs:
        studied = run.corpus.first_of([*run.corpus.featured, *recipes][::-1])
        studied = studied or next(iter(run.results))
        details.append(
            {
                "name": views.run_name(run, runs),
                "relations": views.label_table(run, run.corpus.featured),
                "slots": views.slot_table(run),
                "sizes": views.context_size_chart(run),
                "kernel": studied,
                "confusion": views.confusion_table(run, studied),
                "errors": views.error_table(run, studied),
            }
        )
    tables = {name: views.score_table(runs, groups) for name, groups in _SCORE_TABLES.items()}
    if not any(grid.ALL_STRINGS in run.results for run in runs):
        tables["combined"] = None
    return render(
        "comparison.html",
        folder=Path(__file__).parent / "templates",
        title=f"Kernels compared on {storage.name_of(runs[0].task.files[0])}",
        task=runs[0].task,
        files=[storage.name_of(file) for file in runs[0].task.files],
        fold_count=len(next(iter(runs[0].results.values())).fold_scores),
        search=search,
        corpora=list({run.corpus.name: run.corpus for run in runs}.values()),
        dropped={run.level: run.task.dropped for run in runs if run.task.dropped},
        chart=views.overview_chart(runs, main),
        overview=views.score_table(runs, {"": dict(zip(main, main, strict=True))}),
        recipes={
            recipe: str(run.corpus.kernels[recipe])
            for recipe in recipes
            for run in runs
            if recipe in run.results
        },
        data=_data_table(runs),
        tables=tables,
        details=details,
    )
