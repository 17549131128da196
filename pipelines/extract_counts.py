"""The job that writes `grs`, `coordination` and `nouns`."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats import storage
from compoundry.formats.manifest import fingerprint
from compoundry.formats.parquet import decoded, write_parquet
from compoundry.formats.tables import StoredTable
from compoundry.formats.workspace import Workspace
from compoundry.pipelines.counting import bucket_count, dictionary, merge, spill, sum_counts
from compoundry.pipelines.jobs import Job, Outcome, Step
from compoundry.pipelines.relations.features import COORDINATION, MIN_CONTEXT_LENGTH, gr_instances
from compoundry.pipelines.relations.graph import GRAPH_COLUMNS
from compoundry.pipelines.runner import Runner
from compoundry.pipelines.scans import NOUN, token_tasks, word_classes
from compoundry.pipelines.tokens import Tokens

TABLES = ["grs", "coordination", "nouns"]


@dataclass(frozen=True)
class CountSettings:
    lang: str = "en"
    min_context_length: int = MIN_CONTEXT_LENGTH


def noun_instances(tokens: Tokens) -> pa.Table:
    """The `form` and `lemma` of each noun."""
    rows = np.flatnonzero(word_classes(tokens.words("pos")) == NOUN)
    columns = {name: tokens.lowercase(name) for name in ["form", "lemma"]}
    return pa.table({name: dictionary(w.ids.take(rows), w.values) for name, w in columns.items()})


def count_task(
    key: str, values: list[Any], *, work: str, buckets: int, settings: CountSettings
) -> Outcome:
    """In: token files, and whether each was screened. Out: a span of a spill for each bucket."""
    grs, nouns = [], []
    for file, screened in values[0]:
        tokens = Tokens.read(file, ["form", *GRAPH_COLUMNS])
        instances = gr_instances(tokens, **asdict(settings))
        # Screened sentences would skew the counts, but they still show each form's lemma.
        grs.append(instances.slice(0, 0) if screened else instances)
        nouns.append(noun_instances(tokens))
    counts = {
        name: sum_counts(pa.concat_tables(instances), sort=False)
        for name, instances in [("grs", grs), ("nouns", nouns)]
    }
    location = storage.join(work, "spills", key)
    messages = spill(location, counts, buckets)
    return Outcome(messages, {"spilled_bytes": storage.stat(location).size})


def _part(work: str, table: str, bucket: str) -> str:
    return storage.join(work, table, f"{bucket}.parquet")


def sum_bucket(bucket: str, parts: list[Any], *, work: str) -> Outcome:
    """In: the spans of one bucket. Writes one file of each table."""
    grs = decoded(merge(parts, "grs"))
    tables = {
        "grs": grs,
        "coordination": grs.filter(pc.equal(grs["relation"], COORDINATION)).drop_columns(
            "relation"
        ),
        "nouns": merge(parts, "nouns"),
    }
    for name, table in tables.items():
        write_parquet(_part(work, name, bucket), table, sorted_by=table.column_names[0])
    return Outcome(facts={name: table.num_rows for name, table in tables.items()})


def extract_counts(
    workspace: Workspace, tokens: StoredTable, runner: Runner, settings: CountSettings
) -> dict[str, StoredTable]:
    version = fingerprint("counts", tokens.record.fingerprint, asdict(settings))
    current = {name: table for name in TABLES if (table := workspace.current(name, version))}
    if len(current) == len(TABLES):
        return current
    screened = dict(zip(tokens.files, tokens.record.details["screened"], strict=True))
    tasks = [
        (key, [(file, screened[file]) for file in files])
        for key, files in token_tasks(tokens, screened=True)
    ]
    buckets = bucket_count(tokens.record.rows)
    with workspace.work("counts", version) as work:
        count = partial(count_task, work=work, buckets=buckets, settings=settings)
        steps = [
            Step("Counting relations", count, len(tasks)),
            Step("Summing counts", partial(sum_bucket, work=work), buckets),
        ]
        spilled, rows = runner.run(Job("extract", work, tasks, steps))
        return {
            name: workspace.publish(
                name,
                [_part(work, name, bucket) for bucket in rows],
                fingerprint=version,
                command="extract",
                rows=sum(facts[name] for facts in rows.values()),
                settings=asdict(settings),
                sources=[tokens],
                details={"spilled_bytes": sum(task["spilled_bytes"] for task in spilled.values())},
            )
            for name in TABLES
        }
