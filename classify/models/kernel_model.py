"""A model of any kernel. It predicts by comparing a compound with its training compounds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from compoundry.classify.evidence import Evidence, needs
from compoundry.classify.expressions import Kernel, parse_kernel
from compoundry.classify.features.sources import Pairs, words_of
from compoundry.classify.grams import Grams
from compoundry.classify.models.calibration import fit_scale
from compoundry.classify.models.files import ModelFile
from compoundry.classify.models.glosses import glosses_for
from compoundry.classify.models.labelling import Labelling
from compoundry.classify.svm import Svm, fit_svm, submatrix
from compoundry.classify.validation import Search, choose
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError

KIND = "kernel"
# The Gram matrix of one batch of new compounds has about this many cells.
BATCH_CELLS = 1 << 24


@dataclass(frozen=True)
class KernelModel:
    labelling: Labelling
    kernel: Kernel  # with nothing left to choose
    pairs: Pairs
    gold: Sequence[str]
    svm: Svm
    sources: dict[str, str | None]  # the arguments of its `Evidence`
    fingerprints: dict[str, str]
    about: dict[str, Any]  # how it was trained

    def to_file(self) -> ModelFile:
        header = {
            "kind": KIND,
            "labelling": asdict(self.labelling),
            "about": self.about,
            "kernel": str(self.kernel),
            "sources": self.sources,
            "fingerprints": self.fingerprints,
            "compounds": [[*pair, gold] for pair, gold in zip(self.pairs, self.gold, strict=True)],
        }
        arrays = {"coefficients": self.svm.coefficients, "intercepts": self.svm.intercepts}
        return ModelFile(header, arrays)

    @classmethod
    def from_file(cls, file: ModelFile) -> "KernelModel":
        header = file.header
        labelling = Labelling.from_json(header["labelling"])
        modifiers, heads, gold = zip(*header["compounds"], strict=True)
        svm = Svm(
            np.array(labelling.labels),
            file.numbers("coefficients", len(labelling.labels), len(gold)),
            file.numbers("intercepts", len(labelling.labels)),
        )
        return cls(
            labelling,
            parse_kernel(header["kernel"]),
            list(zip(modifiers, heads, strict=True)),
            gold,
            svm,
            dict(header["sources"]),
            dict(header["fingerprints"]),
            header["about"],
        )

    def open_evidence(self, **moved: storage.Location | None) -> Evidence:
        """What it was trained on, with any of `sources` at the new place given."""
        sources: dict[str, Any] = self.sources | {name: new for name, new in moved.items() if new}
        evidence = Evidence(**sources)
        try:
            now = evidence.fingerprints(self.kernel)
        except CompoundryError as error:
            raise CompoundryError(
                "This model needs the tables and resources that it was trained on. If they have "
                f"moved, say where to with --tables or the like. {error}"
            ) from error
        if changed := [name for name in now if now[name] != self.fingerprints.get(name)]:
            raise CompoundryError(
                f"`{changed[0]}` in {evidence.resources(self.kernel)[changed[0]]} is not what this "
                "model was trained on. Run `compoundry train` again, or say where the original "
                "is with --tables or the like."
            )
        return evidence

    def similarities(self, evidence: Evidence, pairs: Pairs) -> Iterator[np.ndarray]:
        """The Gram matrix of `pairs` by training compounds, some rows at a time."""
        size = max(BATCH_CELLS // len(self.pairs), 1)
        for start in range(0, len(pairs), size):
            yield Grams(evidence, pairs[start : start + size], self.pairs).matrix(self.kernel)

    def decisions(self, evidence: Evidence, pairs: Pairs) -> np.ndarray:
        batches = map(self.svm.decisions, self.similarities(evidence, pairs))
        return np.concatenate([np.empty((0, len(self.svm.classes))), *batches])

    def support(self, evidence: Evidence, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Whether each modifier and head is known, and whether each pair has any evidence."""
        terms, words = self.kernel.terms, words_of(pairs)
        lexical = [term for term in terms if term.lexical]
        # A kernel with no lexical terms knows whatever the corpus does.
        found = (
            evidence.known(self.kernel, words) if lexical else map(evidence.lexicon.lemmas, words)
        )
        is_known = dict(zip(words, map(bool, found), strict=True))
        known = np.array([is_known[word] for pair in pairs for word in pair], bool).reshape(-1, 2)
        answerable = np.zeros(len(pairs), bool)
        for part in {term.part for term in terms if "contexts" not in needs(term)}:
            answerable |= known[:, {"modifier": [0], "head": [1], "both": [0, 1]}[part]].any(axis=1)
        if "contexts" in self.fingerprints:
            answerable |= evidence.context_counts(pairs) > 0
        return known, answerable


def fit_model(
    grams: Grams,
    kernel: Kernel,
    labels: np.ndarray,
    *,
    validation: int = 0,
    search: Search,
    glosses: Mapping[str, str] | None = None,
) -> KernelModel:
    """Train on the pairs of `grams`, but for the last `validation` of them.

    Those, or else inner folds, choose C and the kernel and calibrate the probabilities.
    """
    train, held = np.split(np.arange(len(labels)), [len(labels) - validation])
    candidates = grams.candidates(kernel, labels)
    choice = choose(
        candidates, labels, train=train, validation=held if validation else None, search=search
    )
    fixed = grams.fixed(choice.candidate, labels, train)
    gram = candidates[choice.candidate]
    gram = gram(train) if callable(gram) else gram
    svm = fit_svm(submatrix(gram, train, train, np.float64), labels[train], cost=choice.cost)
    scale = fit_scale(choice.decisions, svm.classes, labels[held if validation else train])
    names = svm.classes.astype(str).tolist()
    return KernelModel(
        Labelling(names, glosses_for(names, glosses), scale),
        fixed,
        grams.rows[: len(train)],
        labels[train].astype(str).tolist(),
        svm,
        _sources(grams.evidence),
        grams.evidence.fingerprints(fixed),
        {"kernel": str(fixed), "cost": choice.cost, "compounds": len(train)},
    )


def _sources(evidence: Evidence) -> dict[str, str | None]:
    def located(place: storage.Location | None) -> str | None:
        """A name that is no path, such as an encoder's, stays as it is."""
        if place and storage.exists(location := storage.normalize(place)):
            return location
        return str(place) if place else None

    separate = evidence.contexts_directory != evidence.directory
    return {
        "directory": evidence.directory,
        "contexts": evidence.contexts_directory if separate else None,
        "wordnet": located(evidence.wordnet_folder),
        "vectors": located(evidence.vectors),
        "encoder": located(evidence.encoder),
    }
