"""Dense vectors of words, and of the nouns that they keep company with."""

from collections.abc import Sequence

import numpy as np

from compoundry.classify.features.counts import gr_counts
from compoundry.classify.features.noun_space import by_context, noun_space
from compoundry.classify.features.sources import Sources


def embeddings(sources: Sources, words: Sequence[str]) -> np.ndarray:
    return sources.latest(
        "embeddings", list(words), lambda: noun_space(sources).project(gr_counts(sources, words))
    )


def directions(sources: Sources, words: Sequence[str]) -> np.ndarray:
    return noun_space(sources).directions(embeddings(sources, words))


def partners(sources: Sources, words: Sequence[str], *, relation: str) -> np.ndarray:
    """The centroid of the nouns that each word has in one relation."""
    space = noun_space(sources)
    return space.centroids(by_context(gr_counts(sources, words), space.anchors, [relation]))
