"""The graph rewrites of Ó Séaghdha and Copestake's Figure 1, for every label scheme."""

from enum import IntEnum
from typing import NamedTuple

import numba
import numpy as np

from compoundry.pipelines.relations.graph import MARKS_AGENT, PARTICIPLE, PAST, graph_of
from compoundry.pipelines.relations.labels import Role
from compoundry.pipelines.relations.normalize import (
    NONE,
    demote_auxiliaries,
    demote_prepositions,
    link_conjuncts,
    resolve_relatives,
)
from compoundry.pipelines.scans import ADJECTIVE, CONJUNCTION, NOUN, PUNCTUATION, VERB
from compoundry.pipelines.tokens import Tokens


class Relation(IntEnum):
    """Lower-cased, these are the names in the `grs` table."""

    SUBJ = 0
    OBJ = 1
    IOBJ = 2
    MOD = 3
    POSS = 4
    APPOS = 5
    AND = 6  # once for each pair of nouns, the earlier as head
    PREP = 7


class Arcs(NamedTuple):
    """Tokens are numbered through the file. An arc may join words of any class."""

    heads: np.ndarray
    dependents: np.ndarray
    relations: np.ndarray
    prepositions: np.ndarray  # the token, for Relation.PREP; otherwise -1


def rewritten_arcs(tokens: Tokens) -> Arcs:
    """Needs `graph.GRAPH_COLUMNS`."""
    heads, dependents, roles, classes, cues, is_tree = graph_of(tokens)
    prepositions = demote_prepositions(heads, dependents, roles, classes)
    passive = demote_auxiliaries(heads, dependents, roles, classes, cues, prepositions)
    resolve_relatives(heads, dependents, roles, cues)
    first, following = link_conjuncts(heads, dependents, roles, len(tokens))
    words = (classes, cues, prepositions, passive, first, following)
    capacity = len(tokens)
    while True:
        arcs = np.empty((capacity + 1, 4), np.int32)
        count = _write_arcs(arcs, heads, dependents, roles, *words)
        if count <= capacity:
            break
        capacity = count
    # A graph may already hold the arcs that coordination implies.
    return Arcs(*(arcs[:count] if is_tree else np.unique(arcs[:count], axis=0)).T)


@numba.njit(cache=True, nogil=True, inline="always")
def _add(
    arcs: np.ndarray, count: int, head: int, dependent: int, relation: int, preposition: int
) -> int:
    """Arcs past the end are counted but not kept."""
    row = min(count, len(arcs) - 1)
    arcs[row, 0], arcs[row, 1], arcs[row, 2], arcs[row, 3] = head, dependent, relation, preposition
    return count + (head != dependent)


@numba.njit(cache=True, nogil=True)
def _write_arcs(
    arcs: np.ndarray,
    heads: np.ndarray,
    dependents: np.ndarray,
    roles: np.ndarray,
    classes: np.ndarray,
    cues: np.ndarray,
    prepositions: np.ndarray,
    passive: np.ndarray,
    first: np.ndarray,
    following: np.ndarray,
) -> int:
    subjects = np.full(len(classes), NONE, np.int32)
    has_object = np.zeros(len(classes), np.bool_)
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        if role == Role.SUBJECT or role == Role.PASSIVE_SUBJECT:
            subjects[head] = dependent
        elif role == Role.OBJECT:
            has_object[head] = True
        elif role == Role.MODIFIER and classes[head] == NOUN and cues[dependent] & PAST:
            passive[dependent] = True
    for token in range(len(classes)):
        later = following[token]
        if later != NONE and subjects[later] == NONE:
            # "Was chased and bitten", "in London and Paris".
            passive[later] |= passive[token] and cues[later] & PAST != 0
            if prepositions[later] == NONE:
                prepositions[later] = prepositions[token]

    count = 0
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        if role == Role.IGNORED or role > Role.PREDICATE or role == Role.CONJUNCT:
            continue
        is_subject = role == Role.SUBJECT or role == Role.PASSIVE_SUBJECT
        if role == Role.PREDICATE and prepositions[dependent] == NONE:
            # "The cat seems fierce" is treated as "the cat is fierce".
            if subjects[head] == NONE or has_object[head] or classes[dependent] == VERB:
                continue
            head, dependent, is_subject = dependent, subjects[head], True
        stands_for_list = classes[head] == CONJUNCTION or classes[head] == PUNCTUATION
        governor = first[head] if stands_for_list else head
        while governor != NONE:
            member = first[dependent]
            while member != NONE:
                preposition = prepositions[governor if is_subject else member]
                if is_subject:
                    if classes[governor] == VERB:
                        relation = Relation.OBJ if passive[governor] else Relation.SUBJ
                        count = _add(arcs, count, governor, member, relation.value, NONE)
                    else:
                        relation = (
                            Relation.MOD if classes[governor] == ADJECTIVE else Relation.APPOS
                        )
                        if preposition != NONE:
                            relation = Relation.PREP
                        count = _add(arcs, count, member, governor, relation.value, preposition)
                else:
                    if preposition == NONE:
                        preposition = prepositions[dependent]
                    if role == Role.AGENT or (
                        preposition != NONE
                        and passive[governor]
                        and cues[preposition] & MARKS_AGENT
                    ):
                        relation = Relation.SUBJ
                    elif role == Role.POSSESSOR:
                        relation = Relation.POSS
                    elif role == Role.APPOSITION:
                        relation = Relation.APPOS
                    elif preposition != NONE:
                        relation = Relation.PREP
                    elif role == Role.OBJECT:
                        relation = Relation.OBJ
                    elif role == Role.INDIRECT_OBJECT:
                        relation = Relation.IOBJ
                    elif role == Role.NOMINAL and member > governor:
                        relation = Relation.POSS
                    else:
                        relation = Relation.MOD
                    # A verb after its noun is a modifier only as a bare participle.
                    is_clause = classes[member] == VERB and member > governor
                    if not is_clause or (
                        relation == Relation.MOD
                        and cues[member] & PARTICIPLE
                        and subjects[member] == NONE
                    ):
                        if relation != Relation.PREP:
                            preposition = NONE
                        count = _add(arcs, count, governor, member, relation.value, preposition)
                member = following[member]
            # Later conjuncts share a subject until one has its own.
            governor = following[governor] if is_subject or stands_for_list else NONE
            if governor != NONE and not stands_for_list and subjects[governor] != NONE:
                break

    for token in range(len(classes)):
        later = following[token]
        while later != NONE and classes[token] == NOUN:
            # A noun with a subject of its own heads another clause.
            if classes[later] == NOUN and subjects[later] == NONE:
                count = _add(arcs, count, token, later, Relation.AND.value, NONE)
            later = following[later]
    return count
