"""LDA with 1,000 clusters: the time to reach the log-likelihood that a peer reaches.

Each contender starts cold, reads the same instances, and saves the cluster of each. One function
scores them all. gensim's dense arrays would take gigabytes on the large sample, so it runs on the
small one alone.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.harness import Bench, Comparison, measure
from compoundry.formats.tables import open_table
from compoundry.pipelines.jobs import available_cores
from compoundry.pipelines.lda.bags import Bags, read_bags
from compoundry.pipelines.lda.sampling import read_sample, write_offer
from compoundry.pipelines.lda.settings import ClusterSettings

SETTINGS = ClusterSettings()
# Parts of the corpus, instances in the sample, and tomotopy's sweeps.
SIZES = {"small": (2, 250_000, 100), "large": (40, SETTINGS.sample_size, 50)}
GENSIM_PASSES = 1
CHECK_EVERY = 5

# The noun, the feature and the cluster of each instance.
State = tuple[np.ndarray, np.ndarray, np.ndarray]


def log_likelihood(state: State) -> float:
    """log P(features, clusters) for each instance, with the multinomials integrated out."""
    from scipy.special import gammaln

    nouns, features, clusters = (np.asarray(column, np.int64) for column in state)

    def dirichlet(groups: np.ndarray, outcomes: np.ndarray, kinds: int, prior: float) -> float:
        cells = np.unique(groups * kinds + outcomes, return_counts=True)[1]
        mass = kinds * prior
        sizes = np.bincount(groups)
        return np.sum(gammaln(cells + prior) - gammaln(prior)) - np.sum(
            gammaln(sizes + mass) - gammaln(mass)
        )

    total = dirichlet(nouns, clusters, SETTINGS.clusters, SETTINGS.alpha)
    total += dirichlet(clusters, features, features.max() + 1, SETTINGS.beta)
    return float(total / len(nouns))


def our_states(sample: Bags) -> Iterator[State]:
    from compoundry.pipelines.lda.gibbs import Sampler

    sampler = Sampler(sample, SETTINGS)
    with ThreadPoolExecutor(available_cores()) as pool:
        while True:
            sampler.sweep(pool)
            yield sampler.nouns, sampler.features, sampler.assigned


def fit_ours(sample: Bags, sweeps: int) -> State:
    return next(state for done, state in enumerate(our_states(sample), 1) if done == sweeps)


def fit_tomotopy(sample: Bags, sweeps: int) -> State:
    import tomotopy

    model = tomotopy.LDAModel(k=SETTINGS.clusters, alpha=SETTINGS.alpha, eta=SETTINGS.beta, seed=1)
    model.optim_interval = 0  # the priors stay as they are given
    names = np.array(sample.names.to_pylist(), object)
    instances = names[np.repeat(sample.features, sample.counts)]
    for document in np.split(instances, np.cumsum(sample.totals)[:-1]):
        model.add_doc(document.tolist())
    model.train(sweeps, workers=available_cores())
    return (
        np.repeat(np.arange(len(sample)), sample.totals),
        np.concatenate([document.words for document in model.docs]),
        np.concatenate([document.topics for document in model.docs]),
    )


def fit_gensim(sample: Bags, passes: int) -> State:
    """Each instance draws its cluster from the posterior, as it does in a sampler's state."""
    from gensim.models import LdaMulticore
    from gensim.utils import FakeDict
    from scipy.special import digamma

    from compoundry.pipelines.lda.variational import documents, frequent_features

    kept, counts = frequent_features(sample, len(sample.names))
    corpus = documents(counts)
    model = LdaMulticore(
        corpus,
        num_topics=SETTINGS.clusters,
        id2word=FakeDict(len(kept)),
        workers=max(available_cores() - 1, 1),  # as its manual advises
        passes=passes,
        alpha=np.full(SETTINGS.clusters, SETTINGS.alpha),
        eta=SETTINGS.beta,
        eval_every=None,
        random_state=0,
    )
    topics = np.ascontiguousarray(model.expElogbeta.T)
    features = np.repeat(counts.indices, counts.data.astype(int))
    random, drawn = np.random.default_rng(0), []
    by_noun = np.split(features, np.cumsum(sample.totals)[:-1])
    for mix, instances in zip(model.inference(corpus)[0], by_noun, strict=True):
        masses = np.cumsum(topics[instances] * np.exp(digamma(mix)), axis=1)
        drawn.append((masses < masses[:, -1:] * random.random((len(masses), 1))).sum(axis=1))
    return np.repeat(np.arange(len(sample)), sample.totals), features, np.concatenate(drawn)


FITS = {"compoundry": fit_ours, "tomotopy": fit_tomotopy, "gensim": fit_gensim}


def write_sample(tables: Path, instances: int, folder: Path) -> Path:
    settings = ClusterSettings(sample_size=instances)
    files = open_table(tables, "grs").files
    offers = [str(folder / f"offer-{number}") for number in range(len(files))]
    for offer, file in zip(offers, files, strict=True):
        write_offer(offer, read_bags(file, min_instances=settings.min_instances), settings)
    pq.write_table(read_sample(offers, settings).to_table(), folder / "sample.parquet")
    return folder / "sample.parquet"


def cold_fit(name: str, sample: Path, iterations: int) -> tuple[float, float, int]:
    """The seconds taken, the log-likelihood reached, and the clusters in use."""
    saved = sample.with_name(f"{name}.npy")
    fitted = measure([sys.executable, "-m", "benchmarks.lda", name, sample, iterations, saved])
    nouns, features, clusters = np.load(saved)
    return fitted.seconds, log_likelihood((nouns, features, clusters)), len(np.unique(clusters))


def compare(peer: str, iterations: int, sample: Path, target: float | None) -> Comparison:
    peer_seconds, goal, peer_used = cold_fit(peer, sample, iterations)
    # The sampler is reproducible, so an untimed run finds how many sweeps the timed one needs.
    bags = Bags.from_table(pq.read_table(sample))
    for sweeps, state in enumerate(our_states(bags), 1):
        if sweeps % CHECK_EVERY == 0 and log_likelihood(state) >= goal:
            break
        if sweeps == SETTINGS.iterations:
            break
    seconds, reached, used = cold_fit("compoundry", sample, sweeps)
    if reached < goal and target:
        raise AssertionError(f"The sampler did not reach {peer}'s log-likelihood of {goal}.")
    return Comparison(
        "LDA, 1,000 clusters",
        f"{bags.counts.sum():,} instances",
        "gensim LdaMulticore" if peer == "gensim" else peer,
        seconds,
        peer_seconds,
        target,
        f"{'not reached: ' * (reached < goal)}{reached:.3f} after {sweeps} sweeps, with {used} "
        f"clusters in use; peer {goal:.3f} after {iterations}, with {peer_used}",
        reached >= goal,
    )


def run(bench: Bench) -> Iterator[Comparison]:
    for size in bench.sizes:
        parts, instances, sweeps = SIZES[size]
        with bench.scratch() as folder:
            sample = write_sample(bench.tables(parts), instances, Path(folder))
            yield compare("tomotopy", sweeps, sample, 5.0)
            if size == "small":
                yield compare("gensim", GENSIM_PASSES, sample, None)


if __name__ == "__main__":
    contender, sample_file, count, state_file = sys.argv[1:]
    state = FITS[contender](Bags.from_table(pq.read_table(sample_file)), int(count))
    np.save(state_file, np.array(state, np.int32))
