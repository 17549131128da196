"""`evaluate`: how well a kernel labels a list of compounds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from compoundry.classify.evidence import Coverage, Evidence, needs
from compoundry.classify.grams import Grams
from compoundry.classify.metrics import Scores, score
from compoundry.classify.tasks import Task, read_task
from compoundry.classify.validation import (
    DEFAULT_COSTS,
    OUTER_FOLDS,
    RARE_LABEL_ITEMS,
    Outcome,
    Search,
)
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.exports import BY_SUFFIX, style_of, table_chunks
from compoundry.formats.results import check_writable, write_result
from compoundry.formats.tables import MADE_BY


@dataclass(frozen=True)
class Evaluation:
    """Scores are from 0 to 1, over all the scored compounds together."""

    kernel: str  # as it was asked for
    expression: str  # with recipes spelled out
    resources: dict[str, str]
    task: Task = field(repr=False)
    outcome: Outcome = field(repr=False)
    scores: Scores
    coverage: Coverage
    predictions: pa.Table = field(repr=False)
    saved_to: str

    @property
    def accuracy(self) -> float:
        return float(self.scores.accuracy)

    @property
    def macro_f1(self) -> float:
        return float(self.scores.macro_f1)

    @property
    def weighted_f1(self) -> float:
        return float(self.scores.weighted_f1)

    @property
    def outside_resources(self) -> dict[str, str]:
        return {name: where for name, where in self.resources.items() if name not in MADE_BY}

    def as_dict(self) -> dict[str, Any]:
        scores = self.scores
        per_label = zip(
            scores.labels, scores.precision, scores.recall, scores.f1, scores.support, strict=True
        )
        return {
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "weighted_f1": self.weighted_f1,
            "compounds": self.predictions.num_rows,
            "kernel": self.kernel,
            "expression": self.expression,
            "resources": self.resources,
            "labels": [
                {"label": str(label), "precision": p, "recall": r, "f1": f, "compounds": int(n)}
                for label, p, r, f, n in per_label
            ],
            "chosen": [
                {"expression": choice.candidate, "cost": float(choice.cost)}
                for choice in self.outcome.choices
            ],
            "dropped_labels": self.task.dropped,
            "overlap": self.task.overlap,
            "coverage": self.coverage._asdict(),
            "predictions": self.saved_to,
        }


def check_evaluation(
    *,
    compounds: storage.Location,
    validation: storage.Location | None = None,
    test: storage.Location | None = None,
    kernel: str = "default",
    labels: str = "coarse",
    wordnet: storage.Location | None = None,
    vectors: storage.Location | None = None,
    encoder: storage.Location | None = None,
) -> set[str]:
    """Raise what `evaluate` would about its arguments, before there are any tables.

    Returns the names of the tables that the kernel reads.
    """
    evidence = Evidence(".", wordnet=wordnet, vectors=vectors, encoder=encoder)
    parsed = evidence.parse(kernel)
    read_task(compounds, validation=validation, test=test, labels=labels)
    evidence.check_outside(parsed)
    return set(needs(parsed)) & set(MADE_BY)


def evaluate(
    directory: storage.Location,
    *,
    compounds: storage.Location,
    validation: storage.Location | None = None,
    test: storage.Location | None = None,
    contexts: storage.Location | None = None,
    kernel: str = "default",
    seed: int = 0,
    labels: str = "coarse",
    out: storage.Location | None = None,
    wordnet: storage.Location | None = None,
    vectors: storage.Location | None = None,
    encoder: storage.Location | None = None,
    costs: Sequence[float] | None = None,
    folds: int = OUTER_FOLDS,
    inner_folds: int | None = None,
    rare: int = RARE_LABEL_ITEMS,
) -> Evaluation:
    """Score one-against-all SVMs by nested cross-validation on `compounds`, or on `test`.

    C and any open kernel settings are chosen inside the training data, or on `validation`.
    `contexts` is another folder of tables to take the context strings from. The predictions go to
    `out`, in the format that its name says, or else as Parquet in `directory`/predictions.
    """
    evidence = Evidence(
        directory, contexts=contexts, wordnet=wordnet, vectors=vectors, encoder=encoder
    )
    parsed = evidence.parse(kernel)
    search = Search(costs=tuple(costs or DEFAULT_COSTS), inner_folds=inner_folds, seed=seed)
    task = read_task(
        compounds,
        validation=validation,
        test=test,
        labels=labels,
        seed=seed,
        folds=folds,
        rare=rare,
    )
    evidence.check(parsed, task.pairs, listed_in=task.files)
    out = out or _usual_place(evidence.directory, task, kernel)
    if not (style := style_of(out) if PurePosixPath(out).suffix else "parquet"):
        raise CompoundryError(f"Cannot write {out}. End the name in one of {', '.join(BY_SUFFIX)}.")
    check_writable(out)

    coverage = evidence.coverage(parsed, task.pairs)
    if coverage.empty:
        raise CompoundryError(
            f"The kernel '{kernel}' finds nothing in {evidence.directory} about any compound of "
            f"{task.files[0]}, such as '{' '.join(task.pairs[0])}'. Check the list's columns and "
            "language, or use a larger corpus."
        )
    outcome = task.run(Grams(evidence, task.pairs).candidates(parsed, task.labels), search)
    predictions = _predictions(task, outcome, kernel)
    return Evaluation(
        kernel=kernel,
        expression=str(parsed),
        resources=evidence.resources(parsed),
        task=task,
        outcome=outcome,
        scores=score(outcome.gold, outcome.predicted),
        coverage=coverage,
        predictions=predictions,
        saved_to=write_result(out, b"".join(table_chunks(predictions, style))),
    )


def _usual_place(directory: str, task: Task, kernel: str) -> str:
    name = f"{PurePosixPath(task.files[-1]).stem[:40]}-{kernel[:60]}"
    return storage.join(directory, "predictions", re.sub(r"[^\w+.]+", "-", name) + ".parquet")


def _predictions(task: Task, outcome: Outcome, kernel: str) -> pa.Table:
    modifiers, heads = zip(*(task.pairs[item] for item in outcome.items), strict=True)
    return pa.table(
        {
            "modifier": modifiers,
            "head": heads,
            "label": outcome.gold,
            "predicted": outcome.predicted,
            "correct": np.equal(outcome.gold, outcome.predicted),
            "margin": outcome.margins,
            "fold": outcome.folds if task.test is None else pa.nulls(len(heads), pa.int64()),
            "kernel": [kernel] * len(heads),
        }
    )
