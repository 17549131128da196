"""`compare`: the paper's whole grid of experiments, as a report."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from compoundry.classify.comparison import grid, records
from compoundry.classify.comparison.report import main_kernels, render_report
from compoundry.classify.comparison.runs import Corpus, Run, all_pairs, run_grid
from compoundry.classify.evidence import Evidence
from compoundry.classify.tasks import Task, read_task
from compoundry.classify.validation import DEFAULT_COSTS, OUTER_FOLDS, RARE_LABEL_ITEMS, Search
from compoundry.formats import storage
from compoundry.formats.compounds import GRANULARITIES
from compoundry.formats.errors import CompoundryError
from compoundry.formats.parquet import encode_parquet
from compoundry.formats.results import check_writable, write_result

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Comparison:
    report: str
    tables: dict[str, pa.Table]
    saved_to: dict[str, str]  # where each table is
    runs: list[Run]
    main_kernels: list[str]

    def as_dict(self) -> dict[str, Any]:
        return {
            "report": self.report,
            "tables": self.saved_to,
            "scores": self.tables["scores"].to_pylist(),
            "dropped_labels": {run.level: run.task.dropped for run in self.runs},
            "skipped": {run.corpus.name: run.corpus.skipped for run in self.runs},
        }


def compare(
    directories: storage.Location | Sequence[storage.Location],
    *,
    compounds: storage.Location,
    validation: storage.Location | None = None,
    test: storage.Location | None = None,
    contexts: storage.Location | None = None,
    labels: str | Sequence[str] = "coarse",
    kernels: str | Sequence[str] = (),
    seed: int = 0,
    out: storage.Location | None = None,
    wordnet: storage.Location | None = None,
    vectors: storage.Location | None = None,
    encoder: storage.Location | None = None,
    costs: Sequence[float] | None = None,
    folds: int = OUTER_FOLDS,
    inner_folds: int | None = None,
    rare: int = RARE_LABEL_ITEMS,
    progress: bool = False,
) -> Comparison:
    """Run the grid, `default` and any further `kernels` on each corpus and each label set.

    `labels` names one or more label sets, or is "all". Experiments whose tables a corpus lacks are
    left out. `out` is a folder for report.html and the Parquet tables, or the report's own name.
    The other options are those of `evaluate`.
    """
    asked = _listed(kernels)
    recipes = list(dict.fromkeys(["default", *asked]))
    outside = {"wordnet": wordnet, "vectors": vectors, "encoder": encoder}
    parse = Evidence(".", **outside).parse
    parsed = {text: parse(text) for text in grid.experiments(recipes)}
    search = Search(costs=tuple(costs or DEFAULT_COSTS), inner_folds=inner_folds, seed=seed)
    tasks = {
        level: read_task(
            compounds,
            validation=validation,
            test=test,
            labels=level,
            seed=seed,
            folds=folds,
            rare=rare,
        )
        for level in _levels(labels)
    }
    corpora = []
    for name, directory in _corpus_names(_listed(directories)).items():
        evidence = Evidence(directory, contexts=contexts, **outside)
        corpora.append(Corpus.checked(name, evidence, parsed, tasks))
        _check_corpus(corpora[-1], tasks, [*asked, *([grid.ALL_STRINGS] if contexts else [])])
    report, saved_to = _places(out or _usual_folder(corpora, tasks))
    for location in [report, *saved_to.values()]:
        check_writable(location)

    total = len(tasks) * sum(len(corpus.kernels) for corpus in corpora)
    with _progress_bar(total, shown=progress) as starting:
        runs = run_grid(corpora, tasks, search=search, starting=starting)
    tables = {name: records.build_table(name, runs) for name in records.TABLES}
    for name, table in tables.items():
        write_result(saved_to[name], encode_parquet(table))
    write_result(report, render_report(runs, recipes=recipes, search=search).encode())
    return Comparison(report, tables, saved_to, runs, main_kernels(runs, recipes))


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def _levels(labels: str | Sequence[str]) -> list[str]:
    levels = [level.strip().lower() for text in _listed(labels) for level in text.split(",")]
    return list(GRANULARITIES if "all" in levels else dict.fromkeys(levels or ["coarse"]))


def _corpus_names(directories: Sequence[storage.Location]) -> dict[str, str]:
    """Each corpus goes by the shortest end of its path that tells it from the others."""
    paths = list(dict.fromkeys(map(storage.normalize, directories)))
    if not paths:
        raise CompoundryError("There is no corpus to compare. Give one or more folders of tables.")
    depth = 1
    while len(names := {"/".join(path.split("/")[-depth:]): path for path in paths}) < len(paths):
        depth += 1
    return names


def _check_corpus(corpus: Corpus, tasks: dict[str, Task], required: Sequence[str]) -> None:
    for reason, kernels in corpus.skipped.items():
        if not corpus.kernels or set(kernels) & set(required):
            raise CompoundryError(reason)
    pairs = all_pairs(tasks)
    if corpus.coverage(pairs).empty:
        raise CompoundryError(
            f"{corpus.evidence.directory} has nothing about any of the compounds, such as "
            f"'{' '.join(pairs[0])}'. Check the list's columns and language."
        )
    for reason, kernels in corpus.skipped.items():
        log.warning("Leaving out %d of the kernels. %s", len(kernels), reason)


def _usual_folder(corpora: Sequence[Corpus], tasks: dict[str, Task]) -> str:
    listed = PurePosixPath(next(iter(tasks.values())).files[-1]).stem
    name = "-".join([listed[:40], *tasks, *(corpus.name for corpus in corpora[1:])])[:150]
    return storage.join(corpora[0].evidence.directory, "comparisons", re.sub(r"\W+", "-", name))


def _places(out: storage.Location) -> tuple[str, dict[str, str]]:
    """Where the report goes, and each table."""
    out = storage.normalize(out)
    if out.lower().endswith((".html", ".htm")):
        report, prefix = out, out.rpartition(".")[0] + "-"
    elif storage.exists(out) and not storage.is_folder(out):
        raise CompoundryError(f"{out} is a file. Give --out a folder, or a name ending in .html.")
    else:
        report, prefix = storage.join(out, "report.html"), storage.join(out, "")
    return report, {name: f"{prefix}{name}.parquet" for name in records.TABLES}


@contextmanager
def _progress_bar(total: int, *, shown: bool) -> Iterator[Callable[[str], None]]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not (shown and console.is_terminal),
    ) as bar:
        task = bar.add_task("", total=total, completed=-1)
        yield lambda kernel: bar.update(task, advance=1, description=kernel)
