"""The names that a kernel expression may use."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from compoundry.classify.features import (
    counts,
    embeddings,
    letters,
    links,
    pretrained,
    senses,
    strings,
)
from compoundry.classify.features.sources import Pairs, Sources
from compoundry.kernels import unit_kernel

Vectors: TypeAlias = np.ndarray | sparse.csr_array


class WordFeature(NamedTuple):
    """A vector for each word, which is all zeros when there is no evidence."""

    vectors: Callable[[Sources, Sequence[str]], Vectors]
    reads: tuple[str, ...]  # tables, or outside resources
    measure: str = "jsd"
    signed: bool = False  # its values may be negative, so only L2 applies


class PairFeature(NamedTuple):
    """A Gram matrix of rows by columns (or by rows, given None), under a measure."""

    gram: Callable[[Sources, Pairs, Pairs | None, str], np.ndarray]
    reads: tuple[str, ...]
    measure: str = "jsd"
    signed: bool = False


def _of_vectors(
    describe: Callable[[Sources, Pairs], np.ndarray],
) -> Callable[[Sources, Pairs, Pairs | None, str], np.ndarray]:
    def gram(sources: Sources, rows: Pairs, columns: Pairs | None, measure: str) -> np.ndarray:
        vectors = describe(sources, [*rows, *(columns or ())])
        sides = [vectors] if columns is None else np.split(vectors, [len(rows)])
        return unit_kernel(*sides, measure=measure, dtype=np.float32)

    return gram


_GRS = ("grs", "nouns")
_DENSE = ("l2", True)

FEATURES: dict[str, WordFeature | PairFeature] = {
    "coordination": WordFeature(counts.coordination, ("coordination", "nouns")),
    "grs": WordFeature(counts.grs, _GRS),
    "clusters": WordFeature(counts.clusters, ("clusters", "nouns")),
    **{
        f"strings{length}": PairFeature(partial(strings.subsequences, length=length), ("contexts",))
        for length in (1, 2, 3)
    },
    "pairclass": PairFeature(strings.pairclass, ("contexts",)),
    "roles": WordFeature(counts.roles, _GRS),
    "embeddings": WordFeature(embeddings.embeddings, _GRS, *_DENSE),
    "heads": WordFeature(partial(embeddings.partners, relation="n:mod:n"), _GRS, *_DENSE),
    "modifiers": WordFeature(partial(embeddings.partners, relation="n:mod-1:n"), _GRS, *_DENSE),
    "letters": WordFeature(letters.letters, ("nouns",), "l2"),
    "links": PairFeature(_of_vectors(links.links), _GRS, "hellinger"),
    "own_links": PairFeature(_of_vectors(links.own_links), _GRS, "hellinger"),
    "preferences": PairFeature(_of_vectors(links.preferences), _GRS, *_DENSE),
    "deverbal": PairFeature(_of_vectors(links.deverbal), _GRS, *_DENSE),
    "hypernyms": WordFeature(senses.hypernyms, ("wordnet",)),
    "supersenses": WordFeature(senses.supersenses, ("wordnet",)),
    "derivations": WordFeature(senses.derivations, ("wordnet",)),
    "definitions": WordFeature(senses.definitions, ("wordnet",)),
    "sense_links": PairFeature(
        _of_vectors(partial(links.links, by_senses=True)), (*_GRS, "wordnet"), "hellinger"
    ),
    "vectors": WordFeature(pretrained.vectors, ("vectors",), *_DENSE),
    "encoded_words": PairFeature(_of_vectors(pretrained.encoded_words), ("encoder",), *_DENSE),
    "encoded_senses": WordFeature(pretrained.encoded_senses, ("encoder", "wordnet"), *_DENSE),
}

# Any string has letters, so they are no evidence that it is a word.
GUESSES = {"letters"}

SHORTHANDS = {
    f"strings{lengths}": "+".join(f"strings{length}" for length in lengths)
    for lengths in ("12", "13", "23", "123")
}
