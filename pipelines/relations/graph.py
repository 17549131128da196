"""A file's parses as arrays: edges with their roles, and what the rewrites ask about each word."""

import re
from typing import NamedTuple

import numba
import numpy as np

from compoundry.pipelines.relations.labels import role_of
from compoundry.pipelines.scans import ADJECTIVE, is_among, look_up, word_classes
from compoundry.pipelines.tokens import Tokens, Words

GRAPH_COLUMNS = ["lemma", "pos", "tag", "head_offset", "label", "more_heads"]

# Bits of a token's cues.
COPULA, AUXILIARY, MAKES_PASSIVE, MARKS_AGENT, RELATIVE, PARTICIPLE, PAST, GENITIVE = (
    1 << bit for bit in range(8)
)
GERMAN_NAME = 1 << 8
# With their inflections, for corpora that have no lemmas.
_BE = ["be", "am", "is", "are", "was", "were", "been", "being"]
_SEIN = ["sein", "ist", "sind", "war", "waren"]
_WERDEN = ["werden", "wird", "wurde", "wurden", "worden"]
LEMMA_CUES = {
    COPULA: [*_BE, *_SEIN],
    AUXILIARY: [*_BE, *_SEIN, *_WERDEN, "have", "do", "haben"],
    MAKES_PASSIVE: [*_BE, *_WERDEN],
    MARKS_AGENT: ["by", "von", "vom"],
    RELATIVE: ["who", "whom", "which", "that", "der", "die", "das", "welcher"],
}
# Penn, TreeTagger, CLAWS and STTS.
_PAST_PARTICIPLE = re.compile(r"V[BVHD]NK?|V[VAM]PP")
_PRESENT_PARTICIPLE = re.compile(r"V[BVHD]GK?")
_MODAL = re.compile(r"MD|VM.*")
_GRAPH_LABEL = re.compile(r"ncsubj|ncmod|xmod|cmod")


class Graph(NamedTuple):
    """Words are numbered through the file. No edge leaves its sentence."""

    heads: np.ndarray
    dependents: np.ndarray
    roles: np.ndarray
    classes: np.ndarray  # for each token
    cues: np.ndarray  # for each token
    is_tree: bool


def _tag_cues(tag: str) -> int:
    if _PAST_PARTICIPLE.fullmatch(tag):
        return PARTICIPLE | PAST
    if _PRESENT_PARTICIPLE.fullmatch(tag):
        return PARTICIPLE
    if tag == "POS":
        return GENITIVE
    if tag == "NE":
        return GERMAN_NAME
    return AUXILIARY if _MODAL.fullmatch(tag) else 0


def _cues(lemmas: Words, tags: Words) -> np.ndarray:
    by_lemma = np.zeros(len(lemmas.values), np.int16)
    cued = np.flatnonzero(is_among(lemmas.values, [w for ws in LEMMA_CUES.values() for w in ws]))
    for index, lemma in zip(cued, lemmas.values.take(cued).to_pylist(), strict=True):
        by_lemma[index] = sum(cue for cue, words in LEMMA_CUES.items() if lemma in words)
    by_tag = np.array([_tag_cues(tag) for tag in tags.values.to_pylist()], np.int16)
    return by_lemma.take(lemmas.ids) | by_tag.take(tags.ids)


def _classes(pos: Words, tags: Words) -> np.ndarray:
    classes = word_classes(pos)
    # spaCy calls a German adjective an adverb unless it stands before its noun.
    adjectives = is_among(tags.values, ["ADJD"])
    if adjectives.any():
        classes[adjectives.take(tags.ids)] = ADJECTIVE
    return classes


def _further_arcs(more_heads: Words) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct values of `more_heads` as ragged arrays: bounds, offsets and roles."""
    values = [
        [arc.partition(":") for arc in value.split("|") if arc]
        for value in more_heads.values.to_pylist()
    ]
    arcs = [arc for value in values for arc in value]
    return (
        np.cumsum([0, *map(len, values)]),
        np.array([int(offset) for offset, _, _ in arcs], np.int16),
        np.array([role_of(label) for _, _, label in arcs], np.int8),
    )


@numba.njit(cache=True, nogil=True)
def _edges(
    offsets: np.ndarray,
    roles: np.ndarray,
    further: np.ndarray,
    bounds: np.ndarray,
    further_offsets: np.ndarray,
    further_roles: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = len(offsets)
    capacity = size + 1
    if len(further_roles):
        for value in further:
            capacity += bounds[value + 1] - bounds[value]
    heads, dependents = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    kept_roles = np.empty(capacity, np.int8)
    count = 0
    for token in range(size):
        head, role = token + offsets[token], roles[token]
        heads[count], dependents[count], kept_roles[count] = head, token, role
        count += (role != 0) & (head != token) & (head >= 0) & (head < size)
        for arc in range(bounds[further[token]], bounds[further[token] + 1]):
            head, role = token + further_offsets[arc], further_roles[arc]
            heads[count], dependents[count], kept_roles[count] = head, token, role
            count += (role != 0) & (head != token) & (head >= 0) & (head < size)
    return heads[:count], dependents[:count], kept_roles[:count]


def graph_of(tokens: Tokens) -> Graph:
    """Needs `GRAPH_COLUMNS`."""
    labels, more_heads = tokens.words("label"), tokens.words("more_heads")
    names = labels.values.to_pylist()
    roles = look_up(labels, {label: role_of(label) for label in names}, 0)
    further = _further_arcs(more_heads)
    heads, dependents, roles = _edges(
        tokens.numbers("head_offset"), roles, more_heads.ids, *further
    )
    return Graph(
        heads,
        dependents,
        roles,
        classes=_classes(tokens.words("pos"), tokens.words("tag")),
        cues=_cues(tokens.lowercase("lemma"), tokens.words("tag")),
        # The labels count too, or a sentence's features would depend on what shares its file.
        is_tree=not len(further[1]) and not any(map(_GRAPH_LABEL.match, names)),
    )
