"""The Gibbs sampler: its state, its threads and its checkpoints.

Nouns and features are each dealt into P partitions. A sweep has P rounds, and in each round every
noun partition resamples its instances of a different feature partition, so no two threads touch
the same counts. Only the clusters' sizes are shared: each block works on a copy, and the changes
are added up after the round. Each block has a random stream of its own, so threads change nothing.
"""

import io
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from compoundry.formats import storage
from compoundry.pipelines.lda import sweeps
from compoundry.pipelines.lda.bags import Bags
from compoundry.pipelines.lda.model import ClusterModel
from compoundry.pipelines.lda.settings import ClusterSettings

# Smaller partitions would spend their time waiting for each other.
PARTITION_INSTANCES = 50_000
# The order of the lists affects the draws, and is a function of the assignments only just after
# they are sorted. So that is when checkpoints are taken.
SORT_EVERY = 10
CHECKPOINT_SECONDS = 20.0


class Sampler:
    def __init__(self, sample: Bags, settings: ClusterSettings) -> None:
        self.settings = settings
        self.names = sample.names
        instances = int(sample.counts.sum())
        affordable = 1 << max(instances // PARTITION_INSTANCES, 1).bit_length() - 1
        self.partitions = partitions = min(settings.partitions, affordable)

        frequencies = np.bincount(sample.features, sample.counts).astype(np.int64)
        by_frequency = np.argsort(-frequencies, kind="stable")
        ranks = np.empty_like(by_frequency)
        ranks[by_frequency] = np.arange(len(ranks))
        # Each partition's lists lie together, the most used first.
        layout = np.concatenate([by_frequency[part::partitions] for part in range(partitions)])
        places = np.empty_like(layout)
        places[layout] = np.arange(len(layout))

        nouns = sample.nouns.astype(np.int64)
        order = np.argsort(nouns * len(places) + places[sample.features])
        # The noun and the feature of each instance.
        self.nouns = np.repeat(sample.nouns, sample.counts[order])
        self.features = np.repeat(sample.features[order], sample.counts[order])

        blocks = nouns * partitions + ranks[sample.features] % partitions
        lengths = np.bincount(blocks, sample.counts, len(sample) * partitions).astype(np.int64)
        ends = np.cumsum(lengths).reshape(-1, partitions)
        bounds = np.column_stack([np.append(0, ends[:-1, -1]), ends])
        cuts = np.searchsorted(bounds[:, 0], np.arange(1, partitions) * instances // partitions)
        self._bounds = np.split(bounds, cuts)

        listed = layout[frequencies[layout] > 1]
        longest = np.minimum(frequencies[listed], settings.clusters)
        spans = 1 + -(-longest // sweeps.UNROLL) * sweeps.UNROLL
        self._cell_count = 1 + int(spans.sum())
        self._list_heads = (1 + np.cumsum(spans) - spans).astype(np.uint32)
        heads = np.full(len(frequencies), sweeps.NO_LIST, np.uint32)
        heads[listed] = self._list_heads
        self._heads = heads[self.features]

        random = np.random.default_rng(settings.seed)
        self.restore(0, random.integers(settings.clusters, size=instances, dtype=np.uint16))

    def restore(self, sweeps_done: int, assigned: np.ndarray) -> None:
        """Take up the state in which each instance has the cluster `assigned` to it."""
        self.sweeps_done = sweeps_done
        self.assigned = assigned
        self._sizes = np.bincount(assigned, minlength=self.settings.clusters).astype(np.int32)
        self._cells = np.zeros(self._cell_count, sweeps.CELL)
        sweeps.fill_lists(self._cells, self._heads, assigned)
        sweeps.sort_lists(self._cells, self._list_heads)

    def sweep(self, pool: Executor) -> None:
        """Resample every instance once."""
        partitions = self.partitions
        seeds = np.random.SeedSequence([self.settings.seed, self.sweeps_done + 1])
        streams = seeds.generate_state(partitions**2, np.uint64).reshape(partitions, partitions)
        run = pool.map if partitions > 1 else map
        for turn in range(partitions):
            blocks = [(part + turn) % partitions for part in range(partitions)]
            changes = list(run(self._sample_block, self._bounds, blocks, streams[turn]))
            self._sizes += sum(changes)
        self.sweeps_done += 1
        if self.sweeps_done % SORT_EVERY == 0:
            sweeps.sort_lists(self._cells, self._list_heads)

    def _sample_block(self, bounds: np.ndarray, block: int, stream: np.uint64) -> np.ndarray:
        """Returns the change in each cluster's size."""
        sizes = self._sizes.copy()
        alpha, beta = self.settings.alpha, self.settings.beta
        priors = np.array([alpha, beta, beta * len(self.names)], np.float32)
        sweeps.sample_block(
            bounds, block, self._heads, self.assigned, self._cells, sizes, *priors, stream
        )
        return sizes - self._sizes

    def model(self) -> ClusterModel:
        clusters = self.settings.clusters
        keys = self.features.astype(np.int64) * clusters + self.assigned
        keys, counts = np.unique(keys, return_counts=True)
        return ClusterModel.from_counts(self.names, *np.divmod(keys, clusters), counts)


def fit_gibbs(
    sample: Bags,
    settings: ClusterSettings,
    *,
    checkpoint: str,
    threads: int,
    on_iteration: Callable[[int], None],
) -> ClusterModel:
    """Run the sweeps that the file `checkpoint` does not already hold."""
    sampler = Sampler(sample, settings)
    if saved := _read_checkpoint(checkpoint):
        sampler.restore(*saved)
    last_saved = time.monotonic()
    with ThreadPoolExecutor(threads) as pool:
        while sampler.sweeps_done < settings.iterations:
            sampler.sweep(pool)
            due = time.monotonic() - last_saved >= CHECKPOINT_SECONDS
            if due and sampler.sweeps_done % SORT_EVERY == 0:
                _write_checkpoint(checkpoint, sampler)
                last_saved = time.monotonic()
            on_iteration(sampler.sweeps_done)
    return sampler.model()


def _write_checkpoint(location: str, sampler: Sampler) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, sweeps_done=sampler.sweeps_done, assigned=sampler.assigned)
    storage.write_bytes(location, buffer.getvalue())


def _read_checkpoint(location: str) -> tuple[int, np.ndarray] | None:
    """None if there is none, or it fails its checksum: starting again gives the same result."""
    try:
        with np.load(io.BytesIO(storage.read_bytes(location)), allow_pickle=False) as saved:
            return int(saved["sweeps_done"]), saved["assigned"]
    except (FileNotFoundError, zipfile.BadZipFile, EOFError, KeyError, ValueError):
        return None
