"""The instances that the clusters are fitted on: the most frequent nouns, each up to a cap.

Each file offers its own most frequent nouns, and the best of all the offers are kept. What a noun
gives depends only on its own counts and the seed, so the sample is the same however the table is
split into files.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats import storage
from compoundry.formats.parquet import read_parquet, write_parquet
from compoundry.formats.totals import ranked
from compoundry.pipelines.lda.bags import Bags
from compoundry.pipelines.lda.settings import ClusterSettings

NOUNS = "nouns.parquet"
INSTANCES = "instances.parquet"


def write_offer(folder: str, bags: Bags, settings: ClusterSettings) -> None:
    """Write what one file could give to the sample."""
    nouns = pa.table({"word": bags.words, "total": bags.totals})
    chosen = _most_frequent(nouns, settings)
    offer = thin(bags.take(chosen), cap=settings.noun_cap, seed=settings.seed)
    write_parquet(storage.join(folder, NOUNS), nouns.take(chosen))
    write_parquet(storage.join(folder, INSTANCES), offer.to_table())


def read_sample(folders: Sequence[str], settings: ClusterSettings) -> Bags:
    """The sample, most frequent noun first. Only one offer is held whole at a time."""
    nouns = read_parquet(storage.join(folders[0], NOUNS))
    for folder in folders[1:]:
        nouns = pa.concat_tables([nouns, read_parquet(storage.join(folder, NOUNS))])
        nouns = nouns.take(_most_frequent(nouns, settings))
    words = nouns["word"].to_pylist()
    parts = [
        read_parquet(storage.join(folder, INSTANCES), where=("word", words)) for folder in folders
    ]
    table = _with_frequent_features(pa.concat_tables(parts), settings.features)
    ranks = pc.index_in(table["word"], nouns["word"])
    return Bags.from_table(table.take(pc.sort_indices(ranks)))


def _with_frequent_features(instances: pa.Table, most: int) -> pa.Table:
    frequent = ranked(instances, ["feature"])["feature"][:most]
    return instances.filter(pc.is_in(instances["feature"], frequent))


def _most_frequent(nouns: pa.Table, settings: ClusterSettings) -> np.ndarray:
    """The nouns that it takes to reach the sample's size. The last may overshoot it."""
    order = pc.sort_indices(nouns, [("total", "descending"), ("word", "ascending")]).to_numpy()
    sizes = np.minimum(nouns["total"].to_numpy()[order], settings.noun_cap)
    return order[np.cumsum(sizes) - sizes < settings.sample_size]


def thin(bags: Bags, *, cap: int, seed: int) -> Bags:
    """Keep at most `cap` instances of each noun, evenly spaced from a random start.

    Every instance is equally likely to stay, and each feature's share is right to within one.
    """
    totals, nouns = bags.totals, bags.nouns
    draws = np.array([_draw(word, seed) for word in bags.words.to_pylist()], np.int64)
    total = totals[nouns]
    kept, start = np.minimum(total, cap), draws[nouns] % total
    through = np.cumsum(bags.counts) - (np.cumsum(totals) - totals)[nouns]
    counts = (through * kept + start) // total - ((through - bags.counts) * kept + start) // total
    return replace(bags, counts=counts)


def _draw(word: str, seed: int) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed} {word}".encode(), digest_size=7).digest())
