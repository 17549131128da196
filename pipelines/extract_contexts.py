"""The job that writes `contexts`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.lexicon import Lexicon
from compoundry.formats.manifest import fingerprint, read_manifest
from compoundry.formats.parquet import write_parquet
from compoundry.formats.tables import StoredTable, find_table
from compoundry.formats.workspace import Workspace
from compoundry.pipelines.contexts import (
    CONTEXT_COLUMNS,
    ContextSettings,
    Pair,
    PairSearch,
    context_strings,
    distinct_contexts,
    first_occurrences,
    require_screened,
    unscreened_pairs,
)
from compoundry.pipelines.counting import gather, spill
from compoundry.pipelines.jobs import Job, Outcome, Step
from compoundry.pipelines.runner import Runner
from compoundry.pipelines.scans import first_rows, token_tasks
from compoundry.pipelines.tokens import Tokens

# Strings grow with both the corpus and the list. This gives a bucket some hundreds of thousands.
PAIR_TOKENS_PER_BUCKET = 2e11
MAX_BUCKETS = 512


@lru_cache(maxsize=1)
def _load_search(location: str) -> PairSearch:
    """A long list travels as a file, since runners limit the size of a job's graph."""
    stored = json.loads(storage.read_bytes(location))
    return PairSearch(stored["pairs"], stored["keys"], ContextSettings(**stored["settings"]))


def search_task(key: str, values: list[Any], *, work: str, buckets: int) -> Outcome:
    """In: token files with their first rows. Out: a span of a spill for each bucket.

    Buckets go by the text, so the strings of a frequent pair are spread over all of them.
    """
    search = _load_search(storage.join(work, "search.json"))
    strings = [
        context_strings(Tokens.read(file, CONTEXT_COLUMNS), search, first_row=first_row)
        for file, first_row in values[0]
    ]
    location = storage.join(work, "spills", key)
    messages = spill(location, {"strings": first_occurrences(pa.concat_tables(strings))}, buckets)
    return Outcome(messages, {"spilled_bytes": storage.stat(location).size})


def _part(work: str, bucket: str) -> str:
    return storage.join(work, "contexts", f"{bucket}.parquet")


def deduplicate_bucket(bucket: str, parts: list[Any], *, work: str) -> Outcome:
    """In: the spans of one bucket. Writes one file of the table."""
    contexts = distinct_contexts(gather(parts, "strings"))
    write_parquet(_part(work, bucket), contexts, sorted_by="modifier")
    return Outcome(facts={"rows": contexts.num_rows})


def extract_contexts(
    workspace: Workspace,
    tokens: StoredTable,
    runner: Runner,
    pairs: Sequence[Pair],
    changes: dict[str, Any],
) -> StoredTable | None:
    """Add `pairs` to those already searched. `changes` replace some of the stored settings."""
    earlier = read_manifest(workspace.directory).get("contexts")
    searched = [(m, h) for m, h in earlier.details["pairs"]] if earlier else []
    wanted = sorted({*pairs, *searched} - set(unscreened_pairs(tokens, searched)))
    settings = ContextSettings(**{**(earlier.settings if earlier else {}), **changes})
    require_screened(tokens, pairs, settings)
    if not wanted:
        return None
    version = fingerprint("contexts", tokens.record.fingerprint, asdict(settings), wanted)
    if table := workspace.current("contexts", version):
        return table
    kept = find_table(workspace.directory, "contexts")
    if kept and kept.record.settings != asdict(settings):
        kept = None
    new = sorted(set(wanted) - set(searched)) if kept else wanted

    lexicon = Lexicon.open(workspace.directory, [word for pair in new for word in pair])
    search = asdict(PairSearch.of(new, lexicon, settings))
    starts = first_rows(tokens)
    tasks = [
        (key, [(file, starts[file]) for file in files])
        for key, files in token_tasks(tokens, screened=True)
    ]
    buckets = min(int(tokens.record.rows * len(new) // PAIR_TOKENS_PER_BUCKET) + 1, MAX_BUCKETS)
    with workspace.work("contexts", fingerprint(version, new)) as work:
        storage.write_bytes(storage.join(work, "search.json"), json.dumps(search).encode())
        steps = [
            Step("Finding contexts", partial(search_task, work=work, buckets=buckets), len(tasks)),
            Step("Removing repeats", partial(deduplicate_bucket, work=work), buckets),
        ]
        spilled, parts = runner.run(Job("contexts", work, tasks, steps))
        return workspace.publish(
            "contexts",
            [*(kept.files if kept else []), *(_part(work, bucket) for bucket in parts)],
            fingerprint=version,
            command="extract",
            rows=sum(part["rows"] for part in parts.values()) + (kept.record.rows if kept else 0),
            settings=asdict(settings),
            sources=[tokens],
            details={
                "pairs": wanted,
                "unusual_settings": dict(
                    sorted(asdict(settings).items() - asdict(ContextSettings()).items())
                ),
                "spilled_bytes": sum(task["spilled_bytes"] for task in spilled.values()),
            },
        )
