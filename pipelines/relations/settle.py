"""Undoing what is peculiar to one scheme, before the rewrites that all of them share.

Each function changes the graph in place.
"""

import numba
import numpy as np

from compoundry.pipelines.relations.graph import GENITIVE, GERMAN_NAME, PARTICIPLE, Graph
from compoundry.pipelines.relations.labels import Role
from compoundry.pipelines.relations.normalize import NONE
from compoundry.pipelines.scans import NOUN, PREPOSITION, VERB


def settle_roles(graph: Graph) -> None:
    """Replace the roles whose meaning depends on the words around them."""
    heads, dependents, roles, classes, cues, _ = graph
    # "Words on healing", "a reason for leaving": a clause, not a participle.
    cues[heads[roles == Role.MARKER.value]] &= ~PARTICIPLE

    attributes = np.flatnonzero(roles == Role.ATTRIBUTE.value)
    if len(attributes):
        above, below = heads[attributes], dependents[attributes]
        apposed = (classes[above] == NOUN) & (classes[below] == NOUN) & (below > above)
        owners = above[cues[below] & GENITIVE != 0]
        roles[attributes] = np.where(apposed, Role.APPOSITION, Role.MODIFIER)
        roles[attributes[np.isin(below, owners)]] = Role.POSSESSOR

    # In "give the cat a fish", RASP and C&C call the cat the direct object.
    second = np.flatnonzero(roles == Role.SECOND_OBJECT.value)
    if len(second):
        roles[(roles == Role.OBJECT.value) & np.isin(heads, heads[second])] = Role.INDIRECT_OBJECT
        roles[second] = Role.OBJECT

    if (cues & GERMAN_NAME).any():
        _settle_german_names(graph)
    parts = np.flatnonzero(roles == Role.NAME_PART.value)
    if len(parts):
        _head_names_last(graph, parts)


def _settle_german_names(graph: Graph) -> None:
    """As TIGER has them: "Chiles Botschaft" is a genitive, and "Herr Mark" an apposition."""
    heads, dependents, roles, _, cues, _ = graph
    is_name = cues[dependents] & GERMAN_NAME != 0
    bare = ~np.isin(dependents, heads[roles == Role.CASE.value])
    roles[is_name & bare & (roles == Role.NOMINAL.value) & (dependents < heads)] = Role.POSSESSOR
    titled = is_name & (cues[heads] & GERMAN_NAME == 0)
    roles[titled & (roles == Role.NAME_PART.value)] = Role.APPOSITION


def _head_names_last(graph: Graph, parts: np.ndarray) -> None:
    """UD heads a name by its first word. Make it a compound, as the other schemes do."""
    heads, dependents, roles, classes, _, _ = graph
    parts = parts[(classes[dependents[parts]] == NOUN) & (dependents[parts] > heads[parts])]
    firsts, others = heads[parts], dependents[parts]
    last = np.arange(len(classes), dtype=np.int32)
    np.maximum.at(last, firsts, others)
    heads[:], dependents[:] = last[heads], last[dependents]
    dependents[parts] = np.where(others == last[firsts], firsts, others)
    roles[parts] = Role.MODIFIER


@numba.njit(cache=True, nogil=True)
def drop_implied_subjects(
    heads: np.ndarray, dependents: np.ndarray, roles: np.ndarray, classes: np.ndarray
) -> None:
    """Drop the subjects that only a graph can give to infinitives and participles.

    A tree has no arc from *sleep* to *cat* in "the cat wants to sleep" or "a cat sleeping here".
    """
    governors = np.full(len(classes), NONE, np.int32)
    times_subject = np.zeros(len(classes), np.int32)
    for edge in range(len(roles)):
        role = roles[edge]
        if role == Role.MODIFIER or role == Role.PREDICATE:
            governors[dependents[edge]] = heads[edge]
        elif role == Role.SUBJECT or role == Role.PASSIVE_SUBJECT:
            times_subject[dependents[edge]] += 1
    for edge in range(len(roles)):
        verb, noun, role = heads[edge], dependents[edge], roles[edge]
        is_subject = role == Role.SUBJECT or role == Role.PASSIVE_SUBJECT
        if is_subject and classes[verb] == VERB and governors[verb] != NONE:
            governor = governors[verb]
            if classes[governor] == PREPOSITION:
                governor = governors[governor]
            if governor == noun or times_subject[noun] > 1:
                roles[edge] = Role.IGNORED.value
