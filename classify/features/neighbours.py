"""The frequent nouns that are most like each word."""

import numpy as np
from scipy import sparse

from compoundry.classify.features.embeddings import directions
from compoundry.classify.features.noun_space import noun_space
from compoundry.classify.features.senses import hypernyms
from compoundry.classify.features.sources import Sources

NEIGHBOURS = 300
BATCH_WORDS = 512
# How much of the likeness comes from WordNet, where that is used.
SENSE_SHARE = 0.4


def neighbours(sources: Sources, words: list[str], *, by_senses: bool = False) -> sparse.csr_array:
    """Words by anchors. The weights taper to 0, so a tie at the last place changes nothing."""
    return sources.latest(
        "neighbours", (words, by_senses), lambda: _find(sources, words, by_senses)
    )


def _find(sources: Sources, words: list[str], by_senses: bool) -> sparse.csr_array:
    anchors, vectors = noun_space(sources).anchor_directions, directions(sources, words)
    senses = _sense_vectors(sources, words) if by_senses else None
    batches = []
    for start in range(0, len(words), BATCH_WORDS):
        batch = slice(start, start + BATCH_WORDS)
        likeness = vectors[batch] @ anchors.T
        if senses:
            likeness += SENSE_SHARE * ((senses[0][batch] @ senses[1]).toarray() - likeness)
        weights = likeness.clip(0) ** 2
        if len(anchors) > NEIGHBOURS:
            weights -= np.partition(weights, -NEIGHBOURS)[:, -NEIGHBOURS, None]
        weights = weights.clip(0)
        # An unknown word is taken for a typical noun, so that its partner still counts.
        weights[~weights.any(axis=1), :NEIGHBOURS] = 1
        batches.append(sparse.csr_array(weights))
    return sparse.vstack(batches, format="csr")


def _sense_vectors(sources: Sources, words: list[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Unit rows for the words and unit columns for the anchors. Rare hypernyms weigh most."""
    anchors = noun_space(sources).anchors.to_pylist()
    rows = hypernyms(sources, [*words, *anchors]).sqrt()
    sharing = (rows[len(words) :] > 0).sum(axis=0)
    rows = rows * np.log(len(anchors) / (1 + sharing)).clip(0)
    norms = np.sqrt((rows**2).sum(axis=1))
    rows = sparse.csr_array(rows / np.where(norms, norms, 1)[:, None], dtype=np.float32)
    return rows[: len(words)], rows[len(words) :].T.tocsr()
