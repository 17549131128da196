"""Rows of `grs` as a sparse matrix of nouns by features."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.parquet import read_parquet


@dataclass(frozen=True)
class Bags:
    """Noun `i` has the entries from `starts[i]` up to `starts[i + 1]`."""

    words: pa.Array
    starts: np.ndarray
    features: np.ndarray  # of each entry, as an index into `names`
    counts: np.ndarray  # of each entry
    names: pa.Array  # a feature is named by its relation, a space and its context

    def __len__(self) -> int:
        return len(self.words)

    @property
    def totals(self) -> np.ndarray:
        """The number of instances of each noun."""
        return np.diff(np.append(0, np.cumsum(self.counts))[self.starts])

    @property
    def nouns(self) -> np.ndarray:
        """The noun of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def take(self, nouns: np.ndarray) -> "Bags":
        lengths = np.diff(self.starts)[nouns]
        starts = np.append(0, np.cumsum(lengths))
        entries = np.arange(starts[-1]) + np.repeat(self.starts[nouns] - starts[:-1], lengths)
        words = self.words.take(nouns)
        return Bags(words, starts, self.features[entries], self.counts[entries], self.names)

    def to_table(self) -> pa.Table:
        """The entries that have a count, as `word`, `feature` and `count`."""
        kept = self.counts > 0
        return pa.table(
            {
                "word": self.words.take(self.nouns[kept]),
                "feature": self.names.take(self.features[kept]),
                "count": self.counts[kept],
            }
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> "Bags":
        """The inverse of `to_table`. A word's rows must be adjacent."""
        return _group(table, *_encode(table["feature"]))


def read_bags(location: str, *, min_instances: int) -> Bags:
    """The nouns of one `grs` file that have enough instances, in the file's order."""
    keys = ["word", "relation", "context"]
    table = read_parquet(location, [*keys, "count"], dictionaries=keys)
    relation_ids, relations = _encode(table["relation"])
    context_ids, contexts = _encode(table["context"])
    # Strings are joined once for each distinct feature, not once for each row.
    pair_ids = relation_ids.astype(np.int64) * len(contexts) + context_ids
    features, distinct = _encode(pa.chunked_array([pair_ids]))
    relation_of, context_of = np.divmod(distinct.to_numpy(), len(contexts))
    names = pc.binary_join_element_wise(relations.take(relation_of), contexts.take(context_of), " ")
    bags = _group(table, features, names)
    return bags.take(np.flatnonzero(bags.totals >= min_instances))


def _encode(column: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    encoded = column.dictionary_encode().unify_dictionaries().combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def _group(table: pa.Table, features: np.ndarray, names: pa.Array) -> Bags:
    word_ids, words = _encode(table["word"])
    firsts = np.flatnonzero(np.diff(word_ids, prepend=-1))
    starts = np.append(firsts, len(word_ids))
    counts = table["count"].to_numpy().astype(np.int64, copy=False)
    return Bags(words.take(word_ids[firsts]), starts, features, counts, names)
