"""The `rejects` table: the bad sentences and records that were left out, and where they are."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.readers.base import Reject

NOT_UTF8 = "not UTF-8"
REJECT_SCHEMA = pa.schema(
    [
        ("file", pa.string()),
        ("line", pa.int64()),  # null for what the parser refused
        ("reason", pa.string()),
        ("excerpt", pa.string()),
    ]
)


def reject_table(location: str, rejects: Sequence[Reject]) -> pa.Table:
    reasons, lines, excerpts = zip(*rejects, strict=True)
    columns = [[location] * len(rejects), [line or None for line in lines], reasons, excerpts]
    return pa.table(columns, schema=REJECT_SCHEMA)


def shifted(rejects: pa.Table, lines_before: int) -> pa.Table:
    """With lines counted from the start of the file, rather than of the piece."""
    return rejects.set_column(1, "line", pc.add(rejects["line"], lines_before))


def describe_counts(counts: Counter[str] | dict[str, int]) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in Counter(counts).most_common())


def describe_first(rejects: pa.Table) -> str:
    file, line, reason, excerpt = rejects.slice(0, 1).to_pylist()[0].values()
    place = f"{file}, line {line}" if line else file
    return f"{place} ({reason}): {excerpt[:80]!r}"
