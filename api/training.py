"""`train`: from labelled compounds to a model file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from compoundry.api.searching import search_missing
from compoundry.classify.evidence import Evidence, needs
from compoundry.classify.grams import Grams
from compoundry.classify.models.calibration import calibration_error, held_out_confidence
from compoundry.classify.models.kernel_model import fit_model
from compoundry.classify.models.standalone import DEFAULT_NOUNS, check_additive, compile_model
from compoundry.classify.tasks import Task, read_labelled, read_task
from compoundry.classify.validation import DEFAULT_COSTS, Search
from compoundry.formats.errors import CompoundryError
from compoundry.formats.results import check_writable, write_result
from compoundry.formats.storage import Location


@dataclass(frozen=True)
class Training:
    model: str  # where it was saved
    bytes: int
    kernel: str  # as chosen, with recipes spelled out
    cost: float
    compounds: int
    labels: list[str]
    unknown_words: int | None  # training words with no evidence, if the kernel looks at words
    nouns: int | None  # of a standalone model
    # From nested cross-validation, if that was asked for.
    accuracy: float | None = None
    calibration_error: float | None = None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def train(
    directory: Location,
    *,
    compounds: Location,
    out: Location,
    kernel: str = "default",
    validation: Location | None = None,
    standalone: bool = False,
    nouns: int = DEFAULT_NOUNS,
    cross_validate: bool = False,
    glosses: Mapping[str, str] | None = None,
    labels: str = "coarse",
    seed: int = 0,
    costs: Sequence[float] | None = None,
    inner_folds: int | None = None,
    contexts: Location | None = None,
    wordnet: Location | None = None,
    vectors: Location | None = None,
    encoder: Location | None = None,
) -> Training:
    """Fit one-against-all SVMs to `compounds`, and save them as the model `out`.

    C, any open kernel settings and the calibration come from inner folds, or from `validation`.
    A `standalone` model holds scores for the corpus's most frequent `nouns`, and needs no tables.
    `cross_validate` also measures accuracy and calibration. `glosses` explain the labels.
    The other arguments are those of `evaluate`.
    """
    evidence = Evidence(
        directory, contexts=contexts, wordnet=wordnet, vectors=vectors, encoder=encoder
    )
    parsed = evidence.parse(kernel)
    if standalone:
        check_additive(parsed)
    search = Search(costs=tuple(costs or DEFAULT_COSTS), inner_folds=inner_folds, seed=seed)
    pairs, gold, held_out = _read_lists(compounds, validation, labels)
    _check_glosses(glosses or {}, gold)
    task = read_task(compounds, labels=labels, seed=seed) if cross_validate else None
    check_writable(out)
    if "contexts" in needs(parsed):
        search_missing(evidence, pairs)
    evidence.check(parsed, pairs)
    coverage = evidence.coverage(parsed, pairs)
    if coverage.empty:
        raise CompoundryError(
            f"The kernel '{kernel}' finds nothing in {evidence.directory} about any of these "
            "compounds. Check the list's columns and language, or use a larger corpus."
        )

    grams = Grams(evidence, pairs)
    model = fit_model(grams, parsed, gold, validation=held_out, search=search, glosses=glosses)

    if task:
        grams = grams if task.pairs == pairs else Grams(evidence, task.pairs)
        model.about.update(_nested_scores(task, grams.candidates(parsed, task.labels), search))
    compiled = compile_model(model, evidence, nouns=nouns) if standalone else None
    data = (compiled or model).to_file().encode()
    return Training(
        model=write_result(out, data),
        bytes=len(data),
        labels=list(model.labelling.labels),
        unknown_words=None if coverage.unknown_words is None else len(coverage.unknown_words),
        nouns=len(compiled.nouns) if compiled else None,
        **model.about,
    )


def _read_lists(
    compounds: Location, validation: Location | None, labels: str
) -> tuple[list[tuple[str, str]], np.ndarray, int]:
    """The pairs and their labels, and how many at the end are for validation."""
    if validation is None:
        listed = read_labelled(compounds, labels=labels)
        return listed.pairs, np.array(listed.labels), 0
    split = read_task(compounds, test=validation, labels=labels)
    return split.pairs, split.labels, len(split.pairs) - len(split.train)


def _check_glosses(glosses: Mapping[str, str], gold: np.ndarray) -> None:
    names = np.unique(gold).tolist()
    for label in glosses:
        if label.casefold() not in map(str.casefold, names):
            raise CompoundryError(
                f"There is a gloss for {label!r}, but the labels are {', '.join(names)}."
            )


def _nested_scores(task: Task, candidates: Any, search: Search) -> dict[str, float]:
    outcome = task.run(candidates, search)
    right = outcome.predicted == outcome.gold
    return {
        "accuracy": float(right.mean()),
        "calibration_error": calibration_error(held_out_confidence(outcome), right),
    }
