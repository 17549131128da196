"""The job that adds phrases to `phrase_features` and `phrase_vectors`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from compoundry.formats import storage
from compoundry.formats.parquet import read_parquet, write_parquet
from compoundry.formats.phrase_types import Phrase
from compoundry.formats.tables import StoredTable, find_table
from compoundry.pipelines.jobs import Outcome, Step
from compoundry.pipelines.phrases import count_features, vector_features
from compoundry.pipelines.phrases.collocations import read_pair_counts
from compoundry.pipelines.phrases.corpus_tables import CorpusTables
from compoundry.pipelines.phrases.dictionaries import Dictionaries
from compoundry.pipelines.phrases.listed_words import Reading, WordForms, read_listed
from compoundry.pipelines.phrases.plan import Plan, make_plan
from compoundry.pipelines.phrases.scan import Scanner
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.spaces import Space, vector_column
from compoundry.pipelines.phrases.stages import Stages, write_part
from compoundry.pipelines.phrases.vocabulary import Vocabulary
from compoundry.pipelines.phrases.windows import read_matrices, sum_groups, write_matrices

FEATURES, VECTORS = "phrase_features", "phrase_vectors"
FEATURES_VERSION = 1  # raised when a feature changes, so that old rows are not added to
KEY = list(Phrase._fields)
# A longer list takes several scans. Each is published, so memory is bounded and a rerun resumes.
PHRASES_PER_SCAN = 20_000


def count_phrases(
    key: str, values: list[Any], *, work: str, tables: CorpusTables, settings: PhraseSettings
) -> Outcome:
    """In: token files. Out: their counts for the plan in `work`."""
    plan = Plan.read(storage.join(work, "plan"))
    scanner = Scanner(plan, Vocabulary.read(tables.vocabulary), settings)
    counts = sum_groups(map(scanner.scan, tables.corpus.texts(values[0], scanner.columns)))
    return Outcome([("all", write_matrices(storage.join(work, "counts", key), counts))])


def _measure(
    plan: Plan, counts: dict[str, sparse.csr_array], tables: CorpusTables, settings: PhraseSettings
) -> tuple[count_features.Features, np.ndarray]:
    """The features from the corpus, and the phrases' COALS vectors."""
    vocabulary = Vocabulary.read(tables.vocabulary)
    pairs = read_pair_counts(tables.word_pairs, vocabulary)
    coals = Space.read(tables.coals_vectors, tables.coals_columns)
    topic = Space.read(tables.topic_vectors, tables.topic_columns)
    in_coals, in_topic = (vector_features.project_phrases(plan, counts, s) for s in (coals, topic))
    queries, tallies = counts["queries"].toarray(), counts["phrases"].toarray()

    features = count_features.frequency_features(plan, queries, tallies, vocabulary.total, settings)
    features |= vector_features.endocentricity(in_coals)
    features |= vector_features.topic_features(plan, in_topic, topic, vocabulary)
    features |= count_features.brown_features(
        plan, features["g2"], tables.brown_clusters.read(), pairs, vocabulary, settings
    )
    if tables.corpus.lang == "en":
        features |= count_features.hyphen_features(plan, queries, settings)
    if "synonyms" in plan.resources:
        features |= count_features.paraphrase_features(plan, queries, settings)
    return features, in_coals.whole


def write_features(
    key: str, parts: list[Any], *, work: str, tables: CorpusTables, settings: PhraseSettings
) -> Outcome:
    """In: each task's counts. Writes one file of each table."""
    plan = Plan.read(storage.join(work, "plan"))
    features, vectors = _measure(plan, sum_groups(map(read_matrices, parts)), tables, settings)
    listed = read_parquet(storage.join(work, "listed"))
    keys = {name: listed[name] for name in KEY}
    seen = features["frequency"] > 0
    columns = keys | {"seen": seen} | _columns(features)
    columns |= {name: listed[name] for name in listed.column_names if name not in KEY}
    with_vectors = pa.table(keys | {"vector": vector_column(vectors)}).filter(seen)
    return Outcome(
        facts=write_part(work, FEATURES, key, pa.table(columns))
        | write_part(work, VECTORS, key, with_vectors)
    )


def _columns(features: count_features.Features) -> dict[str, pa.Array]:
    return {name: pa.array(values, mask=np.isnan(values)) for name, values in features.items()}


def _key_table(phrases: Sequence[Phrase]) -> pa.Table:
    return pa.table(dict(zip(KEY, zip(*phrases, strict=True), strict=True)))


def _keys(table: pa.Table) -> list[Phrase]:
    return list(map(Phrase, *(table[name].to_pylist() for name in KEY)))


class FeatureTable:
    """The features of every phrase that was listed since the corpus or a setting changed."""

    def __init__(
        self,
        stages: Stages,
        tables: CorpusTables,
        dictionaries: Dictionaries,
        settings: PhraseSettings,
    ) -> None:
        self.stages, self.tables = stages, tables
        self.dictionaries, self.settings = dictionaries, settings
        self.recorded = {"version": FEATURES_VERSION} | vars(settings) | dictionaries.identity

    def rows_for(self, phrases: Sequence[Phrase]) -> pa.Table:
        """A row for each of `phrases`, in order. Only new phrases are searched for."""
        words = {word for phrase in phrases for word in phrase[:2]}
        forms = WordForms(self.tables.word_forms, words, self.tables.corpus.lang)
        readings = read_listed(phrases, forms, self.tables.word_pairs)
        stored = self._stored()
        known = set(_keys(stored[FEATURES].read(KEY))) if stored else set()
        new = list({r.phrase: r for r in readings if r.phrase not in known}.values())
        for start in range(0, len(new), PHRASES_PER_SCAN):
            stored = self._add(new[start : start + PHRASES_PER_SCAN], forms, stored)
        table = stored[FEATURES].read()
        places = {phrase: row for row, phrase in enumerate(_keys(table))}
        return table.take([places[reading.phrase] for reading in readings])

    def _stored(self) -> dict[str, StoredTable]:
        """Both tables, if they can be added to."""
        directory = self.stages.workspace.directory
        found = [table for name in (FEATURES, VECTORS) if (table := find_table(directory, name))]
        versions = [table.record.fingerprint for table in found]
        if len(found) < 2 or versions[0] != versions[1]:
            return {}
        is_current = found[0].record.settings == self.recorded
        return {table.name: table for table in found} if is_current else {}

    def _add(
        self, readings: Sequence[Reading], forms: WordForms, stored: dict[str, StoredTable]
    ) -> dict[str, StoredTable]:
        phrases = [reading.phrase for reading in readings]

        def steps(work: str) -> list[Step]:
            # Dictionaries are files on this machine, which a cluster's workers may not have.
            listed = _key_table(phrases)
            for name, column in _columns(self.dictionaries.features(readings, forms)).items():
                listed = listed.append_column(name, column)
            write_parquet(storage.join(work, "listed"), listed)
            make_plan(readings, forms, self.dictionaries).write(storage.join(work, "plan"))
            shared: dict[str, Any] = {
                "work": work,
                "tables": self.tables,
                "settings": self.settings,
            }
            return [
                Step("Finding phrases", partial(count_phrases, **shared), len(self.stages.tasks)),
                Step("Measuring phrases", partial(write_features, **shared), 1),
            ]

        built = self.stages.build(
            [FEATURES, VECTORS],
            steps,
            sources=[self.tables.coals_columns, self.tables.topic_columns, self.tables.word_pairs],
            settings=self.recorded,
            inputs=phrases,
            extends=stored,
        )
        return {table.name: table for table in built}
