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

# Winograd's F(4, 3) convolution gives a tile of four tokens from six products in place of twelve.
TILE, PRODUCTS = 4, 6
_FROM_INPUTS = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
_FROM_WEIGHTS = (
    np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)
_TO_OUTPUTS = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)


class Layer(NamedTuple):
    weights: np.ndarray  # (PRODUCTS, width, PIECES * width)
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
        tiles = (count + self.padding * len(bounds)) // TILE + 1
        vectors = np.zeros((tiles * TILE + 2, width), np.float32)  # a window reaches one beyond
        inner = vectors[1:-1]
        inner[rows] = embeddings
        inputs = np.empty((PRODUCTS, tiles, width), np.float32)
        products = np.empty((PRODUCTS, tiles, PIECES * width), np.float32)
        for layer in self.layers:
            _mix_inputs(vectors, inputs)
            np.matmul(inputs, layer.weights, out=products)
            _add_normalised_maximum(products, layer.bias, layer.gain, layer.shift, inner)
        return inner[rows]


def _layer(maxout: Model, norm: Model) -> Layer:
    # Each piece's outputs lie together, so that the maximum is taken over whole vectors.
    weights = maxout.get_param("W").transpose(2, 1, 0)
    by_neighbour = weights.reshape(3, len(weights) // 3, -1)
    return Layer(
        np.tensordot(_FROM_WEIGHTS, by_neighbour, 1).astype(np.float32),
        maxout.get_param("b").T.flatten(),
        norm.get_param("G").copy(),
        norm.get_param("b").copy(),
    )


@numba.njit(cache=True, nogil=True, fastmath=True)
def _mix_inputs(vectors: np.ndarray, inputs: np.ndarray) -> None:
    for tile in range(inputs.shape[1]):
        window = vectors[tile * TILE :]
        for product in range(PRODUCTS):
            for i in range(vectors.shape[1]):
                total = np.float32(0)
                for k in range(PRODUCTS):
                    total += _FROM_INPUTS[product, k] * window[k, i]
                inputs[product, tile, i] = total


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add_normalised_maximum(
    products: np.ndarray, bias: np.ndarray, gain: np.ndarray, shift: np.ndarray, vectors: np.ndarray
) -> None:
    """The convolution's last step, maxout, layer normalisation and the residual in one pass."""
    width = vectors.shape[1]
    pieces, best = np.empty(PIECES * width, np.float32), np.empty(width, np.float32)
    second, third = pieces[width:], pieces[2 * width :]
    for row in range(len(vectors)):
        tile, place = divmod(row, TILE)
        for i in range(len(pieces)):
            total = bias[i]
            for k in range(PRODUCTS):
                total += _TO_OUTPUTS[place, k] * products[k, tile, i]
            pieces[i] = total
        total = np.float32(0)
        for i in range(width):
            best[i] = max(pieces[i], second[i], third[i])
            total += best[i]
        mean = total / np.float32(width)
        squares = np.float32(0)
        for i in range(width):
            squares += (best[i] - mean) * (best[i] - mean)
        scale = np.float32(1) / np.sqrt(squares / np.float32(width) + np.float32(1e-8))
        for i in range(width):
            vectors[row, i] += (best[i] - mean) * scale * gain[i] + shift[i]
