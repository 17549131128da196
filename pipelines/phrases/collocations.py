"""The job that writes `word_pairs`, the vocabulary's pairs of each type, and `brown_clusters`."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from compoundry.formats import storage
from compoundry.formats.phrase_types import OBJECT, SUBJECT
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.counting import dictionary, sum_counts
from compoundry.pipelines.jobs import Outcome, Step
from compoundry.pipelines.phrases.brown import brown_clusters
from compoundry.pipelines.phrases.links import LINK_COLUMNS, Links, verb_links
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.stages import Stages, write_part
from compoundry.pipelines.phrases.text import NOUNS, Corpus, index_in, numbered
from compoundry.pipelines.phrases.vocabulary import Vocabulary
from compoundry.pipelines.phrases.windows import count_pairs, sum_files, write_matrices

MODIFIER = "MOD_NN"  # an adjective or a noun, directly before a noun
PAIR_KINDS = (MODIFIER, SUBJECT, OBJECT)
# A small corpus lowers the least count until each cluster has this many words...
WORDS_PER_CLUSTER = 4
# ...and below this count it has fewer clusters instead.
LOWEST_MIN_COUNT = 20


def brown_size(counts: np.ndarray, settings: PhraseSettings) -> tuple[int, int]:
    """How many of the most frequent words are clustered, and into how many clusters."""
    frequent = int(np.count_nonzero(counts >= settings.brown_min_count))
    usable = int(np.count_nonzero(counts >= LOWEST_MIN_COUNT))
    words = max(frequent, min(usable, WORDS_PER_CLUSTER * settings.brown_clusters))
    return words, min(settings.brown_clusters, -(-words // WORDS_PER_CLUSTER))


def count_collocations(
    key: str,
    values: list[Any],
    *,
    work: str,
    corpus: Corpus,
    stored: StoredTable,
    settings: PhraseSettings,
) -> Outcome:
    """In: token files. Out: their counts, for `brown` and for `pairs`."""
    vocabulary = Vocabulary.read(stored)
    found: dict[str, list[np.ndarray]] = {kind: [] for kind in (*PAIR_KINDS, "bigrams")}
    for text in corpus.texts(values[0], LINK_COLUMNS):
        ranks = numbered(text.lemmas, vocabulary.words)
        bigrams = np.flatnonzero((np.diff(text.rows) == 1) & (np.diff(text.sentences) == 0))
        modifiers = bigrams[text.tagged("ADJ", *NOUNS)[bigrams] & text.tagged(*NOUNS)[bigrams + 1]]
        links = verb_links(text)
        links |= {MODIFIER: Links(modifiers, modifiers + 1), "bigrams": Links(bigrams, bigrams + 1)}
        for kind, places in links.items():
            found[kind].append(ranks.take(places))
    sizes = {"bigrams": brown_size(vocabulary.counts, settings)[0]}
    matrices = {}
    for kind, pairs in found.items():
        firsts, seconds = np.concatenate(pairs, axis=1)
        matrices[kind] = count_pairs(firsts, seconds, sizes.get(kind, len(vocabulary.words)))
    location = write_matrices(storage.join(work, "counts", key), matrices)
    return Outcome([("brown", location), ("pairs", location)])


def _cluster_table(parts: list[Any], vocabulary: Vocabulary, settings: PhraseSettings) -> pa.Table:
    words, size = brown_size(vocabulary.counts, settings)
    counts = vocabulary.counts[:words]
    clusters, paths = brown_clusters(sum_files(parts, "bigrams"), counts, size)
    columns = {
        "word": vocabulary.words[:words],
        "cluster": clusters,
        "path": pa.array(paths, pa.string()).take(clusters),
        "count": counts,
    }
    return pa.table(columns).take(np.argsort(clusters, kind="stable"))


def _pair_table(parts: list[Any], vocabulary: Vocabulary) -> pa.Table:
    tables = []
    for kind in PAIR_KINDS:
        pairs = sum_files(parts, kind).tocoo()
        columns = {
            "first": dictionary(pairs.row, vocabulary.words),
            "second": dictionary(pairs.col, vocabulary.words),
            "type": dictionary(np.zeros(pairs.nnz), pa.array([kind])),
            "count": pairs.data,
        }
        tables.append(pa.table(columns))
    return sum_counts(pa.concat_tables(tables))


def write_collocations(
    key: str, parts: list[Any], *, work: str, stored: StoredTable, settings: PhraseSettings
) -> Outcome:
    """In: each task's counts. Writes the table that `key` stands for."""
    vocabulary = Vocabulary.read(stored)
    if key == "brown":
        clusters = _cluster_table(parts, vocabulary, settings)
        return Outcome(facts=write_part(work, "brown_clusters", key, clusters))
    pairs = _pair_table(parts, vocabulary)
    return Outcome(facts=write_part(work, "word_pairs", key, pairs, sorted_by="first"))


def find_collocations(
    stages: Stages, corpus: Corpus, vocabulary: StoredTable, settings: PhraseSettings
) -> list[StoredTable]:
    """Returns `brown_clusters` and `word_pairs`."""

    def steps(work: str) -> list[Step]:
        shared: dict[str, Any] = {"work": work, "stored": vocabulary, "settings": settings}
        count = partial(count_collocations, corpus=corpus, **shared)
        return [
            Step("Counting word pairs", count, len(stages.tasks)),
            Step("Clustering words", partial(write_collocations, **shared), 2),
        ]

    return stages.build(
        ["brown_clusters", "word_pairs"],
        steps,
        sources=[vocabulary],
        settings=settings.named("brown_clusters", "brown_min_count"),
    )


def read_pair_counts(pairs: StoredTable, vocabulary: Vocabulary) -> dict[str, sparse.csr_array]:
    """`word_pairs` as a matrix over ranks for each of `PAIR_KINDS`."""
    names = {"first": vocabulary.words, "second": vocabulary.words, "type": pa.array(PAIR_KINDS)}
    table = pairs.read(dictionaries=list(names))
    rows, columns, kinds = (
        np.concatenate(
            [np.zeros(0, np.int32)]
            + [index_in(c.dictionary, known).take(c.indices) for c in table[name].chunks]
        )
        for name, known in names.items()
    )
    counts, size = table["count"].to_numpy(), len(vocabulary.words)
    return {
        kind: sparse.csr_array((counts[at], (rows[at], columns[at])), shape=(size, size))
        for code, kind in enumerate(PAIR_KINDS)
        for at in [kinds == code]
    }
