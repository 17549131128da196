"""Finding the words of listed phrases in the corpus: their lemmas, their order, and the type."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.lexicon import readings
from compoundry.formats.parquet import read_parquet
from compoundry.formats.phrase_types import (
    ADJECTIVE_NOUN,
    NOUN_NOUN,
    OBJECT,
    PARTS_OF_SPEECH,
    SUBJECT,
    Phrase,
)
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.phrases.collocations import MODIFIER
from compoundry.pipelines.phrases.text import NOUNS, VERBS, matched_by_form

TAGS = {"n": NOUNS, "v": VERBS, "a": ("ADJ",)}
MIN_SHARE = 0.1  # of a form's tokens, below which a lemma or a tag is taken for a tagger's slip
GERMAN_ENDINGS = ("e", "n", "s", "en", "er", "es", "em")


class Word(NamedTuple):
    """A listed word in one part of speech. An unknown word stands for itself, with frequency 0."""

    pos: str
    lemmas: tuple[str, ...]  # the most frequent first
    terms: tuple[str, ...]  # see `Text.terms`
    frequency: int  # of its lemmas


class Reading(NamedTuple):
    phrase: Phrase  # with its type
    words: tuple[Word, Word]  # as listed
    swapped: bool  # whether the list has them the other way round from English

    @property
    def is_verbal(self) -> bool:
        return self.phrase.type in (SUBJECT, OBJECT)


def _form_groups(word: str, lang: str) -> Iterator[tuple[str, ...]]:
    if lang == "en":
        yield from readings(word)
        return
    for stem in [word, *(word.removesuffix(end) for end in GERMAN_ENDINGS if len(word) > 4)]:
        yield tuple(dict.fromkeys([stem, stem.replace("ß", "ss")]))


def _rows(table: StoredTable, values: Iterable[str], *columns: str) -> pa.Table:
    """The rows with one of the `values` in one of the `columns`, taken a file at a time."""
    wanted = pa.array(list(values), pa.string())
    condition = pc.scalar(False)
    for column in columns:
        condition |= pc.field(column).isin(wanted)
    return pa.concat_tables(read_parquet(file).filter(condition) for file in table.files)


def _tuples(table: pa.Table, *columns: str) -> Iterator[tuple]:
    return zip(*(table[column].to_pylist() for column in columns), strict=True)


class WordForms:
    """The part of the `word_forms` table that concerns some words."""

    def __init__(self, table: StoredTable, words: Iterable[str], lang: str) -> None:
        self.lang = lang
        forms = {f for word in set(words) for group in _form_groups(word, lang) for f in group}
        lemmas = pc.unique(_rows(table, forms, "form", "lemma")["lemma"]).to_pylist()
        self._by_form: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
        self._by_lemma: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
        rows = _rows(table, lemmas, "lemma")
        for lemma, form, tag, count in _tuples(rows, "lemma", "form", "pos", "count"):
            self._by_form[form].append((lemma, tag, count))
            self._by_lemma[lemma].append((form, tag, count))
        self.word = cache(self._word)

    def _analyses(self, word: str) -> tuple[tuple[str, ...], list[tuple[str, str, int]]]:
        """The word's spellings, and the lemma, tag and count of the tokens that they may mean."""
        for forms in _form_groups(word, self.lang):
            found = [analysis for form in forms for analysis in self._by_form.get(form, [])]
            found += [
                (lemma, tag, count)
                for lemma in forms
                for form, tag, count in self._by_lemma.get(lemma, [])
                if form not in forms
            ]
            if found:
                return forms, found
        return (word,), []

    def share(self, word: str, pos: str) -> float:
        """How much of the word's use is in this part of speech, smoothed."""
        _, found = self._analyses(word)
        fitting = sum(count for _, tag, count in found if tag in TAGS[pos])
        return (fitting + 0.1) / (sum(count for _, _, count in found) + 0.3)

    def _word(self, word: str, pos: str) -> Word:
        forms, found = self._analyses(word)
        if not found:
            return Word(pos, forms, forms, 0)
        fitting = [analysis for analysis in found if analysis[1] in TAGS.get(pos, ())]
        if fitting and (pos == "v" or self.share(word, pos) >= MIN_SHARE):
            found = fitting
        counts: Counter[str] = Counter()
        for lemma, _, count in found:
            counts[lemma] += count
        least = min(MIN_SHARE * counts.total(), max(counts.values()))
        lemmas = [lemma for lemma, n in counts.most_common() if n >= least or lemma in forms]
        by_lemma = {lemma for lemma, tag, _ in found if tag not in matched_by_form(self.lang)}
        terms = dict.fromkeys([*forms, *(lemma for lemma in lemmas if lemma in by_lemma)])
        total = sum(count for lemma in lemmas for _, _, count in self._by_lemma[lemma])
        return Word(pos, tuple(lemmas), tuple(terms), total)

    def inflections(self, word: Word) -> set[str]:
        """Every way to write the word, its lemmas included, that means the same in a phrase."""
        skipped = () if word.pos == "v" else matched_by_form(self.lang)
        lemmas = [lemma for lemma in word.lemmas if word.pos == "v" or lemma in word.terms]
        rows = (row for lemma in lemmas for row in self._by_lemma.get(lemma, []))
        return {*word.terms, *lemmas, *(form for form, tag, _ in rows if tag not in skipped)}

    def ing_forms(self, verb: Word) -> set[str]:
        return {form for form in self.inflections(verb) if form.endswith("ing")} - set(verb.lemmas)


def _reading(phrase: Phrase, kind: str, forms: WordForms) -> Reading:
    first, second = PARTS_OF_SPEECH[kind]
    swapped = False
    if forms.lang != "en" and "v" in (first, second):
        # German lists have the verb on either side, usually last.
        verb_first = forms.share(phrase.first, "v") * forms.share(phrase.second, "n")
        verb_last = forms.share(phrase.first, "n") * forms.share(phrase.second, "v")
        swapped = (verb_first > verb_last) != (first == "v")
    if swapped:
        first, second = second, first
    words = forms.word(phrase.first, first), forms.word(phrase.second, second)
    return Reading(phrase._replace(type=kind), words, swapped)


def read_listed(phrases: Sequence[Phrase], forms: WordForms, pairs: StoredTable) -> list[Reading]:
    """A phrase without a type gets the one that the corpus has most often, or its tags suggest."""
    options = {
        phrase: [
            _reading(phrase, kind, forms)
            for kind in (
                [phrase.type] if phrase.type else [NOUN_NOUN, ADJECTIVE_NOUN, OBJECT, SUBJECT]
            )
        ]
        for phrase in phrases
    }
    lemmas = {
        word.lemmas[0]
        for phrase, candidates in options.items()
        for reading in candidates
        for word in reading.words
        if not phrase.type
    }
    seen = {}
    if lemmas:
        rows = pairs.read(where=("first", list(lemmas)))
        rows = rows.filter(pc.is_in(rows["second"], pa.array(list(lemmas))))
        seen = {row[:3]: row[3] for row in _tuples(rows, "first", "second", "type", "count")}

    def evidence(reading: Reading) -> tuple[int, float]:
        first, second = reading.words[:: -1 if reading.swapped else 1]
        kind = reading.phrase.type if reading.is_verbal else MODIFIER
        likelihood = forms.share(reading.phrase.first, reading.words[0].pos)
        likelihood *= forms.share(reading.phrase.second, reading.words[1].pos)
        # Lists hold more noun phrases than verb pairs, and many nouns are verbs too.
        prior = MIN_SHARE if reading.is_verbal else 1
        return seen.get((first.lemmas[0], second.lemmas[0], kind), 0), prior * likelihood

    return [
        options[phrase][0] if phrase.type else max(options[phrase], key=evidence)
        for phrase in phrases
    ]
