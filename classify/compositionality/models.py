"""A fitted model with what it was fitted on, and its file."""

import logging
from dataclasses import dataclass

import numpy as np

from compoundry.classify.compositionality.features import TERMS, UNSUPERVISED, Features
from compoundry.classify.compositionality.regression import Regressor, Scaler
from compoundry.classify.models.files import ModelFile, open_model
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.phrases import Scale

KIND = "compositionality"

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Model:
    recipe: str
    regressor: Regressor
    evidence: list[str]  # the features that its scores depend on
    scale: Scale  # of the training file
    mean: float  # of the training scores. This and `cuts` are from 0 to 100.
    cuts: tuple[float, float]
    lang: str
    corpus_tokens: int

    def encode(self) -> bytes:
        regressor, scaler = self.regressor, self.regressor.scaler
        header = {name: value for name, value in vars(self).items() if name != "regressor"}
        header |= {"kind": KIND, "features": scaler.features, "temper": scaler.temper}
        header |= {"degree": regressor.degree, "vectors": len(regressor.weights)}
        arrays = {
            "centres": scaler.centres,
            "factors": scaler.factors,
            "support": regressor.support,
            "weights": regressor.weights,
            "line": np.array([regressor.intercept, regressor.slope]),
        }
        return ModelFile(header, arrays).encode()

    @classmethod
    def read(cls, location: storage.Location) -> "Model":
        with open_model(location, made_by="compoundry compositionality --save-model") as file:
            header = file.header
            if header.get("kind") != KIND:
                raise CompoundryError(
                    f"{location} is a model of relations, for `compoundry interpret`. "
                    "Make one of compositionality with --save-model."
                )
            names, height = list(map(str, header["features"])), header["vectors"]
            width = len(names)
            centres, factors = file.numbers("centres", width), file.numbers("factors", width)
            regressor = Regressor(
                Scaler(names, centres, factors, bool(header["temper"])),
                int(header["degree"]),
                file.numbers("support", height, width),
                file.numbers("weights", height),
                *file.numbers("line", 2),
            )
            (least, most), (low, high) = (map(float, header[key]) for key in ("scale", "cuts"))
            return cls(
                str(header["recipe"]),
                regressor,
                [*names, *map(str, header["evidence"])],
                (least, most),
                float(header["mean"]),
                (low, high),
                str(header["lang"]),
                int(header["corpus_tokens"]),
            )

    def check_corpus(self, lang: str, tokens: int) -> None:
        if lang != self.lang:
            raise CompoundryError(
                f"The model was fitted on a corpus in {self.lang!r}, and this one is in {lang!r}. "
                "Fit a model on scored phrases of this language, or leave out --model."
            )
        if not 0.5 <= self.corpus_tokens / max(tokens, 1) <= 2:
            log.warning(
                "The model was fitted on a corpus of %s tokens, and this one has %s. Counts and "
                "cosines shift with size, so trust the order of the scores more than their level.",
                f"{self.corpus_tokens:,}",
                f"{tokens:,}",
            )

    def predict(self, features: Features) -> np.ndarray:
        if missing := sorted(set(self.evidence) - set(features)):
            raise CompoundryError(
                f"The model needs features that were not computed: {', '.join(missing)}. Give the "
                "--wordnet, --synonyms, --phrase-table and --set options that it was fitted with."
            )
        return self.regressor.predict(features)


def evidence_of(regressor: Regressor, features: Features) -> list[str]:
    used = regressor.scaler.features
    terms = TERMS if regressor.slope or UNSUPERVISED in used else ()
    return [name for name in features if name in used or name in terms]
