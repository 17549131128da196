"""The features that compare vectors. NaN marks a value that is missing."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from compoundry.pipelines.phrases.count_features import Features
from compoundry.pipelines.phrases.plan import Plan
from compoundry.pipelines.phrases.spaces import Space
from compoundry.pipelines.phrases.text import index_in
from compoundry.pipelines.phrases.vocabulary import Vocabulary

BATCH = 1_000  # words whose rows of counts are in memory at once
# A word of a definition that has this share of the corpus counts half (Arora et al. 2017).
COMMON_WORD = 1e-4


class PhraseVectors(NamedTuple):
    """Each has a row for each phrase, which is all zeros where nothing was counted."""

    whole: np.ndarray
    left: np.ndarray
    right: np.ndarray


def project_phrases(
    plan: Plan, counts: Mapping[str, sparse.csr_array], space: Space
) -> PhraseVectors:
    """A word's vector leaves out its occurrences in the phrase."""
    lemmas, inside = counts[f"{space.name} lemmas"], counts[f"{space.name} inside"]
    parts = plan.parts
    batches = [slice(start, start + BATCH) for start in range(0, 2 * plan.size, BATCH)]
    words = np.concatenate([space.project(parts[rows] @ lemmas - inside[rows]) for rows in batches])
    return PhraseVectors(space.project(counts[f"{space.name} phrases"]), *np.split(words, 2))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1. A row of zeros has no direction, and becomes NaN."""
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second).astype(float)


def _against_words(name: str, subject: np.ndarray, vectors: PhraseVectors) -> Features:
    """Cosines with each word and with their sum, named by filling in `name`."""
    subject, left, right = unit(subject), unit(vectors.left), unit(vectors.right)
    both = unit(np.nan_to_num(left) + np.nan_to_num(right))
    words = {"left": left, "right": right, "sum": both}
    return {name.format(side): _dots(subject, word) for side, word in words.items()}


def endocentricity(vectors: PhraseVectors, prefix: str = "") -> Features:
    """The paper's three cosines, and that of the phrase with the sum of its words."""
    features = _against_words(prefix + "{}_endoc", vectors.whole, vectors)
    return features | {f"{prefix}distr_diff": _dots(unit(vectors.left), unit(vectors.right))}


def topic_features(
    plan: Plan, vectors: PhraseVectors, space: Space, vocabulary: Vocabulary
) -> Features:
    """Endocentricity in the topic space, and the same for the phrase's dictionary definition."""
    # All rows of positive weights lean one way, which would make any two of them look alike.
    known = np.nan_to_num(unit(space.vectors))
    lean = known.mean(axis=0)
    vectors = PhraseVectors(*(unit(rows) - lean for rows in vectors))
    features = endocentricity(vectors, "topic_")
    if "definitions" in plan.resources:
        phrases, words = plan.definitions.T
        rows = index_in(plan.words, space.words)[words]
        phrases, rows = phrases[rows >= 0], rows[rows >= 0]
        shares = vocabulary.counts[index_in(space.words, vocabulary.words)] / vocabulary.total
        weights = COMMON_WORD / (COMMON_WORD + shares[rows])
        bags = sparse.csr_array((weights, (phrases, rows)), shape=(plan.size, len(known)))
        definitions = bags @ np.nan_to_num(unit(known - lean))
        features |= _against_words("definition_{}", definitions, vectors)
    return features
