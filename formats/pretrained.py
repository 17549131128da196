"""Pretrained models: word vectors, and sentence encoders in ONNX form."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import fingerprint
from compoundry.formats.storage import Location

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")
HOW_TO_GET_ENCODER = 'Install the extra, with `pip install ".[encoder]"` in compoundry\'s folder.'
NETWORK_FILES = ("onnx/model.onnx", "model.onnx")
BATCH_TOKENS = 2048
MAX_TOKENS = 128

log = logging.getLogger("compoundry")


def can_encode() -> bool:
    return all(map(find_spec, ENCODER_LIBRARIES))


class Encoder:
    """A BERT-like network, from a folder or by its name on the Hugging Face hub."""

    def __init__(self, name: Location | None = None) -> None:
        self.name = str(name or DEFAULT_ENCODER)
        if not can_encode():
            raise CompoundryError(f"The encoder's libraries are missing. {HOW_TO_GET_ENCODER}")
        folder = Path(self.name) if Path(self.name).exists() else self._download()
        networks = [folder / file for file in NETWORK_FILES if (folder / file).is_file()]
        self._vocabulary = folder / "tokenizer.json"
        if not networks or not self._vocabulary.is_file():
            raise CompoundryError(
                f"{self.name} is not an ONNX encoder. Give --encoder a folder or a hub name that "
                f"has tokenizer.json and {' or '.join(NETWORK_FILES)}."
            )
        self._network = networks[0]
        self.fingerprint = fingerprint(self._network.stat().st_size)

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        def fetch(file: str) -> str:
            if isinstance(cached := try_to_load_from_cache(self.name, file), str):
                return cached
            log.warning("Fetching %s of the encoder %s, once.", file, self.name)
            return hf_hub_download(self.name, file)

        try:
            fetch(NETWORK_FILES[0])
            return Path(fetch("tokenizer.json")).parent
        except Exception as error:  # the client's errors share no other base
            raise CompoundryError(
                f"The encoder {self.name} is no folder, and cannot be fetched: "
                f"{str(error).splitlines()[0]} Check the name, or give --encoder a folder."
            ) from error

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_file(str(self._vocabulary)).compile()
            return tokenizer, onnxruntime.InferenceSession(self._network)
        except Exception as error:  # both libraries raise bare exceptions
            raise CompoundryError(
                f"Cannot load the encoder {self.name}: {error}. Fetch or export it again."
            ) from error

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's token numbers, between the marks of its start and end."""
        encodings = self._loaded[0].encode_batch(list(texts), padding=None, truncation=None)
        return [[*ids[:-1][: MAX_TOKENS - 1], ids[-1]] for ids in (list(e.ids) for e in encodings)]

    def encode(
        self, texts: Sequence[str], pool: Callable[[int, np.ndarray], np.ndarray] | None = None
    ) -> np.ndarray:
        """A row for each text: `pool` of its number and its tokens' vectors, or else their mean."""
        session, pieces = self._loaded[1], self.pieces(texts)
        lengths = np.array([len(ids) for ids in pieces])
        rows = {}
        # Texts of one length need no padding, which would cost time.
        for length in np.unique(lengths):
            members = np.flatnonzero(lengths == length)
            for batch in np.array_split(members, 1 + len(members) * length // BATCH_TOKENS):
                ids = np.array([pieces[number] for number in batch], np.int64)
                given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
                inputs = {i.name: given.get(i.name, 0 * ids) for i in session.get_inputs()}
                for number, tokens in zip(batch, session.run(None, inputs)[0], strict=True):
                    rows[number] = pool(number, tokens) if pool else tokens.mean(axis=0)
        return np.array([rows[number] for number in range(len(texts))], np.float32)


class WordVectors:
    """A file in word2vec's or GloVe's format, or the folder of a spaCy pipeline."""

    def __init__(self, location: Location | None) -> None:
        if not location or not Path(location).exists():
            problem = f"There is nothing at {location}" if location else "No vectors were named"
            raise CompoundryError(
                f"{problem}. Give --vectors a word2vec or GloVe file, or a spaCy pipeline's folder."
            )
        self.path = Path(location).resolve()
        self._table = self.path
        if self.path.is_dir():
            found = [*self.path.glob("vocab/vectors"), *self.path.glob("*/vocab/vectors")]
            if not found:
                raise CompoundryError(f"{self.path} is not a spaCy pipeline with word vectors.")
            self._table = found[0]
        self.fingerprint = fingerprint(self._table.stat().st_size)

    @cached_property
    def _loaded(self) -> tuple[Callable[[str], int], np.ndarray]:
        """The row of a word, or -1, and the table."""
        if self.path.is_dir():
            from spacy.vectors import Vectors

            vectors = Vectors().from_disk(self._table.parent)
            if not vectors.size:
                raise CompoundryError(f"{self.path} has no word vectors. Use an md or lg pipeline.")
            return lambda word: vectors.find(key=word), vectors.data
        from gensim.models import KeyedVectors
        from gensim.utils import open as open_compressed

        try:
            with open_compressed(str(self.path), "rb") as file:
                has_header = all(field.isdigit() for field in file.readline().split())
            keyed = KeyedVectors.load_word2vec_format(
                str(self.path), binary=".bin" in self.path.suffixes, no_header=not has_header
            )
        except (ValueError, EOFError) as error:
            raise CompoundryError(
                f"{self.path} is not in word2vec's or GloVe's format: {error}. "
                "The name of a binary file must hold `.bin`."
            ) from error
        return lambda word: keyed.key_to_index.get(word, -1), keyed.vectors

    def look_up(self, spellings: Sequence[Sequence[str]]) -> np.ndarray:
        """For each list, the vector of its first word that has one; else zeros."""
        row_of, table = self._loaded
        rows = np.array(
            [next((row for row in map(row_of, words) if row >= 0), -1) for words in spellings], int
        )
        return table[rows] * (rows >= 0)[:, None]
