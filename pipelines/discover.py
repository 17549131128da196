"""The job that writes `compounds`."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import fingerprint
from compoundry.formats.parquet import write_parquet
from compoundry.formats.tables import StoredTable
from compoundry.formats.workspace import Workspace
from compoundry.pipelines.association import log_likelihood_ratio, pointwise_mutual_information
from compoundry.pipelines.compound_finder import FINDER_COLUMNS, compound_counts
from compoundry.pipelines.counting import bucket_count, distinct_words, gather, spill
from compoundry.pipelines.jobs import Job, Outcome, Step
from compoundry.pipelines.runner import Runner
from compoundry.pipelines.scans import first_rows, token_tasks
from compoundry.pipelines.tokens import Tokens

# Compounds are some thirty times rarer than relations, but carry a sentence each.
RELATION_BUCKETS_PER_BUCKET = 8
RANKING = [("count", "descending"), ("modifier", "ascending"), ("head", "ascending")]


def _totals(counts: pa.Table, *keys: str) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the summed count of the rows with its keys; and the first row of each key."""
    ids = np.zeros(counts.num_rows, np.int64)
    for key in keys:
        words = distinct_words(counts[key])
        ids = ids * len(words.values) + words.ids
    _, firsts, groups = np.unique(ids, return_index=True, return_inverse=True)
    return np.bincount(groups, counts["count"].to_numpy()).astype(np.int64)[groups], firsts


def _combined(counts: pa.Table) -> pa.Table:
    """One row for each compound, with its earliest example."""
    counts = counts.sort_by("row")
    totals, firsts = _totals(counts, "modifier", "head")
    return counts.drop_columns("count").append_column("count", pa.array(totals)).take(firsts)


def find_task(key: str, values: list[Any], *, work: str, buckets: int) -> Outcome:
    """In: token files with their first rows. Out: spans of a spill, by modifier."""
    counts = [
        compound_counts(Tokens.read(file, FINDER_COLUMNS), first_row=first_row)
        for file, first_row in values[0]
    ]
    location = storage.join(work, "by-modifier", key)
    return Outcome(spill(location, {"pairs": _combined(pa.concat_tables(counts))}, buckets))


def sum_modifiers(bucket: str, parts: list[Any], *, work: str, buckets: int) -> Outcome:
    """Out: spans of a spill, by head, each with this bucket's share of the grand total."""
    pairs = _combined(gather(parts, "pairs"))
    pairs = pairs.append_column("modifier_count", pa.array(_totals(pairs, "modifier")[0]))
    pairs = pairs.select(["head", *(name for name in pairs.column_names if name != "head")])
    total = int(pairs["count"].to_numpy().sum())
    messages = spill(storage.join(work, "by-head", bucket), {"pairs": pairs}, buckets)
    return Outcome([(key, [part, total]) for key, part in messages], {"occurrences": total})


def _part(work: str, bucket: str) -> str:
    return storage.join(work, "compounds", f"{bucket}.parquet")


def score_bucket(bucket: str, values: list[Any], *, work: str, min_count: int) -> Outcome:
    """Writes one file of the table."""
    pairs = gather([part for part, _ in values], "pairs")
    counts = pairs["count"].to_numpy()
    margins = pairs["modifier_count"].to_numpy(), _totals(pairs, "head")[0]
    total = sum(share for _, share in values)
    table = pa.table(
        {
            **{name: pairs[name] for name in ["modifier", "head", "count"]},
            "log_likelihood": log_likelihood_ratio(counts, *margins, total),
            "pmi": pointwise_mutual_information(counts, *margins, total),
            **{name: pairs[name] for name in ["form", "example", "document", "sentence"]},
        }
    )
    table = table.filter(counts >= min_count).sort_by(RANKING)
    write_parquet(_part(work, bucket), table)
    return Outcome(facts={"rows": table.num_rows})


def discover_compounds(
    workspace: Workspace, tokens: StoredTable, runner: Runner, *, min_count: int
) -> StoredTable:
    version = fingerprint("compounds", tokens.record.fingerprint, min_count)
    if table := workspace.current("compounds", version):
        return table
    starts = first_rows(tokens)
    tasks = [(key, [(file, starts[file]) for file in files]) for key, files in token_tasks(tokens)]
    if not tasks or not tokens.record.rows:
        raise CompoundryError(
            f"{tokens.directory} holds only the sentences that --only-pairs kept. "
            "Ingest the corpus without it to discover compounds."
        )
    buckets = bucket_count(tokens.record.rows // RELATION_BUCKETS_PER_BUCKET)
    with workspace.work("discover", version) as work:
        steps = [
            Step("Finding compounds", partial(find_task, work=work, buckets=buckets), len(tasks)),
            Step("Summing counts", partial(sum_modifiers, work=work, buckets=buckets), buckets),
            Step("Scoring", partial(score_bucket, work=work, min_count=min_count), buckets),
        ]
        _, sums, parts = runner.run(Job("discover", work, tasks, steps))
        return workspace.publish(
            "compounds",
            [_part(work, bucket) for bucket in parts],
            fingerprint=version,
            command="discover",
            rows=sum(part["rows"] for part in parts.values()),
            settings={"min_count": min_count},
            sources=[tokens],
            details={"occurrences": sum(bucket["occurrences"] for bucket in sums.values())},
        )
