"""The job that fits the word spaces, and projecting new rows of counts into them.

`coals` follows Rohde et al.: a word's neighbours in its sentence, weighted by correlation.
`topic` takes a wider window across sentences, weighted by positive PMI. Each is two tables:
`<name>_vectors` has the frequent words, and `<name>_columns` what a projection needs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
import pyarrow as pa
from scipy import sparse

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.jobs import Outcome, Step
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.stages import Stages, write_part
from compoundry.pipelines.phrases.svd import StripedMatrix, right_singular_vectors
from compoundry.pipelines.phrases.text import Corpus, Text, numbered
from compoundry.pipelines.phrases.vocabulary import Vocabulary
from compoundry.pipelines.phrases.windows import Window, sum_files, write_matrices

COALS, TOPIC = "coals", "topic"
CONTEXT_SMOOTHING = 0.75  # the power of a column's count in PMI (Levy et al. 2015)


@dataclass(frozen=True)
class Design:
    """Which words a space counts, and how."""

    name: str
    window: int
    rows: int
    columns: int
    dimensions: int

    @classmethod
    def of(cls, name: str, settings: PhraseSettings) -> "Design":
        named = settings.named(name)
        return cls(name, **{key.removeprefix(f"{name}_"): value for key, value in named.items()})

    def row_ranks(self, vocabulary: Vocabulary) -> np.ndarray:
        return np.flatnonzero(vocabulary.open_class | (self.name == COALS))[: self.rows]

    def column_ranks(self, vocabulary: Vocabulary) -> np.ndarray:
        return np.flatnonzero(vocabulary.open_class)[: self.columns]

    def segments(self, text: Text) -> np.ndarray:
        return text.sentences if self.name == COALS else text.documents

    def window_over(
        self, ranks: np.ndarray, segments: np.ndarray, vocabulary: Vocabulary
    ) -> Window:
        falling = np.arange(self.window, 0, -1, dtype=np.int32)
        weights = falling if self.name == COALS else np.ones_like(falling)
        columns = self.column_ranks(vocabulary)
        return Window(vocabulary.places(columns).take(ranks), segments, weights, len(columns))


def weighted(name: str, counts: sparse.csr_array, totals: np.ndarray) -> sparse.csr_array:
    """Weigh rows of counts against the column `totals` of the whole space."""
    totals = totals.astype(np.float64)
    if name == TOPIC:
        totals **= CONTEXT_SMOOTHING
    values = _weigh(counts.indptr, counts.indices, counts.data, totals, name == COALS)
    matrix = sparse.csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    matrix.eliminate_zeros()
    return matrix


@numba.njit(cache=True, nogil=True)
def _weigh(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, totals: np.ndarray, correlate: bool
) -> np.ndarray:
    values = np.zeros(len(data), np.float32)
    total = totals.sum()
    for row in range(len(indptr) - 1):
        r = float(data[indptr[row] : indptr[row + 1]].sum())
        for at in range(indptr[row], indptr[row + 1]):
            w, c = data[at], totals[indices[at]]
            if total * w > r * c > 0 and r < total and c < total:
                if correlate:
                    spread = np.sqrt(r * (total - r) * c * (total - c))
                    values[at] = np.sqrt((total * w - r * c) / spread)
                else:
                    values[at] = np.log(total * w / (r * c))
    return values


def vector_column(vectors: np.ndarray) -> pa.Array:
    offsets = np.arange(len(vectors) + 1, dtype=np.int64) * vectors.shape[1]
    return pa.LargeListArray.from_arrays(offsets, np.ravel(vectors).astype(np.float32, copy=False))


def column_vectors(column: pa.ChunkedArray) -> np.ndarray:
    return column.combine_chunks().flatten().to_numpy().reshape(len(column), -1)


class Space(NamedTuple):
    name: str
    totals: np.ndarray
    loadings: np.ndarray
    words: pa.StringArray
    vectors: np.ndarray

    @classmethod
    def read(cls, vectors: StoredTable, columns: StoredTable) -> "Space":
        rows, contexts = vectors.read(), columns.read()
        return cls(
            vectors.name.removesuffix("_vectors"),
            contexts["total"].to_numpy(),
            column_vectors(contexts["loadings"]),
            rows["word"].combine_chunks(),
            column_vectors(rows["vector"]),
        )

    def project(self, counts: sparse.csr_array) -> np.ndarray:
        return StripedMatrix(weighted(self.name, counts, self.totals)) @ self.loadings


def count_neighbours(
    key: str,
    values: list[Any],
    *,
    work: str,
    corpus: Corpus,
    stored: StoredTable,
    designs: Sequence[Design],
) -> Outcome:
    """In: token files. Out: their counts, for each space."""
    vocabulary = Vocabulary.read(stored)
    pieces = []
    segments: dict[str, list[np.ndarray]] = {design.name: [] for design in designs}
    before = 0  # the files are joined, so that each row is written once
    for text in corpus.texts(values[0], ["document"] if TOPIC in segments else []):
        pieces.append(numbered(text.lemmas, vocabulary.words))
        for design in designs:
            segments[design.name].append(design.segments(text) + before)
        before += len(text.tokens)
    ranks = np.concatenate(pieces)
    messages = []
    for design in designs:
        window = design.window_over(ranks, np.concatenate(segments[design.name]), vocabulary)
        rows = design.row_ranks(vocabulary)
        counts = window.count_words(vocabulary.places(rows).take(ranks), len(rows))
        location = write_matrices(storage.join(work, design.name, key), {"counts": counts})
        messages.append((design.name, location))
    return Outcome(messages)


def fit_space(
    name: str, parts: list[Any], *, work: str, stored: StoredTable, settings: PhraseSettings
) -> Outcome:
    """In: each task's counts for one space. Writes its two tables."""
    vocabulary, design = Vocabulary.read(stored), Design.of(name, settings)
    counts = sum_files(parts, "counts")
    totals = counts.sum(axis=0)
    matrix = weighted(name, counts, totals)
    del counts
    if not matrix.nnz:
        raise CompoundryError("The corpus is too small to give word vectors. Ingest more text.")
    loadings = right_singular_vectors(
        matrix, design.dimensions, iterations=settings.svd_iterations, seed=settings.seed
    )
    vectors = StripedMatrix(matrix) @ loadings
    rows = {
        "word": vocabulary.words.take(design.row_ranks(vocabulary)),
        "vector": vector_column(vectors),
    }
    columns = {
        "word": vocabulary.words.take(design.column_ranks(vocabulary)),
        "total": totals,
        "loadings": vector_column(loadings),
    }
    return Outcome(
        facts=write_part(work, f"{name}_vectors", name, pa.table(rows))
        | write_part(work, f"{name}_columns", name, pa.table(columns))
    )


def fit_spaces(
    stages: Stages,
    corpus: Corpus,
    vocabulary: StoredTable,
    settings: PhraseSettings,
    names: Sequence[str] = (COALS, TOPIC),
) -> list[StoredTable]:
    """Returns the vectors and then the columns of each space."""
    designs = [Design.of(name, settings) for name in names]

    def steps(work: str) -> list[Step]:
        count = partial(
            count_neighbours, work=work, corpus=corpus, stored=vocabulary, designs=designs
        )
        fit = partial(fit_space, work=work, stored=vocabulary, settings=settings)
        return [
            Step("Counting neighbours", count, len(stages.tasks)),
            Step("Fitting word spaces", fit, len(names)),
        ]

    return stages.build(
        [f"{name}_{part}" for name in names for part in ["vectors", "columns"]],
        steps,
        sources=[vocabulary],
        settings=settings.named(*names, "svd", "seed"),
    )
