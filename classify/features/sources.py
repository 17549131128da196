"""The tables and outside resources that features are read from."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.lexicon import Lexicon
from compoundry.formats.pretrained import Encoder, WordVectors
from compoundry.formats.tables import StoredTable, find_table, open_table
from compoundry.formats.wordnet import WordNet

T = TypeVar("T")
Pair = tuple[str, str]
Pairs = Sequence[Pair]


def words_of(pairs: Pairs) -> list[str]:
    return sorted({word for pair in pairs for word in pair})


def number_words(pairs: Pairs) -> tuple[list[str], np.ndarray]:
    """The distinct words, and each pair as two positions among them."""
    words = words_of(pairs)
    numbers = {word: number for number, word in enumerate(words)}
    return words, np.array([numbers[word] for pair in pairs for word in pair], int).reshape(-1, 2)


class Sources:
    """Each is opened on first use, so a kernel needs only those that it reads."""

    def __init__(
        self,
        directory: storage.Location,
        *,
        contexts: storage.Location | None = None,
        wordnet: storage.Location | None = None,
        vectors: storage.Location | None = None,
        encoder: storage.Location | None = None,
    ) -> None:
        self.directory = storage.normalize(directory)
        self.contexts_directory = storage.normalize(contexts or directory)
        self.wordnet_folder = wordnet
        self.vectors = vectors
        self.encoder = encoder
        self.added_pairs: set[Pair] = set()
        self.added_contexts: list[pa.Table] = []
        self._made: dict[object, Any] = {}
        self._latest: dict[str, tuple[object, Any]] = {}

    def once(self, make: Callable[["Sources"], T]) -> T:
        """What `make` builds from these sources, built on the first call."""
        if make not in self._made:
            self._made[make] = make(self)
        return self._made[make]

    def latest(self, kind: str, arguments: object, make: Callable[[], T]) -> T:
        """What `make` builds, kept until its `kind` is asked for with other arguments."""
        if kind not in self._latest or self._latest[kind][0] != arguments:
            self._latest[kind] = (arguments, make())
        return self._latest[kind][1]

    def folder_of(self, table: str) -> str:
        return self.contexts_directory if table == "contexts" else self.directory

    def table(self, name: str) -> StoredTable:
        if name not in self._made:
            self._made[name] = open_table(self.folder_of(name), name)
        return self._made[name]

    @cached_property
    def stored_contexts(self) -> StoredTable | None:
        """None where there is a corpus to search, but no search has been stored."""
        folder = self.contexts_directory
        if not find_table(folder, "contexts") and find_table(folder, "tokens"):
            return None
        return self.table("contexts")

    def add_contexts(self, pairs: Pairs, rows: pa.Table) -> None:
        """Hold the outcome of a search for `pairs`, as if it were in the table."""
        self.added_pairs.update(pairs)
        self.added_contexts.append(rows)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.open(self.directory)

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet.open(self.wordnet_folder)

    @cached_property
    def word_vector_table(self) -> WordVectors:
        return WordVectors(self.vectors)

    @cached_property
    def encoder_model(self) -> Encoder:
        return Encoder(self.encoder)
