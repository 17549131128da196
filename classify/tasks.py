"""Labelled lists of compounds, divided for training, choosing and scoring."""

import logging
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from compoundry.classify.features.sources import Pair
from compoundry.classify.validation import (
    DEFAULT_SEARCH,
    OUTER_FOLDS,
    RARE_LABEL_ITEMS,
    Candidates,
    Outcome,
    Search,
    common_labels,
    cross_validate,
    hold_out,
    stratified_folds,
)
from compoundry.formats import storage
from compoundry.formats.compounds import CompoundList, label_key, read_compounds
from compoundry.formats.errors import CompoundryError
from compoundry.formats.lexicon import singulars
from compoundry.formats.spelling import spellings

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Task:
    """`train`, `validation` and `test` are positions in `pairs`. There are folds or a test set."""

    files: list[str]
    pairs: list[Pair]
    labels: np.ndarray
    folds: np.ndarray | None
    train: np.ndarray
    validation: np.ndarray | None
    test: np.ndarray | None
    dropped: dict[str, int]  # rare labels, and how many compounds each had
    overlap: int  # compounds kept out of training or validation because a later list has them

    def run(self, candidates: Candidates, search: Search = DEFAULT_SEARCH) -> Outcome:
        if self.test is None:
            assert self.folds is not None
            return cross_validate(candidates, self.labels, self.folds, search=search)
        return hold_out(
            candidates,
            self.labels,
            train=self.train,
            validation=self.validation,
            test=self.test,
            search=search,
        )


def read_labelled(location: storage.Location, *, labels: str = "coarse") -> CompoundList:
    compounds = read_compounds(location, labels=labels)
    if compounds.labels is None:
        raise CompoundryError(
            f"{compounds.source} has no labels. Give each compound's relation in a third column, "
            "as in `cheese knife INST`. To have unlabelled compounds labelled, use `interpret`."
        )
    return compounds


def read_task(
    compounds: storage.Location,
    *,
    validation: storage.Location | None = None,
    test: storage.Location | None = None,
    labels: str = "coarse",
    seed: int = 0,
    folds: int = OUTER_FOLDS,
    rare: int = RARE_LABEL_ITEMS,
) -> Task:
    """Cross-validation on `compounds`, unless there is a `test` file."""
    training = read_labelled(compounds, labels=labels)
    if test is not None:
        tuning = None if validation is None else read_labelled(validation, labels=labels)
        return _fixed_split(training, tuning, read_labelled(test, labels=labels))
    if validation is not None:
        raise CompoundryError(
            "--validation needs --test, because a score on the file that C was chosen on would be "
            "too high. Add --test, or leave out both to cross-validate."
        )
    return _folded(training, seed=seed, count=folds, rare=rare)


def _folded(listed: CompoundList, *, seed: int, count: int, rare: int) -> Task:
    if count < 2:
        raise CompoundryError(f"Cross-validation needs 2 or more folds, not {count}.")
    labels = np.array(listed.labels)
    keep = common_labels(labels, rare=rare)
    dropped = dict(sorted(Counter(labels[~keep].tolist()).items()))
    pairs = [pair for pair, kept in zip(listed.pairs, keep, strict=True) if kept]
    labels = labels[keep]
    if len(set(labels)) < 2:
        raise CompoundryError(
            f"Cross-validation needs two labels with more than {rare} compounds each, and "
            f"{listed.source} has {len(set(labels))}. Label more compounds, or lower --rare."
        )
    if listed.folds is None:
        folds = stratified_folds(labels, count, seed=seed)[_first_variants(pairs)]
    else:
        folds = np.array(listed.folds)[keep]
    for fold in np.unique(folds):
        if len(set(labels[folds != fold])) < 2:
            raise CompoundryError(
                f"Without fold {fold}, {listed.source} has fewer than two labels to train on. "
                "Spread each label over several folds, or remove the fold column."
            )
    everything = np.arange(len(pairs))
    return Task([listed.source], pairs, labels, folds, everything, None, None, dropped, 0)


def _first_variants(pairs: list[Pair]) -> list[int]:
    """For each pair, the first that differs from it at most in plurals and spelling."""
    words = {word for pair in pairs for word in pair}

    @cache
    def usual(word: str) -> str:
        forms = (form for base in [word, *singulars(word)] for form in spellings(base))
        return min(
            (form for form in forms if form in words), key=lambda f: (len(f), f), default=word
        )

    firsts: dict[Pair, int] = {}
    return [firsts.setdefault((usual(m), usual(h)), n) for n, (m, h) in enumerate(pairs)]


def _fixed_split(train: CompoundList, validation: CompoundList | None, test: CompoundList) -> Task:
    """A compound in several lists stays only in the last, so nothing scored was ever seen."""
    lists = [train, test] if validation is None else [train, validation, test]
    labelled: dict[Pair, str] = {}
    written: dict[str, str] = {}  # each label as the earliest list writes it
    parts = []
    for place, listed in enumerate(lists):
        later = {pair for other in lists[place + 1 :] for pair in other.pairs}
        own = {
            pair: written.setdefault(label_key(label), label)
            for pair, label in zip(listed.pairs, listed.labels or (), strict=True)
            if pair not in later
        }
        if not own:
            others = " or ".join(other.source for other in lists[place + 1 :])
            raise CompoundryError(
                f"Every compound in {listed.source} is also in {others}. Give lists that hold "
                "different compounds, or only --compounds to cross-validate."
            )
        parts.append(np.arange(len(labelled), len(labelled) + len(own)))
        labelled |= own
    labels = np.array(list(labelled.values()))
    if len(learnt := set(labels[parts[0]])) < 2:
        raise CompoundryError(f"{train.source} has only one label to train on. Two are needed.")
    for listed, part in zip(lists[1:], parts[1:], strict=True):
        if learnt.isdisjoint(labels[part]):
            raise CompoundryError(
                f"{listed.source} has none of the labels of {train.source}: it has "
                f"{labels[part[0]]}, for instance, and the other has {labels[0]}. "
                "Use the same labels in both."
            )
        if untrained := sorted(set(labels[part]) - learnt):
            log.warning(
                "%s has labels that no training compound has, so they are never predicted: %s.",
                listed.source,
                ", ".join(untrained),
            )
    return Task(
        files=[listed.source for listed in lists],
        pairs=list(labelled),
        labels=labels,
        folds=None,
        train=parts[0],
        validation=None if validation is None else parts[1],
        test=parts[-1],
        dropped={},
        overlap=sum(len(listed.pairs) for listed in lists) - len(labelled),
    )
