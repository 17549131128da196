"""Rows of the `grs`, `coordination` and `clusters` tables, as sparse matrices over listed words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from compoundry.classify.features.sources import Sources

GR_KEYS = ("relation", "context")


class Counts(NamedTuple):
    matrix: sparse.csr_array
    columns: pa.Table  # a row for each column of the matrix

    def regrouped(self, targets: np.ndarray, width: int) -> sparse.csr_array:
        """Each column added to the column that `targets` gives it, or dropped for -1."""
        kept = np.flatnonzero(targets >= 0)
        ones = np.ones(len(kept), self.matrix.dtype)
        moves = sparse.csr_array((ones, (kept, targets[kept])), shape=(len(targets), width))
        return self.matrix @ moves


def positions(values: pa.ChunkedArray | pa.Array, among: Sequence[str] | pa.Array) -> np.ndarray:
    """Where each value is in `among`; -1 for those that are not there."""
    among = among if isinstance(among, pa.Array) else pa.array(among, pa.string())
    return pc.index_in(values, among).fill_null(-1).to_numpy()


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1, but for those that are all zeros."""
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(norms, norms, 1)).astype(np.float32)


def weighted_rows(rows: Iterable[dict[str, float]]) -> tuple[sparse.csr_array, list[str]]:
    """A matrix with a row for each dict, and the key of each column."""
    numbers: dict[str, int] = {}
    columns: list[int] = []
    weights: list[float] = []
    ends = [0]
    for row in rows:
        columns += [numbers.setdefault(key, len(numbers)) for key in row]
        weights += row.values()
        ends.append(len(columns))
    parts = np.array(weights, float), np.array(columns, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(parts, shape=(len(ends) - 1, len(numbers))), list(numbers)


def lemma_map(sources: Sources, words: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    """A words-by-lemmas matrix of ones, and those lemmas."""
    return weighted_rows(dict.fromkeys(sources.lexicon.lemmas(word), 1.0) for word in words)


def pivot(table: pa.Table, lemmas: Sequence[str], keys: Sequence[str], value: str) -> Counts:
    """A row for each of `lemmas`, and a column for each combination of `keys` in the table."""
    combined = np.zeros(table.num_rows, np.int64)
    for key in keys:
        column = pc.dictionary_encode(table[key].combine_chunks())
        combined = combined * len(column.dictionary) + column.indices.to_numpy()
    distinct = pc.dictionary_encode(pa.array(combined))
    columns = distinct.indices.to_numpy()
    examples = np.empty(len(distinct.dictionary), np.int64)
    examples[columns] = np.arange(len(columns))
    cells = table[value].to_numpy().astype(float), (positions(table["word"], lemmas), columns)
    matrix = sparse.csr_array(cells, shape=(len(lemmas), len(examples)))
    return Counts(matrix, table.select(keys).take(examples))


def word_counts(sources: Sources, name: str, words: Sequence[str], keys: Sequence[str]) -> Counts:
    """Each word's counts in a table, summed over its lemmas."""
    lemmas_of, lemmas = lemma_map(sources, words)
    rows = sources.table(name).read(["word", *keys, "count"], where=("word", lemmas))
    matrix, columns = pivot(rows, lemmas, keys, "count")
    return Counts(lemmas_of @ matrix, columns)


def coordination(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    return word_counts(sources, "coordination", words, ["context"]).matrix


def gr_counts(sources: Sources, words: Sequence[str]) -> Counts:
    """Many features start from these, so the latest are kept."""
    distinct = sorted(set(words))
    matrix, columns = sources.latest(
        "grs", distinct, lambda: word_counts(sources, "grs", distinct, GR_KEYS)
    )
    return Counts(matrix[positions(pa.array(words, pa.string()), distinct)], columns)


def grs(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    return gr_counts(sources, words).matrix


def roles(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    """How often a word stands in each relation, whatever the other word."""
    counts = gr_counts(sources, words)
    relations = pc.unique(counts.columns["relation"])
    return counts.regrouped(positions(counts.columns["relation"], relations), len(relations))


def clusters(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    """P(cluster | word). A word's lemmas are mixed by their frequency."""
    lemmas_of, lemmas = lemma_map(sources, words)
    nouns = sources.table("nouns").read(["lemma", "count"], where=("lemma", lemmas))
    frequency = np.bincount(positions(nouns["lemma"], lemmas), nouns["count"], len(lemmas))
    rows = sources.table("clusters").read(where=("word", lemmas))
    matrix = pivot(rows, lemmas, ["cluster"], "probability").matrix
    return sparse.csr_array(lemmas_of * frequency) @ matrix
