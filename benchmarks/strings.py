"""The string-set Gram matrix of lengths 1 to 3, against dictionaries compared pair by pair.

The small size is the corpus's own context strings. The large size is the paper's 1.5M.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from math import log2

import numpy as np
from scipy.special import comb

from benchmarks.calls import agreement, cold_call
from benchmarks.harness import Bench, Comparison
from compoundry.classify.evidence import Evidence
from compoundry.classify.features.strings import context_sets
from compoundry.formats.compounds import read_compounds
from compoundry.kernels import StringSets, string_set_kernel

LENGTHS = (1, 2, 3)
PAPER_STRINGS = 1_500_000
REPLACED_SHARE = 0.5
PEER_STRINGS = 12_000


def grown(sets: StringSets, strings: int) -> StringSets:
    """Copies of each set's strings with half their words drawn anew, so that they stay distinct."""
    draw = np.random.default_rng(0)
    count = len(sets.string_offsets) - 1
    copies = -(-strings // count)
    singles = StringSets(sets.symbols, sets.string_offsets, np.arange(count + 1))
    copied = singles.take(np.repeat(np.arange(count), copies))
    symbols = copied.symbols
    replaced = (symbols > 1) & (draw.random(len(symbols)) < REPLACED_SHARE)
    symbols[replaced] = draw.choice(sets.symbols[sets.symbols > 1], replaced.sum())
    return StringSets(symbols, copied.string_offsets, sets.set_offsets * copies)


def embedding(strings: list[list[int]], length: int) -> dict[tuple[int, ...], float]:
    weights: dict[tuple[int, ...], float] = defaultdict(float)
    for string in strings:
        places = combinations(range(len(string)), length)
        for picks, subsequence in zip(places, combinations(string, length), strict=True):
            weights[subsequence] += 0.5 ** (picks[-1] - picks[0] + 1)
    total = sum(weights.values())
    return {subsequence: weight / total for subsequence, weight in weights.items()}


def similarity(one: dict[tuple[int, ...], float], other: dict[tuple[int, ...], float]) -> float:
    total = 0.0
    for key in one.keys() & other.keys():  # Python walks the smaller of the two.
        p, q = one[key], other[key]
        total -= p * log2(p / (p + q)) + q * log2(q / (p + q))
    return total / 2


def peer(sets: StringSets, sample: np.ndarray) -> tuple[float, np.ndarray]:
    """The Gram of the sample above its diagonal, and the seconds that all the sets would take."""
    part = sets.take(sample)
    strings = [part.symbols[a:b].tolist() for a, b in pairwise(part.string_offsets)]
    seconds, gram = 0.0, np.zeros(len(sample) * (len(sample) - 1) // 2)
    for length in LENGTHS:
        start = time.perf_counter()
        embeddings = [embedding(strings[a:b], length) for a, b in pairwise(part.set_offsets)]
        middle = time.perf_counter()
        gram += [similarity(*pair) for pair in combinations(embeddings, 2)]
        comparing = time.perf_counter() - middle
        # Embedding grows with the subsequences, and comparing with the smaller of each two sets.
        work = np.bincount(sets.owners, comb(np.diff(sets.string_offsets), length), len(sets))
        smaller = np.minimum.outer(work, work) * (1 - np.eye(len(sets)))
        seconds += (middle - start) * work.sum() / work[sample].sum()
        seconds += comparing * smaller.sum() / smaller[np.ix_(sample, sample)].sum()
    return seconds, gram / len(LENGTHS)


def peer_sample(sets: StringSets) -> np.ndarray:
    """Random sets, as many as the peer can embed in a few seconds."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(sets.sizes <= PEER_STRINGS / 4))
    return order[np.cumsum(sets.sizes[order]) <= PEER_STRINGS]


def run(bench: Bench) -> Iterator[Comparison]:
    real, _ = context_sets(Evidence(bench.tables()), read_compounds(bench.compounds).pairs, None)
    for length in LENGTHS:  # Compiling is paid once, at the first use after installing.
        string_set_kernel(real.take(range(10)), length=length)
    for size in bench.sizes:
        sets = real if size == "small" else grown(real, PAPER_STRINGS)
        ours = cold_call(
            bench,
            "from compoundry.kernels import StringSets, mean_kernel, string_set_kernel",
            "mean_kernel(string_set_kernel(StringSets(symbols, string_offsets, set_offsets), "
            f"length=length) for length in {LENGTHS})",
            **vars(sets),
        )
        sample = peer_sample(sets)
        seconds, expected = peer(sets, sample)
        found = ours.result[np.ix_(sample, sample)][np.triu_indices(len(sample), 1)]
        yield Comparison(
            "String-set Gram",
            f"{sets.sizes.sum():,} strings, up to {sets.sizes.max():,} a set",
            f"dictionaries, scaled up from {len(sample)} sets",
            ours.seconds,
            seconds,
            50,
            f"{agreement(found, expected)}; peak {ours.peak_bytes / 1e9:.1f} GB",
        )
