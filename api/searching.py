"""Finding, on the spot, the contexts of pairs that `extract` has not searched for."""

import logging

from compoundry.classify.evidence import Evidence
from compoundry.classify.features.sources import Pairs
from compoundry.formats.lexicon import Lexicon
from compoundry.formats.tables import find_table, open_table

log = logging.getLogger("compoundry")


def search_missing(evidence: Evidence, pairs: Pairs) -> None:
    """Give `evidence` the contexts of all of `pairs`. Nothing is written."""
    if not (missing := evidence.unsearched(pairs)):
        return
    from compoundry.pipelines.contexts import ContextSettings, find_contexts

    directory = evidence.contexts_directory
    tokens, stored = open_table(directory, "tokens"), find_table(directory, "contexts")
    settings = ContextSettings(**stored.record.settings) if stored else None
    lexicon = Lexicon.open(directory, (word for pair in missing for word in pair))
    log.info(
        "Searching the corpus for %s new pair%s.", f"{len(missing):,}", "s" * (len(missing) > 1)
    )
    evidence.add_contexts(missing, find_contexts(tokens, missing, lexicon, settings))
