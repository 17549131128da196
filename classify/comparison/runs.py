"""Runs the grid, on each corpus and with each label set."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from compoundry.classify.comparison import grid
from compoundry.classify.evidence import Coverage, Evidence
from compoundry.classify.expressions import Kernel, parse_kernel
from compoundry.classify.features.sources import Pairs
from compoundry.classify.grams import Grams
from compoundry.classify.metrics import Scores, paired_t_test, score
from compoundry.classify.svm import submatrix
from compoundry.classify.tasks import Task
from compoundry.classify.validation import Candidate, Outcome, Search, stratified_folds
from compoundry.formats.errors import CompoundryError

CACHE_BYTES = 4 << 30
METRICS = ("accuracy", "macro_f1")
# The smallest context set in each band of sizes.
SIZE_BANDS = (0, 1, 10, 50, 200, 1000)


class Result(NamedTuple):
    outcome: Outcome
    scores: Scores
    folds: np.ndarray  # each scored item's fold, or its part of a fixed test set
    fold_scores: dict[int, Scores]


@dataclass
class Corpus:
    name: str
    evidence: Evidence
    kernels: dict[str, Kernel]  # those that its tables allow
    skipped: dict[str, list[str]]  # each reason, with the kernels that it rules out

    @classmethod
    def checked(
        cls, name: str, evidence: Evidence, kernels: Mapping[str, Kernel], tasks: Mapping[str, Task]
    ) -> "Corpus":
        corpus = cls(name, evidence, {}, {})
        pairs, files = all_pairs(tasks), next(iter(tasks.values())).files
        for text, kernel in kernels.items():
            try:
                evidence.check(kernel, pairs, listed_in=files)
                corpus.kernels[text] = kernel
            except CompoundryError as error:
                corpus.skipped.setdefault(str(error), []).append(text)
        return corpus

    def first_of(self, kernels: Sequence[str]) -> str | None:
        return next((kernel for kernel in kernels if kernel in self.kernels), None)

    @property
    def featured(self) -> list[str]:
        """A lexical kernel, a relational one and their sum, as the paper chose them."""
        parts = [self.first_of(grid.LEXICAL[::-1]), self.first_of([grid.ALL_STRINGS])]
        present = [part for part in parts if part]
        return [*present, "+".join(present)] if len(present) == 2 else present

    def coverage(self, pairs: Pairs) -> Coverage:
        widest = [self.first_of(["grs", *grid.LEXICAL]), self.first_of([grid.ALL_STRINGS])]
        text = "+".join(filter(None, widest)) or next(iter(self.kernels))
        return self.evidence.coverage(parse_kernel(text), pairs)


class Band(NamedTuple):
    least: int
    most: int | None
    members: np.ndarray  # a mask over the scored items


@dataclass
class Run:
    """The grid on one corpus with one label set."""

    corpus: Corpus
    level: str
    task: Task
    coverage: Coverage
    context_counts: np.ndarray | None
    results: dict[str, Result] = field(default_factory=dict)

    def baseline(self, kernel: str) -> str | None:
        """A recipe from outside the paper is tested against the paper's own best kernel."""
        papers = grid.experiments([])
        baseline = (
            papers[kernel] if kernel in papers else next(iter(self.corpus.featured[::-1]), None)
        )
        return baseline if baseline in self.results else None

    def p_value(self, kernel: str, metric: str) -> float | None:
        baseline = self.baseline(kernel)
        if baseline is None or len(self.results[kernel].fold_scores) < 2:
            return None
        ours, theirs = (
            [getattr(scores, metric) for scores in self.results[name].fold_scores.values()]
            for name in (kernel, baseline)
        )
        return paired_t_test(ours, theirs)

    def bands(self) -> list[Band]:
        """The scored items by the size of their context set, leaving out empty bands."""
        if self.context_counts is None:
            return []
        counts = self.context_counts[next(iter(self.results.values())).outcome.items]
        places = np.digitize(counts, SIZE_BANDS) - 1
        ends = [*(least - 1 for least in SIZE_BANDS[1:]), None]
        return [Band(SIZE_BANDS[k], ends[k], places == k) for k in np.unique(places)]

    def band_accuracy(self, kernel: str, band: Band) -> float:
        outcome = self.results[kernel].outcome
        return float((outcome.predicted == outcome.gold)[band.members].mean())


def all_pairs(tasks: Mapping[str, Task]) -> Pairs:
    """Label sets drop different rare labels, so their lists differ a little."""
    return list(dict.fromkeys(pair for task in tasks.values() for pair in task.pairs))


def _candidates(grams: Grams, kernel: Kernel, task: Task) -> dict[str, Candidate]:
    """The kernel over the task's own pairs, which may be only some of those in `grams`."""
    if task.pairs == grams.rows:
        return grams.candidates(kernel, task.labels)
    numbers = {pair: number for number, pair in enumerate(grams.rows)}
    items = np.array([numbers[pair] for pair in task.pairs])
    labels = np.zeros(len(numbers), task.labels.dtype)
    labels[items] = task.labels

    def restricted(candidate: Candidate, train: np.ndarray) -> np.ndarray:
        gram = candidate(items[train]) if callable(candidate) else candidate
        return submatrix(gram, items, items, np.float32)

    whole = grams.candidates(kernel, labels)
    return {name: partial(restricted, candidate) for name, candidate in whole.items()}


def _result(task: Task, outcome: Outcome, seed: int) -> Result:
    folds = outcome.folds if task.test is None else stratified_folds(outcome.gold, seed=seed)
    gold, predicted = outcome.gold, outcome.predicted
    by_fold = {int(k): score(gold[folds == k], predicted[folds == k]) for k in np.unique(folds)}
    return Result(outcome, score(gold, predicted), folds, by_fold)


def run_grid(
    corpora: Sequence[Corpus],
    tasks: Mapping[str, Task],
    *,
    search: Search,
    starting: Callable[[str], None],
) -> list[Run]:
    """`tasks` has one task for each label set. `starting` is told of each experiment."""
    runs = []
    # Corpora that share their context strings share the relational results too.
    done: dict[tuple[object, ...], Result] = {}
    grams: Grams | None = None
    for corpus in corpora:
        evidence = corpus.evidence
        earlier, grams = grams, Grams(evidence, all_pairs(tasks), cache_bytes=CACHE_BYTES)
        if earlier:
            grams.reuse(earlier)
        del earlier
        for level, task in tasks.items():
            has_strings = grid.ALL_STRINGS in corpus.kernels
            counts = evidence.context_counts(task.pairs) if has_strings else None
            run = Run(corpus, level, task, corpus.coverage(task.pairs), counts)
            for text, kernel in corpus.kernels.items():
                starting(text)
                key = (level, kernel, *evidence.resources(kernel).items())
                if key not in done:
                    outcome = task.run(_candidates(grams, kernel, task), search)
                    done[key] = _result(task, outcome, search.seed)
                run.results[text] = done[key]
            runs.append(run)
    return runs
