"""Gram matrices of kernel expressions, between lists of pairs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from compoundry.classify.evidence import Evidence, slot_weight
from compoundry.classify.expressions import (
    SLOTS,
    Kernel,
    Rbf,
    Sum,
    Term,
    parse_kernel,
    width_choices,
)
from compoundry.classify.features.sources import Pairs, number_words
from compoundry.classify.terms import FEATURES, PairFeature
from compoundry.classify.validation import Candidate
from compoundry.kernels import alignment_weights, pair_kernel, rbf_form

CACHE_BYTES = 1 << 30
# Rows worked on at a time, so that no step needs a second whole matrix.
BLOCK_ROWS = 512


class Grams:
    """Kernels between `rows` and `columns`, or among `rows`.

    No value depends on which other pairs are listed. Each term is computed once, as far as
    `cache_bytes` allows.
    """

    def __init__(
        self,
        evidence: Evidence,
        rows: Pairs,
        columns: Pairs | None = None,
        *,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.evidence = evidence
        self.rows = rows
        self.columns = columns
        self._row_words, self._row_slots = number_words(rows)
        self._column_words, self._column_slots = number_words(rows if columns is None else columns)
        self._cache: dict[Term, np.ndarray] = {}
        self._room = cache_bytes

    def reuse(self, earlier: "Grams") -> None:
        """Take over the terms of the same pairs that come from the same sources."""
        for term, gram in earlier._cache.items():
            if self.evidence.shares_sources(earlier.evidence, term):
                self._cache[term] = gram
                self._room -= gram.nbytes

    def matrix(self, kernel: Kernel) -> np.ndarray:
        """The Gram of a kernel that has no width or weights left to choose."""
        self.evidence.check(kernel, [*self.rows, *(self.columns or ())])
        return self._evaluate(kernel)

    def candidates(
        self, kernel: Kernel, labels: Sequence[str] | np.ndarray
    ) -> dict[str, Candidate]:
        """What `classify.validation` chooses from, each named by its expression."""
        self.evidence.check(kernel, self.rows)
        choices = width_choices(kernel)
        if len(choices) == 1 and not _aligned(kernel):
            return {str(kernel): self._evaluate(choices[0])}
        return {
            str(choice): partial(self._trained, choice, np.asarray(labels)) for choice in choices
        }

    def fixed(
        self, candidate: str, labels: Sequence[str] | np.ndarray, train: np.ndarray | None = None
    ) -> Kernel:
        """A candidate's kernel, with alignment weights from the `train` rows (by default all)."""
        train = np.arange(len(self.rows)) if train is None else train
        return self._align(parse_kernel(candidate), np.asarray(labels), train)

    def _trained(self, kernel: Kernel, labels: np.ndarray, train: np.ndarray) -> np.ndarray:
        return self._evaluate(self._align(kernel, labels, train))

    def _align(self, kernel: Kernel, labels: np.ndarray, train: np.ndarray) -> Kernel:
        if isinstance(kernel, Rbf):
            return replace(kernel, inner=self._align(kernel.inner, labels, train))
        if not isinstance(kernel, Sum):
            return kernel
        parts = tuple(self._align(part, labels, train) for part in kernel.parts)
        if kernel.weights:
            return Sum(parts, kernel.weights)
        weights = alignment_weights([self._evaluate(part) for part in parts], labels[train], train)
        return Sum(parts, tuple(map(float, weights)))

    def _evaluate(self, kernel: Kernel) -> np.ndarray:
        if isinstance(kernel, Rbf):
            if kernel.width is None:
                raise ValueError(f"The width of {kernel} has not been chosen.")
            total = self._evaluate(kernel.inner)
            # With norms of 1, a pair that lacks evidence is far from all others, not near them.
            for block in self._blocks():
                total[block] = rbf_form(
                    total[block], beta=kernel.width, row_norms=1, column_norms=1
                )
            return total
        total = np.zeros((len(self._row_slots), len(self._column_slots)), np.float32)
        lexical = []
        for weight, part in kernel.summands():
            if isinstance(part, Term) and part.lexical:
                lexical.append((weight, part))
            else:
                self._add(total, weight, part)
        for slot in SLOTS:
            self._add_slot(total, slot, lexical)
        return total

    def _add(self, total: np.ndarray, weight: float, part: Kernel) -> None:
        gram = self._term(part) if isinstance(part, Term) else self._evaluate(part)
        for block in self._blocks():
            total[block] += weight * gram[block]

    def _add_slot(self, total: np.ndarray, slot: str, lexical: list[tuple[float, Term]]) -> None:
        shares = [(weight * slot_weight(term, slot), term) for weight, term in lexical]
        if not any(share for share, _ in shares):
            return
        words = np.zeros((len(self._row_words), len(self._column_words)), np.float32)
        for share, term in shares:
            if share:
                words += share * self._term(replace(term, part="both"))
        for block in self._blocks():
            total[block] += pair_kernel(
                words, self._row_slots[block], self._column_slots, part=slot
            )

    def _term(self, term: Term) -> np.ndarray:
        """Between words for a lexical term, else between pairs."""
        if term in self._cache:
            return self._cache[term]
        feature = FEATURES[term.name]
        if isinstance(feature, PairFeature):
            gram = feature.gram(self.evidence, self.rows, self.columns, term.measure)
        else:
            others = None if self.columns is None else self._column_words
            gram = self.evidence.term_gram(term.name, term.measure, self._row_words, others)
        if (size := 4 * gram.size) <= self._room:
            self._room -= size
            gram = self._cache[term] = gram.astype(np.float32, copy=False)
        return gram

    def _blocks(self) -> list[slice]:
        return [slice(start, start + BLOCK_ROWS) for start in range(0, len(self.rows), BLOCK_ROWS)]


def _aligned(kernel: Kernel) -> bool:
    return any(isinstance(node, Sum) and node.weights is None for node in kernel.walk())
