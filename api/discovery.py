"""The compounds of a corpus."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.parquet import read_parquet
from compoundry.formats.tables import open_table
from compoundry.formats.workspace import open_workspace
from compoundry.pipelines.discover import RANKING, discover_compounds
from compoundry.pipelines.runner import Runner


@dataclass(frozen=True)
class Discovery:
    table: str  # its location, which `interpret` and `compositionality` accept
    compounds: int
    most_frequent: list[dict[str, Any]]


def discover(
    directory: storage.Location,
    *,
    min_count: int = 1,
    top: int = 20,
    beam_args: Sequence[str] = (),
    progress: bool = False,
) -> Discovery:
    """Write the `compounds` table: the two-noun compounds seen `min_count` times or more."""
    runner = Runner(beam_args, progress)
    # Opened before the lock is taken, so that a mistyped folder is not created.
    if open_table(directory, "tokens").record.settings["lang"] != "en":
        logging.getLogger("compoundry").warning(
            "German writes its compounds as one word, and those are not found. "
            "Most of these pairs will be measures and titles."
        )
    with open_workspace(directory) as workspace:
        tokens = open_table(workspace.directory, "tokens")
        table = discover_compounds(workspace, tokens, runner, min_count=min_count)
    # `take` copies, which lets each file go before the next is read.
    leaders = [
        rows.take(pa.array(range(min(top, rows.num_rows)), pa.int64()))
        for rows in map(read_parquet, table.files)
    ]
    return Discovery(
        table=storage.join(table.directory, table.name),
        compounds=table.record.rows,
        most_frequent=pa.concat_tables(leaders).sort_by(RANKING).slice(0, top).to_pylist(),
    )
