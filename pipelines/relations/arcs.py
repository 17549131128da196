"""The graph rewrites of Ó Séaghdha and Copestake's Figure 1, for every label scheme."""

from enum import IntEnum
from typing import NamedTuple

import numba
import numpy as np

from compoundry.pipelines.relations.graph import MARKS_AGENT, PARTICIPLE, PAST, Graph, graph_of
from compoundry.pipelines.relations.labels import Role
from compoundry.pipelines.relations.normalize import (
    NONE,
    demote_auxiliaries,
    demote_prepositions,
    link_conjuncts,
    resolve_relatives,
)
from compoundry.pipelines.relations.settle import drop_implied_subjects, settle_roles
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


class _Facts(NamedTuple):
    """What is known about each token once the graph has its common shape."""

    classes: np.ndarray
    cues: np.ndarray
    prepositions: np.ndarray
    passive: np.ndarray
    first: np.ndarray  # of its list of conjuncts
    following: np.ndarray  # likewise
    subjects: np.ndarray
    has_object: np.ndarray


def rewritten_arcs(tokens: Tokens) -> Arcs:
    """Needs `graph.GRAPH_COLUMNS`."""
    return rewrite(graph_of(tokens))


def rewrite(graph: Graph) -> Arcs:
    """Uses up the graph: its edges are changed in place."""
    edges = graph.heads, graph.dependents, graph.roles
    facts = _normalize(graph)
    capacity = len(graph.classes)
    while True:
        arcs = np.empty((capacity + 1, 4), np.int32)
        count = _write_predications(arcs, 0, *edges, facts)
        count = _write_dependencies(arcs, count, *edges, facts)
        count = _write_coordination(arcs, count, facts)
        if count <= capacity:
            break
        capacity = count
    # A graph may already hold the arcs that coordination implies.
    return Arcs(*(arcs[:count] if graph.is_tree else np.unique(arcs[:count], axis=0)).T)


def _normalize(graph: Graph) -> _Facts:
    heads, dependents, roles, classes, cues, is_tree = graph
    size = len(classes)
    settle_roles(graph)
    if not is_tree:
        drop_implied_subjects(heads, dependents, roles, classes)
    prepositions = demote_prepositions(heads, dependents, roles, classes)
    passive = demote_auxiliaries(heads, dependents, roles, classes, cues, prepositions)
    resolve_relatives(heads, dependents, roles, classes, cues)
    first, following = link_conjuncts(heads, dependents, roles, size)
    subjects, has_object = np.full(size, NONE, np.int32), np.zeros(size, np.bool_)
    facts = _Facts(classes, cues, prepositions, passive, first, following, subjects, has_object)
    _note_arguments(heads, dependents, roles, facts)
    _share_among_conjuncts(facts)
    return facts


@numba.njit(cache=True, nogil=True)
def _note_arguments(
    heads: np.ndarray, dependents: np.ndarray, roles: np.ndarray, facts: _Facts
) -> None:
    classes, cues, _, passive, _, _, subjects, has_object = facts
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        if role == Role.SUBJECT or role == Role.PASSIVE_SUBJECT:
            subjects[head] = dependent
        elif role == Role.OBJECT:
            has_object[head] = True
        elif role == Role.MODIFIER and classes[head] == NOUN and cues[dependent] & PAST:
            passive[dependent] = True


@numba.njit(cache=True, nogil=True)
def _share_among_conjuncts(facts: _Facts) -> None:
    """The voice in "was chased and bitten", and the preposition in "in London and Paris"."""
    classes, cues, prepositions, passive, first, following, subjects, _ = facts
    for token in range(len(classes)):
        later = following[token]
        if later == NONE:
            continue
        is_conjunction = classes[later] == CONJUNCTION
        if is_conjunction and passive[later]:
            # It heads the list, and so speaks for the members before it too.
            member = first[later]
            while member != later:
                passive[member] |= cues[member] & PAST != 0
                member = following[member]
        if subjects[later] == NONE:
            passive[later] |= passive[token] and (is_conjunction or cues[later] & PAST != 0)
            if prepositions[later] == NONE:
                prepositions[later] = prepositions[token]


@numba.njit(cache=True, nogil=True, inline="always")
def _add(
    arcs: np.ndarray, count: int, head: int, dependent: int, relation: Relation, preposition: int
) -> int:
    """Arcs past the end are counted but not kept."""
    row = min(count, len(arcs) - 1)
    arcs[row, 0], arcs[row, 1], arcs[row, 2] = head, dependent, relation.value
    arcs[row, 3] = preposition if relation == Relation.PREP else NONE
    return count + (head != dependent)


@numba.njit(cache=True, nogil=True)
def _heads_list(word_class: int) -> bool:
    return word_class == CONJUNCTION or word_class == PUNCTUATION


@numba.njit(cache=True, nogil=True)
def _write_predications(
    arcs: np.ndarray,
    count: int,
    heads: np.ndarray,
    dependents: np.ndarray,
    roles: np.ndarray,
    facts: _Facts,
) -> int:
    """An arc between each subject and each thing that is said of it."""
    classes, _, prepositions, passive, first, following, subjects, has_object = facts
    for edge in range(len(roles)):
        head, subject, role = heads[edge], dependents[edge], roles[edge]
        if role == Role.PREDICATE and prepositions[subject] == NONE:
            # "The cat seems fierce" is treated as "the cat is fierce".
            if subjects[head] == NONE or has_object[head] or classes[subject] == VERB:
                continue
            head, subject = subject, subjects[head]
        elif role != Role.SUBJECT and role != Role.PASSIVE_SUBJECT:
            continue
        heads_list = _heads_list(classes[head])
        said = first[head] if heads_list else head
        while said != NONE:
            if classes[said] == VERB:
                relation = Relation.OBJ if passive[said] else Relation.SUBJ
            elif prepositions[said] != NONE:
                relation = Relation.PREP
            else:
                relation = Relation.MOD if classes[said] == ADJECTIVE else Relation.APPOS
            member = first[subject]
            while member != NONE:
                top, bottom = (said, member) if classes[said] == VERB else (member, said)
                count = _add(arcs, count, top, bottom, relation, prepositions[said])
                member = following[member]
            # Later conjuncts share a subject until one has its own.
            said = following[said]
            if said != NONE and not heads_list and subjects[said] != NONE:
                break
    return count


@numba.njit(cache=True, nogil=True)
def _relation(role: int, has_preposition: bool, is_agent: bool, follows_noun: bool) -> Relation:
    if role == Role.AGENT or is_agent:
        return Relation.SUBJ
    if role == Role.POSSESSOR:
        return Relation.POSS
    if role == Role.APPOSITION:
        return Relation.APPOS
    if has_preposition:
        return Relation.PREP
    if role == Role.OBJECT:
        return Relation.OBJ
    if role == Role.INDIRECT_OBJECT:
        return Relation.IOBJ
    return Relation.POSS if role == Role.NOMINAL and follows_noun else Relation.MOD


@numba.njit(cache=True, nogil=True)
def _write_dependencies(
    arcs: np.ndarray,
    count: int,
    heads: np.ndarray,
    dependents: np.ndarray,
    roles: np.ndarray,
    facts: _Facts,
) -> int:
    """The arcs of objects, agents and modifiers, for each of their conjuncts."""
    classes, cues, prepositions, passive, first, following, subjects, _ = facts
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        if not (
            Role.AGENT.value <= role <= Role.APPOSITION.value
            or (role == Role.PREDICATE and prepositions[dependent] != NONE)
        ):
            continue
        heads_list = _heads_list(classes[head])
        governor = first[head] if heads_list else head
        while governor != NONE:
            member = first[dependent]
            while member != NONE:
                word = prepositions[member if prepositions[member] != NONE else dependent]
                is_agent = word != NONE and passive[governor] and cues[word] & MARKS_AGENT != 0
                follows = member > governor
                follows_noun = follows and classes[governor] == NOUN
                relation = _relation(role, word != NONE, is_agent, follows_noun)
                if classes[member] == VERB and follows:
                    # A verb after its noun is a modifier only as a bare participle.
                    bare = cues[member] & PARTICIPLE != 0 and subjects[member] == NONE
                    wanted = bare and relation == Relation.MOD
                else:
                    both_nouns = classes[governor] == NOUN and classes[member] == NOUN
                    wanted = both_nouns or relation != Relation.APPOS
                if wanted:
                    count = _add(arcs, count, governor, member, relation, word)
                member = following[member]
            governor = following[governor] if heads_list else NONE
    return count


@numba.njit(cache=True, nogil=True)
def _write_coordination(arcs: np.ndarray, count: int, facts: _Facts) -> int:
    classes, _, _, _, _, following, subjects, _ = facts
    for token in range(len(classes)):
        later = following[token]
        while later != NONE and classes[token] == NOUN:
            # A noun with a subject of its own heads another clause.
            if classes[later] == NOUN and subjects[later] == NONE:
                count = _add(arcs, count, token, later, Relation.AND, NONE)
            later = following[later]
    return count
