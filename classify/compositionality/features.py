"""A table of phrase features as arrays, and the score that needs no gold. NaN marks a gap."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit

from compoundry.formats.phrase_types import PHRASE_TYPES

Features = dict[str, np.ndarray]

UNSUPERVISED = "unsupervised"
TYPE_FEATURES = {f"type_{kind.lower()}": kind for kind in PHRASE_TYPES}
# The names of counts and their ratios start with these. Models see their logarithms.
LONG_TAILED = ("frequency", "documents", "left_count", "right_count", "count_", "g2", "br_",
    "hyph_", "paraphr_", "wordnet_senses_")  # fmt: skip
# The names of features that are measured on the phrase's own occurrences end with these.
FROM_OCCURRENCES = ("_endoc", "_nearby", "_share")
# Such a feature is trusted by half when the phrase occurs this often.
HALF_TRUST = 2


class Term(NamedTuple):
    typical: float
    spread: float
    weight: float


# Rounded from benchmarks/data/phrases_model_labelled.tsv on English Wikipedia. They are fixed, so
# that a phrase's score doesn't depend on the rest of its list.
TERMS = {
    "topic_sum_endoc": Term(0.42, 0.27, 0.50),
    "sum_endoc": Term(0.40, 0.22, 0.10),
    "distr_diff": Term(0.30, 0.14, 0.25),
    "left_nearby": Term(0.22, 0.23, 0.15),
    "right_nearby": Term(0.27, 0.24, 0.05),
    "quoted_share": Term(0.09, 0.18, -0.25),
    "documents": Term(3.2, 1.7, 0.20),
    "definition_sum": Term(0.53, 0.32, 0.10),
    "wordnet_mentions_left": Term(0.36, 0.46, 0.25),
    "wordnet_mentions_right": Term(0.44, 0.47, 0.15),
    "wordnet_kinship": Term(0.57, 0.39, 0.15),
    "wordnet_same_class": Term(0.52, 0.48, 0.15),
    "wordnet_listed": Term(0.65, 0.48, -0.10),
    "wordnet_senses_left": Term(2.2, 0.8, -0.25),
}
TYPICAL_LOG_ODDS = 0.25


def read_features(table: pa.Table) -> Features:
    """Every numeric column, a column for each phrase type, and the unsupervised score."""
    types = np.array(table["type"].to_pylist())
    features = {name: (types == kind).astype(float) for name, kind in TYPE_FEATURES.items()}
    for field in table.schema:
        if pa.types.is_integer(field.type) or pa.types.is_floating(field.type):
            features[field.name] = table[field.name].to_numpy().astype(float)
    return features | {UNSUPERVISED: unsupervised_score(features)}


def select_rows(features: Features, rows: np.ndarray) -> Features:
    return {name: values[rows] for name, values in features.items()}


def model_input(features: Features, name: str) -> np.ndarray:
    return np.log1p(features[name]) if name.startswith(LONG_TAILED) else features[name]


def trust(features: Features, name: str) -> np.ndarray:
    """From 0 to 1: how far each phrase's value is to be believed."""
    frequency = features["frequency"]
    if name.endswith(FROM_OCCURRENCES):
        return frequency / (frequency + HALF_TRUST)
    return np.ones_like(frequency)


def unsupervised_score(features: Features) -> np.ndarray:
    """From 0 (idiomatic) to 100 (literal). Evidence that is missing counts for neither."""
    total = np.full_like(features["frequency"], TYPICAL_LOG_ODDS)
    for name, term in TERMS.items():
        if name in features:
            deviation = (model_input(features, name) - term.typical) / term.spread
            total += term.weight * trust(features, name) * np.nan_to_num(deviation)
    return 100 * expit(total)
