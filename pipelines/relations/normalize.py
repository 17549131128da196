"""Bringing every scheme to one shape, in which content words are the heads.

Each function changes the edges in place. An edge that has served its purpose becomes IGNORED.
"""

import numba
import numpy as np

from compoundry.pipelines.relations.graph import (
    AUXILIARY,
    COPULA,
    MAKES_PASSIVE,
    PAST,
    RELATIVE,
)
from compoundry.pipelines.relations.labels import Role
from compoundry.pipelines.scans import (
    ADVERB,
    CONJUNCTION,
    DETERMINER,
    NOUN,
    PREPOSITION,
    VERB,
)

NONE = -1
# Longer than any real chain of function words. It stops a cycle in a graph.
MAX_CHAIN = 8
# A longer list is cut into lists of this length, since its pairs grow with the square.
MAX_CONJUNCTS = 500


@numba.njit(cache=True, nogil=True)
def _reattach(heads: np.ndarray, dependents: np.ndarray, roles: np.ndarray, to: np.ndarray) -> None:
    """Move both ends of every edge from a function word `w` on to `to[w]`."""
    for edge in range(len(roles)):
        head, dependent = heads[edge], dependents[edge]
        for _ in range(MAX_CHAIN):
            if to[head] == NONE:
                break
            head = to[head]
        for _ in range(MAX_CHAIN):
            if to[dependent] == NONE:
                break
            dependent = to[dependent]
        heads[edge], dependents[edge] = head, dependent
        if head == dependent:
            roles[edge] = Role.IGNORED.value


@numba.njit(cache=True, nogil=True)
def demote_prepositions(
    heads: np.ndarray, dependents: np.ndarray, roles: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Put each preposition's object in its place. Returns the preposition of each token.

    Of several, as in "out of", the last one names the relation.
    """
    size = len(classes)
    objects = np.full(size, NONE, np.int32)
    prepositions = np.full(size, NONE, np.int32)
    last_word = np.full(size, NONE, np.int32)
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        if role == Role.CASE:
            if dependent < head or classes[dependent] == PREPOSITION:
                prepositions[head] = dependent
        elif role == Role.FIXED:
            if classes[dependent] == PREPOSITION:
                last_word[head] = dependent
        elif role == Role.PREPOSITION_OBJECT or (
            classes[head] == PREPOSITION
            and (role == Role.OBJECT or (role == Role.MODIFIER and dependent > head))
            and classes[dependent] != ADVERB
            and classes[dependent] != DETERMINER
        ):
            roles[edge] = Role.IGNORED.value
            if objects[head] == NONE or (
                classes[dependent] == NOUN and classes[objects[head]] != NOUN
            ):
                objects[head] = dependent
                prepositions[dependent] = head
    for edge in range(len(roles)):
        # A whole phrase as a complement: RASP's "be in the house".
        if roles[edge] == Role.FIXED and objects[dependents[edge]] != NONE:
            roles[edge] = Role.MODIFIER.value
    for token in range(size):
        if prepositions[token] != NONE and last_word[prepositions[token]] != NONE:
            prepositions[token] = last_word[prepositions[token]]
    _reattach(heads, dependents, roles, objects)
    return prepositions


@numba.njit(cache=True, nogil=True)
def demote_auxiliaries(
    heads: np.ndarray,
    dependents: np.ndarray,
    roles: np.ndarray,
    classes: np.ndarray,
    cues: np.ndarray,
    prepositions: np.ndarray,
) -> np.ndarray:
    """Put the main verb in an auxiliary's place, and the predicate in a copula's.

    Returns whether each token is a passive verb.
    """
    size = len(classes)
    content = np.full(size, NONE, np.int32)
    passive = np.zeros(size, np.bool_)
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        if role == Role.PASSIVE_AUXILIARY or role == Role.PASSIVE_SUBJECT:
            passive[head] = True
        elif role == Role.AUXILIARY:
            # C&C hangs a clause from its auxiliary.
            content[dependent] = head
            if cues[dependent] & MAKES_PASSIVE and (
                cues[head] & PAST or classes[head] == CONJUNCTION
            ):
                passive[head] = True
        elif role == Role.VERB_CHAIN:
            if cues[head] & AUXILIARY and classes[dependent] == VERB:
                content[head] = dependent
                if cues[head] & MAKES_PASSIVE and cues[dependent] & PAST:
                    passive[dependent] = True
        elif cues[head] & COPULA and classes[head] == VERB and classes[dependent] != VERB:
            current = content[head]
            if role == Role.PREDICATE:
                if current == NONE or prepositions[current] != NONE:
                    content[head] = dependent
            elif current == NONE and dependent > head and prepositions[dependent] != NONE:
                content[head] = dependent
    _reattach(heads, dependents, roles, content)
    return passive


@numba.njit(cache=True, nogil=True)
def resolve_relatives(
    heads: np.ndarray,
    dependents: np.ndarray,
    roles: np.ndarray,
    classes: np.ndarray,
    cues: np.ndarray,
) -> None:
    """In "the cat that sleeps", make the cat the subject."""
    clauses = np.full(len(cues), NONE, np.int32)  # the edge from each one's antecedent
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        # Malt and German UD have no label of their own for a relative clause.
        modifies = (role == Role.MODIFIER) & (classes[head] == NOUN) & (dependent > head)
        if modifies | (role == Role.RELATIVE_CLAUSE):
            clauses[dependent] = edge
    for edge in range(len(roles)):
        head, dependent, role = heads[edge], dependents[edge], roles[edge]
        if (
            cues[dependent] & RELATIVE
            and clauses[head] != NONE
            and dependent < head
            and (role == Role.SUBJECT or role == Role.PASSIVE_SUBJECT or role == Role.OBJECT)
        ):
            dependents[edge] = heads[clauses[head]]
            roles[clauses[head]] = Role.RELATIVE_CLAUSE.value


@numba.njit(cache=True, nogil=True)
def link_conjuncts(
    heads: np.ndarray, dependents: np.ndarray, roles: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each token, the first member of its list and the next one, in sentence order.

    A conjunction that heads a list is a member too. It gives no feature, being no content word.
    """
    first = np.arange(size).astype(np.int32)
    for edge in range(len(roles)):
        if roles[edge] == Role.CONJUNCT:
            one, other = heads[edge], dependents[edge]
            while first[one] != one:
                one = first[one]
            while first[other] != other:
                other = first[other]
            first[max(one, other)] = min(one, other)
    following = np.full(size, NONE, np.int32)
    # Both are indexed by a list's first token.
    last = np.empty(size, np.int32)
    length = np.empty(size, np.int32)
    root = first.copy()
    for token in range(size):
        root[token] = start = root[root[token]]
        if start == token or length[start] == MAX_CONJUNCTS:
            first[token], length[start] = token, 1
        else:
            first[token] = first[last[start]]
            following[last[start]] = token
            length[start] += 1
        last[start] = token
    return first, following
