"""Everything that is counted for a list of phrases, in one pass over a text."""

from enum import IntEnum

import numba
import numpy as np
from scipy import sparse

from compoundry.formats.phrase_types import OBJECT, PHRASE_TYPES, SUBJECT
from compoundry.pipelines.phrases.links import LINK_COLUMNS, verb_links
from compoundry.pipelines.phrases.matching import Matches, PairIndex
from compoundry.pipelines.phrases.plan import Plan
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.spaces import COALS, TOPIC, Design
from compoundry.pipelines.phrases.text import NOUNS, VERBS, Text, numbered
from compoundry.pipelines.phrases.vocabulary import Vocabulary


class Count(IntEnum):
    """The rows of `queries`, which has a column for each query."""

    EXACT, NARROW, WIDE = range(3)  # matches with slop 0, the narrow slop and the wide slop
    NARROW_DOCUMENTS, WIDE_DOCUMENTS = 3, 4
    SPLIT_HYPHENS, SOLID_HYPHENS = 5, 6  # written with a hyphen, as three tokens and as one


class Tally(IntEnum):
    """The rows of `phrases`, which has a column for each phrase."""

    FREQUENCY, DOCUMENTS, NAMES, QUOTED = range(4)
    FIRST_NEARBY, SECOND_NEARBY = 4, 5  # occurrences near which that word also stands alone


class Scanner:
    def __init__(self, plan: Plan, vocabulary: Vocabulary, settings: PhraseSettings) -> None:
        self.plan, self.vocabulary, self.settings = plan, vocabulary, settings
        words = len(plan.words)
        self.parts = plan.parts
        self.by_terms = PairIndex(plan.by_terms, words)
        self.by_lemmas = PairIndex(plan.by_lemmas, words)
        self.solid = PairIndex.of_single_words(plan.solid, words)
        self.hyphenated = PairIndex.of_single_words(plan.hyphenated, words)
        self.is_verbal = np.isin(plan.types, [PHRASE_TYPES.index(t) for t in (SUBJECT, OBJECT)])

    @property
    def columns(self) -> list[str]:
        return ["document", "form", "space_after", *(LINK_COLUMNS if self.is_verbal.any() else [])]

    def scan(self, text: Text) -> dict[str, sparse.csr_array]:
        """Matrices that add up over texts: `queries`, `phrases`, and those of `_neighbours`."""
        terms, lemmas = (numbered(words, self.plan.words) for words in (text.terms, text.lemmas))
        slop = self.settings.wide_slop
        near_terms = self.by_terms.within(terms, text.sentences, slop)
        near_lemmas = self.by_lemmas.within(lemmas, text.sentences, slop)
        hyphenated = self.hyphenated.single_words(terms)
        found = _joined(
            *self._noun_phrases(text, terms, lemmas, near_terms, hyphenated),
            *self._verb_pairs(text, lemmas),
        )
        found = Matches(*np.unique(np.stack(found), axis=1))
        return {
            "queries": self._counts(text, _joined(near_terms, near_lemmas), hyphenated),
            "phrases": self._tallies(text, lemmas, found),
            **self._neighbours(text, lemmas, found),
        }

    def _noun_phrases(
        self, text: Text, terms: np.ndarray, lemmas: np.ndarray, near: Matches, hyphenated: Matches
    ) -> list[Matches]:
        """Written as two words, as one, or as one with a hyphen."""
        size = self.plan.size
        near = near.select((near.queries < size) & (near.slops == 0))
        # "To open fire" is no "open fire", though a participle may modify.
        bare_verbs = text.tagged(*VERBS) & (terms == lemmas)
        keep = text.adjacent[near.firsts] & ~bare_verbs[near.firsts] & ~bare_verbs[near.seconds]
        solid = self.solid.single_words(terms)
        # The town of Newmarket is no "new market".
        nouns = text.tagged("NOUN") if text.lang == "en" else text.tagged(*NOUNS)
        hyphenated = hyphenated.select(hyphenated.queries < 2 * size)
        hyphenated = hyphenated._replace(queries=hyphenated.queries - size)
        return [
            near.select(keep),
            solid.select(nouns[solid.firsts]),
            hyphenated.select(~self.is_verbal[hyphenated.queries]),
        ]

    def _verb_pairs(self, text: Text, lemmas: np.ndarray) -> list[Matches]:
        pairs = []
        for kind, links in verb_links(text).items() if self.is_verbal.any() else ():
            for swapped in (False, True):
                matches = self.by_lemmas.at(lemmas, *(links[::-1] if swapped else links))
                matches = matches.select(matches.queries < self.plan.size)
                fits = (self.plan.types == PHRASE_TYPES.index(kind)) & (
                    self.plan.swapped == swapped
                )
                pairs.append(matches.select(fits[matches.queries]))
        return pairs

    def _counts(self, text: Text, near: Matches, hyphenated: Matches) -> sparse.csr_array:
        slops = near.slops
        narrow = near.select(slops <= self.settings.narrow_slop)
        counted = {
            Count.EXACT: near.queries[slops == 0],
            Count.NARROW: narrow.queries,
            Count.WIDE: near.queries,
            Count.NARROW_DOCUMENTS: _once_a_document(narrow, text),
            Count.WIDE_DOCUMENTS: _once_a_document(near, text),
            Count.SPLIT_HYPHENS: near.queries[(slops == 0) & text.hyphenated[near.firsts]],
            Count.SOLID_HYPHENS: hyphenated.queries,
        }
        queries = 3 * self.plan.size + len(self.plan.paraphrase_of)
        return _histograms([counted[row] for row in Count], queries)

    def _tallies(self, text: Text, lemmas: np.ndarray, found: Matches) -> sparse.csr_array:
        window = self.settings.cohesion_window
        nearby = _parts_nearby(
            *found, lemmas, text.documents, self.parts.indptr, self.parts.indices, window
        )
        names = text.tagged("PROPN")
        counted = {
            Tally.FREQUENCY: found.queries,
            Tally.DOCUMENTS: _once_a_document(found, text),
            Tally.NAMES: found.queries[names[found.firsts] & names[found.seconds]],
            Tally.QUOTED: found.queries[text.quoted(*np.sort(found[1:], axis=0))],
            Tally.FIRST_NEARBY: found.queries[nearby[0]],
            Tally.SECOND_NEARBY: found.queries[nearby[1]],
        }
        return _histograms([counted[row] for row in Tally], self.plan.size)

    def _neighbours(
        self, text: Text, lemmas: np.ndarray, found: Matches
    ) -> dict[str, sparse.csr_array]:
        """For each space, the rows of `phrases`, of the parts' `lemmas`, and of each part's
        occurrences `inside` its phrase.
        """
        size, lemma_count = self.plan.size, self.parts.shape[1]
        ranks = numbered(text.lemmas, self.vocabulary.words)
        firsts, lasts = np.sort(found[1:], axis=0)
        rows = np.where(lemmas < lemma_count, lemmas, -1)
        parts = np.append(found.queries, found.queries + size)
        parts, places = np.unique([parts, np.append(found.firsts, found.seconds)], axis=1)
        # A token that is not among a part's lemmas is not in its row, so it isn't taken out.
        known = self.plan.part_lemmas.astype(np.int64) @ [lemma_count + 1, 1]
        inside = np.where(np.isin(parts * (lemma_count + 1) + rows[places], known), parts, -1)
        matrices = {}
        for name in (COALS, TOPIC):
            design = Design.of(name, self.settings)
            window = design.window_over(ranks, design.segments(text), self.vocabulary)
            matrices[f"{name} phrases"] = window.count_spans(found.queries, size, firsts, lasts)
            matrices[f"{name} lemmas"] = window.count_words(rows, lemma_count)
            matrices[f"{name} inside"] = window.count_spans(inside, 2 * size, places)
        return matrices


def _joined(*matches: Matches) -> Matches:
    return Matches(
        *(np.concatenate(column, dtype=np.int64) for column in zip(*matches, strict=True))
    )


def _once_a_document(matches: Matches, text: Text) -> np.ndarray:
    keys = np.sort(matches.queries << 32 | text.documents[matches.firsts])
    return keys[np.diff(keys, prepend=-1) != 0] >> 32


def _histograms(rows: list[np.ndarray], width: int) -> sparse.csr_array:
    return sparse.csr_array(np.stack([np.bincount(row, minlength=width) for row in rows]))


@numba.njit(cache=True, nogil=True)
def _parts_nearby(
    phrases: np.ndarray,
    firsts: np.ndarray,
    seconds: np.ndarray,
    lemmas: np.ndarray,
    documents: np.ndarray,
    part_bounds: np.ndarray,
    part_lemmas: np.ndarray,
    window: int,
) -> np.ndarray:
    """For each part and occurrence, whether the part stands nearby outside the phrase.

    Occurrences come in order of phrase.
    """
    nearby = np.zeros((2, len(phrases)), np.bool_)
    inside = np.full(len(lemmas), -1, np.int32)
    size, marked = (len(part_bounds) - 1) // 2, 0
    for occurrence, phrase in enumerate(phrases):
        while marked < len(phrases) and phrases[marked] == phrase:
            inside[firsts[marked]] = inside[seconds[marked]] = phrase
            marked += 1
        centre = firsts[occurrence]
        for side in range(2):
            part = side * size + phrase
            for lemma in part_lemmas[part_bounds[part] : part_bounds[part + 1]]:
                for at in range(max(centre - window, 0), min(centre + window + 1, len(lemmas))):
                    if lemmas[at] == lemma and inside[at] != phrase:
                        nearby[side, occurrence] |= documents[at] == documents[centre]
    return nearby
