"""Interpreting compounds with a model that reads the corpus's tables."""

import logging

import numpy as np
import pyarrow as pa

from compoundry.api.searching import search_missing
from compoundry.classify.evidence import Evidence, needs
from compoundry.classify.features.sources import Pairs
from compoundry.classify.models.explanations import SIMILAR, most_similar, telling_contexts
from compoundry.classify.models.kernel_model import KernelModel
from compoundry.formats.errors import CompoundryError

log = logging.getLogger("compoundry")


def kernel_answers(
    model: KernelModel, evidence: Evidence, listed: pa.Table, *, explain: bool
) -> pa.Table:
    """The columns that `interpret` adds to the modifiers and heads `listed`."""
    numbers: dict[tuple[str, str], int] = {}
    rows = zip(listed["modifier"].to_pylist(), listed["head"].to_pylist(), strict=True)
    order = np.array([numbers.setdefault(pair, len(numbers)) for pair in rows], int)
    # An empty list still gets its columns, from a compound that is then left out.
    pairs = list(numbers) or model.pairs[:1]
    if "contexts" in needs(model.kernel):
        search_missing(evidence, [*model.pairs, *pairs])
    known, answerable = model.support(evidence, pairs)
    decisions: list[np.ndarray] = []
    similar = []
    for gram in model.similarities(evidence, pairs):
        done = sum(map(len, decisions))
        decisions.append(model.svm.decisions(gram))
        if explain:
            similar.append(most_similar(model, gram * answerable[done : done + len(gram), None]))
    columns = model.labelling.answers(np.concatenate(decisions), known, answerable)
    if explain:
        columns["similar"] = pa.chunked_array(similar, SIMILAR)
        columns["contexts"] = _contexts(evidence, pairs)
    return pa.table(columns).take(order)


def _contexts(evidence: Evidence, pairs: Pairs) -> pa.Array:
    """A lexical model can still be explained where the corpus itself was not kept."""
    try:
        search_missing(evidence, pairs)
    except CompoundryError as error:
        log.warning("Cannot show contexts. %s", error)
        return pa.nulls(len(pairs), pa.list_(pa.string()))
    return telling_contexts(evidence.context_rows(pairs), pairs)
