"""Feature tables from the token table."""

import logging
import os
from collections.abc import Sequence

from compoundry.formats.compounds import read_compounds
from compoundry.formats.storage import Location
from compoundry.formats.tables import open_table
from compoundry.formats.workspace import open_workspace
from compoundry.pipelines.extract_contexts import extract_contexts
from compoundry.pipelines.extract_counts import CountSettings, extract_counts
from compoundry.pipelines.relations.features import MIN_CONTEXT_LENGTH
from compoundry.pipelines.runner import Runner

logger = logging.getLogger("compoundry")


def extract(
    directory: Location,
    *,
    compounds: Location | Sequence[Location] = (),
    max_gap: int | None = None,
    window: int | None = None,
    any_tag: bool | None = None,
    min_context_length: int = MIN_CONTEXT_LENGTH,
    beam_args: Sequence[str] = (),
    progress: bool = False,
) -> dict[str, int]:
    """Write `coordination`, `grs` and `nouns`, and add the listed compounds to `contexts`.

    `max_gap`, `window` and `any_tag` shape the context strings. Left out, they stay as the table
    has them, or else are 10, 5 and False. Returns the rows of each table, and the `pairs` searched.
    """
    files = [compounds] if isinstance(compounds, str | os.PathLike) else compounds
    pairs = [pair for file in files for pair in read_compounds(file).pairs]
    options = {"max_gap": max_gap, "window": window, "any_tag": any_tag}
    changes = {name: value for name, value in options.items() if value is not None}
    runner = Runner(beam_args, progress)
    open_table(directory, "tokens")  # a mistyped folder is not created
    with open_workspace(directory) as workspace:
        tokens = open_table(workspace.directory, "tokens")
        settings = CountSettings(tokens.record.settings["lang"], min_context_length)
        tables = extract_counts(workspace, tokens, runner, settings)
        contexts = extract_contexts(workspace, tokens, runner, pairs, changes)
    rows = {name: table.record.rows for name, table in tables.items()}
    if not rows["grs"]:
        logger.warning(
            "`grs` and `coordination` are empty: they need parsed sentences, ingested without "
            "--no-parse or --only-pairs. This corpus can still give context strings."
        )
    if contexts:
        rows |= {"contexts": contexts.record.rows, "pairs": len(contexts.record.details["pairs"])}
    return rows
