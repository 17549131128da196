"""What outside resources say about a phrase: synonyms, WordNet's entry, and translations."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from compoundry.formats import storage
from compoundry.formats.moses import check_phrase_table, read_translations
from compoundry.formats.synonyms import OPENTHESAURUS, Thesaurus
from compoundry.formats.wordnet import HOW_TO_GET, Synset, WordNet
from compoundry.pipelines.phrases.listed_words import Reading, Word
from compoundry.pipelines.scans import stop_words

TRANSLATION_LENGTHS = (1, 2, 3, 5)
MAX_MARKERS = 2  # articles and other stop words that may stand inside a phrase table's source

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Dictionaries:
    lang: str
    wordnet: WordNet | None
    thesaurus: Thesaurus | WordNet | None
    synonym_file: str | None
    phrase_table: str | None

    @classmethod
    def find(
        cls,
        lang: str,
        *,
        wordnet: storage.Location | None = None,
        synonyms: storage.Location | None = None,
        phrase_table: storage.Location | None = None,
    ) -> "Dictionaries":
        """Those that are named, and otherwise those in their usual places."""
        if synonyms is None and lang == "de" and storage.exists(OPENTHESAURUS):
            synonyms = OPENTHESAURUS
        synonym_file, table_file = (
            storage.stat(storage.normalize(f)).location if f else None
            for f in (synonyms, phrase_table)
        )
        # A file of the wrong kind is refused now, and not after minutes of counting.
        if table_file:
            check_phrase_table(table_file)
        database = WordNet.find(wordnet) if lang == "en" else None
        thesaurus = Thesaurus(synonym_file) if synonym_file else database
        return cls(lang, database, thesaurus, synonym_file, table_file)

    def note_missing(self) -> None:
        if self.lang == "en" and not self.wordnet:
            features = (
                "WordNet's features are"
                if self.synonym_file
                else "PARAPHR and WordNet's features are"
            )
            log.info("%s left out without WordNet. %s", features, HOW_TO_GET)
        elif not self.thesaurus:
            log.info(
                "PARAPHR is left out. Install OpenThesaurus (`apt install openthesaurus-de-text`), "
                "or give a file of synonyms with --synonyms."
            )
        if not self.phrase_table:
            log.info("TRANS-LEN is left out. Give a Moses phrase table with --phrase-table.")

    @property
    def identity(self) -> dict[str, Any]:
        files = {"synonyms": self.synonym_file, "phrase_table": self.phrase_table}
        return {
            "wordnet": self.wordnet and self.wordnet.fingerprint,
            **{name: file and list(storage.stat(file)) for name, file in files.items()},
        }

    def synonyms(self, word: Word) -> list[str]:
        """Single words only."""
        own = (*word.lemmas, *word.terms)
        for entry in own:
            if self.thesaurus and (found := self.thesaurus.synonyms(entry, word.pos)):
                return [other for other in found if " " not in other and other not in own]
        return []

    def senses(self, reading: Reading) -> list[Synset]:
        """WordNet's senses of the whole phrase."""
        if not self.wordnet:
            return []
        first, second = reading.words
        pos = "v" if first.pos == "v" else "n"
        joints = [" ", " the ", " a "] if reading.is_verbal else [" ", "-", ""]
        for joint in joints:
            entries = [a + joint + b for a in first.terms for b in second.terms]
            if senses := [sense for entry in entries for sense in self.wordnet.senses(entry, pos)]:
                return list(dict.fromkeys(senses))
        return []

    def defining_words(self, reading: Reading) -> list[str]:
        """The content words of its definitions, its synonyms and its hypernyms, as base forms."""
        words = []
        for sense in self.senses(reading):
            assert self.wordnet
            above = [s for s, steps in self.wordnet.hypernyms(sense).items() if steps == 1]
            joined = {a + b for a in reading.words[0].terms for b in reading.words[1].terms}
            names = [n for n in sense.words if re.sub(r"[ -]|\b(the|a)\b", "", n) not in joined]
            text = " ".join([sense.definition, *names, *(s.words[0] for s in above)])
            for word in re.findall(r"[a-z]+", text.lower()):
                if word not in stop_words("en"):
                    forms = [f for pos in "nva" for f in self.wordnet.base_forms(word, pos)]
                    words.append(forms[0] if forms else word)
        return words

    def _kinship(self, senses: list[Synset], word: Word) -> float:
        """1 if the phrase is a kind of the word, falling with the steps between their senses."""
        assert self.wordnet
        own = [s for lemma in word.lemmas for s in self.wordnet.senses(lemma, senses[0].pos)]
        closeness = []
        for sense in senses:
            above = self.wordnet.hypernyms(sense)
            steps = [
                up + max(above[shared] - 1, 0)
                for other in own
                for shared, up in self.wordnet.hypernyms(other).items()
                if shared in above
            ]
            closeness.append(1 / (1 + min(steps)) if steps else 0)
        return float(np.mean(closeness))

    def features(self, readings: Sequence[Reading]) -> dict[str, np.ndarray]:
        features = {}
        if self.wordnet:
            senses = [self.senses(reading) for reading in readings]
            features["wordnet_listed"] = np.array([bool(found) for found in senses], float)
            features["wordnet_kinship"] = np.array(
                [
                    self._kinship(found, reading.words[reading.words[0].pos != "v"])
                    if found
                    else np.nan
                    for found, reading in zip(senses, readings, strict=True)
                ]
            )
        if self.phrase_table:
            features |= translation_lengths(self.phrase_table, readings, self.lang)
        return features


def translation_lengths(
    location: str, readings: Sequence[Reading], lang: str
) -> dict[str, np.ndarray]:
    """TRANS-LEN-n: the probability that a phrase's translation has n words or more."""
    phrases = defaultdict(set)
    for number, reading in enumerate(readings):
        firsts, seconds = (
            {*word.terms, *(word.lemmas if reading.is_verbal else ())} for word in reading.words
        )
        for pair in ((first, second) for first in firsts for second in seconds):
            phrases[pair].add(number)
            if reading.is_verbal and lang == "de":
                phrases[pair[::-1]].add(number)
    lengths = np.array([0, *TRANSLATION_LENGTHS])
    mass = np.zeros((len(readings), len(lengths)))
    for source, target, probability in read_translations(location, {w for p in phrases for w in p}):
        between = source[1:-1]
        if len(source) > 1 and len(between) <= MAX_MARKERS and stop_words(lang).issuperset(between):
            for number in phrases.get((source[0], source[-1]), ()):
                if readings[number].is_verbal or not between:
                    mass[number] += probability * (len(target) >= lengths)
    if not mass.any():
        log.warning(
            "%s has none of the phrases. Its source language must be that of the corpus.", location
        )
    with np.errstate(invalid="ignore"):
        shares = mass[:, 1:] / mass[:, :1]
    return {
        f"trans_len_{n}": column for n, column in zip(TRANSLATION_LENGTHS, shares.T, strict=True)
    }
