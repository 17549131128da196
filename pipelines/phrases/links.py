"""Where a verb meets its subject or its object: through the parse, or else by tags."""

from typing import NamedTuple

import numba
import numpy as np

from compoundry.formats.phrase_types import OBJECT, SUBJECT
from compoundry.pipelines.phrases.text import NOUNS, VERBS, Text
from compoundry.pipelines.relations.arcs import Relation, rewritten_arcs
from compoundry.pipelines.relations.graph import GRAPH_COLUMNS

LINK_COLUMNS = GRAPH_COLUMNS
MAX_DISTANCE = 6  # between a verb and its noun, without a parse
# What may stand between a verb and a later noun, and between a noun and a later verb.
BEFORE_NOUN = ("DET", "ADJ", "ADV", "NUM", "PRON", "PART", *NOUNS)
BEFORE_VERB = ("AUX", "ADV", "PART")


class Links(NamedTuple):
    """Places in a text, in English order: subject and verb, or verb and object."""

    firsts: np.ndarray
    seconds: np.ndarray


def verb_links(text: Text) -> dict[str, Links]:
    """By phrase type. Needs `LINK_COLUMNS`."""
    nouns = text.tagged(*NOUNS)
    has_head = text.tokens.numbers("head_offset").take(text.rows) != 0
    parsed = np.isin(text.sentences, text.sentences[has_head], kind="table")
    found = [_by_tags(text, nouns & ~parsed)]
    if parsed.any():
        found.append(_by_parse(text, nouns))
    return {
        kind: Links(*np.concatenate([links[kind] for links in found], axis=1))
        for kind in (SUBJECT, OBJECT)
    }


def _by_parse(text: Text, nouns: np.ndarray) -> dict[str, Links]:
    arcs = rewritten_arcs(text.tokens)
    places = np.full(len(text.tokens), -1, np.int32)
    places[text.rows] = np.arange(len(text))
    verbs, arguments = places[arcs.heads], places[arcs.dependents]
    usable = (verbs >= 0) & (arguments >= 0) & text.tagged(*VERBS)[verbs] & nouns[arguments]
    subjects, objects = (usable & (arcs.relations == r) for r in (Relation.SUBJ, Relation.OBJ))
    return {
        SUBJECT: Links(arguments[subjects], verbs[subjects]),
        OBJECT: Links(verbs[objects], arguments[objects]),
    }


def _by_tags(text: Text, nouns: np.ndarray) -> dict[str, Links]:
    # Punctuation ends a clause, and only the last noun of a run is its head.
    goes_on = np.append((np.diff(text.rows) == 1) & (np.diff(text.sentences) == 0), False)
    heads = np.flatnonzero(nouns & ~(goes_on[: len(nouns)] & np.roll(nouns, -1)))
    verbs = text.tagged("VERB")
    links = []
    for step, between in [(-1, BEFORE_NOUN), (1, BEFORE_VERB)]:
        found = _nearest_verbs(heads, step, verbs, text.tagged(*between), goes_on)
        links.append(np.stack([found, heads])[:, found >= 0])
    after, before = links
    if text.lang == "de":
        # German order tells no subject from an object: "eine Rolle spielen", "dann kam Hilfe".
        after = before = np.concatenate(links, axis=1)
    return {SUBJECT: Links(before[1], before[0]), OBJECT: Links(after[0], after[1])}


@numba.njit(cache=True, nogil=True)
def _nearest_verbs(
    nouns: np.ndarray, step: int, verbs: np.ndarray, passable: np.ndarray, goes_on: np.ndarray
) -> np.ndarray:
    found = np.full(len(nouns), -1, np.int64)
    for index, at in enumerate(nouns):
        for _ in range(MAX_DISTANCE):
            if at + step < 0 or not goes_on[min(at, at + step)]:
                break
            at += step
            if verbs[at]:
                found[index] = at
            if not passable[at]:
                break
    return found
