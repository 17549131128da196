"""Brown clustering (Brown et al. 1992), with the window of Liang (2005).

Words enter in order of frequency. Each gets a cluster of its own, and then the two clusters whose
merger costs the least are merged. The quality of the clusters in the window is

    sum over a, b of  n(a, b) log( n(a, b) / (n(a) n(b)) )

for bigram counts n(a, b) and word counts n(a). With f(x) = x log x, merging i and j loses

    sum over k of f(n(i, k)) + f(n(j, k)) - f(n(i, k) + n(j, k)), and the same for columns,

which is kept for all pairs and changes only where both counts are non-zero, plus terms that
depend on i and j alone.
"""

from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

TABULATED_COUNTS = 1 << 16


class BrownClusters(NamedTuple):
    clusters: np.ndarray  # of each word; numbered in the order of their paths
    paths: list[str]  # of each cluster, from the root of the hierarchy, as in "0110"


def brown_clusters(bigrams: sparse.csr_array, counts: np.ndarray, clusters: int) -> BrownClusters:
    """Cluster words that are given in order of falling `counts`."""
    words = len(counts)
    if not words:
        return BrownClusters(np.zeros(0, np.int64), [])
    clusters = min(clusters, words)
    following = sparse.csr_array(bigrams, dtype=np.int64)
    preceding = following.T.tocsr()
    window = _Window(clusters + 1, words)
    for word in range(words):
        window.add(word, int(counts[word]), following, preceding)
        if word >= clusters:
            window.merge_best()
    leaves = window.slot_of_word.copy()
    merges = [window.merge_best() for _ in range(clusters - 1)]
    paths = {int(window.slot_of_word[0]): ""}
    for kept, gone in reversed(merges):
        paths[kept], paths[gone] = paths[kept] + "0", paths[kept] + "1"
    slots = sorted(paths, key=paths.__getitem__)
    numbers = np.zeros(clusters + 1, np.int64)
    numbers[slots] = np.arange(clusters)
    return BrownClusters(numbers[leaves], [paths[slot] for slot in slots])


class _Window:
    """The clusters that can be merged. Each sits in a slot; an empty slot has size 0."""

    def __init__(self, slots: int, words: int) -> None:
        self.slot_of_word = np.full(words, -1)
        self.sizes = np.zeros(slots)
        self.degrees = np.zeros(slots)  # the sum of a cluster's row and column
        self.rows = np.zeros((slots, slots), np.int64)
        self.columns = np.zeros((slots, slots), np.int64)  # `rows`, transposed
        # Of each pair i < j: the loss in `_loss`, and the logarithm of its joint size.
        self.losses = np.zeros((slots, slots))
        self.log_sizes = np.zeros((slots, slots))
        small = np.arange(TABULATED_COUNTS)
        self.table = small * np.log(np.maximum(small, 1))

    def add(
        self, word: int, count: int, following: sparse.csr_array, preceding: sparse.csr_array
    ) -> None:
        slot = int(np.argmin(self.sizes))
        self.slot_of_word[word] = slot
        row, column = self._by_slot(following, word), self._by_slot(preceding, word)
        for counts in (row, column):
            _add_neighbour(self.losses, counts, self.table)
        self._fill(slot, count, row, column)
        self._price(slot)

    def merge_best(self) -> tuple[int, int]:
        """Returns the slot that holds the merged cluster, and the slot that was emptied."""
        kept, gone = _cheapest(self.losses, self.log_sizes, self.sizes, self.degrees)
        merged = []
        for counts in (self.rows, self.columns):
            _join_neighbours(self.losses, counts[kept], counts[gone], self.table)
            both = counts[kept] + counts[gone]
            both[kept] += both[gone]
            both[gone] = 0
            merged.append(both)
        size = self.sizes[kept] + self.sizes[gone]
        nothing = np.zeros_like(merged[0])
        self._fill(gone, 0, nothing, nothing)
        self._fill(kept, size, *merged)
        self._price(kept)
        self.slot_of_word[self.slot_of_word == gone] = kept
        return kept, gone

    def _by_slot(self, matrix: sparse.csr_array, word: int) -> np.ndarray:
        span = slice(matrix.indptr[word], matrix.indptr[word + 1])
        slots = self.slot_of_word[matrix.indices[span]]
        return np.bincount(slots + 1, matrix.data[span], len(self.sizes) + 1)[1:].astype(np.int64)

    def _fill(self, slot: int, size: float, row: np.ndarray, column: np.ndarray) -> None:
        self.degrees += row + column - self.rows[slot] - self.columns[slot]
        self.degrees[slot] = row.sum() + column.sum()
        self.sizes[slot] = size
        self.rows[slot] = self.columns[:, slot] = row
        self.columns[slot] = self.rows[:, slot] = column

    def _price(self, slot: int) -> None:
        losses = _losses_with(slot, self.rows, self.columns, self.table)
        self.losses[slot] = self.losses[:, slot] = losses
        self.log_sizes[slot] = self.log_sizes[:, slot] = np.log(self.sizes + self.sizes[slot])


@numba.njit(cache=True, nogil=True, inline="always")
def _f(count: int, table: np.ndarray) -> float:
    return table[count] if count < TABULATED_COUNTS else count * np.log(count)


@numba.njit(cache=True, nogil=True, inline="always")
def _loss(a: int, b: int, table: np.ndarray) -> float:
    """What is lost when two counts become one."""
    return _f(a, table) + _f(b, table) - _f(a + b, table)


@numba.njit(cache=True, nogil=True)
def _add_neighbour(losses: np.ndarray, counts: np.ndarray, table: np.ndarray) -> None:
    """Add each pair's loss with a new cluster, which has these counts with the others."""
    slots = np.flatnonzero(counts)
    values = counts[slots]
    for a in range(len(slots)):
        line, value = losses[slots[a]], values[a]
        for b in range(a + 1, len(slots)):
            line[slots[b]] += _loss(value, values[b], table)


@numba.njit(cache=True, nogil=True)
def _join_neighbours(
    losses: np.ndarray, first: np.ndarray, second: np.ndarray, table: np.ndarray
) -> None:
    """Replace each pair's losses with two clusters by its loss with their union.

    Nothing changes for a pair that neighbours only one of the two, so one of each pair is taken
    from the neighbours of the cluster that has fewer.
    """
    if np.count_nonzero(first) < np.count_nonzero(second):
        first, second = second, first
    few = np.flatnonzero(second)
    rest = np.flatnonzero((first > 0) & (second == 0))
    for a in range(len(few)):
        i = few[a]
        both = first[i] + second[i]
        for j in few[a + 1 :]:
            losses[i, j] += (
                _loss(both, first[j] + second[j], table)
                - _loss(first[i], first[j], table)
                - _loss(second[i], second[j], table)
            )
        own = _f(both, table) - _f(first[i], table)
        for j in rest:
            change = own - _f(both + first[j], table) + _f(first[i] + first[j], table)
            losses[min(i, j), max(i, j)] += change


@numba.njit(cache=True, nogil=True)
def _losses_with(i: int, rows: np.ndarray, columns: np.ndarray, table: np.ndarray) -> np.ndarray:
    losses = np.zeros(len(rows))
    for k in range(len(rows)):
        for counts in (rows, columns):
            value, line = counts[k, i], counts[k]
            if value and k != i:
                own = losses[k]
                for j in range(len(rows)):
                    losses[j] += _loss(value, line[j], table)
                losses[k] = own
    for j in range(len(rows)):
        # The four counts among i and j themselves become one.
        ii, ij, ji, jj = rows[i, i], rows[i, j], columns[i, j], rows[j, j]
        losses[j] += _loss(ii, ij, table) + _loss(ji, jj, table) + _loss(ii + ij, ji + jj, table)
    return losses


@numba.njit(cache=True, nogil=True)
def _cheapest(
    losses: np.ndarray, log_sizes: np.ndarray, sizes: np.ndarray, degrees: np.ndarray
) -> tuple[int, int]:
    own = np.where(sizes > 0, -degrees * np.log(np.maximum(sizes, 1)), np.inf)
    least, best = np.inf, (0, 0)
    for i in range(len(sizes)):
        line, logs, degree, alone = losses[i], log_sizes[i], degrees[i], own[i]
        for j in range(i + 1, len(sizes)):
            loss = line[j] + (degree + degrees[j]) * logs[j] + alone + own[j]
            if loss < least:
                least, best = loss, (i, j)
    return best
