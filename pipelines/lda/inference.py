"""P(z|w) for any noun, by EM with the clusters fixed."""

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.lda.bags import Bags
from compoundry.pipelines.lda.model import ClusterModel
from compoundry.pipelines.lda.settings import ClusterSettings

SCHEMA = pa.schema(
    {
        "word": pa.string(),
        "cluster": pa.int32(),
        "probability": pa.float64(),
        "instances": pa.int64(),
    }
)
# The dense arrays of one batch of nouns have this many cells.
BATCH_CELLS = 2**20
UNSEEN = -1


def infer(bags: Bags, model: ClusterModel, settings: ClusterSettings) -> pa.Table:
    """The rows of `clusters` for these nouns, in their order."""
    features = pc.index_in(bags.names, model.names).fill_null(UNSEEN).to_numpy()[bags.features]
    sizes = np.bincount(model.clusters, model.counts, settings.clusters)
    inverse = 1 / (sizes + settings.beta * len(model.names))
    totals = bags.totals
    batch = max(BATCH_CELLS // settings.clusters, 1)
    tables = [SCHEMA.empty_table()]
    for first in range(0, len(bags), batch):
        expected = _expected_counts(
            bags.starts[first : first + batch + 1],
            features,
            bags.counts,
            (model.starts, model.clusters, model.counts),
            inverse,
            settings.alpha,
            settings.beta,
            settings.inference_steps,
        )
        # Of a noun with no feature in the sample, all that is known is the clusters' sizes.
        expected[~expected.any(axis=1)] = sizes + settings.alpha
        nouns, clusters, shares = _largest_shares(
            expected, totals[first : first + batch], settings.min_probability
        )
        nouns += first
        tables.append(pa.table([bags.words.take(nouns), clusters, shares, totals[nouns]], SCHEMA))
    return pa.concat_tables(tables)


def _largest_shares(
    expected: np.ndarray, instances: np.ndarray, min_probability: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's likely clusters, rescaled to sum to 1.

    As in a state of the sampler, a noun has at least one cluster and no more than its instances.
    """
    least = np.minimum(min_probability * expected.sum(axis=1), expected.max(axis=1))
    nouns, clusters = np.nonzero((expected >= least[:, None]) & (expected > 0))
    values = expected[nouns, clusters]
    ranks = np.empty_like(nouns)
    ranks[np.lexsort([-values, nouns])] = np.arange(len(nouns)) - np.searchsorted(nouns, nouns)
    kept = ranks < instances[nouns]
    nouns, clusters, values = nouns[kept], clusters[kept], values[kept]
    return nouns, clusters, values / np.bincount(nouns, values)[nouns]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _expected_counts(
    starts: np.ndarray,
    features: np.ndarray,
    counts: np.ndarray,
    lists: tuple[np.ndarray, np.ndarray, np.ndarray],
    inverse: np.ndarray,
    alpha: float,
    beta: float,
    steps: int,
) -> np.ndarray:
    """How many instances of each noun each cluster is expected to hold."""
    list_starts, list_clusters, list_counts = lists
    clusters = len(inverse)
    result = np.zeros((len(starts) - 1, clusters))
    weights = np.empty(clusters)
    for noun in range(len(result)):
        expected = result[noun]
        for _ in range(steps):
            prior_mass = 0.0
            for z in range(clusters):
                weights[z] = (expected[z] + alpha) * inverse[z]
                prior_mass += beta * weights[z]
                expected[z] = 0
            spread = 0.0
            for entry in range(starts[noun], starts[noun + 1]):
                if features[entry] == UNSEEN:
                    continue
                begin = np.uint64(list_starts[features[entry]])
                end = np.uint64(list_starts[features[entry] + 1])
                mass = prior_mass
                for at in range(begin, end):
                    mass += list_counts[at] * weights[list_clusters[at]]
                share = counts[entry] / mass
                for at in range(begin, end):
                    expected[list_clusters[at]] += share * list_counts[at]
                spread += share * beta
            for z in range(clusters):
                expected[z] = (expected[z] + spread) * weights[z]
    return result
