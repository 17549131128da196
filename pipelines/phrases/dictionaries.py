"""What outside resources say about a phrase: synonyms, WordNet's entry, and translations."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from compoundry.formats import storage
from compoundry.formats.moses import check_phrase_table, read_translations
from compoundry.formats.synonyms import OPENTHESAURUS, Thesaurus
from compoundry.formats.wordnet import HOW_TO_GET, WordNet
from compoundry.pipelines.phrases.entries import Entries
from compoundry.pipelines.phrases.listed_words import Reading, Word, WordForms
from compoundry.pipelines.scans import stop_words

TRANSLATION_LENGTHS = (1, 2, 3, 5)
MAX_MARKERS = 2  # articles and other stop words that may stand inside a phrase table's source

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Dictionaries:
    lang: str
    entries: Entries | None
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
        return cls(
            lang, Entries(database) if database else None, thesaurus, synonym_file, table_file
        )

    def note_missing(self) -> None:
        if self.lang == "en" and not self.entries:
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
            "wordnet": self.entries and self.entries.wordnet.fingerprint,
            **{name: file and list(storage.stat(file)) for name, file in files.items()},
        }

    def synonyms(self, word: Word) -> list[str]:
        """Single words only."""
        own = (*word.lemmas, *word.terms)
        for entry in own:
            if self.thesaurus and (found := self.thesaurus.synonyms(entry, word.pos)):
                return [other for other in found if " " not in other and other not in own]
        return []

    def features(self, readings: Sequence[Reading], forms: WordForms) -> dict[str, np.ndarray]:
        features = self.entries.features(readings) if self.entries else {}
        if self.phrase_table:
            features |= translation_lengths(self.phrase_table, readings, forms)
        return features


def translation_lengths(
    location: str, readings: Sequence[Reading], forms: WordForms
) -> dict[str, np.ndarray]:
    """TRANS-LEN-n: the probability that a phrase's translation has n words or more.

    The table may hold lemmas or running text, so the entries of all its inflections are pooled.
    """
    phrases, lang = defaultdict(set), forms.lang
    for number, reading in enumerate(readings):
        for pair in product(*map(forms.inflections, reading.words)):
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
