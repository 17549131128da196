"""The words that every count here is made on: no punctuation, and no repeated sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats import storage
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.scans import is_among
from compoundry.pipelines.tokens import Tokens, Words
from compoundry.pipelines.word_stream import replaced

OPEN_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
NOUNS = ("NOUN", "PROPN")
VERBS = ("VERB", "AUX")
QUOTATION_MARKS = (*"\"'“”„‘’‚«»", "``", "''")
# The labels of the particle in "findet ... statt", in TIGER and in UD.
PARTICLE_LABELS = ("svp", "SVP", "compound:prt")


def index_in(values: pa.Array, known: pa.Array) -> np.ndarray:
    """Where each value is in `known`, or -1."""
    return pc.index_in(values, known).fill_null(-1).to_numpy()


def numbered(words: Words, known: pa.Array) -> np.ndarray:
    return index_in(words.values, known).take(words.ids)


class Text:
    """One token file. Arrays have an entry for each word, and are made when first asked for."""

    def __init__(self, tokens: Tokens, lang: str, repeats: Sequence[int] | np.ndarray = ()) -> None:
        """`repeats` has the first row of each sentence to leave out."""
        self.tokens = tokens
        self.lang = lang
        bounds = tokens.sentence_bounds()
        numbers = np.arange(len(bounds) - 1, dtype=np.int32)
        numbers[np.searchsorted(bounds, repeats)] = -1
        sentences = np.repeat(numbers, np.diff(bounds))
        pos = tokens.words("pos")
        self.rows = np.flatnonzero(
            ~is_among(pos.values, ["PUNCT"]).take(pos.ids) & (sentences >= 0)
        )
        self.sentences = sentences.take(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def _kept(self, words: Words) -> Words:
        return Words(words.ids.take(self.rows), words.values)

    @cached_property
    def pos(self) -> Words:
        return self._kept(self.tokens.words("pos"))

    def tagged(self, *tags: str) -> np.ndarray:
        return is_among(self.pos.values, tags).take(self.pos.ids)

    @cached_property
    def documents(self) -> np.ndarray:
        """Numbered through the file."""
        names = self.tokens.words("document").ids.take(self.rows)
        return np.cumsum(np.diff(names, prepend=names[:1]) != 0, dtype=np.int32)

    @cached_property
    def forms(self) -> Words:
        return self._kept(self.tokens.lowercase("form"))

    @cached_property
    def lemmas(self) -> Words:
        lemmas = self.tokens.lowercase("lemma")
        return self._kept(self._with_particles(lemmas) if self.lang == "de" else lemmas)

    def _with_particles(self, lemmas: Words) -> Words:
        labels, offsets = self.tokens.words("label"), self.tokens.numbers("head_offset")
        is_particle = is_among(labels.values, PARTICLE_LABELS).take(labels.ids)
        particles = np.flatnonzero(is_particle & (offsets != 0))
        verbs = particles + offsets[particles]
        parts = [lemmas.values.take(lemmas.ids[rows]) for rows in (particles, verbs)]
        return replaced(lemmas, verbs, pc.binary_join_element_wise(*parts, ""))

    @cached_property
    def terms(self) -> Words:
        """What a word of a noun phrase is matched by: see `matched_by_form`."""
        lemmas, forms = self.lemmas, self.forms
        by_form = self.tagged(*matched_by_form(self.lang))
        ids = np.where(by_form, forms.ids + len(lemmas.values), lemmas.ids)
        return Words(ids, pa.concat_arrays([lemmas.values, forms.values]))

    @cached_property
    def hyphenated(self) -> np.ndarray:
        """Whether a hyphen joins the word to the next."""
        forms, spaced = self.tokens.words("form"), self.tokens.numbers("space_after")
        at = np.flatnonzero(np.diff(self.rows) == 2)
        marks = self.rows[at] + 1
        joins = is_among(forms.values, ["-", "‐", "‑"]).take(forms.ids[marks])
        joins &= ~spaced[marks - 1] & ~spaced[marks]
        hyphenated = np.zeros(len(self), bool)
        hyphenated[at] = joins & (self.sentences[at] == self.sentences[at + 1])
        return hyphenated

    @cached_property
    def adjacent(self) -> np.ndarray:
        """Whether the next word follows with nothing but a space or a hyphen between."""
        adjacent = self.hyphenated.copy()
        adjacent[:-1] |= (np.diff(self.rows) == 1) & (np.diff(self.sentences) == 0)
        return adjacent

    def quoted(self, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        """Whether quotation marks enclose each span of words, and perhaps a comma after it."""
        forms = self.tokens.words("form")
        marks = np.append(is_among(forms.values, QUOTATION_MARKS).take(forms.ids), [False, False])
        after = self.rows[lasts] + 1
        is_word = np.append(self.rows, -1)[lasts + 1] == after
        return marks[self.rows[firsts] - 1] & (marks[after] | (marks[after + 1] & ~is_word))


def matched_by_form(lang: str) -> tuple[str, ...]:
    """The tags whose form matters: "best man" is no "good man", nor "closed book" "close book".

    German adjectives agree with their noun, so they go by lemma.
    """
    return (*VERBS, "ADJ", "ADV") if lang == "en" else VERBS


@dataclass(frozen=True)
class Corpus:
    """What a worker needs, besides its token files, to read them as `Text`."""

    duplicates: StoredTable
    lang: str

    def texts(self, files: Sequence[str], columns: Sequence[str] = ()) -> Iterator[Text]:
        """Lemmas and tags are always read. `columns` are those that the caller needs as well."""
        needed = ["position", "lemma", "pos", *columns]
        if self.lang == "de":
            needed += ["label", "head_offset"]
        names = [storage.name_of(file) for file in files]
        repeats = self.duplicates.read(where=("file", names))
        for file, name in zip(files, names, strict=True):
            rows = repeats["row"].filter(pc.equal(repeats["file"], name)).to_numpy()
            yield Text(Tokens.read(file, list(dict.fromkeys(needed))), self.lang, rows)
