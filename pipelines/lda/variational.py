"""Fitting the clusters with gensim's online variational LDA."""

from collections.abc import Callable

import numpy as np
from gensim.models.ldamodel import LdaModel, LdaState
from gensim.utils import FakeDict
from scipy import sparse

from compoundry.pipelines.lda.bags import Bags
from compoundry.pipelines.lda.model import ClusterModel
from compoundry.pipelines.lda.settings import ClusterSettings

NOUNS_PER_UPDATE = 4000
STEPS_PER_NOUN = 10
# Expected counts below this are left out of the model, which keeps inference sparse.
LEAST_COUNT = 0.05


def frequent_features(sample: Bags, most: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The features that the most nouns share, and the nouns' counts of them."""
    kept = np.argsort(-np.bincount(sample.features), kind="stable")[:most]
    counts = sparse.csr_array((sample.counts, sample.features, sample.starts), dtype=np.float32)
    return kept, counts[:, kept]


def documents(counts: sparse.csr_array) -> list[list[tuple[int, float]]]:
    """The rows as gensim takes them."""
    rows = (slice(*ends) for ends in zip(counts.indptr, counts.indptr[1:], strict=False))
    return [
        list(zip(counts.indices[row].tolist(), counts.data[row].tolist(), strict=True))
        for row in rows
    ]


def fit_variational(
    sample: Bags, settings: ClusterSettings, *, on_iteration: Callable[[int], None]
) -> ClusterModel:
    kept, counts = frequent_features(sample, settings.variational_features)
    random = np.random.default_rng(settings.seed)
    lda = LdaModel(
        num_topics=settings.clusters,
        id2word=FakeDict(len(kept)),
        alpha=settings.alpha,
        eta=settings.beta,
        iterations=STEPS_PER_NOUN,
        random_state=int(random.integers(2**32)),
    )
    lda.state.sstats = _initial_counts(counts, settings.clusters, random)
    lda.state.numdocs = len(sample)
    lda.sync_state()
    updates = 0
    for done in range(settings.iterations):
        chunks = -(-len(sample) // NOUNS_PER_UPDATE)
        for nouns in np.array_split(random.permutation(len(sample)), chunks):
            on_iteration(done)
            # Each noun reads a few whole columns, which is far quicker in this order.
            lda.expElogbeta = np.asfortranarray(lda.expElogbeta)
            found = LdaState(lda.eta, lda.state.sstats.shape)
            lda.do_estep(documents(counts[nouns]), found)
            updates += 1
            lda.state.blend((lda.offset + updates) ** -lda.decay, found)
            lda.sync_state()
    on_iteration(settings.iterations)
    fitted = lda.state.sstats.T
    features, clusters = np.nonzero(fitted >= LEAST_COUNT)
    names = sample.names.take(kept)
    return ClusterModel.from_counts(names, features, clusters, fitted[features, clusters])


def _initial_counts(
    counts: sparse.csr_array, clusters: int, random: np.random.Generator
) -> np.ndarray:
    """Start each cluster as one noun's features over the average of all nouns.

    From gensim's own start, which is nearly uniform, most of a thousand clusters never get used.
    """
    nouns = np.resize(random.permutation(counts.shape[0]), clusters)
    average = counts.sum(axis=0) / clusters
    own = counts[nouns].toarray()
    own *= average.sum() / np.maximum(own.sum(axis=1, keepdims=True), 1)
    return (own + average) / 2
