"""From a listing and its features to scores, and their evaluation."""

import logging
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from compoundry.classify.compositionality.evaluation import (
    Agreement,
    agreement,
    cross_validate,
    reference_rankings,
)
from compoundry.classify.compositionality.features import (
    UNSUPERVISED,
    Features,
    read_features,
    select_rows,
)
from compoundry.classify.compositionality.lists import Listing, rescale
from compoundry.classify.compositionality.models import Model, evidence_of
from compoundry.classify.compositionality.regression import RECIPES, fit
from compoundry.classify.compositionality.statistics import (
    Correlation,
    coarse_cuts,
    coarse_labels,
    correlate,
)
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.phrase_types import PHRASE_TYPES
from compoundry.formats.phrases import PERCENT, Scale

MIN_TRAINING = 10
SUMMARY = ["phrase", "type", "score", "label", "gold", "frequency", "seen"]

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Evaluation:
    method: str  # how the scores were kept apart from the gold
    overall: Agreement
    by_type: dict[str, Agreement]
    references: dict[str, float | None]  # Spearman's rho of rankings that use no gold


@dataclass(frozen=True)
class Scores:
    phrases: pa.Table  # `SUMMARY`, `position` in the list and every feature; most literal first
    model: str
    scale: Scale  # of every score and error here
    cuts: tuple[float, float]  # between the coarse labels
    evaluation: Evaluation | None
    correlations: list[Correlation]  # with the training scores, or else with those evaluated
    chosen: dict[str, float]  # the model's features, each with the share of folds that used it
    fitted: Model | None  # on all the training scores

    def summary(self) -> list[dict[str, Any]]:
        return self.phrases.select(SUMMARY).to_pylist()

    def as_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = {"model": self.model, "scale": self.scale, "cuts": self.cuts}
        if evaluation := self.evaluation:
            document |= {"method": evaluation.method, **evaluation.overall._asdict()}
            document["by_type"] = {k: part._asdict() for k, part in evaluation.by_type.items()}
            document["reference_spearman"] = evaluation.references
        if self.correlations:
            document["correlations"] = [row._asdict() for row in self.correlations]
        if self.chosen:
            document["features"] = self.chosen
        return document | {"phrases": self.summary()}


def choose_model(name: storage.Location, listing: Listing, *, must_fit: bool) -> str | Model:
    """A recipe's name, `UNSUPERVISED` or a saved model. It takes no features, so it fails early."""
    if name not in [*RECIPES, UNSUPERVISED] and not storage.exists(storage.normalize(name)):
        raise CompoundryError(
            f"There is no model {str(name)!r}. Give {', '.join(RECIPES)}, {UNSUPERVISED}, "
            "or a file that --save-model wrote."
        )
    if name not in RECIPES:
        if must_fit:
            raise CompoundryError(f"--save-model needs a model to fit: {', '.join(RECIPES)}.")
        return UNSUPERVISED if name == UNSUPERVISED else Model.read(name)
    scored = len(set(listing.training_pairs))
    if scored >= MIN_TRAINING:
        return str(name)
    problem = f"Fitting needs {MIN_TRAINING} scored phrases in --phrases, and there are {scored}."
    if must_fit or name != "default":
        raise CompoundryError(f"{problem} Put a score after each phrase, as in `red tape 12`.")
    if scored:
        log.warning("%s The unsupervised score is used instead.", problem)
    return UNSUPERVISED


class _Prediction(NamedTuple):
    scores: np.ndarray
    means: np.ndarray
    cuts: tuple[float, float]
    method: str
    chosen: dict[str, float]


def _unfitted(listing: Listing, features: Features) -> _Prediction:
    scores = features[UNSUPERVISED]
    known = listing.training if listing.training.any() else ~np.isnan(listing.gold)
    usual = listing.gold[known] if known.any() else scores[listing.wanted]
    means = np.full(len(scores), usual.mean())
    return _Prediction(scores, means, coarse_cuts(usual), "without fitting", {})


def _applied(model: Model, features: Features, method: str) -> _Prediction:
    scores, used = model.predict(features), dict.fromkeys(model.regressor.scaler.features, 1.0)
    return _Prediction(scores, np.full(len(scores), model.mean), model.cuts, method, used)


def _fitted(name: str, listing: Listing, features: Features, lang: str, tokens: int) -> Model:
    gold = listing.gold[listing.training]
    regressor = fit(RECIPES[name], select_rows(features, listing.training), gold)
    evidence, scale = evidence_of(regressor, features), listing.scale or PERCENT
    return Model(name, regressor, evidence, scale, gold.mean(), coarse_cuts(gold), lang, tokens)


def _held_out(model: Model, listing: Listing, features: Features, folds: int | None) -> _Prediction:
    """No phrase is scored by a model that saw its gold score."""
    prediction, rows = _applied(model, features, "on the test file"), listing.training
    if listing.has_test:
        return prediction
    recipe, training = RECIPES[model.recipe], select_rows(features, rows)
    held = cross_validate(recipe, training, listing.gold[rows], listing.training_pairs, folds)
    prediction.scores[rows], prediction.means[rows] = held.predicted, held.means
    return prediction._replace(method=held.method, chosen=held.chosen)


def _evaluate(
    prediction: _Prediction, listing: Listing, features: Features, types: np.ndarray, scale: Scale
) -> Evaluation | None:
    judged = listing.wanted & ~np.isnan(listing.gold)
    if not judged.any():
        return None

    def over(rows: np.ndarray) -> Agreement:
        arrays = (values[rows] for values in (prediction.scores, prediction.means, listing.gold))
        scores, means, gold = arrays
        return agreement(scores, means, gold, prediction.cuts, unit=abs(scale[1] - scale[0]) / 100)

    by_type = {k: over(rows) for k in PHRASE_TYPES if (rows := judged & (types == k)).any()}
    references = reference_rankings(select_rows(features, judged), listing.gold[judged])
    return Evaluation(prediction.method, over(judged), by_type, references)


def _ranking(prediction: _Prediction, listing: Listing, table: pa.Table, scale: Scale) -> pa.Table:
    gold = rescale(listing.gold, PERCENT, scale).round(6)
    columns = {
        "phrase": pa.array(listing.written),
        "type": table["type"],
        "score": rescale(prediction.scores, PERCENT, scale).round(3),
        "label": pa.array(coarse_labels(prediction.scores, prediction.cuts).tolist()),
        "gold": pa.array(gold, mask=np.isnan(gold)),
        "frequency": table["frequency"],
        "seen": table["seen"],
        "position": np.cumsum(listing.wanted),
        **dict(zip(table.column_names, table.columns, strict=True)),
    }
    rows = np.flatnonzero(listing.wanted)
    return pa.table(columns).take(rows[np.argsort(-prediction.scores[rows], kind="stable")])


def score_phrases(
    listing: Listing,
    table: pa.Table,
    model: str | Model,
    *,
    lang: str,
    corpus_tokens: int,
    folds: int | None = None,
) -> Scores:
    """`table` has the features of the listing's phrases, and `model` is from `choose_model`."""
    features, fitted = read_features(table), None
    if isinstance(model, Model):
        name, scale = model.recipe, listing.scale or model.scale
        prediction = _applied(model, features, "with a saved model")
    elif model == UNSUPERVISED:
        name, scale, prediction = model, listing.scale or PERCENT, _unfitted(listing, features)
    else:
        fitted = _fitted(model, listing, features, lang, corpus_tokens)
        name, scale, prediction = model, fitted.scale, _held_out(fitted, listing, features, folds)
    gold = np.where(listing.training | ~listing.training.any(), listing.gold, np.nan)
    low, high = rescale(prediction.cuts, PERCENT, scale).round(3).tolist()
    return Scores(
        phrases=_ranking(prediction, listing, table, scale),
        model=name,
        scale=scale,
        cuts=(low, high),
        evaluation=_evaluate(
            prediction, listing, features, np.array(table["type"].to_pylist()), scale
        ),
        correlations=[correlate(*item, gold) for item in features.items() if listing.scale],
        chosen=prediction.chosen,
        fitted=fitted,
    )
