"""Running a pipeline of spaCy's standard architecture on whole columns of tokens."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import NumpyOps

from compoundry.pipelines.parsing.columns import Columns, columns_of, group_by, sample_doc
from compoundry.pipelines.parsing.decoder import Decoder, is_greedy_parser
from compoundry.pipelines.parsing.encoder import Encoder, is_window_encoder
from compoundry.pipelines.parsing.rules import Rules, has_simple_rules

# The network's working set for this many tokens stays in the processor's cache.
BLOCK_TOKENS = 768
# What each kind of per-token classifier sets.
CLASSIFIERS = {
    "tagger": ["TAG"],
    "morphologizer": ["POS", "MORPH"],
    "trainable_lemmatizer": ["LEMMA"],
}
RULE_FACTORIES = ("attribute_ruler", "lemmatizer")


def is_standard(nlp: Language) -> bool:
    """Whether `StandardPipeline` gives what this pipeline's own components would."""
    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    if len(set(factories)) < len(factories) or factories[:1] != ["tok2vec"]:
        return False
    trained = [number for number, kind in enumerate(factories) if kind not in RULE_FACTORIES]
    if "parser" not in factories or trained != list(range(len(trained))):
        return False
    configs = nlp.config.interpolate()["components"]
    return all(_is_standard_pipe(nlp, pipe, configs[name]) for name, pipe in nlp.pipeline)


def _is_standard_pipe(nlp: Language, pipe: Any, config: dict) -> bool:
    factory, model = config["factory"], config.get("model") or {}
    listens = model.get("tok2vec", {}).get("@architectures") == "spacy.Tok2VecListener.v1"
    if factory in CLASSIFIERS:
        is_linear = model.get("@architectures") == "spacy.Tagger.v2"
        return listens and is_linear and config.get("top_k", 1) == 1
    match factory:
        case "tok2vec":
            return is_window_encoder(model)
        case "parser":
            return listens and is_greedy_parser(pipe, model)
        case "attribute_ruler":
            return has_simple_rules(pipe)
        case "lemmatizer":  # other languages' lemmatisers may look at the neighbours
            return nlp.lang == "en" and pipe.mode == "rule" and not pipe.overwrite
    return False


class StandardPipeline:
    def __init__(self, nlp: Language) -> None:
        self.vocab = nlp.vocab
        pipes = {nlp.get_pipe_meta(name).factory: pipe for name, pipe in nlp.pipeline}
        numpy_ops = NumpyOps(use_blis=False)  # NumPy's BLAS is the faster one
        for node in pipes["tok2vec"].model.walk():
            node.ops = numpy_ops
        self.encoder = Encoder(nlp, pipes["tok2vec"].model)
        self.decoder = Decoder(pipes["parser"])
        self.label_keys = self._keys(self.decoder.labels)
        self.classifiers = {kind: pipe for kind, pipe in pipes.items() if kind in CLASSIFIERS}
        self.output_layers = {
            kind: (layer.get_param("W").T.copy(), layer.get_param("b"))
            for kind, pipe in self.classifiers.items()
            for layer in [pipe.model.get_ref("softmax")]
        }
        self.rule_steps: list[Callable[[Columns, np.ndarray], None]] = []
        for kind, pipe in pipes.items():
            if kind == "attribute_ruler":
                self.rule_steps.append(Rules(pipe).apply)
            elif kind == "lemmatizer":
                self.lemmatizer = pipe
                self.rule_steps.append(self._lemmatise)
                index = pipe.lookups.get_table("lemma_index", {})
                for pos in list(index):  # stored as lists, which it would search for each word
                    index[pos] = frozenset(index[pos])

    def annotate(self, docs: Iterable[Doc], *, find_sentences: bool) -> tuple[Columns, np.ndarray]:
        """Annotate documents that have only been tokenised. None may be empty."""
        columns, bounds = columns_of(docs, ["ORTH", "LOWER", "NORM", "SPACY"])
        count = bounds[-1]
        embeddings, words = self.encoder.embed(columns)
        offsets, labels = np.empty(count, np.int64), np.empty(count, np.int64)
        guesses = {kind: np.empty(count, np.int64) for kind in self.classifiers}
        cuts = np.flatnonzero(np.diff(bounds[:-1] // BLOCK_TOKENS, prepend=-1))
        for first, last in pairwise([*cuts, len(bounds) - 1]):
            block = slice(bounds[first], bounds[last])
            block_bounds = bounds[first : last + 1] - bounds[first]
            vectors = self.encoder.encode(embeddings[words[block]], block_bounds)
            for kind, (weights, bias) in self.output_layers.items():
                scores = vectors @ weights
                scores += bias
                guesses[kind][block] = scores.argmax(axis=1)
            offsets[block], labels[block] = self.decoder.parse(
                vectors, block_bounds, find_sentences=find_sentences
            )
        self.decoder.restore_crossing_arcs(offsets, labels)

        columns |= {name: np.zeros(count, np.uint64) for name in ("TAG", "POS", "MORPH", "LEMMA")}
        columns |= {"HEAD": offsets.view(np.uint64), "DEP": self.label_keys[labels]}
        for kind, classes in guesses.items():
            self._set_classes(columns, kind, classes)
        for step in self.rule_steps:
            step(columns, bounds)
        return columns, bounds

    def _keys(self, strings: Iterable[str]) -> np.ndarray:
        return np.array([self.vocab.strings.add(string) for string in strings], np.uint64)

    def _set_classes(self, columns: Columns, kind: str, classes: np.ndarray) -> None:
        pipe = self.classifiers[kind]
        edits_words = kind == "trainable_lemmatizer"
        ids, examples = group_by(classes, columns["ORTH"]) if edits_words else group_by(classes)
        doc = sample_doc(self.vocab, columns, examples, ["NORM"])
        chosen = classes[examples]
        if edits_words:  # a class is an edit tree, and -1 says that it doesn't fit the word
            trees = np.array(pipe.labels)[chosen].tolist()
            fits = [
                pipe.trees.apply(tree, t.text) is not None
                for tree, t in zip(trees, doc, strict=True)
            ]
            chosen = np.where(fits, trees, -1)
        pipe.set_annotations([doc], [chosen])
        for name in CLASSIFIERS[kind]:
            columns[name] = doc.to_array(name)[ids]

    def _lemmatise(self, columns: Columns, bounds: np.ndarray) -> None:
        inputs = ["POS", "MORPH", "LEMMA"]
        ids, examples = group_by(*(columns[name] for name in ["ORTH", *inputs]))
        doc = sample_doc(self.vocab, columns, examples, inputs)
        columns["LEMMA"] = self.lemmatizer(doc).to_array("LEMMA")[ids]
