"""The names that a kernel expression may use."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from compoundry.classify.features import counts, strings
from compoundry.classify.features.sources import Pairs, Sources

Vectors = np.ndarray | sparse.csr_array


class WordFeature(NamedTuple):
    """A vector for each word, which is all zeros when there is no evidence."""

    vectors: Callable[[Sources, Sequence[str]], Vectors]
    reads: tuple[str, ...]  # tables, or outside resources
    measure: str = "jsd"


class PairFeature(NamedTuple):
    """A Gram matrix of rows by columns (or by rows, given None), under a measure."""

    gram: Callable[[Sources, Pairs, Pairs | None, str], np.ndarray]
    reads: tuple[str, ...]
    measure: str = "jsd"


FEATURES: dict[str, WordFeature | PairFeature] = {
    "coordination": WordFeature(counts.coordination, ("coordination", "nouns")),
    "grs": WordFeature(counts.grs, ("grs", "nouns")),
    "clusters": WordFeature(counts.clusters, ("clusters", "nouns")),
    **{
        f"strings{length}": PairFeature(partial(strings.subsequences, length=length), ("contexts",))
        for length in (1, 2, 3)
    },
    "pairclass": PairFeature(strings.pairclass, ("contexts",)),
}

SHORTHANDS = {
    f"strings{lengths}": "+".join(f"strings{length}" for length in lengths)
    for lengths in ("12", "13", "23", "123")
}

RECIPES = {
    "default": "(2*grs+strings123):rbf=0.5",
}
