"""The JSD Gram matrix, dense and sparse, against SciPy's `pdist`."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist

from benchmarks.calls import agreement, cold_call
from benchmarks.harness import Bench, Comparison, timed
from compoundry.classify.evidence import Evidence, words_of
from compoundry.formats.compounds import read_compounds
from compoundry.kernels import jsd_kernel

DENSE_ROWS = {"small": 1_000, "large": 2_500}
DENSE_COLUMNS = 1_000
SPARSE_WORDS = {"small": 300, "large": None}
PEER_ROWS = 48

OURS = "from compoundry.kernels import jsd_kernel"


def from_distances(distances: np.ndarray) -> np.ndarray:
    """SciPy gives the square root of half the divergence, in natural logarithms."""
    return 2 - 2 * distances**2 / np.log(2)


def above_diagonal(gram: np.ndarray) -> np.ndarray:
    return gram[np.triu_indices(len(gram), 1)]


def dense(bench: Bench, size: str) -> Comparison:
    rows = np.random.default_rng(0).gamma(0.5, size=(DENSE_ROWS[size], DENSE_COLUMNS))
    jsd_kernel(rows[:2])  # Compiling is paid once, at the first use after installing.
    ours = cold_call(bench, OURS, "jsd_kernel(rows)", rows=rows)
    peer = cold_call(
        bench, "from scipy.spatial.distance import pdist", "pdist(rows, 'jensenshannon')", rows=rows
    )
    check = agreement(above_diagonal(ours.result), from_distances(peer.result))
    warm = peer.call_seconds / timed(lambda: jsd_kernel(rows))[0]
    return Comparison(
        "JSD Gram, dense",
        f"{len(rows):,} rows of {DENSE_COLUMNS:,}",
        "SciPy pdist",
        ours.seconds,
        peer.seconds,
        20,
        f"{check}; {warm:.0f}x without start-up",
    )


def sparse_counts(bench: Bench, size: str, counts: sparse.csr_array) -> Comparison:
    counts = counts[: SPARSE_WORDS[size]]
    counts = counts[:, np.unique(counts.indices)]
    words, features = counts.shape
    jsd_kernel(counts[:PEER_ROWS])
    ours = cold_call(
        bench,
        f"{OURS}; from scipy.sparse import csr_array",
        "jsd_kernel(csr_array((values, columns, offsets)))",
        values=counts.data,
        columns=counts.indices,
        offsets=counts.indptr,
    )
    sample = np.random.default_rng(0).choice(words, PEER_ROWS, replace=False)
    rows = counts[sample].toarray()
    seconds, distances = timed(lambda: pdist(rows, "jensenshannon"))
    check = agreement(
        above_diagonal(ours.result[np.ix_(sample, sample)]), from_distances(distances)
    )
    return Comparison(
        "JSD Gram, sparse",
        f"{words:,} words, {features:,} GRs, {counts.nnz:,} non-zeros",
        f"SciPy pdist on dense rows, scaled up from {PEER_ROWS}",
        ours.seconds,
        seconds * words * (words - 1) / 2 / len(distances),
        100,
        check,
    )


def run(bench: Bench) -> Iterator[Comparison]:
    for size in bench.sizes:
        yield dense(bench, size)
    words = words_of(read_compounds(bench.compounds).pairs)
    counts = Evidence(bench.tables()).word_vectors("grs", words)
    for size in bench.sizes:
        yield sparse_counts(bench, size, counts[counts.sum(axis=1) > 0])
