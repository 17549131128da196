"""What the tables hold about one word."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa

from compoundry.formats.parquet import read_parquet
from compoundry.formats.tables import StoredTable, find_table, open_table

WORDS_SHOWN = 6
# Rarer nouns resemble a word by accident, so they are neighbours only of rare words.
NEIGHBOUR_INSTANCES = 100

Score = TypeVar("Score", int, float)


@dataclass(frozen=True)
class RelationProfile:
    relation: str
    count: int
    contexts: dict[str, int]  # the most frequent ones


@dataclass(frozen=True)
class ClusterProfile:
    cluster: int
    probability: float
    nouns: list[str]  # typical ones


@dataclass(frozen=True)
class WordProfile:
    word: str
    lemmas: tuple[str, ...]
    instances: int
    relations: list[RelationProfile]
    clusters: list[ClusterProfile]  # empty without a `clusters` table
    neighbours: dict[str, float]  # Hellinger affinity, from 0 to 1


def _strongest(counts: Mapping[str, Score], top: int) -> dict[str, Score]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:top])


def coordinated_words(directory: str, lemmas: Sequence[str], top: int) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for row in open_table(directory, "coordination").read(where=("word", lemmas)).to_pylist():
        counts[row["context"]] += row["count"]
    return _strongest(counts, top)


def profile_word(directory: str, word: str, lemmas: tuple[str, ...], top: int) -> WordProfile:
    rows = open_table(directory, "grs").read(where=("word", lemmas))
    contexts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for relation, context, count in zip(
        *(rows[name].to_pylist() for name in ["relation", "context", "count"]), strict=True
    ):
        contexts[relation][context] += count
    totals = Counter({relation: counts.total() for relation, counts in contexts.items()})
    relations = [
        RelationProfile(relation, count, _strongest(contexts[relation], WORDS_SHOWN))
        for relation, count in _strongest(totals, top).items()
    ]
    clusters = find_table(directory, "clusters")
    found = _clusters_and_neighbours(clusters, lemmas, top) if clusters else ([], {})
    return WordProfile(word, lemmas, totals.total(), relations, *found)


def _clusters_and_neighbours(
    table: StoredTable, lemmas: Sequence[str], top: int
) -> tuple[list[ClusterProfile], dict[str, float]]:
    own = table.read(where=("word", lemmas))
    if not own.num_rows:
        return [], {}
    weights = own["probability"].to_numpy() * own["instances"].to_numpy()
    shares = np.bincount(own["cluster"].to_numpy(), weights) / weights.sum()
    strongest = [int(z) for z in np.argsort(-shares, kind="stable")[:top] if shares[z] > 0]
    frequent = min(NEIGHBOUR_INSTANCES, weights.sum() / 2)

    def scan(file: str) -> tuple[dict[str, float], dict[int, dict[str, float]]]:
        rows = read_parquet(file, dictionaries=["word"])
        words = rows["word"].combine_chunks()
        ids, cluster = words.indices.to_numpy(), rows["cluster"].to_numpy()
        probability, instances = rows["probability"].to_numpy(), rows["instances"].to_numpy()

        def best(ids: np.ndarray, scores: np.ndarray) -> dict[str, float]:
            order = np.argsort(-scores, kind="stable")[: max(top, WORDS_SHOWN) + len(lemmas)]
            found = {words.dictionary[ids[at]].as_py(): float(scores[at]) for at in order}
            return {word: score for word, score in found.items() if score and word not in lemmas}

        mine = np.append(shares, 0).take(cluster, mode="clip") * (instances >= frequent)
        affinity = np.bincount(ids, np.sqrt(mine * probability))
        typical = {}
        for z in strongest:
            at = np.flatnonzero(cluster == z)
            typical[z] = best(ids[at], probability[at] * np.log(instances[at]))
        return best(np.arange(len(affinity)), affinity), typical

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        affinities, typicals = zip(*pool.map(scan, table.files), strict=True)
    clusters = [
        ClusterProfile(
            z, float(shares[z]), list(_strongest(ChainMap(*(t[z] for t in typicals)), WORDS_SHOWN))
        )
        for z in strongest
    ]
    return clusters, _strongest(ChainMap(*affinities), top)
