"""A vector space fitted once to a corpus's frequent nouns, into which any word can be projected."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from compoundry.classify.features.counts import GR_KEYS, Counts, pivot, positions, unit_rows
from compoundry.classify.features.sources import Sources
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import PRIVATE, fingerprint
from compoundry.formats.parquet import read_parquet, write_parquet
from compoundry.formats.tables import StoredTable
from compoundry.formats.totals import ranked, summed

ANCHORS = 20_000
FEATURES = 50_000
DIMENSIONS = 300
# Flattens the features' frequencies, or PMI would favour the rarest.
SMOOTHING = 0.75
MIN_VERB_COUNT = 20
_PREPOSITIONS = "of in for with to on from at by about as".split()
# The relations between two nouns, each in both directions.
LINKS = (
    "n:and:n",
    *(
        f"n:{name}{direction}:n"
        for name in ("mod", "appos", "poss", *(f"prep_{word}" for word in _PREPOSITIONS))
        for direction in ("", "-1")
    ),
)
VERB_ROLES = (
    *("v:subj:n", "v:obj:n"),
    *(f"v:prep_{word}:n" for word in "in with to on for from at as".split()),
)
# Changes with the method, so that a space kept by another release is fitted again.
_METHOD = (1, ANCHORS, FEATURES, DIMENSIONS, SMOOTHING, MIN_VERB_COUNT, LINKS, VERB_ROLES)


@dataclass(frozen=True)
class NounSpace:
    anchors: pa.Array  # the frequent nouns
    features: pa.Array  # the frequent (relation, context) pairs
    verbs: pa.Array  # the most frequent first
    expected: np.ndarray  # each feature's smoothed share
    basis: np.ndarray  # (features, dimensions)
    anchor_vectors: np.ndarray  # (anchors, dimensions)
    links: sparse.csr_array  # counts, of shape (anchors, anchors * LINKS)
    arguments: sparse.csr_array  # counts, of shape (verbs * VERB_ROLES, anchors)

    def project(self, counts: Counts) -> np.ndarray:
        """The PPMI-SVD vector of each row of GR counts."""
        return _ppmi(_by_feature(counts, self.features), self.expected) @ self.basis

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        """Centred and half whitened, so that a cosine finds the words of the same kind."""
        mean, strengths = self._moments
        return unit_rows((vectors - mean) * vectors.any(axis=1, keepdims=True) / np.sqrt(strengths))

    @cached_property
    def anchor_directions(self) -> np.ndarray:
        return self.directions(self.anchor_vectors)

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self.anchor_vectors.mean(axis=0), np.linalg.norm(self.anchor_vectors, axis=0)

    def centroids(self, counts: sparse.csr_array) -> np.ndarray:
        """The typical direction of the anchors that each row counts."""
        return unit_rows(counts.sqrt().astype(np.float32) @ self.anchor_directions)


def by_context(counts: Counts, contexts: pa.Array, relations: Sequence[str]) -> sparse.csr_array:
    """The counts with a column for each context word and, within that, each relation."""
    context = positions(counts.columns["context"], contexts)
    relation = positions(counts.columns["relation"], relations)
    targets = np.where((context < 0) | (relation < 0), -1, context * len(relations) + relation)
    return counts.regrouped(targets, len(contexts) * len(relations))


def noun_space(sources: Sources) -> NounSpace:
    """Fitted on first use, and kept beside the tables."""
    return sources.once(_kept_or_fitted)


def _kept_or_fitted(sources: Sources) -> NounSpace:
    grs = sources.table("grs")
    folder = storage.join(sources.directory, PRIVATE, "noun-space")
    kept = storage.join(folder, f"{fingerprint(grs.record.fingerprint, _METHOD)}.parquet")
    if storage.exists(kept):
        return _from_row(read_parquet(kept))
    space = fit_space(grs, sources.table("nouns"))
    with suppress(CompoundryError, OSError):  # the tables may be another user's, and read-only
        for outdated in storage.list_files(folder):
            if outdated.location.endswith(".parquet") and outdated.location != kept:
                storage.remove(outdated.location)
        write_parquet(kept, _as_row(space), use_dictionary=False)
    return space


def fit_space(grs: StoredTable, nouns: StoredTable) -> NounSpace:
    from sklearn.utils.extmath import randomized_svd  # slow to import

    anchors = ranked(nouns.read(["lemma", "count"]), ["lemma"])["lemma"][:ANCHORS]
    anchors = anchors.combine_chunks()
    totals = _feature_totals(grs, anchors)
    features = _feature_names(totals[:FEATURES])
    expected = totals["count"][:FEATURES].to_numpy() ** SMOOTHING
    expected /= expected.sum()
    verbs = ranked(totals.filter(positions(totals["relation"], VERB_ROLES[:2]) >= 0), ["context"])
    verbs = verbs.filter(pc.field("count") >= MIN_VERB_COUNT)["context"].combine_chunks()

    parts = [
        (_by_feature(c, features), by_context(c, anchors, LINKS), by_context(c, verbs, VERB_ROLES))
        for c in _anchor_counts(grs, anchors)
    ]
    described, links, governors = (
        sum(side[1:], side[0]).astype(np.float32) for side in zip(*parts, strict=True)
    )
    weights = _ppmi(described, expected)
    basis = np.zeros((len(features), 0), np.float32)
    if weights.nnz:
        _, strengths, rows = randomized_svd(
            weights, DIMENSIONS, n_iter=2, transpose=True, random_state=0
        )
        basis = np.ascontiguousarray(rows[strengths > 1e-4 * strengths[0]].T)
    return NounSpace(
        anchors, features, verbs, expected, basis, weights @ basis, links, governors.T.tocsr()
    )


def _anchor_rows(grs: StoredTable, anchors: pa.Array) -> Iterator[pa.Table]:
    """A file at a time, so that a large corpus needs little memory."""
    wanted = anchors.to_pylist()
    for file in grs.files:
        yield read_parquet(file, ["word", *GR_KEYS, "count"], where=("word", wanted))


def _anchor_counts(grs: StoredTable, anchors: pa.Array) -> Iterator[Counts]:
    for rows in _anchor_rows(grs, anchors):
        yield pivot(rows, anchors, GR_KEYS, "count")


def _feature_totals(grs: StoredTable, anchors: pa.Array) -> pa.Table:
    parts: list[pa.Table] = []
    for rows in _anchor_rows(grs, anchors):
        parts.append(rows.drop_columns("word"))
        if sum(map(len, parts[1:])) > 4 * len(parts[0]):
            parts = [summed(pa.concat_tables(parts), GR_KEYS)]
    return ranked(pa.concat_tables(parts), GR_KEYS)


def _feature_names(columns: pa.Table) -> pa.Array:
    names = pc.binary_join_element_wise(columns["relation"], columns["context"], "\t")
    return names.combine_chunks()


def _by_feature(counts: Counts, features: pa.Array) -> sparse.csr_array:
    return counts.regrouped(positions(_feature_names(counts.columns), features), len(features))


def _ppmi(counts: sparse.csr_array, expected: np.ndarray) -> sparse.csr_array:
    """Positive pointwise mutual information, in rows of length 1."""
    weights = counts.astype(np.float32)
    shares = weights.data / np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    weights.data[:] = np.log(shares / expected[weights.indices]).clip(0)
    weights.eliminate_zeros()
    weights.data /= np.repeat(np.sqrt((weights**2).sum(axis=1)), np.diff(weights.indptr))
    return weights


_CSR_PARTS = ("data", "indices", "indptr")


def _as_row(space: NounSpace) -> pa.Table:
    """A table of one row, with a list for each array."""
    flat = {}
    for field in fields(space):
        value = getattr(space, field.name)
        if not isinstance(value, pa.Array):
            flat[f"{field.name} shape"] = pa.array(value.shape)
        if sparse.issparse(value):
            flat |= {f"{field.name} {part}": pa.array(getattr(value, part)) for part in _CSR_PARTS}
        else:
            flat[field.name] = value if isinstance(value, pa.Array) else pa.array(value.ravel())
    return pa.table({k: pa.ListArray.from_arrays([0, len(v)], v) for k, v in flat.items()})


def _from_row(row: pa.Table) -> NounSpace:
    flat = {name: row[name][0].values for name in row.column_names}

    def restored(name: str) -> object:
        if f"{name} shape" not in flat:
            return flat[name]
        shape = flat[f"{name} shape"].to_pylist()
        if name in flat:
            return flat[name].to_numpy().reshape(shape)
        parts = (flat[f"{name} {part}"].to_numpy(False, writable=True) for part in _CSR_PARTS)
        return sparse.csr_array(tuple(parts), shape=shape)

    values: dict = {field.name: restored(field.name) for field in fields(NounSpace)}
    return NounSpace(**values)
