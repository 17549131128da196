"""Gap-weighted subsequence kernels on sets of strings.

A million strings hold some 10^9 subsequences of length 3, so the embedding is never built whole.
Subsequences grow a symbol at a time, as in a walk down a trie. A prefix that only one set has is
dropped with all its extensions, and finished columns are added to the Gram matrix in batches.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from compoundry.kernels import measures
from compoundry.kernels.string_sets import StringSets

DEFAULT_DECAY = 0.5
BATCH_MATCHES = 8_000_000  # bounds the memory: a match takes 20 bytes

_OWNER, _NEXT, _END = range(3)
_KEEP_ALL = -1


class _Matches(NamedTuple):
    """Where some subsequences occur. Those of one subsequence are together, in order of set."""

    offsets: np.ndarray
    subsequences: np.ndarray  # (subsequences, length) symbols
    places: np.ndarray  # (matches, 3): the set, the position after the match, the string's end
    weights: np.ndarray


@numba.njit(cache=True, nogil=True)
def _extend(
    symbols: np.ndarray,
    alphabet: int,
    offsets: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
    decay: float,
    split: int,
    final: bool,
    capacity: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Extend each match by every later symbol of its string: a counting sort for each prefix.

    Returns the new offsets, each new subsequence's (prefix, symbol), the places and the weights.
    When `final`, a set's matches of a subsequence are summed into one, and a place is just the set.
    """
    new_offsets = np.empty(capacity + 1, np.int64)
    origins = np.empty((capacity, 2), np.int32)
    new_places = np.empty((capacity, 1 if final else 3), np.int32)
    new_weights = np.empty(capacity)
    # For each symbol: its count and then its next slot, and the first and latest set that had it.
    tally = np.zeros((alphabet, 3), np.int64)
    seen = np.empty(alphabet, np.int32)
    found = used = 0
    for prefix in range(len(offsets) - 1):
        distinct = 0
        for match in range(offsets[prefix], offsets[prefix + 1]):
            owner = places[match, _OWNER]
            for position in range(places[match, _NEXT], places[match, _END]):
                symbol = symbols[position]
                if tally[symbol, 0] == 0:
                    seen[distinct] = symbol
                    distinct += 1
                    tally[symbol, 1], tally[symbol, 2] = owner, -1
                tally[symbol, 0] += not final or tally[symbol, 2] != owner
                tally[symbol, 2] = owner

        found_before = found
        for symbol in seen[:distinct]:
            count, first, last = tally[symbol, 0], tally[symbol, 1], tally[symbol, 2]
            tally[symbol, 0] = tally[symbol, 2] = -1
            if split == _KEEP_ALL or (first < split <= last if split else first < last):
                new_offsets[found] = tally[symbol, 0] = used
                origins[found, 0], origins[found, 1] = prefix, symbol
                found += 1
                used += count

        for match in range(offsets[prefix], offsets[prefix + (found > found_before)]):
            owner, weight, end = places[match, _OWNER], weights[match], places[match, _END]
            for position in range(places[match, _NEXT], end):
                weight *= decay
                symbol = symbols[position]
                slot = tally[symbol, 0]
                if slot < 0:
                    continue
                if final and tally[symbol, 2] == owner:
                    new_weights[slot - 1] += weight
                    continue
                tally[symbol, 0], tally[symbol, 2] = slot + 1, owner
                new_places[slot, _OWNER], new_weights[slot] = owner, weight
                if not final:
                    new_places[slot, _NEXT], new_places[slot, _END] = position + 1, end
        for symbol in seen[:distinct]:
            tally[symbol, 0] = 0
    new_offsets[found] = used
    return new_offsets[: found + 1], origins[:found], new_places[:used], new_weights[:used]


def _columns(sets: StringSets, length: int, decay: float, split: int) -> Iterator[_Matches]:
    """The embedding's columns, in batches. `split` says which to keep, as in `add_sparse`."""
    alphabet = int(sets.symbols.max(initial=0)) + 1

    def descend(matches: _Matches) -> Iterator[_Matches]:
        offsets, prefixes, places, weights = matches
        depth = prefixes.shape[1]
        if depth == length:
            yield matches
            return
        extensions = np.zeros(len(offsets), np.int64)
        if len(places):
            later = places[:, _END] - places[:, _NEXT]
            np.cumsum(np.add.reduceat(later, offsets[:-1], dtype=np.int64), out=extensions[1:])
        start = 0
        while start < len(prefixes):
            limit = extensions[start] + BATCH_MATCHES
            stop = max(start + 1, int(np.searchsorted(extensions, limit, side="right")) - 1)
            new_offsets, origins, new_places, new_weights = _extend(
                sets.symbols,
                alphabet,
                offsets[start : stop + 1],
                places,
                weights,
                decay if depth else 1.0,  # What comes before the first symbol is no gap.
                split,
                depth + 1 == length,
                int(extensions[stop] - extensions[start]),
            )
            longer = np.column_stack([prefixes[start + origins[:, 0]], origins[:, 1]])
            yield from descend(_Matches(new_offsets, longer, new_places, new_weights))
            start = stop

    starts = np.column_stack([sets.owners, sets.string_offsets[:-1], sets.string_offsets[1:]])
    empty_prefix = np.empty((1, 0), np.int32)
    return descend(
        _Matches(np.array([0, len(starts)]), empty_prefix, starts, np.full(len(starts), decay))
    )


def _totals(sets: StringSets, length: int, decay: float) -> np.ndarray:
    """The sum of each set's embedding, which depends only on the lengths of its strings."""
    from scipy.special import comb

    lengths = np.diff(sets.string_offsets)
    spans = np.arange(lengths.max(initial=0) + 1)
    ways = spans == 1 if length == 1 else comb(spans - 2, length - 2)
    # A span fits into a string at (length - span + 1) places, which two running sums count.
    by_length = np.cumsum(np.cumsum(ways * decay**spans))
    return np.bincount(sets.owners, by_length[lengths], len(sets))


def _check(length: int, decay: float) -> None:
    if length < 1 or length != int(length):
        raise ValueError(f"length must be a whole number from 1 up, not {length}.")
    if not 0 < decay <= 1:
        raise ValueError(f"decay must be above 0 and at most 1, not {decay}.")


def gap_weighted_embedding(
    X: StringSets, *, length: int, decay: float = DEFAULT_DECAY
) -> tuple[sparse.csr_array, np.ndarray]:
    """Each set's sum of decay^span over the occurrences of each subsequence, not normalised.

    Returns a matrix of shape (sets, subsequences), and the symbols of each column's subsequence.
    """
    _check(length, decay)
    blocks, subsequences = [sparse.csc_array((len(X), 0))], [np.empty((0, length), np.int32)]
    for batch in _columns(X, length, float(decay), _KEEP_ALL):
        columns = (batch.weights, batch.places[:, _OWNER], batch.offsets)
        blocks.append(sparse.csc_array(columns, shape=(len(X), len(batch.subsequences))))
        subsequences.append(batch.subsequences)
    return sparse.hstack(blocks, format="csr"), np.concatenate(subsequences)


def string_set_kernel(
    X: StringSets,
    Y: StringSets | None = None,
    *,
    length: int,
    decay: float = DEFAULT_DECAY,
    measure: str = "jsd",
    dtype: DTypeLike = np.float64,
) -> np.ndarray:
    """`unit_kernel` between gap-weighted embeddings, of shape (len(X), len(Y)).

    A set with no string of `length` symbols or more gives 0, even with itself.
    """
    _check(length, decay)
    measures.check_measure(measure)
    sets, split = (X, 0) if Y is None else (X.followed_by(Y), len(X))
    gram = np.zeros((len(X), len(X if Y is None else Y)), dtype)
    if gram.size == 0:
        return gram
    totals = _totals(sets, length, decay)
    squares = np.zeros(len(sets))
    # Euclidean lengths have no closed form, so they need the columns that aren't shared too.
    for batch in _columns(sets, length, float(decay), _KEEP_ALL if measure == "l2" else split):
        owners = batch.places[:, _OWNER]
        values = batch.weights / totals[owners]
        if measure == "l2":
            squares += np.bincount(owners, values**2, len(sets))
        elif measure == "hellinger":
            values = np.sqrt(values)
        term = measures.TERMS[measure]
        measures.add_sparse(gram, batch.offsets, owners, values, term, split=split)
    if measure == "l2":
        norms = np.sqrt(np.where(squares > 0, squares, 1))
        gram /= norms[: len(X), None]
        gram /= norms[split:]
    if Y is None:
        measures.mirror(gram, totals > 0)
    return gram
