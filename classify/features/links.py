"""How the two words of a pair relate, from the relations of words like them.

Most compounds never occur with a preposition or verb between their words, but *knife for cheese*
can be inferred from *tool for bread*. So these vectors need no search of the corpus.
"""

import numba
import numpy as np
from scipy import sparse

from compoundry.classify.features.counts import gr_counts, unit_rows
from compoundry.classify.features.embeddings import directions
from compoundry.classify.features.letters import usual_forms, verb_stems
from compoundry.classify.features.neighbours import neighbours
from compoundry.classify.features.noun_space import LINKS, VERB_ROLES, by_context, noun_space
from compoundry.classify.features.sources import Pairs, Sources, number_words
from compoundry.kernels.threads import for_row_blocks

# A constant that `deverbal` adds, so that pairs with no verb in them resemble each other.
NO_VERB = 0.5


def links(sources: Sources, pairs: Pairs, *, by_senses: bool = False) -> np.ndarray:
    """How often each relation joins a noun like the modifier to a noun like the head."""
    words, slots = number_words(pairs)
    near = neighbours(sources, words, by_senses=by_senses)
    return _joined(near, noun_space(sources).links, near, slots)


def own_links(sources: Sources, pairs: Pairs) -> np.ndarray:
    """How often each relation joins one word itself to a noun like the other, for both words."""
    words, slots = number_words(pairs)
    near = neighbours(sources, words)
    counts = by_context(gr_counts(sources, words), noun_space(sources).anchors, LINKS)
    itself = sparse.eye_array(len(words), format="csr", dtype=np.float32)
    sides = [_joined(itself, counts, near, order) for order in (slots, slots[:, ::-1])]
    return np.hstack([unit_rows(np.sqrt(side)) ** 2 for side in sides])


def preferences(sources: Sources, pairs: Pairs) -> np.ndarray:
    """How like each word is to the other's usual partners in each relation, and to the other."""
    words, slots = number_words(pairs)
    space, vectors = noun_space(sources), directions(sources, words)
    counts = by_context(gr_counts(sources, words), space.anchors, LINKS).tocsc()
    usual = (space.centroids(counts[:, link :: len(LINKS)].tocsr()) for link in range(len(LINKS)))
    columns = [column for centroids in usual for column in _fits(centroids, vectors, slots)]
    return np.column_stack([*columns, _fits(vectors, vectors, slots)[0]])


def deverbal(sources: Sources, pairs: Pairs) -> np.ndarray:
    """How well each word suits each role of the verb behind the other, as *bus* does *drive*."""
    words, slots = number_words(pairs)
    space, vectors = noun_space(sources), directions(sources, words)
    verbs = verb_stems(usual_forms(sources, words), space.verbs.to_pylist())
    has_verb = verbs >= 0
    columns = [NO_VERB * np.count_nonzero(vectors, axis=1)[slots].any(axis=1)]
    for role in range(len(VERB_ROLES)):
        centroids = np.zeros_like(vectors)
        rows = space.arguments[verbs[has_verb] * len(VERB_ROLES) + role]
        centroids[has_verb] = space.centroids(rows)
        columns += _fits(centroids, vectors, slots)
    return np.column_stack(columns)


def _fits(expected: np.ndarray, vectors: np.ndarray, slots: np.ndarray) -> list[np.ndarray]:
    """The cosine of what the modifier expects with the head, and the other way round."""
    return [np.vecdot(expected[slots[:, side]], vectors[slots[:, 1 - side]]) for side in (0, 1)]


def _joined(
    starts: sparse.csr_array, counts: sparse.csr_array, ends: sparse.csr_array, slots: np.ndarray
) -> np.ndarray:
    """By pair (a, b) and link, the sum of starts[a, i] log(1 + counts[i, j, link]) ends[b, j]."""
    order = np.argsort(slots[:, 0], kind="stable")
    ordered = np.ascontiguousarray(slots[order])
    arrays = [
        (matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)
        for matrix in (starts, counts.astype(np.float32).log1p(), ends)
    ]
    sums = np.zeros((len(slots), len(LINKS)), np.float32)

    def fill(start: int, stop: int) -> None:
        sums[order[start:stop]] = _join(*arrays, ordered[start:stop], ends.shape[1], len(LINKS))

    for_row_blocks(fill, len(slots), size=256)
    return sums


_Csr = tuple[np.ndarray, np.ndarray, np.ndarray]


@numba.njit(cache=True, nogil=True)
def _join(
    starts: _Csr, counts: _Csr, ends: _Csr, slots: np.ndarray, anchors: int, width: int
) -> np.ndarray:
    sums = np.zeros((len(slots), width), np.float32)
    reached = np.zeros(anchors * width, np.float32)
    for pair in range(len(slots)):
        first, second = slots[pair]
        if pair == 0 or first != slots[pair - 1, 0]:
            reached[:] = 0
            for at in range(starts[0][first], starts[0][first + 1]):
                row, weight = starts[1][at], starts[2][at]
                for cell in range(counts[0][row], counts[0][row + 1]):
                    reached[counts[1][cell]] += weight * counts[2][cell]
        for at in range(ends[0][second], ends[0][second + 1]):
            for link in range(width):
                sums[pair, link] += ends[2][at] * reached[ends[1][at] * width + link]
    return sums
