"""Tokens as columns of spaCy's own integers, and samples of them as documents.

Most of what a pipeline does to a token depends on a few of its attributes. Running a component on
one token for each distinct combination gives the answer for all of them.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from spacy.tokens import Doc
from spacy.vocab import Vocab

# Keyed by spaCy's attribute names, as "ORTH". Each is a uint64 array with a value for each token.
Columns = dict[str, np.ndarray]


def columns_of(docs: Iterable[Doc], names: Sequence[str]) -> tuple[Columns, np.ndarray]:
    """The attributes of all tokens, and where each document starts, then the number of tokens."""
    arrays = [doc.to_array(list(names)).reshape(-1, len(names)) for doc in docs]
    bounds = np.cumsum([0, *map(len, arrays)])
    return dict(zip(names, np.concatenate(arrays).T.copy(), strict=True)), bounds


def sample_doc(vocab: Vocab, columns: Columns, rows: np.ndarray, names: Sequence[str]) -> Doc:
    """A document of the tokens at `rows`, with the attributes `names` set."""
    doc = Doc(vocab, columns["ORTH"][rows].tolist(), columns["SPACY"][rows].astype(bool).tolist())
    return doc.from_array(list(names), np.stack([columns[name][rows] for name in names], axis=1))


class Groups(NamedTuple):
    ids: np.ndarray  # each token's group
    examples: np.ndarray  # one token of each group


def group_by(*keys: np.ndarray) -> Groups:
    """Group the tokens that agree in every key."""
    ids = np.zeros(len(keys[0]), np.int64)
    for number, key in enumerate(keys):
        values, count = _numbered(key)
        ids, count = _numbered(ids * count + values) if number else (values, count)
    examples = np.empty(count, np.int64)
    examples[ids] = np.arange(len(ids))
    return Groups(ids, examples)


def _numbered(values: np.ndarray) -> tuple[np.ndarray, int]:
    encoded = pa.array(values).dictionary_encode()
    return encoded.indices.to_numpy().astype(np.int64), len(encoded.dictionary)


def starts_sentence(head_offsets: np.ndarray) -> np.ndarray:
    """Whether each token is the first of a tree, so that no arc passes over the gap before it."""
    here = np.arange(len(head_offsets))
    opened = np.bincount(here + np.minimum(head_offsets, 0) + 1, minlength=len(here) + 1)
    closed = np.bincount(here + np.maximum(head_offsets, 0) + 1, minlength=len(here) + 1)
    return np.cumsum(opened - closed)[:-1] == 0
