"""Finding, on the spot, the contexts of pairs that `extract` has not searched for."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from compoundry.formats.lexicon import Lexicon
from compoundry.formats.tables import find_table, open_table

if TYPE_CHECKING:
    from compoundry.classify.evidence import Evidence

log = logging.getLogger("compoundry")


def search_corpus(directory: str, pairs: Sequence[tuple[str, str]], lexicon: Lexicon) -> pa.Table:
    """The rows that `extract` would add to `contexts`. Nothing is written."""
    # Importing the search's compiled code would double the time of a stored look-up.
    from compoundry.pipelines.contexts import ContextSettings, find_contexts

    tokens, stored = open_table(directory, "tokens"), find_table(directory, "contexts")
    settings = ContextSettings(**stored.record.settings) if stored else None
    return find_contexts(tokens, pairs, lexicon, settings)


def search_missing(evidence: "Evidence", pairs: Sequence[tuple[str, str]]) -> None:
    """Give `evidence` the contexts of all of `pairs`."""
    if not (missing := evidence.unsearched(pairs)):
        return
    directory = evidence.contexts_directory
    lexicon = Lexicon.open(directory, (word for pair in missing for word in pair))
    log.info(
        "Searching the corpus for %s new pair%s.", f"{len(missing):,}", "s" * (len(missing) > 1)
    )
    evidence.add_contexts(missing, search_corpus(directory, missing, lexicon))
