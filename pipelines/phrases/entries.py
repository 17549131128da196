"""What WordNet's entry for a phrase says about its words."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from compoundry.formats.wordnet import Synset, WordNet
from compoundry.pipelines.phrases.listed_words import Reading, Word
from compoundry.pipelines.scans import stop_words

MAIN_SENSES = 2  # of a word, whose synonyms and derivations stand for it in a definition
STEM_LETTERS = 5  # words that start with so many of the same letters count as one


class Entries:
    def __init__(self, wordnet: WordNet) -> None:
        self.wordnet = wordnet
        self.senses, self.base_forms = cache(self._senses), cache(self._base_forms)

    def _senses(self, reading: Reading) -> list[Synset]:
        """Of the whole phrase."""
        first, second = reading.words
        pos = "v" if first.pos == "v" else "n"
        joints = [" ", " the ", " a "] if reading.is_verbal else [" ", "-", ""]
        for joint in joints:
            entries = [a + joint + b for a in first.terms for b in second.terms]
            if senses := [sense for entry in entries for sense in self.wordnet.senses(entry, pos)]:
                return list(dict.fromkeys(senses))
        return []

    def _word_senses(self, word: Word, pos: str) -> list[Synset]:
        return [sense for lemma in word.lemmas for sense in self.wordnet.senses(lemma, pos)]

    def _base_forms(self, word: str) -> list[str]:
        return [form for pos in "nva" for form in self.wordnet.base_forms(word, pos)] or [word]

    def defining_words(self, reading: Reading) -> list[str]:
        """The content words of its definitions, its synonyms and its hypernyms, as base forms."""
        words = []
        for sense in self.senses(reading):
            above = [s for s, steps in self.wordnet.hypernyms(sense).items() if steps == 1]
            joined = {a + b for a in reading.words[0].terms for b in reading.words[1].terms}
            names = [n for n in sense.words if re.sub(r"[ -]|\b(the|a)\b", "", n) not in joined]
            words += _words_of(" ".join([sense.definition, *names, *(s.words[0] for s in above)]))
        return [self.base_forms(word)[0] for word in words if word not in stop_words("en")]

    def _mentions(self, sense: Synset, word: Word) -> bool:
        """Whether the definition has the word, a synonym, or a word derived from it."""
        relatives = {*word.lemmas, *word.terms}
        for lemma in word.lemmas:
            for own in self.wordnet.senses(lemma, word.pos)[:MAIN_SENSES]:
                relatives.update(own.words, (w for w, _ in self.wordnet.derivations(lemma, own)))
        written = _words_of(sense.definition)
        used = [*written, *(form for one in written for form in self.base_forms(one))]
        return not {w[:STEM_LETTERS] for w in relatives}.isdisjoint(w[:STEM_LETTERS] for w in used)

    def _kinship(self, sense: Synset, others: Sequence[Synset]) -> float:
        """1 if the sense is a kind of one of the others, falling with the steps between them."""
        above = self.wordnet.hypernyms(sense)
        steps = [
            up + max(above[shared] - 1, 0)
            for other in others
            for shared, up in self.wordnet.hypernyms(other).items()
            if shared in above
        ]
        return 1 / (1 + min(steps)) if steps else 0

    def _compare(self, sense: Synset, reading: Reading) -> list[float]:
        left, right = reading.words
        heads = self._word_senses(left if left.pos == "v" else right, sense.pos)
        return [
            self._kinship(sense, heads),
            heads[0].lexicographer_file == sense.lexicographer_file if heads else np.nan,
            self._mentions(sense, left),
            self._mentions(sense, right),
        ]

    def features(self, readings: Sequence[Reading]) -> dict[str, np.ndarray]:
        """Those that compare an entry with the words are means over its senses."""
        names = ["kinship", "same_class", "mentions_left", "mentions_right"]
        compared = np.full((len(names), len(readings)), np.nan)
        for number, reading in enumerate(readings):
            if senses := self.senses(reading):
                compared[:, number] = np.mean([self._compare(s, reading) for s in senses], axis=0)

        @cache
        def polysemy(word: Word) -> float:
            return sum(len(self._word_senses(word, pos)) for pos in "nva") or np.nan

        return {
            "wordnet_listed": np.array([bool(self.senses(r)) for r in readings], float),
            **{f"wordnet_{name}": values for name, values in zip(names, compared, strict=True)},
            "wordnet_senses_left": np.array([polysemy(r.words[0]) for r in readings], float),
            "wordnet_senses_right": np.array([polysemy(r.words[1]) for r in readings], float),
        }


def _words_of(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())
