"""Turney's (2008) PairClass embedding: short contexts with any of their words made wildcards."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from compoundry.kernels.distributions import unit_kernel
from compoundry.kernels.string_sets import StringSets

MOST_BETWEEN = 3
MOST_OUTSIDE = 1


def _first_positions(sets: StringSets, symbol: int) -> np.ndarray:
    """Where each string first has the symbol, or -1."""
    hits = np.append(np.flatnonzero(sets.symbols == symbol), len(sets.symbols))
    first = hits[np.searchsorted(hits, sets.string_offsets[:-1])]
    return np.where(first < sets.string_offsets[1:], first, -1)


def _pattern_numbers(words: list[np.ndarray], numbers: np.ndarray) -> Iterator[np.ndarray]:
    """For each choice of wildcards among `words`, number the contexts by the pattern they give."""
    if not words:
        yield numbers
        return
    yield from _pattern_numbers(words[1:], numbers)
    refined = np.unique(numbers << 32 | words[0], return_inverse=True)[1]
    yield from _pattern_numbers(words[1:], refined)


def pairclass_embedding(
    X: StringSets,
    *,
    targets: tuple[int, int],
    between: int = MOST_BETWEEN,
    outside: int = MOST_OUTSIDE,
) -> sparse.csr_array:
    """Counts of shape (sets, patterns). `targets` are the symbols of the pair's two words.

    A string with at most `between` symbols between the targets is cut to `outside` symbols on
    either side. Its n symbols then give 2^(n - 2) patterns. Other strings give none.
    """
    one, other = (_first_positions(X, target) for target in targets)
    left, right = np.minimum(one, other), np.maximum(one, other)
    gaps = right - left - 1
    before = np.minimum(left - X.string_offsets[:-1], outside)
    after = np.minimum(X.string_offsets[1:] - right - 1, outside)
    usable = np.flatnonzero((left >= 0) & (gaps >= 0) & (gaps <= between))
    # Contexts of different shapes never share a pattern.
    shapes = np.ravel_multi_index(
        [part[usable] for part in (before, gaps, after, one < other)],
        (outside + 1, between + 1, outside + 1, 2),
    )
    owners = X.owners
    blocks = [sparse.coo_array((len(X), 0))]
    for shape in np.unique(shapes):
        strings = usable[shapes == shape]
        gap, sample = gaps[strings[0]], strings[0]
        steps = [
            k for k in range(-before[sample], gap + 2 + after[sample]) if k not in (0, gap + 1)
        ]
        words = [X.symbols[left[strings] + step] for step in steps]
        for numbers in _pattern_numbers(words, np.zeros(len(strings), np.int64)):
            entries = (np.ones(len(strings)), (owners[strings], numbers))
            blocks.append(sparse.coo_array(entries, shape=(len(X), numbers.max() + 1)))
    return sparse.hstack(blocks, format="csr")


def pairclass_kernel(
    X: StringSets,
    Y: StringSets | None = None,
    *,
    targets: tuple[int, int],
    between: int = MOST_BETWEEN,
    outside: int = MOST_OUTSIDE,
    measure: str = "jsd",
    dtype: DTypeLike = np.float64,
) -> np.ndarray:
    """`unit_kernel` between PairClass embeddings, of shape (len(X), len(Y))."""
    sets = X if Y is None else X.followed_by(Y)
    counts = pairclass_embedding(sets, targets=targets, between=between, outside=outside)
    if Y is None:
        return unit_kernel(counts, measure=measure, dtype=dtype)
    return unit_kernel(counts[: len(X)], counts[len(X) :], measure=measure, dtype=dtype)
