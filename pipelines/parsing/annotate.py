"""Raw text or tagged tokens in, a parsed token table out. These run on the workers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
from spacy.tokens import Doc

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.parsing.columns import group_by, starts_sentence
from compoundry.pipelines.parsing.inflections import LANGUAGES, Inflector
from compoundry.pipelines.parsing.models import ParserSpec
from compoundry.pipelines.parsing.paragraphs import EXCERPT_CHARACTERS, paragraphs, reject
from compoundry.pipelines.parsing.pipeline import Pipeline, load_pipeline
from compoundry.pipelines.parsing.screening import MAX_GAP, Screen
from compoundry.pipelines.readers.base import RawDocument, Reading
from compoundry.pipelines.scans import spans
from compoundry.pipelines.tokens import MAX_SENTENCE_TOKENS, TOKEN_SCHEMA, WORDS, Tokens

# Work that depends only on the word is done once in a batch, so larger ones are faster.
BATCH_TOKENS = 400_000
CHARACTERS_PER_TOKEN = 5

# The Penn Treebank's spellings, which the models weren't trained on.
TREEBANK_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"``": '"', "''": '"', "`": "'"},
}


def parse_texts(
    spec: ParserSpec,
    texts: Sequence[RawDocument],
    *,
    only_pairs: Sequence[tuple[str, str]] | None = None,
    max_gap: int = MAX_GAP,
) -> Reading:
    """Tokenise, tag and parse. With `only_pairs`, only the sentences that could hold one."""
    reading = Reading(tokens=TOKEN_SCHEMA.empty_table())
    stretches: list[str] = []
    counts = []
    for document in texts:
        found = list(paragraphs(document, reading.rejects))
        stretches += found
        counts.append(len(found))
    owners = np.repeat(np.arange(len(texts)), counts)
    if stretches and only_pairs is not None:
        stretches, sources = _screen(spec, tuple(map(tuple, only_pairs)), max_gap).excerpts(
            stretches
        )
        owners = owners[sources]
    if not stretches:
        return reading

    parsed, lengths = _parse_stretches(spec, stretches)
    owners = np.repeat(owners, lengths)
    starts = np.flatnonzero(starts_sentence(parsed["head_offset"].to_numpy()))
    sizes = np.diff(starts, append=len(parsed))
    fits = sizes <= MAX_SENTENCE_TOKENS
    for start in starts[~fits]:
        opening = " ".join(parsed["form"][start : start + EXCERPT_CHARACTERS].to_pylist())
        reading.rejects.append(reject("sentence too long", texts[owners[start]].name, opening))
    if not fits.all():
        parsed = parsed.filter(np.repeat(fits, sizes))
    sizes, owners = sizes[fits], owners[starts[fits]]

    numbers = np.arange(len(owners)) - np.searchsorted(owners, owners) + 1
    columns = {
        "document": pa.array([text.name for text in texts], WORDS).take(np.repeat(owners, sizes)),
        "sentence": np.repeat(numbers, sizes),
        "position": spans(np.ones_like(sizes), sizes + 1)[0],
        **dict(zip(parsed.column_names, parsed.columns, strict=True)),
    }
    reading.tokens = pa.table(columns, schema=TOKEN_SCHEMA)
    return reading


def parse_tokens(spec: ParserSpec, tokens: pa.Table) -> pa.Table:
    """Tag and parse a token table afresh, keeping its forms, spacing and sentences."""
    if not len(tokens):
        return tokens
    source = Tokens(tokens.unify_dictionaries())
    ids, forms = source.words("form")
    spellings = [TREEBANK_ESCAPES.get(form, form.strip() or "_") for form in forms.to_pylist()]
    words = np.array(spellings, dtype=object)[ids]
    spaces = source.numbers("space_after")
    bounds = source.sentence_bounds()
    parts = []
    for batch in _batches(np.diff(bounds)):
        pipeline = load_pipeline(spec)
        docs = (
            Doc(pipeline.nlp.vocab, words[start:end].tolist(), spaces[start:end].tolist())
            for start, end in pairwise(bounds[batch.start : batch.stop + 1].tolist())
        )
        parts.append(_annotate(pipeline, docs, find_sentences=False)[0])
    parsed = pa.concat_tables(parts)
    if len(parsed) != len(tokens):
        raise CompoundryError(
            f"The pipeline {spec.identity} merges or splits tokens, so it cannot parse a corpus "
            "that is already tokenised. Give --parser another one, or use --no-parse."
        )
    kept = ("document", "sentence", "position", "form", "space_after")
    columns = {name: (tokens if name in kept else parsed)[name] for name in TOKEN_SCHEMA.names}
    return pa.table(columns, schema=TOKEN_SCHEMA)


@lru_cache(maxsize=1)
def _screen(spec: ParserSpec, pairs: tuple[tuple[str, str], ...], max_gap: int) -> Screen:
    if spec.lang not in LANGUAGES:
        raise CompoundryError(
            f"--only-pairs doesn't know the inflections of '{spec.lang}'. Run without it."
        )
    inflector = Inflector(spec.lang, load_pipeline(spec).irregular_nouns())
    return Screen(pairs, inflector, max_gap=max_gap)


def _parse_stretches(spec: ParserSpec, stretches: list[str]) -> tuple[pa.Table, np.ndarray]:
    """The tokens of the stretches, and how many each has. Repeats are parsed once."""
    distinct = list(dict.fromkeys(stretches))
    parts = []
    for batch in _batches(np.array([len(text) for text in distinct]) // CHARACTERS_PER_TOKEN + 1):
        pipeline = load_pipeline(spec)
        docs = map(pipeline.nlp.tokenizer, distinct[batch])
        parts.append(_annotate(pipeline, docs, find_sentences=True))
    parsed = pa.concat_tables(table for table, _ in parts).unify_dictionaries().combine_chunks()
    lengths = np.concatenate([lengths for _, lengths in parts])
    number_of = {text: number for number, text in enumerate(distinct)}
    numbers = [number_of[text] for text in stretches]
    ends, lengths = np.cumsum(lengths)[numbers], lengths[numbers]
    return parsed.take(spans(ends - lengths, ends)[0]), lengths


def _annotate(
    pipeline: Pipeline, docs: Iterator[Doc], *, find_sentences: bool
) -> tuple[pa.Table, np.ndarray]:
    columns, bounds = pipeline.annotate(docs, find_sentences=find_sentences)
    strings = pipeline.nlp.vocab.strings

    def words(keys: np.ndarray) -> pa.DictionaryArray:
        ids, examples = group_by(keys)
        values = pa.array([strings[key] for key in keys[examples].tolist()], pa.string())
        return pa.DictionaryArray.from_arrays(ids.astype(np.int32), values)

    space_after = columns["SPACY"].astype(bool)
    space_after[bounds[1:] - 1] = True  # a line break
    table = {
        "form": words(columns["ORTH"]),
        "lemma": words(np.where(columns["LEMMA"] != 0, columns["LEMMA"], columns["ORTH"])),
        "pos": words(columns["POS"]),
        "tag": words(columns["TAG"]),
        "head_offset": columns["HEAD"].view(np.int64),
        "label": words(columns["DEP"]),
        "more_heads": words(np.zeros(bounds[-1], np.uint64)),
        "space_after": space_after,
    }
    return pa.table(table), np.diff(bounds)


def _batches(sizes: np.ndarray) -> list[slice]:
    """Runs of items of about equal size, and of at most about `BATCH_TOKENS`."""
    ends = np.cumsum(sizes)
    count = -(-ends[-1] // BATCH_TOKENS)
    cuts = np.unique(np.searchsorted(ends, np.arange(count) * ends[-1] // count, side="right"))
    return [slice(start, end) for start, end in pairwise([*cuts.tolist(), len(sizes)])]
