"""A word's WordNet senses, as counts. Frequent senses weigh more."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from scipy import sparse

from compoundry.classify.features.counts import weighted_rows
from compoundry.classify.features.sources import Sources
from compoundry.formats.lexicon import readings
from compoundry.formats.wordnet import Synset, WordNet

# How much less the definition of each further hypernym counts.
DEFINITION_DECAY = 0.7
_Describe = Callable[[str, Synset], Iterable[tuple[str, float]]]


def weighted_senses(wordnet: WordNet, word: str) -> tuple[str, dict[Synset, float]]:
    """The word's entry, and its senses with weights that sum to 1.

    A listed word that is no noun in WordNet, such as *cycling*, may be a verb or an adjective.
    """
    for pos in "nva":
        for form in (form for group in readings(word) for form in group):
            if entries := wordnet.base_forms(form, pos):
                counts = wordnet.sense_counts(entries[0], pos)
                weights = [(count + 1) ** 0.5 / rank for rank, count in enumerate(counts, 1)]
                senses = zip(wordnet.senses(entries[0], pos), weights, strict=True)
                return entries[0], {sense: weight / sum(weights) for sense, weight in senses}
    return word, {}


def _over_senses(sources: Sources, words: Sequence[str], describe: _Describe) -> sparse.csr_array:
    def row(word: str) -> dict[str, float]:
        entry, senses = weighted_senses(sources.wordnet, word)
        total: dict[str, float] = defaultdict(float)
        for sense, weight in senses.items():
            for key, value in describe(entry, sense):
                total[key] += weight * value
        return total

    return weighted_rows(map(row, words))[0]


def _ancestors(wordnet: WordNet, sense: Synset) -> list[tuple[str, float]]:
    return [(f"{above.pos}{above.offset}", 1.0) for above in wordnet.hypernyms(sense)]


def hypernyms(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    return _over_senses(sources, words, lambda _, sense: _ancestors(sources.wordnet, sense))


def supersenses(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    return _over_senses(sources, words, lambda _, sense: [(sense.lexicographer_file, 1.0)])


def derivations(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    """The hypernyms of the verbs that the word is derived from or gives."""

    def describe(entry: str, sense: Synset) -> Iterable[tuple[str, float]]:
        for _, related in sources.wordnet.derivations(entry, sense):
            if related.pos == "v":
                yield from _ancestors(sources.wordnet, related)

    return _over_senses(sources, words, describe)


def definitions(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    """The words that define each sense and its hypernyms."""

    @cache
    def defining(sense: Synset) -> list[str]:
        return re.findall(r"[^\W\d_]+", sense.definition.lower())

    def describe(_: str, sense: Synset) -> Iterable[tuple[str, float]]:
        for above, steps in sources.wordnet.hypernyms(sense).items():
            found = defining(above)
            yield from ((word, DEFINITION_DECAY**steps / len(found)) for word in found)

    return _over_senses(sources, words, describe)
