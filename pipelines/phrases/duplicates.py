"""The job that writes `duplicates`: every sentence that repeats an earlier one in the corpus."""

from functools import partial
from typing import Any

import numba
import numpy as np
import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.counting import (
    MAX_BUCKETS,
    bucket_count,
    dictionary,
    distinct_words,
    gather,
    spill,
    string_hashes,
)
from compoundry.pipelines.jobs import Outcome, Step
from compoundry.pipelines.phrases.stages import Stages, write_part
from compoundry.pipelines.tokens import Tokens

SHARDS = 8 * MAX_BUCKETS


@numba.njit(cache=True, nogil=True)
def _sentence_hashes(ids: np.ndarray, word_hashes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(bounds) - 1, np.uint64)
    for sentence in range(len(hashes)):
        state = np.uint64(0)
        for token in range(bounds[sentence], bounds[sentence + 1]):
            state = (state + word_hashes[ids[token]]) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(29)
        hashes[sentence] = state
    return hashes


def hash_sentences(key: str, values: list[Any], *, work: str, buckets: int) -> Outcome:
    """In: token files. Out: for each bucket, its share of their sentences' hashes."""
    shards = pa.array([str(shard) for shard in range(SHARDS)])
    tables = []
    for file in values[0]:
        tokens = Tokens.read(file, ["position", "form"])
        forms, bounds = tokens.lowercase("form"), tokens.sentence_bounds()
        hashes = _sentence_hashes(forms.ids, string_hashes(forms.values), bounds)
        columns = {
            "shard": dictionary(hashes % np.uint64(SHARDS), shards),
            "hash": hashes,
            "file": dictionary(np.zeros(len(hashes)), pa.array([storage.name_of(file)])),
            "row": bounds[:-1],
        }
        tables.append(pa.table(columns))
    location = storage.join(work, "hashes", key)
    return Outcome(spill(location, {"hashes": pa.concat_tables(tables)}, buckets))


def list_repeats(bucket: str, parts: list[Any], *, work: str) -> Outcome:
    """In: the hashes of one bucket. Writes the `file` and first `row` of each repeat."""
    # The messages are in task order, so the sentences are in corpus order.
    sentences = gather(parts, "hashes")
    repeated = np.ones(sentences.num_rows, bool)
    repeated[np.unique(sentences["hash"].to_numpy(), return_index=True)[1]] = False
    files = distinct_words(sentences["file"])
    repeats = {
        "file": dictionary(files.ids[repeated], files.values),
        "row": sentences["row"].to_numpy()[repeated],
    }
    return Outcome(
        facts=write_part(work, "duplicates", bucket, pa.table(repeats), sorted_by="file")
    )


def find_duplicates(stages: Stages, tokens: StoredTable) -> StoredTable:
    buckets = bucket_count(tokens.record.rows // 10)  # a sentence has over ten tokens

    def steps(work: str) -> list[Step]:
        hashing = partial(hash_sentences, work=work, buckets=buckets)
        return [
            Step("Hashing sentences", hashing, len(stages.tasks)),
            Step("Finding repeats", partial(list_repeats, work=work), buckets),
        ]

    return stages.build(["duplicates"], steps, sources=[tokens], settings={})[0]
