"""The job that writes `word_forms`, and from it `vocabulary`: the most frequent lemmas, ranked."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.parquet import read_parquet, write_parquet
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.counting import bucket_count, dictionary, merge, spill, sum_counts
from compoundry.pipelines.jobs import Outcome, Step
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.stages import Stages, write_part
from compoundry.pipelines.phrases.text import OPEN_CLASSES, Corpus
from compoundry.pipelines.scans import is_among

# A corpus with fewer words than this over the least count keeps its rarer words too.
SMALL_VOCABULARY = 1_000


class Vocabulary(NamedTuple):
    """Lemmas by falling count. A word's rank is its number in every matrix."""

    words: pa.StringArray
    counts: np.ndarray
    open_class: np.ndarray
    total: int  # words in the corpus

    @classmethod
    def read(cls, stored: StoredTable) -> "Vocabulary":
        table = stored.read()
        return cls(
            table["word"].combine_chunks(),
            table["count"].to_numpy(),
            table["open_class"].to_numpy(),
            stored.record.details["words"],
        )

    def places(self, ranks: np.ndarray) -> np.ndarray:
        """By rank, each word's place among `ranks`, or -1. Rank -1 may be looked up too."""
        places = np.full(len(self.words) + 1, -1, np.int32)
        places[ranks] = np.arange(len(ranks))
        return places


def count_forms(key: str, values: list[Any], *, work: str, buckets: int, corpus: Corpus) -> Outcome:
    """In: token files. Out: for each bucket, the counts of its lemmas' forms and tags."""
    tables = []
    for text in corpus.texts(values[0], ["form"]):
        columns = {"lemma": text.lemmas, "form": text.forms, "pos": text.pos}
        instances = pa.table({name: dictionary(*words) for name, words in columns.items()})
        tables.append(sum_counts(instances, sort=False))
    counts = sum_counts(pa.concat_tables(tables), sort=False)
    return Outcome(spill(storage.join(work, "spills", key), {"forms": counts}, buckets))


def _most_frequent(lemmas: pa.Table, size: int) -> pa.Table:
    return lemmas.sort_by([("count", "descending"), ("word", "ascending")]).slice(0, size)


def sum_forms(bucket: str, parts: list[Any], *, work: str, size: int) -> Outcome:
    """In: the counts of one bucket. Out: its most frequent lemmas, and its number of words."""
    forms = merge(parts, "forms")
    lemmas, pos = forms["lemma"].combine_chunks(), forms["pos"].combine_chunks()
    ids, counts = lemmas.indices.to_numpy(), forms["count"].to_numpy()
    is_open = is_among(pos.dictionary, OPEN_CLASSES).take(pos.indices.to_numpy())
    totals, open_totals = (
        np.bincount(ids, weights, len(lemmas.dictionary)).astype(np.int64)
        for weights in (counts, counts * is_open)
    )
    table = {"word": lemmas.dictionary, "count": totals, "open_class": 2 * open_totals > totals}
    location = storage.join(work, "candidates", bucket)
    write_parquet(location, _most_frequent(pa.table(table).filter(totals > 0), size))
    return Outcome(
        [("all", [location, int(counts.sum())])],
        write_part(work, "word_forms", bucket, forms, sorted_by="lemma"),
    )


def rank_words(key: str, parts: list[Any], *, work: str, size: int, min_count: int) -> Outcome:
    """In: each bucket's most frequent lemmas. Writes the vocabulary."""
    words = read_parquet(parts[0][0]).slice(0, 0)
    for location, _ in parts:
        words = _most_frequent(pa.concat_tables([words, read_parquet(location)]), size)
    frequent = np.count_nonzero(words["count"].to_numpy() >= min_count)
    words = words.slice(0, max(frequent, SMALL_VOCABULARY))
    if not words["open_class"].to_numpy().any():
        raise CompoundryError(
            "The corpus has no words tagged as nouns, verbs or adjectives. "
            "Ingest it again with tags, or as raw text to be parsed."
        )
    details = {"words": sum(total for _, total in parts)}
    return Outcome(facts={**write_part(work, "vocabulary", key, words), "details": details})


def count_vocabulary(
    stages: Stages, tokens: StoredTable, corpus: Corpus, settings: PhraseSettings
) -> list[StoredTable]:
    """Returns `vocabulary` and `word_forms`."""
    buckets = bucket_count(tokens.record.rows // 4)  # there are far fewer forms than relations
    size = max(
        settings.vocabulary,
        settings.coals_rows,
        2 * settings.coals_columns,
        settings.topic_rows,
        2 * settings.topic_columns,
    )

    def steps(work: str) -> list[Step]:
        count = partial(count_forms, work=work, buckets=buckets, corpus=corpus)
        rank = partial(rank_words, work=work, size=size, min_count=settings.min_count)
        return [
            Step("Counting words", count, len(stages.tasks)),
            Step("Summing words", partial(sum_forms, work=work, size=size), buckets),
            Step("Ranking words", rank, 1),
        ]

    return stages.build(
        ["vocabulary", "word_forms"],
        steps,
        sources=[corpus.duplicates],
        settings={"vocabulary": size, "min_count": settings.min_count, "lang": corpus.lang},
    )
