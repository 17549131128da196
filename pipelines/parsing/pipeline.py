"""A loaded spaCy pipeline, which annotates by the fastest way that suits it."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import spacy
from spacy.attrs import IDS
from spacy.language import Language
from spacy.pipeline import Lemmatizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from threadpoolctl import ThreadpoolController

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.parsing.columns import Columns, columns_of
from compoundry.pipelines.parsing.encoder import WORD_FEATURES
from compoundry.pipelines.parsing.models import ParserSpec, local_folder
from compoundry.pipelines.parsing.standard import StandardPipeline, is_standard

UNUSED_COMPONENTS = ["ner", "senter"]
ANNOTATIONS = ["ORTH", "SPACY", "LEMMA", "POS", "TAG", "HEAD", "DEP"]
TOKENIZER_CACHE = 500_000
# spaCy keeps every word that it has met. Past this many, the pipeline is loaded afresh.
MAX_WORDS = 500_000
ORDINARY_BATCH = 32
TOKENIZERS, EMPTY_TOKENIZER = "@tokenizers", "compoundry.EmptyTokenizer.v1"


class Pipeline:
    def __init__(self, spec: ParserSpec) -> None:
        self.spec = spec
        self.nlp = _load(spec)
        self.first_words = len(self.nlp.vocab)
        self.standard = StandardPipeline(self.nlp) if is_standard(self.nlp) else None
        self.threads = ThreadpoolController()
        if self.standard and type(self.nlp.tokenizer) is Tokenizer:
            self.nlp.tokenizer.max_cache_size = TOKENIZER_CACHE
            getters = self.nlp.vocab.lex_attr_getters
            needed = {IDS[name] for name in [*WORD_FEATURES, "LANG"]}
            self.nlp.vocab.lex_attr_getters = {key: getters[key] for key in needed & set(getters)}

    def annotate(self, docs: Iterable[Doc], *, find_sentences: bool) -> tuple[Columns, np.ndarray]:
        """The `ANNOTATIONS` of tokenised documents, and their bounds. None may be empty."""
        with self.threads.limit(limits=1, user_api="blas"):  # each core has a worker of its own
            if self.standard:
                columns, bounds = self.standard.annotate(docs, find_sentences=find_sentences)
            else:
                if not find_sentences:
                    docs = map(_as_one_sentence, docs)
                parsed = self.nlp.pipe(docs, batch_size=ORDINARY_BATCH)
                columns, bounds = columns_of(parsed, ANNOTATIONS)
        for name, what in [("DEP", "dependencies"), ("POS", "parts of speech")]:
            if not columns[name].any():
                raise CompoundryError(
                    f"The pipeline {self.spec.identity} gives no {what}. "
                    "Give --parser one that both tags and parses, such as en_core_web_sm."
                )
        return columns, bounds

    def irregular_nouns(self) -> dict[str, list[str]]:
        """The lemmas of irregular plurals, where the lemmatiser lists them."""
        for _, pipe in self.nlp.pipeline:
            if isinstance(pipe, Lemmatizer):
                return pipe.lookups.get_table("lemma_exc", {}).get("noun", {})
        return {}


_loaded = cache(Pipeline)


def load_pipeline(spec: ParserSpec) -> Pipeline:
    """This process's copy of the pipeline."""
    pipeline = _loaded(spec)
    if len(pipeline.nlp.vocab) > pipeline.first_words + MAX_WORDS:
        _loaded.cache_clear()
        return _loaded(spec)
    return pipeline


@spacy.registry.tokenizers(EMPTY_TOKENIZER)
def _empty_tokenizer() -> Callable[[Language], Tokenizer]:
    """Saves building the language's default rules, which the stored ones then replace."""
    return lambda nlp: Tokenizer(nlp.vocab)


def _load(spec: ParserSpec) -> Language:
    folder = local_folder(spec)
    try:
        tokenizer = spacy.util.load_config(folder / "config.cfg")["nlp"]["tokenizer"]
        is_stored = (
            tokenizer == {TOKENIZERS: "spacy.Tokenizer.v1"} and (folder / "tokenizer").exists()
        )
        config = {"nlp": {"tokenizer": {TOKENIZERS: EMPTY_TOKENIZER}}} if is_stored else {}
        return spacy.load(folder, exclude=UNUSED_COMPONENTS, config=config)
    except Exception as error:  # a damaged or foreign pipeline can fail in any way
        raise CompoundryError(
            f"spaCy {spacy.__version__} cannot load the parser in {folder}: {error}\n"
            "Install what it needs, or give --parser another pipeline."
        ) from error


def _as_one_sentence(doc: Doc) -> Doc:
    starts = np.full(len(doc), -1)
    starts[0] = 1
    return doc.from_array(["SENT_START"], starts.astype(np.uint64))
