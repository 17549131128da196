"""What a folder of tables, with any outside resources, knows about words and pairs."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from compoundry.classify.expressions import Kernel, Term, parse_kernel
from compoundry.classify.features.sources import Pairs, Sources, words_of
from compoundry.classify.features.strings import context_counts, context_rows
from compoundry.classify.terms import FEATURES, GUESSES, Vectors, WordFeature
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import fingerprint
from compoundry.formats.pretrained import can_encode
from compoundry.formats.tables import MADE_BY, open_table
from compoundry.kernels import unit_kernel


class Coverage(NamedTuple):
    words: int
    unknown_words: list[str] | None  # None for a kernel that does not look at single words
    pairs: int
    pairs_without_contexts: int | None  # None for a kernel that does not read contexts

    @property
    def empty(self) -> bool:
        """Whether the kernel looked for evidence and found none at all."""
        unknown = None if self.unknown_words is None else len(self.unknown_words)
        lacking = [(unknown, self.words), (self.pairs_without_contexts, self.pairs)]
        looked = [missing == total for missing, total in lacking if missing is not None]
        return bool(looked) and all(looked)


def needs(kernel: Kernel) -> list[str]:
    """The tables and outside resources that a kernel reads."""
    return sorted({name for term in kernel.terms for name in FEATURES[term.name].reads})


def slot_weight(term: Term, slot: str) -> float:
    return {"both": 0.5, slot: 1.0}.get(term.part, 0.0)


class Evidence(Sources):
    def parse(self, text: str) -> Kernel:
        """The kernel, with recipes using the optional resources that are at hand."""
        at_hand = {"vectors": self.vectors, "encoder": self.encoder or can_encode()}
        return parse_kernel(text, extras=[name for name, found in at_hand.items() if found])

    def check(self, kernel: Kernel, pairs: Pairs, *, listed_in: Sequence[str] = ("FILE",)) -> None:
        """Raise at once if something is missing. `listed_in` names the files of the pairs."""
        if "grs" in needs(kernel) and not self.table("grs").record.rows:
            raise CompoundryError(
                f"{self.directory} has no grammatical relations, as happens when a corpus is "
                "ingested with --no-parse or --only-pairs. Use --kernel strings123, or give this "
                "folder as --contexts beside the tables of a parsed corpus."
            )
        if "contexts" in needs(kernel):
            self._check_searched(pairs, listed_in)
        self.fingerprints(kernel)

    def check_outside(self, kernel: Kernel) -> None:
        """As `check`, for the resources that are not tables."""
        for name in needs(kernel):
            if name not in MADE_BY:
                self._identify(name)

    def unsearched(self, pairs: Pairs) -> Pairs:
        """The distinct pairs whose contexts have not been looked for."""
        stored = self.stored_contexts.record.details["pairs"] if self.stored_contexts else ()
        searched = {*map(tuple, stored), *self.added_pairs}
        return [pair for pair in dict.fromkeys(pairs) if pair not in searched]

    def _check_searched(self, pairs: Pairs, listed_in: Sequence[str] = ("FILE",)) -> None:
        directory = self.contexts_directory
        if missing := self.unsearched(pairs):
            options = [word for file in listed_in for word in ("--compounds", file)]
            raise CompoundryError(
                f"{directory} has not been searched for the contexts of {len(missing):,} of the "
                f"{len(pairs):,} compounds, such as '{' '.join(missing[0])}'. Run "
                f"`{shlex.join(['compoundry', 'extract', directory, *options])}`, or choose a "
                "kernel that reads no contexts, such as grs."
            )

    def fingerprints(self, kernel: Kernel) -> dict[str, str]:
        """Changes when a source is replaced. Searching for more pairs changes nothing."""
        return {name: self._identify(name)[1] for name in needs(kernel)}

    def resources(self, kernel: Kernel) -> dict[str, str]:
        """Where each table and outside resource comes from."""
        return {name: self._identify(name)[0] for name in needs(kernel)}

    def shares_sources(self, other: "Evidence", term: Term) -> bool:
        """Whether a term has the same values here as in `other`."""
        reads = set(needs(term)) & set(MADE_BY)
        return all(self.folder_of(name) == other.folder_of(name) for name in reads)

    def _identify(self, name: str) -> tuple[str, str]:
        if name == "contexts":
            if stored := self.stored_contexts:
                # With the usual settings, the strings are those of a search on the spot.
                tokens = stored.record.sources.get("tokens", "")
                unusual = stored.record.details.get("unusual_settings")
                return stored.directory, fingerprint(tokens, unusual) if unusual else tokens
            corpus = open_table(self.contexts_directory, "tokens")
            return corpus.directory, corpus.record.fingerprint
        if name in MADE_BY:
            return self.directory, self.table(name).record.fingerprint
        if name == "vectors":
            return str(self.word_vector_table.path), self.word_vector_table.fingerprint
        if name == "encoder":
            return self.encoder_model.name, self.encoder_model.fingerprint
        return self.wordnet.folder, self.wordnet.fingerprint

    def context_counts(self, pairs: Pairs) -> np.ndarray:
        self._check_searched(pairs)
        return context_counts(self, pairs)

    def context_rows(self, pairs: Pairs) -> pa.Table:
        self._check_searched(pairs)
        return context_rows(self, pairs, "tokens")[0]

    def word_vectors(self, name: str, words: Sequence[str]) -> Vectors:
        """Columns mean the same only within one call."""
        feature = FEATURES[name]
        assert isinstance(feature, WordFeature)
        return feature.vectors(self, words)

    def known(self, kernel: Kernel, words: Sequence[str]) -> np.ndarray:
        """Whether any of the kernel's lexical terms has evidence for each word."""
        known = np.zeros(len(words), bool)
        names = dict.fromkeys(term.name for term in kernel.terms if term.lexical)
        for name in [name for name in names if name not in GUESSES] or names:
            if len(rest := np.flatnonzero(~known)):
                vectors = self.word_vectors(name, [words[number] for number in rest.tolist()])
                known[rest] = abs(vectors).sum(axis=1) > 0
        return known

    def coverage(self, kernel: Kernel, pairs: Pairs) -> Coverage:
        words = words_of(pairs)
        unknown = without_contexts = None
        if any(term.lexical for term in kernel.terms):
            unknown = [words[number] for number in np.flatnonzero(~self.known(kernel, words))]
        if "contexts" in needs(kernel):
            without_contexts = int((self.context_counts(pairs) == 0).sum())
        return Coverage(len(words), unknown, len(pairs), without_contexts)

    def term_gram(
        self, name: str, measure: str, words: Sequence[str], others: Sequence[str] | None = None
    ) -> np.ndarray:
        """One lexical feature's kernel between words."""
        vectors = self.word_vectors(name, [*words, *(others or ())])
        sides = [vectors] if others is None else [vectors[: len(words)], vectors[len(words) :]]
        return unit_kernel(*sides, measure=measure, dtype=np.float32)

    def word_gram(
        self, kernel: Kernel, words: Sequence[str], others: Sequence[str], *, part: str
    ) -> np.ndarray:
        """The share of an additive kernel that compares modifiers, or heads."""
        total = np.zeros((len(words), len(others)), np.float32)
        for weight, term in kernel.summands():
            if not (isinstance(term, Term) and term.lexical):
                raise ValueError(f"{kernel} is not a sum of lexical terms.")
            if share := weight * slot_weight(term, part):
                total += share * self.term_gram(term.name, term.measure, words, others)
        return total
