"""The report's numbers as tables. Every row names its corpus, label set and kernel."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from compoundry.classify.comparison.runs import METRICS, Run

_TEXT, _COUNT, _REAL = pa.string(), pa.int64(), pa.float64()
_Rows = Iterator[tuple[Any, ...]]


def _scores(run: Run, kernel: str) -> _Rows:
    scores = run.results[kernel].scores
    yield (
        scores.accuracy,
        scores.macro_f1,
        scores.weighted_f1,
        scores.precision.mean(),
        scores.recall.mean(),
        scores.support.sum(),
        str(run.corpus.kernels[kernel]),
    )


def _folds(run: Run, kernel: str) -> _Rows:
    result = run.results[kernel]
    for place, (fold, scores) in enumerate(result.fold_scores.items()):
        choice = result.outcome.choices[place if run.task.test is None else 0]
        yield fold, scores.accuracy, scores.macro_f1, choice.cost, choice.candidate


def _relations(run: Run, kernel: str) -> _Rows:
    scores = run.results[kernel].scores
    return zip(
        scores.labels, scores.precision, scores.recall, scores.f1, scores.support, strict=True
    )


def _significance(run: Run, kernel: str) -> _Rows:
    if baseline := run.baseline(kernel):
        for metric in METRICS:
            ours, theirs = (
                getattr(run.results[name].scores, metric) for name in (kernel, baseline)
            )
            yield baseline, metric, ours - theirs, run.p_value(kernel, metric)


def _context_sizes(run: Run, kernel: str) -> _Rows:
    for band in run.bands():
        yield band.least, band.most, band.members.sum(), run.band_accuracy(kernel, band)


def _confusion(run: Run, kernel: str) -> _Rows:
    scores = run.results[kernel].scores
    for gold, predicted in np.argwhere(scores.confusion):
        yield scores.labels[gold], scores.labels[predicted], scores.confusion[gold, predicted]


def _predictions(run: Run, kernel: str) -> _Rows:
    result = run.results[kernel]
    outcome = result.outcome
    columns = (outcome.items, outcome.gold, outcome.predicted, outcome.margins, result.folds)
    for item, *values in zip(*(column.tolist() for column in columns), strict=True):
        yield *run.task.pairs[item], *values


def _reals(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, _REAL)


TABLES: dict[str, tuple[Callable[[Run, str], _Rows], dict[str, pa.DataType]]] = {
    "scores": (
        _scores,
        _reals(*METRICS, "weighted_f1", "macro_precision", "macro_recall")
        | {"compounds": _COUNT, "expression": _TEXT},
    ),
    "folds": (_folds, {"fold": _COUNT, **_reals(*METRICS, "cost"), "chosen": _TEXT}),
    "relations": (
        _relations,
        {"label": _TEXT, **_reals("precision", "recall", "f1"), "compounds": _COUNT},
    ),
    "significance": (
        _significance,
        {"baseline": _TEXT, "metric": _TEXT, **_reals("difference", "p_value")},
    ),
    "context_sizes": (
        _context_sizes,
        {"min_strings": _COUNT, "max_strings": _COUNT, "compounds": _COUNT, "accuracy": _REAL},
    ),
    "confusion": (_confusion, {"label": _TEXT, "predicted": _TEXT, "compounds": _COUNT}),
    "predictions": (
        _predictions,
        dict.fromkeys(["modifier", "head", "label", "predicted"], _TEXT)
        | {"margin": _REAL, "fold": _COUNT},
    ),
}


def build_table(name: str, runs: Sequence[Run]) -> pa.Table:
    rows_of, columns = TABLES[name]
    schema = pa.schema({"corpus": _TEXT, "labels": _TEXT, "kernel": _TEXT, **columns})
    batches = []
    for run in runs:
        for kernel in run.results:
            if rows := [(run.corpus.name, run.level, kernel, *row) for row in rows_of(run, kernel)]:
                batches.append(pa.record_batch(list(zip(*rows, strict=True)), schema=schema))
    return pa.Table.from_batches(batches, schema)
