"""The convolutional network that gives each token a vector, run for inference only."""

from typing import NamedTuple

import numba
import numpy as np
from spacy.language import Language
from thinc.api import Model

from compoundry.pipelines.parsing.columns import Columns, group_by, sample_doc

PIECES = 3
WORD_FEATURES = {"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}
EMBEDDING_BATCH = 512


class Layer(NamedTuple):
    weights: np.ndarray  # (3 * width, PIECES * width), from a window of three tokens
    bias: np.ndarray
    gain: np.ndarray
    shift: np.ndarray


def is_window_encoder(config: dict) -> bool:
    """Whether a tok2vec model is of the architecture of spaCy's sm, md and lg pipelines."""
    embed, encode = config.get("embed", {}), config.get("encode", {})
    return (
        config.get("@architectures") == "spacy.Tok2Vec.v2"
        and embed.get("@architectures") == "spacy.MultiHashEmbed.v2"
        and set(embed["attrs"]) <= WORD_FEATURES
        and encode.get("@architectures") == "spacy.MaxoutWindowEncoder.v2"
        and (encode["window_size"], encode["maxout_pieces"]) == (1, PIECES)
    )


class Encoder:
    def __init__(self, nlp: Language, model: Model) -> None:
        self.vocab = nlp.vocab
        self.embedding = model.get_ref("embed")
        encode = model.get_ref("encode")
        self.padding = encode.attrs["pad"]
        nodes = list(encode.walk(order="dfs_pre"))
        maxouts = [node for node in nodes if node.name == "maxout"]
        norms = [node for node in nodes if node.name == "layernorm"]
        self.layers = [_layer(*pair) for pair in zip(maxouts, norms, strict=True)]

    def embed(self, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
        """The embedding of each distinct word, and each token's row among them."""
        ids, examples = group_by(columns["ORTH"], columns["NORM"], columns["SPACY"])
        batches = np.split(examples, range(EMBEDDING_BATCH, len(examples), EMBEDDING_BATCH))
        docs = (sample_doc(self.vocab, columns, rows, ["NORM"]) for rows in batches)
        return np.concatenate([self.embedding.predict([doc])[0] for doc in docs]), ids

    def encode(self, embeddings: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Vectors in context for a few documents, which `bounds` divides."""
        count, width = embeddings.shape
        rows = np.arange(count) + self.padding * np.repeat(
            np.arange(1, len(bounds)), np.diff(bounds)
        )
        vectors = np.zeros((count + self.padding * len(bounds), width), np.float32)
        vectors[rows] = embeddings
        windows = np.zeros((len(vectors), 3 * width), np.float32)
        pieces = np.empty((len(vectors), PIECES * width), np.float32)
        for layer in self.layers:
            windows[1:, :width] = vectors[:-1]
            windows[:, width:-width] = vectors
            windows[:-1, -width:] = vectors[1:]
            np.matmul(windows, layer.weights, out=pieces)
            _add_normalised_maximum(pieces, layer.bias, layer.gain, layer.shift, vectors)
        return vectors[rows]


def _layer(maxout: Model, norm: Model) -> Layer:
    # Each piece's outputs lie together, so that the maximum is taken over whole vectors.
    weights = maxout.get_param("W").transpose(2, 1, 0)
    return Layer(
        np.ascontiguousarray(weights.reshape(len(weights), -1)),
        maxout.get_param("b").T.flatten(),
        norm.get_param("G").copy(),
        norm.get_param("b").copy(),
    )


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add_normalised_maximum(
    pieces: np.ndarray, bias: np.ndarray, gain: np.ndarray, shift: np.ndarray, vectors: np.ndarray
) -> None:
    """Maxout, layer normalisation and the residual connection in one pass."""
    width = vectors.shape[1]
    best = np.empty(width, np.float32)
    bias0, bias1, bias2 = bias[:width], bias[width : 2 * width], bias[2 * width :]
    for row in range(len(vectors)):
        first, second, third = pieces[row], pieces[row, width:], pieces[row, 2 * width :]
        total = np.float32(0)
        for i in range(width):
            best[i] = max(first[i] + bias0[i], second[i] + bias1[i], third[i] + bias2[i])
            total += best[i]
        mean = total / np.float32(width)
        squares = np.float32(0)
        for i in range(width):
            squares += (best[i] - mean) * (best[i] - mean)
        scale = np.float32(1) / np.sqrt(squares / np.float32(width) + np.float32(1e-8))
        for i in range(width):
            vectors[row, i] += (best[i] - mean) * scale * gain[i] + shift[i]
