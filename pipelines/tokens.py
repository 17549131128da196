"""The token table: one row a token, in corpus order. Each file holds whole documents."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.parquet import read_parquet, write_parquet

WORDS = pa.dictionary(pa.int32(), pa.string())

# No column holds nulls: what is unknown is "" or 0.
TOKEN_SCHEMA = pa.schema(
    pa.field(name, type_, nullable=False)
    for name, type_ in [
        ("document", WORDS),
        ("sentence", pa.int32()),  # within the document, from 1
        ("position", pa.int16()),  # within the sentence, from 1
        ("form", WORDS),
        ("lemma", WORDS),  # in the corpus's own letter case; the form where it gives none
        ("pos", WORDS),  # Universal Dependencies' tag set
        ("tag", WORDS),  # the corpus's own tag
        ("head_offset", pa.int16()),  # the head's position minus this one; 0 without a head
        ("label", WORDS),  # the corpus's own relation label
        ("more_heads", WORDS),  # further arcs of a graph, as in "-2:ncsubj|3:dobj"
        ("space_after", pa.bool_()),
    ]
)
WORD_COLUMNS = [field.name for field in TOKEN_SCHEMA if field.type == WORDS]
MAX_SENTENCE_TOKENS = 10_000


class Token(NamedTuple):
    form: str
    lemma: str
    pos: str = ""
    tag: str = ""
    head_offset: int = 0
    label: str = ""
    more_heads: str = ""
    space_after: bool = True


class Document(NamedTuple):
    name: str
    sentences: Sequence[Sequence[Token]]


def token_table(documents: Iterable[Document]) -> pa.Table:
    """The table of documents that were built in Python."""
    filled = [(name, list(filter(None, sentences))) for name, sentences in documents]
    sentences = [sentence for _, own in filled for sentence in own]
    tokens = [token for sentence in sentences for token in sentence]
    return indexed_token_table(
        [name for name, _ in filled],
        [len(own) for _, own in filled],
        np.array([len(sentence) for sentence in sentences]),
        tokens,
        np.arange(len(tokens)),
    )


def indexed_token_table(
    names: Sequence[str],
    sentences: Sequence[int],
    lengths: np.ndarray,
    words: Sequence[Token],
    ids: np.ndarray,
) -> pa.Table:
    """The tokens `words[ids]`, in sentences of `lengths`, in documents of so many `sentences`."""
    if not len(ids):
        return TOKEN_SCHEMA.empty_table()
    document_of = np.repeat(np.arange(len(names)), sentences)
    sentence_of = np.repeat(np.arange(len(lengths)), lengths)
    numbers = np.arange(len(lengths)) - np.searchsorted(document_of, document_of) + 1
    columns = {
        "document": pa.array(names, WORDS).take(document_of[sentence_of]),
        "sentence": numbers[sentence_of],
        "position": np.arange(len(ids)) - (np.cumsum(lengths) - lengths)[sentence_of] + 1,
    }
    for name, values in zip(Token._fields, zip(*words, strict=True), strict=True):
        columns[name] = pa.array(values, TOKEN_SCHEMA.field(name).type).take(ids)
    return pa.table(columns, schema=TOKEN_SCHEMA)


def write_tokens(location: str, tokens: pa.Table) -> None:
    write_parquet(
        location,
        tokens.unify_dictionaries().combine_chunks(),
        use_dictionary=[*WORD_COLUMNS, "head_offset"],
        dictionary_pagesize_limit=1 << 28,
        write_batch_size=1 << 16,
    )


class Words(NamedTuple):
    """A string column as integers. `values` may hold repeats and unused entries."""

    ids: np.ndarray
    values: pa.StringArray


class Tokens:
    """Some columns of one file of the token table, as arrays for compiled loops."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._lowercased: dict[str, Words] = {}

    @classmethod
    def read(cls, location: str, columns: Sequence[str]) -> "Tokens":
        dictionaries = [name for name in columns if name in WORD_COLUMNS]
        return cls(read_parquet(location, columns, dictionaries=dictionaries))

    def __len__(self) -> int:
        return self.table.num_rows

    def _array(self, name: str) -> pa.Array:
        column = self.table[name]
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

    def numbers(self, name: str) -> np.ndarray:
        return self._array(name).to_numpy(zero_copy_only=False)

    def words(self, name: str) -> Words:
        column = self._array(name)
        return Words(column.indices.to_numpy(), column.dictionary)

    def lowercase(self, name: str) -> Words:
        """Like `words`, lower-cased, with each value once."""
        if name not in self._lowercased:
            ids, values = self.words(name)
            lowered = pc.utf8_lower(values).dictionary_encode()
            self._lowercased[name] = Words(lowered.indices.to_numpy().take(ids), lowered.dictionary)
        return self._lowercased[name]

    def sentence_bounds(self) -> np.ndarray:
        """Where each sentence starts, then the number of tokens. Needs `position`."""
        return np.append(np.flatnonzero(self.numbers("position") == 1), len(self))
