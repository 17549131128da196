"""From rewritten arcs to the features of nouns."""

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.counting import compact, dictionary
from compoundry.pipelines.relations.arcs import Relation, rewrite
from compoundry.pipelines.relations.graph import graph_of
from compoundry.pipelines.scans import (
    ADVERB,
    LETTERS,
    NOUN,
    OTHER,
    is_among,
    stop_words,
)
from compoundry.pipelines.tokens import Tokens

COORDINATION = "n:and:n"
MIN_CONTEXT_LENGTH = 3
WEAK_VERBS = frozenset(["be", "have", "sein", "haben"])
# UD splits these into a preposition and an article. Other corpora leave them whole.
CONTRACTIONS = {
    **{"am": "an", "ans": "an", "aufs": "auf", "beim": "bei", "fürs": "für", "im": "in"},
    **{"ins": "in", "ums": "um", "vom": "von", "zum": "zu", "zur": "zu"},
}


def gr_instances(
    tokens: Tokens, *, lang: str = "en", min_context_length: int = MIN_CONTEXT_LENGTH
) -> pa.Table:
    """One row (`word`, `relation`, `context`) for each instance. Needs `graph.GRAPH_COLUMNS`."""
    lemmas = tokens.lowercase("lemma")
    informative = pc.utf8_length(lemmas.values).to_numpy() >= min_context_length
    informative &= ~is_among(lemmas.values, stop_words(lang) | WEAK_VERBS)
    graph, pos = graph_of(tokens), tokens.words("pos")
    classes = np.where(is_among(pos.values, ["AUX"]).take(pos.ids), OTHER, graph.classes)
    words, codes, contexts = _instances(*rewrite(graph), lemmas.ids, classes, informative)
    relations, used = compact(codes, (Relation.PREP + len(lemmas.values)) * 8)
    names = pa.array([_relation_name(code, lemmas.values) for code in used.tolist()], pa.string())
    return pa.table(
        {
            "word": dictionary(words, lemmas.values),
            "relation": dictionary(relations, names),
            "context": dictionary(contexts, lemmas.values),
        }
    )


def _relation_name(code: int, lemmas: pa.StringArray) -> str:
    relation, context_class, inverse = code >> 3, code >> 1 & 3, code & 1
    if relation >= Relation.PREP:
        preposition = lemmas[relation - Relation.PREP].as_py()
        name = f"prep_{CONTRACTIONS.get(preposition, preposition)}"
    else:
        name = Relation(relation).name.lower()
    return f"{LETTERS[context_class]}:{name}{'-1' * inverse}:n"


@numba.njit(cache=True, nogil=True)
def _instances(
    heads: np.ndarray,
    dependents: np.ndarray,
    relations: np.ndarray,
    prepositions: np.ndarray,
    lemmas: np.ndarray,
    classes: np.ndarray,
    informative: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A code packs the relation (or the preposition), the context's class and the direction."""
    capacity = 2 * len(heads) + 1
    words, contexts = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    codes = np.empty(capacity, np.int32)
    count = 0
    for arc in range(len(heads)):
        relation = relations[arc]
        directed = relation != Relation.AND.value
        if relation == Relation.PREP.value:
            relation += lemmas[prepositions[arc]]
        word, context = dependents[arc], heads[arc]
        for inverse in range(2):
            words[count], contexts[count] = lemmas[word], lemmas[context]
            codes[count] = relation << 3 | classes[context] << 1 | inverse & directed
            is_content = (classes[context] <= ADVERB) & informative[lemmas[context]]
            count += (classes[word] == NOUN) & is_content
            word, context = context, word
    return words[:count], codes[:count], contexts[:count]
