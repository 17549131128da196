"""The tables and outside resources that features are read from."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from compoundry.formats import storage
from compoundry.formats.lexicon import Lexicon
from compoundry.formats.tables import StoredTable, open_table
from compoundry.formats.wordnet import WordNet

T = TypeVar("T")
Pair = tuple[str, str]
Pairs = Sequence[Pair]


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
        self._made: dict[object, Any] = {}

    def once(self, make: Callable[["Sources"], T]) -> T:
        """What `make` builds from these sources, built on the first call."""
        if make not in self._made:
            self._made[make] = make(self)
        return self._made[make]

    def folder_of(self, table: str) -> str:
        return self.contexts_directory if table == "contexts" else self.directory

    def table(self, name: str) -> StoredTable:
        if name not in self._made:
            self._made[name] = open_table(self.folder_of(name), name)
        return self._made[name]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.open(self.directory)

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet.open(self.wordnet_folder)
