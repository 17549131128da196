"""What a scan looks for, as arrays that the driver writes once and every worker reads.

A query is a pair of words, each in any of several spellings. Query p is phrase p itself, and for
n phrases, queries n + p and 2n + p are its HYPH forms, as listed and reversed. Paraphrases follow.
"""

import io
import json
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from compoundry.formats import storage
from compoundry.formats.phrase_types import NOUN_NOUN, PHRASE_TYPES
from compoundry.pipelines.phrases.dictionaries import Dictionaries
from compoundry.pipelines.phrases.listed_words import Reading, WordForms

GERMAN_LINKS = ("", "s", "es", "n", "en", "e", "er")  # as in "Arbeit-s-markt"


class Plan(NamedTuple):
    """Words are numbered by their place in `words`. Rows of two or three numbers are relations."""

    words: pa.StringArray
    types: np.ndarray  # of each phrase, as places in PHRASE_TYPES
    swapped: np.ndarray  # see `Reading`
    part_counts: np.ndarray  # part s of phrase p is number s * n + p
    part_lemmas: np.ndarray  # (part, word), the main lemma first; these words come first
    by_terms: np.ndarray  # (first word, second word, query), to match on `Text.terms`
    by_lemmas: np.ndarray  # the same, to match on lemmas
    paraphrase_of: np.ndarray  # the phrase of each paraphrase query
    solid: np.ndarray  # (word, phrase): the phrase written as one word
    hyphenated: np.ndarray  # (word, query): the query written as one token with a hyphen
    definitions: np.ndarray  # (phrase, word): the words of its dictionary definitions
    resources: np.ndarray  # any of "synonyms" and "definitions": what there was to look up

    @property
    def size(self) -> int:
        return len(self.types)

    @property
    def parts(self) -> sparse.csr_array:
        """Has a 1 for each part's lemmas."""
        rows, columns = self.part_lemmas.T
        return sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)))

    def write(self, location: str) -> None:
        words = np.frombuffer(json.dumps(self.words.to_pylist()).encode(), np.uint8)
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **self._replace(words=words)._asdict())
        storage.write_bytes(location, buffer.getvalue())

    @classmethod
    def read(cls, location: str) -> "Plan":
        plan = cls(**np.load(io.BytesIO(storage.read_bytes(location))))
        return plan._replace(words=pa.array(json.loads(plan.words.tobytes()), pa.string()))


def _solid_spellings(reading: Reading, lang: str) -> set[str]:
    first, second = reading.words
    stems: Iterable[str] = first.terms
    if reading.is_verbal or (lang == "de" and reading.phrase.type != NOUN_NOUN):
        return set()
    if lang == "de":
        stems = [stem + link for stem in first.terms for link in GERMAN_LINKS]
        stems += [stem.removesuffix("e") for stem in first.terms]
    return {stem + head for stem in stems for head in second.terms}


def make_plan(readings: Sequence[Reading], forms: WordForms, dictionaries: Dictionaries) -> Plan:
    ids: dict[str, int] = {}

    def number(words: Iterable[str]) -> list[int]:
        return [ids.setdefault(word, len(ids)) for word in words]

    size, synonyms = len(readings), cache(dictionaries.synonyms)
    parts = [reading.words[side] for side in (0, 1) for reading in readings]
    part_lemmas = [(part, id_) for part, word in enumerate(parts) for id_ in number(word.lemmas)]
    by_terms: list[tuple[int, ...]] = []
    by_lemmas: list[tuple[int, ...]] = []
    solid: list[tuple[int, ...]] = []
    hyphenated: list[tuple[int, ...]] = []
    paraphrase_of: list[int] = []
    for phrase, reading in enumerate(readings):
        entries = by_lemmas if reading.is_verbal else by_terms
        first, second = (number(w.lemmas if reading.is_verbal else w.terms) for w in reading.words)
        entries += product(first, second, [phrase])
        solid += product(number(sorted(_solid_spellings(reading, forms.lang))), [phrase])

        left, right = (
            sorted(forms.ing_forms(w)) if w.pos == "v" else w.terms for w in reading.words
        )
        for query, pair in [(size + phrase, (left, right)), (2 * size + phrase, (right, left))]:
            by_terms += product(*map(number, pair), [query])
            hyphenated += product(number(map("-".join, product(*pair))), [query])

        for side, word in enumerate(reading.words):
            for other in number(synonyms(word)):
                firsts, seconds = (first, [other]) if side else ([other], second)
                entries += product(firsts, seconds, [3 * size + len(paraphrase_of)])
                paraphrase_of.append(phrase)
    definitions = map(dictionaries.entries.defining_words, readings) if dictionaries.entries else ()
    defining = [(phrase, id_) for phrase, words in enumerate(definitions) for id_ in number(words)]

    def array(rows: Sequence[tuple[int, ...]], width: int) -> np.ndarray:
        return np.array(rows, np.int32).reshape(-1, width)

    resources = {"synonyms": dictionaries.thesaurus, "definitions": dictionaries.entries}
    return Plan(
        words=pa.array(list(ids), pa.string()),
        types=np.array([PHRASE_TYPES.index(reading.phrase.type) for reading in readings]),
        swapped=np.array([reading.swapped for reading in readings]),
        part_counts=np.array([word.frequency for word in parts]),
        part_lemmas=array(part_lemmas, 2),
        by_terms=array(by_terms, 3),
        by_lemmas=array(by_lemmas, 3),
        paraphrase_of=np.array(paraphrase_of, np.int32),
        solid=array(solid, 2),
        hyphenated=array(hyphenated, 2),
        definitions=array(defining, 2),
        resources=np.array([name for name, there in resources.items() if there], str),
    )
